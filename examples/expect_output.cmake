# Fails unless the command succeeds and prints the file's text, and nothing else:
#   cmake -DRUN=PROGRAM;ARGUMENT... -DEXPECTED=FILE -P expect_output.cmake
execute_process(COMMAND ${RUN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
file(READ ${EXPECTED} expected)
if(NOT status EQUAL 0 OR NOT output STREQUAL expected)
  message("${output}")
  message(FATAL_ERROR "The exit status was ${status}, and the text above should be ${EXPECTED}")
endif()
