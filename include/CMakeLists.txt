# What users' programs compile against, gathered in include/ of the build.
configure_file(nestprof.h nestprof.h COPYONLY)
configure_file(nestprof.f90 nestprof.f90 COPYONLY)
install(FILES nestprof.h nestprof.f90 DESTINATION include)

# The module has no code: only the .mod file is wanted, and nothing links the object.
find_program(NESTPROF_FORTRAN NAMES $ENV{FC} gfortran DOC "The compiler that makes nestprof.mod")
if(NESTPROF_FORTRAN)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/nestprof.f90)
  set(object ${PROJECT_BINARY_DIR}/CMakeFiles/nestprof_module.o)
  add_custom_command(OUTPUT ${object} BYPRODUCTS nestprof.mod DEPENDS ${source} VERBATIM
    COMMAND ${NESTPROF_FORTRAN} -c ${source} -o ${object} COMMENT "Building nestprof.mod")
  add_custom_target(nestprof_module ALL DEPENDS ${object})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nestprof.mod DESTINATION include)
endif()
