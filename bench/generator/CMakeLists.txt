# Writes run directories of any size through the runtime's own arena code.
set(runtime ${PROJECT_SOURCE_DIR}/src/runtime)
set(arena_sources arena.c arena_bins.c bin_stacks.c bins.c descriptors.c helper_time.c io_counts.c
    kernel.c lock.c modules.c mutex.c pool.c source.c stack_tree.c)
list(TRANSFORM arena_sources PREPEND ${runtime}/core/)
add_library(arena_writer STATIC EXCLUDE_FROM_ALL ${arena_sources} ${runtime}/unwind/copy.c)
target_include_directories(arena_writer PUBLIC ${runtime}/arch/${CMAKE_SYSTEM_PROCESSOR})
add_executable(generate_run code.c job.c killed.c lateness.c main.c rank.c timeline.c messages.c
  ${PROJECT_SOURCE_DIR}/src/adapters/mpi/peers.c)
target_link_libraries(generate_run PRIVATE arena_writer m)
set_target_properties(generate_run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
if(NOT NESTPROF_TESTS)
  set_target_properties(generate_run PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
