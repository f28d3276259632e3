# libnestprof.a: see api.h. It reuses the shared library's objects.
add_library(nestprof_private_copy OBJECT private_copy.c)
set(runtime_objects "$<FILTER:$<TARGET_OBJECTS:nestprof_runtime>,EXCLUDE,[.]dir/[./]*(attach/|interpose/|core/real[.]c)>")
set(objects ${runtime_objects} $<TARGET_OBJECTS:nestprof_private_copy>)

# One object with one global symbol, so that none of our names can clash with the program's. It
# loses its constructor, since the front decides whether it starts.
set(copy ${CMAKE_CURRENT_BINARY_DIR}/runtime.o)
add_custom_command(OUTPUT ${copy} DEPENDS nestprof_runtime nestprof_private_copy ${objects}
  COMMAND ${CMAKE_LINKER} -r -o ${copy} ${objects}
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=nestprof_private_api
          --remove-section=.init_array --remove-section=.rela.init_array ${copy}
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(nestprof_archive STATIC front.c ${copy})
set_target_properties(nestprof_archive PROPERTIES
  OUTPUT_NAME nestprof EXPORT_NAME static ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(nestprof_archive INTERFACE pthread dl)
foreach(target nestprof_private_copy nestprof_archive)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${arch})
  target_compile_options(${target} PRIVATE -O2 -fno-lto)
endforeach()

install(TARGETS nestprof_archive EXPORT nestprof ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
