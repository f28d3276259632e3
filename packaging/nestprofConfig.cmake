# find_package(nestprof) gives:
#
#   nestprof::nestprof        the shared library and the headers
#   nestprof::static          the static library, for executables
#   nestprof_FORTRAN_SOURCE   the module's source, for a compiler that cannot read nestprof.mod
include("${CMAKE_CURRENT_LIST_DIR}/nestprofTargets.cmake")
get_filename_component(nestprof_FORTRAN_SOURCE
                       "${CMAKE_CURRENT_LIST_DIR}/../../../include/nestprof.f90" ABSOLUTE)
