# The Python package, gathered in python/ of the build. It finds bin/ and lib/ from where it lies.
file(GLOB sources CONFIGURE_DEPENDS nestprof/*.py nestprof/py.typed)
set(package ${CMAKE_CURRENT_BINARY_DIR}/nestprof)
add_custom_target(nestprof_python ALL VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${sources} ${package})

# pip's backend puts the package into the wheel by itself.
if(NOT SKBUILD)
  install(FILES ${sources} DESTINATION lib/python3/dist-packages/nestprof)
endif()
