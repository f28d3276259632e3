# The half that lives inside the measured program. It links libc alone.
set(arch ${CMAKE_CURRENT_SOURCE_DIR}/arch/${CMAKE_SYSTEM_PROCESSOR})
if(NOT IS_DIRECTORY ${arch})
  message(FATAL_ERROR "The runtime does not support ${CMAKE_SYSTEM_PROCESSOR} processors")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/arch/[^/]+/[^/]+$")
file(GLOB arch_sources CONFIGURE_DEPENDS ${arch}/*.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(nestprof_runtime SHARED ${sources} ${arch_sources})
set_target_properties(nestprof_runtime PROPERTIES
  OUTPUT_NAME nestprof C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports})
target_include_directories(nestprof_runtime PRIVATE ${arch})
# Always optimised: tail calls keep our thread starter out of the program's stacks.
target_compile_options(nestprof_runtime PRIVATE
  -O2 -U_FORTIFY_SOURCE -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-plt)
# In a short command, page faults are most of what we cost.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(nestprof_runtime PRIVATE -Wno-unused-command-line-argument
    -specs=${CMAKE_CURRENT_SOURCE_DIR}/compact_data.specs)
endif()
# Two mappings instead of five, in every process of a run. A read-only GOT would protect little,
# beside our writable tables of the functions that we stand in front of.
set(QUICK_TO_LOAD LINKER:-z,noseparate-code LINKER:-z,norelro)
set(QUICK_TO_LOAD ${QUICK_TO_LOAD} PARENT_SCOPE)
# Bound at load, because a signal handler must never enter the lazy binder.
target_link_options(nestprof_runtime PRIVATE
  LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed
  ${QUICK_TO_LOAD} LINKER:--version-script=${exports})
# Parts of libc that were separate before glibc 2.34.
target_link_libraries(nestprof_runtime PRIVATE pthread dl)

install(TARGETS nestprof_runtime LIBRARY DESTINATION lib)
