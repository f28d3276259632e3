# The watcher walks stacks with the runtime's own unwinder. Here memory.c and objects.c take the
# place of the files through which that learns of the process that it is in.
set(unwind ${PROJECT_SOURCE_DIR}/src/runtime/unwind)
set(arch ${PROJECT_SOURCE_DIR}/src/runtime/arch/${CMAKE_SYSTEM_PROCESSOR})
set(walking cfi.c cfi_row.c eh_frame.c expression.c generated.c mapping.c reader.c recover.c
            walk.c)
list(TRANSFORM walking PREPEND ${unwind}/)
set(python frames.c objects.c thread_states.c weave.c)
list(TRANSFORM python PREPEND ${PROJECT_SOURCE_DIR}/src/runtime/python/)
set(bins bin_stacks.c bins.c)
list(TRANSFORM bins PREPEND ${PROJECT_SOURCE_DIR}/src/runtime/core/)
file(GLOB sources CONFIGURE_DEPENDS *.c meter/*.c ${arch}/unwind/*.c)
add_library(watcher STATIC ${sources} ${walking} ${python} ${bins})
target_include_directories(watcher PRIVATE ${arch})
target_compile_definitions(watcher PRIVATE READS_IN_PLACE=false)
target_link_libraries(watcher PRIVATE nestprof_offline)
target_link_libraries(nestprof_cli PRIVATE watcher)
