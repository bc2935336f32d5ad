# A module lies beside the executable, where load.c looks for it.
function(add_transport name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(tickwood_${name} MODULE ${sources})
  target_include_directories(tickwood_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(tickwood_${name} PRIVATE Threads::Threads ${ARGN})
  target_link_options(tickwood_${name} PRIVATE -Wl,-z,now)
  set_target_properties(tickwood_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set_property(GLOBAL APPEND PROPERTY tickwood_transports tickwood_${name})
endfunction()

# raw.c and fence.c use headers that differ in other releases.
pkg_check_modules(CYCLONE QUIET IMPORTED_TARGET GLOBAL CycloneDDS>=0.10 CycloneDDS<0.11)
if(CYCLONE_FOUND)
  add_transport(cyclone PkgConfig::CYCLONE)
  # Cyclone's headers have a bare `asm`.
  set_target_properties(tickwood_cyclone PROPERTIES C_EXTENSIONS ON)
else()
  message(WARNING "Skipping the Cyclone transport: it needs Cyclone DDS 0.10 (cyclonedds-dev)")
endif()
