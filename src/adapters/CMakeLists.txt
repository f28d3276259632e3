# Each folder is one preloaded shim: libnestprof-FOLDER.so.
file(GLOB shims CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(shim ${shims})
  get_filename_component(folder ${shim} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
