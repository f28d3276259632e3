# The half that lives inside the measured program. It links libc alone.
set(arch ${CMAKE_CURRENT_SOURCE_DIR}/arch/${CMAKE_SYSTEM_PROCESSOR})
if(NOT IS_DIRECTORY ${arch})
  message(FATAL_ERROR "The runtime does not support ${CMAKE_SYSTEM_PROCESSOR} processors")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(arch/[^/]+(/unwind)?|archive)/[^/]+$")
file(GLOB_RECURSE arch_sources CONFIGURE_DEPENDS ${arch}/*.c)
set(versions ${arch}/versions.map)

add_library(nestprof_runtime SHARED ${sources} ${arch_sources})
set_target_properties(nestprof_runtime PROPERTIES
  OUTPUT_NAME nestprof EXPORT_NAME nestprof VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden LINK_DEPENDS ${versions})
target_include_directories(nestprof_runtime PRIVATE ${arch})
# Always optimised: tail calls keep our thread starter out of the program's stacks.
target_compile_options(nestprof_runtime PRIVATE
  -O2 -U_FORTIFY_SOURCE -ftls-model=initial-exec -fasynchronous-unwind-tables ${runtime_options})
# The archive is made from these objects, with tools that need plain code and data in them.
target_compile_options(nestprof_runtime PRIVATE -fno-lto -fno-common)
# The handler must open protection keys before it reads anything of the thread's, even a canary.
set_source_files_properties(signals/signal_action.c PROPERTIES
  COMPILE_OPTIONS -fno-stack-protector)
# Bound at load, because a signal handler must never enter the lazy binder.
target_link_options(nestprof_runtime PRIVATE
  LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed
  LINKER:-z,relro LINKER:--version-script=${versions})
# Parts of libc that were separate before glibc 2.34.
target_link_libraries(nestprof_runtime PRIVATE pthread dl)

install(TARGETS nestprof_runtime EXPORT nestprof LIBRARY DESTINATION lib INCLUDES DESTINATION include)

# See RUN_UNVERSIONED_LIBRARY. It is kept out of lib/, where ldconfig would take it for the runtime.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_library(nestprof_unversioned SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(nestprof_unversioned PROPERTIES
  OUTPUT_NAME nestprof LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nestprof
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)
target_link_options(nestprof_unversioned PRIVATE -nostdlib LINKER:--no-as-needed)
target_link_libraries(nestprof_unversioned PRIVATE nestprof_runtime)
install(TARGETS nestprof_unversioned LIBRARY DESTINATION lib/nestprof)

add_subdirectory(archive)
