file(GLOB lint_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_lint STATIC ${lint_sources})
target_include_directories(tickwood_lint PUBLIC ${PROJECT_SOURCE_DIR}/include)
