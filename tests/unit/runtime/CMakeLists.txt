# Unit tests of code that runs inside the measured program.
set(unwind_arch ${PROJECT_SOURCE_DIR}/src/runtime/arch/${CMAKE_SYSTEM_PROCESSOR})
file(GLOB unwind_sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/src/runtime/unwind/*.c ${unwind_arch}/unwind/*.c)
add_library(unwinder STATIC ${unwind_sources})
target_include_directories(unwinder PUBLIC ${unwind_arch})
find_package(Threads REQUIRED)
target_link_libraries(unwinder PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_executable(test_eh_frame test_eh_frame.c)
target_link_libraries(test_eh_frame PRIVATE unwinder PkgConfig::CMOCKA)

add_executable(test_source test_source.c)
target_link_libraries(test_source PRIVATE arena_writer Threads::Threads PkgConfig::CMOCKA)

add_executable(test_bins test_bins.c)
target_link_libraries(test_bins PRIVATE arena_writer PkgConfig::CMOCKA m)

set(heap ${PROJECT_SOURCE_DIR}/src/runtime/sources/heap)
add_executable(test_blocks test_blocks.c ${heap}/blocks.c ${heap}/picker.c)
target_link_libraries(test_blocks PRIVATE arena_writer PkgConfig::CMOCKA)

# Two libraries of one layout, whose frames differ in size, and two large ones.
set(plugins)
foreach(words 3 9 40000 40001)
  add_library(unwind_plugin${words} MODULE unwind_plugin.c)
  target_compile_definitions(unwind_plugin${words} PRIVATE FRAME_WORDS=${words})
  set_target_properties(unwind_plugin${words} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  list(APPEND plugins unwind_plugin${words})
endforeach()

add_executable(test_unwind test_unwind.c unwind_sampler.c unwind_${CMAKE_SYSTEM_PROCESSOR}.c)
target_compile_options(test_unwind PRIVATE -O2 -fno-optimize-sibling-calls)
target_compile_definitions(test_unwind PRIVATE PLUGIN_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_unwind PRIVATE unwinder PkgConfig::CMOCKA rt)
set_target_properties(test_unwind PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(test_unwind ${plugins})
