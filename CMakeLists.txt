cmake_minimum_required(VERSION 3.18)
project(nestprof VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "A profiler for scientific and MPI programs")

option(NESTPROF_WERROR "Treat compiler warnings as errors" OFF)
option(NESTPROF_SANITIZE "Build the offline code with ASan and UBSan" OFF)
option(NESTPROF_TESTS "Build the unit tests" OFF)
option(NESTPROF_FUZZ "Build the fuzzer, with clang and NESTPROF_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Whatever the umask of whoever installs.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

add_compile_definitions(_GNU_SOURCE NESTPROF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla)
if(NESTPROF_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(src include)

add_subdirectory(include)
add_subdirectory(src/runtime)
add_subdirectory(src/adapters)
add_subdirectory(src)
add_subdirectory(packaging)
add_subdirectory(bench/generator)
if(NESTPROF_TESTS)
  add_subdirectory(tests/unit)
endif()
if(NESTPROF_TESTS OR NESTPROF_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
