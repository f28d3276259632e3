# CPack runs this on the staged tree, to put files where Debian looks for them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
file(RENAME "${share}/doc/nestprof/LICENSE" "${share}/doc/nestprof/copyright")
if(EXISTS "${share}/man")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  execute_process(COMMAND gzip -9n "${share}/man/man1/nestprof.1" COMMAND_ERROR_IS_FATAL ANY)
endif()
