# The targets are always built, with a program that replays stored inputs. NESTPROF_FUZZ adds
# libFuzzer's.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
set(unwind ${PROJECT_SOURCE_DIR}/src/runtime/unwind)

# With the sanitizers of the offline code, which the runtime itself never has.
add_library(fuzz_unwinder OBJECT eh_frame.c ${unwind}/cfi.c ${unwind}/cfi_row.c
            ${unwind}/copy.c ${unwind}/eh_frame.c ${unwind}/expression.c ${unwind}/reader.c)
target_include_directories(fuzz_unwinder PRIVATE
                           ${PROJECT_SOURCE_DIR}/src/runtime/arch/${CMAKE_SYSTEM_PROCESSOR})
target_link_libraries(fuzz_unwinder PRIVATE nestprof_offline)

add_library(fuzz_targets STATIC exercise.c files.c generated.c parsers.c sandbox.c targets.c
            ${unwind}/../generated/jitdump.c ${unwind}/../generated/perf_map.c)
target_link_libraries(fuzz_targets PUBLIC nestprof_offline PRIVATE fuzz_unwinder)
target_link_options(fuzz_targets PUBLIC LINKER:--wrap=open,--wrap=stat,--wrap=posix_spawnp)

add_executable(fuzz-replay replay.c)
target_link_libraries(fuzz-replay PRIVATE fuzz_targets)

add_library(fuzz_entry OBJECT libfuzzer.c)
if(NESTPROF_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_entry fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
