# Built without mpi.h, so that one binary serves every MPI.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(nestprof_mpi SHARED ${sources})
set_target_properties(nestprof_mpi PROPERTIES
  OUTPUT_NAME nestprof-mpi C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports}
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
target_include_directories(nestprof_mpi PRIVATE
  $<TARGET_PROPERTY:nestprof_runtime,INCLUDE_DIRECTORIES>)
# Unwind tables let samples, and the exceptions of error handlers, pass through the wrappers.
target_compile_options(nestprof_mpi PRIVATE
  -O2 -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-plt)
target_link_options(nestprof_mpi PRIVATE
  LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed
  LINKER:--version-script=${exports})
target_link_libraries(nestprof_mpi PRIVATE nestprof_runtime pthread dl)

install(TARGETS nestprof_mpi LIBRARY DESTINATION lib)
