# The Makefile here builds the image. This only shows the portable files to the host's compiler and
# to the linters; you need not copy it.
add_library(cart_leaves MODULE leaves.c desk.c)
target_link_libraries(cart_leaves PRIVATE tickwood::tickwood)

add_custom_command(OUTPUT cart.c cart.h
  COMMAND tickwood_cli compile ${CMAKE_CURRENT_SOURCE_DIR}/cart.xml -o cart.c
          --plugin $<TARGET_FILE:cart_leaves>
  DEPENDS cart.xml cart_leaves tickwood_cli)
add_library(cart_objects OBJECT main.c ${CMAKE_CURRENT_BINARY_DIR}/cart.c)
target_include_directories(cart_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cart_objects PRIVATE tickwood::tickwood)
