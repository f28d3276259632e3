# Each test_*.c is one cmocka program. Those under runtime/ have their own rules.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)

file(GLOB unit_sources CONFIGURE_DEPENDS */test_*.c)
list(FILTER unit_sources EXCLUDE REGEX /runtime/[^/]+$)
include_directories(.)
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE nestprof_offline PkgConfig::CMOCKA)
endforeach()
target_link_libraries(test_descendants PRIVATE watcher)
target_link_libraries(test_pace PRIVATE watcher)

add_subdirectory(runtime)
