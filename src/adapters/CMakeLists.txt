# Each folder is one preloaded shim: libnestprof-FOLDER.so.
# Every process loads them and few use them, so they run no code at load or at exit.
add_link_options(${QUICK_TO_LOAD} -nostartfiles)
file(GLOB shims CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(shim ${shims})
  get_filename_component(folder ${shim} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
