# Lets `mpirun nestprof pack` share its work. Without it, the job's first process does all of it.
option(NESTPROF_MPI "Build the module for packing over MPI, if MPI is found" ON)
if(NESTPROF_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(NESTPROF_MPI AND MPI_C_FOUND)
  add_library(nestprof_mpi_team MODULE mpi_team.c)
  set_target_properties(nestprof_mpi_team PROPERTIES PREFIX "" OUTPUT_NAME mpi-team
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nestprof
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(nestprof_mpi_team PRIVATE MPI::MPI_C)
  install(TARGETS nestprof_mpi_team LIBRARY DESTINATION lib/nestprof)
endif()
