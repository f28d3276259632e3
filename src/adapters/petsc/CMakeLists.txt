# Preloaded into every profiled program, so it is built without PETSc and does not link it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(nestprof_petsc SHARED ${sources})
set_target_properties(nestprof_petsc PROPERTIES
  OUTPUT_NAME nestprof-petsc LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
target_include_directories(nestprof_petsc PRIVATE
  $<TARGET_PROPERTY:nestprof_runtime,INCLUDE_DIRECTORIES>)
target_compile_options(nestprof_petsc PRIVATE -O2 -ftls-model=initial-exec -fno-plt)
target_link_options(nestprof_petsc PRIVATE
  LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed
  LINKER:--version-script=${exports})
target_link_libraries(nestprof_petsc PRIVATE nestprof_runtime dl)

install(TARGETS nestprof_petsc LIBRARY DESTINATION lib)
