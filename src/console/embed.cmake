# Builds the files of web/ into the program, as the table that pages.h declares. Included, it names
# the C file in `console_pages_source`; as a script, it writes it.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(web ${PROJECT_SOURCE_DIR}/web)
  file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${web}/*.html ${web}/*.js ${web}/*.css ${web}/*.svg)
  set(console_pages_source ${CMAKE_CURRENT_BINARY_DIR}/pages.c)
  add_custom_command(OUTPUT ${console_pages_source}
    COMMAND ${CMAKE_COMMAND} -Dweb=${web} "-Dpages=${pages}" -Doutput=${console_pages_source}
      -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${pages} ${CMAKE_CURRENT_LIST_FILE}
    VERBATIM)
  return()
endif()

set(type_of.html text/html)
set(type_of.js text/javascript)
set(type_of.css text/css)
set(type_of.svg image/svg+xml)

set(rows "")
foreach(path ${pages})
  file(RELATIVE_PATH name ${web} ${path})
  get_filename_component(extension ${path} LAST_EXT)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND rows "{\"/${name}\", \"${type_of${extension}}; charset=utf-8\", "
    "(const unsigned char[]){${bytes}0}, ${size}},\n")
endforeach()
file(WRITE ${output} "#include \"console/pages.h\"\nconst tw_page tw_pages[] = {\n${rows}{0}};\n")
