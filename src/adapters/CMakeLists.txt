# Each shim is preloaded into every profiled program, as libnestprof-FOLDER.so. It is built without
# its library's headers and does not link it, so that one binary serves every version.
set(shims mpi petsc annotations)

set(CMAKE_C_VISIBILITY_PRESET hidden)
include_directories($<TARGET_PROPERTY:nestprof_runtime,INCLUDE_DIRECTORIES>)
# Unwind tables let samples, and the exceptions of error handlers, pass through the wrappers.
add_compile_options(-O2 -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-plt)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Without start files, which would call the shim's own __gmon_start__.
add_link_options(-nostartfiles LINKER:-z,now,-z,relro,-z,nodelete,-z,defs LINKER:--as-needed
  LINKER:--version-script=${exports})

# Each has its own copy of this.
file(GLOB sources CONFIGURE_DEPENDS redirect/*.c)
add_library(shim_redirect OBJECT ${sources} ../runtime/core/dynamic_object.c)
set_target_properties(shim_redirect PROPERTIES POSITION_INDEPENDENT_CODE ON)

foreach(shim ${shims})
  file(GLOB sources CONFIGURE_DEPENDS ${shim}/*.c)
  add_library(nestprof_${shim} SHARED ${sources})
  set_target_properties(nestprof_${shim} PROPERTIES OUTPUT_NAME nestprof-${shim}
    LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  target_link_libraries(nestprof_${shim} PRIVATE shim_redirect nestprof_runtime pthread dl)
  install(TARGETS nestprof_${shim} LIBRARY DESTINATION lib)
endforeach()
