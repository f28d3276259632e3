# Each folder with a CMakeLists.txt is one preloaded shim: libnestprof-FOLDER.so.
# Every process loads them and few use them, so they run little code at load and none at exit.
add_link_options(${QUICK_TO_LOAD} -nostartfiles)

# Each has its own copy of this.
file(GLOB sources CONFIGURE_DEPENDS redirect/*.c)
add_library(shim_redirect OBJECT ${sources} ../runtime/core/dynamic_object.c)
set_target_properties(shim_redirect PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_options(shim_redirect PRIVATE -O2 -fasynchronous-unwind-tables -fno-plt)
link_libraries(shim_redirect)

file(GLOB shims CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(shim ${shims})
  get_filename_component(folder ${shim} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
