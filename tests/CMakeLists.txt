add_subdirectory(support)
add_subdirectory(library)
add_subdirectory(cli)
add_subdirectory(firmware)
