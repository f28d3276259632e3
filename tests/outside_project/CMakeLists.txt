# A user's project: each of the examples, with each of the libraries.
cmake_minimum_required(VERSION 3.18)
project(outside LANGUAGES C CXX Fortran)

find_package(nestprof ${WANTED} REQUIRED)
foreach(library nestprof static)
  foreach(source day.c integrate.cc heat.f90)
    add_executable(${source}-${library} ${EXAMPLES}/${source})
    target_link_libraries(${source}-${library} PRIVATE nestprof::${library} m pthread)
  endforeach()
endforeach()

if(NOT EXISTS ${nestprof_FORTRAN_SOURCE})
  message(FATAL_ERROR "No module source at '${nestprof_FORTRAN_SOURCE}'")
endif()
