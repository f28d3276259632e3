# The half that reads profiles: a static library, and the command line on top of it.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(OFFLINE REQUIRED IMPORTED_TARGET libdw libelf libzstd zlib)

file(GLOB_RECURSE offline_sources CONFIGURE_DEPENDS
     base/*.c model/*.c symbols/*.c formats/*.c analysis/*.c views/*.c)
add_library(nestprof_offline STATIC ${offline_sources})
target_link_libraries(nestprof_offline PUBLIC PkgConfig::OFFLINE Threads::Threads stdc++ m)
if(NESTPROF_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(nestprof_offline PUBLIC ${sanitizers})
  target_link_options(nestprof_offline PUBLIC ${sanitizers})
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(nestprof_cli ${cli_sources})
set_target_properties(nestprof_cli PROPERTIES OUTPUT_NAME nestprof)
target_link_libraries(nestprof_cli PRIVATE nestprof_offline)
install(TARGETS nestprof_cli RUNTIME DESTINATION bin)
