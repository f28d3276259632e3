# CPack reads this before each package. Its own search for dependencies would make MPI one, though
# only the optional module links it.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

function(packages_needed_by result)
  set(folder "${CPACK_NESTPROF_BUILD}/packaging")
  file(WRITE "${folder}/debian/control" "")
  execute_process(COMMAND "${CPACK_NESTPROF_SHLIBDEPS}" -O -xnestprof --ignore-missing-info ${ARGN}
                  WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "dpkg-shlibdeps failed: ${errors}")
  endif()
  string(REGEX MATCH "shlibs:Depends=([^\n]*)" line "${output}")
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# The shims need nothing that the runtime does not.
packages_needed_by(CPACK_DEBIAN_PACKAGE_DEPENDS
                   "${CPACK_NESTPROF_BUILD}/bin/nestprof" "${CPACK_NESTPROF_BUILD}/lib/libnestprof.so")
set(module "${CPACK_NESTPROF_BUILD}/lib/nestprof/mpi-team.so")
if(EXISTS "${module}")
  packages_needed_by(CPACK_DEBIAN_PACKAGE_SUGGESTS "${module}")
  string(REGEX REPLACE "libc6 [^,]*,? ?" "" CPACK_DEBIAN_PACKAGE_SUGGESTS
         "${CPACK_DEBIAN_PACKAGE_SUGGESTS}")
endif()
