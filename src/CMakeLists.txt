# The half that reads profiles: a static library, and the command line on top of it.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(OFFLINE REQUIRED IMPORTED_TARGET libdw libelf libzstd zlib jansson>=2.11)

file(GLOB_RECURSE offline_sources CONFIGURE_DEPENDS
     base/*.c names/*.c model/*.c symbols/*.c rundir/*.c formats/*.c analysis/*.c pack/*.c views/*.c)
list(FILTER offline_sources EXCLUDE REGEX /pack/mpi_team/)
add_library(nestprof_offline STATIC ${offline_sources})
target_link_libraries(nestprof_offline PUBLIC PkgConfig::OFFLINE Threads::Threads m ${CMAKE_DL_LIBS})

# Only the static C++ library has a demangler that can be stopped, and some systems lack it.
include(CheckLibraryExists)
check_library_exists(supc++ __gcclibcxx_demangle_callback "" NESTPROF_DEMANGLER_STREAMS)
if(NESTPROF_DEMANGLER_STREAMS)
  set_source_files_properties(names/itanium.c PROPERTIES
                              COMPILE_DEFINITIONS NESTPROF_DEMANGLER_STREAMS)
  target_link_libraries(nestprof_offline PUBLIC supc++)
else()
  target_link_libraries(nestprof_offline PUBLIC stdc++)
endif()

option(NESTPROF_ZYDIS "Decode sampled instructions, if Zydis 4 is found" ON)
if(NESTPROF_ZYDIS)
  find_library(ZYDIS_LIBRARY Zydis)
  # Only version 4 has this header.
  find_path(ZYDIS_INCLUDE_DIR Zydis/Disassembler.h)
endif()
if(NESTPROF_ZYDIS AND ZYDIS_LIBRARY AND ZYDIS_INCLUDE_DIR)
  set_source_files_properties(symbols/instructions.c analysis/engine/mix.c PROPERTIES
                              COMPILE_DEFINITIONS NESTPROF_HAS_ZYDIS)
  target_include_directories(nestprof_offline SYSTEM PRIVATE ${ZYDIS_INCLUDE_DIR})
  target_link_libraries(nestprof_offline PUBLIC ${ZYDIS_LIBRARY})
else()
  message(STATUS "Without Zydis 4, profiles will have no instruction mix")
endif()

if(NESTPROF_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(nestprof_offline PUBLIC ${sanitizers})
  target_link_options(nestprof_offline PUBLIC ${sanitizers})
  if(NOT NESTPROF_FUZZ)
    # Builds in half the time, and a report needs no more than lines.
    target_compile_options(nestprof_offline PUBLIC -O1 -g1)
  endif()
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # Each command starts and ends a third sooner.
    target_link_options(nestprof_offline PUBLIC -static-libubsan)
  endif()
endif()
if(NESTPROF_FUZZ)
  target_compile_options(nestprof_offline PUBLIC -fsanitize=fuzzer-no-link)
  target_link_options(nestprof_offline PUBLIC -fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS launch/*.c cli/*.c preflight/*.c)
add_executable(nestprof_cli ${cli_sources})
set_target_properties(nestprof_cli PROPERTIES OUTPUT_NAME nestprof INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(nestprof_cli PRIVATE nestprof_offline ${CMAKE_DL_LIBS})
install(TARGETS nestprof_cli RUNTIME DESTINATION bin)
add_subdirectory(pack/mpi_team)
add_subdirectory(watcher)

function(join_files output)
  list(JOIN ARGN "|" inputs)
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DINPUTS=${inputs}
            -P ${PROJECT_SOURCE_DIR}/cmake/join_files.cmake)
endfunction()

# The page's scripts become one, with main.js last; see views/layout/embed.h.
set(web ${PROJECT_SOURCE_DIR}/web)
set(page_script ${CMAKE_CURRENT_BINARY_DIR}/page.js)
file(GLOB page_scripts CONFIGURE_DEPENDS ${web}/*.js)
list(REMOVE_ITEM page_scripts ${web}/main.js)
join_files(${page_script} ${page_scripts} ${web}/main.js)

# So do its style sheets: the shared ones in the order of the cascade, then the views' own.
set(page_style ${CMAKE_CURRENT_BINARY_DIR}/page.css)
set(shared_styles theme.css shell.css layout.css parts.css table.css)
list(TRANSFORM shared_styles PREPEND ${web}/style/)
file(GLOB view_styles CONFIGURE_DEPENDS ${web}/style/view_*.css)
join_files(${page_style} ${shared_styles} ${view_styles})

file(GLOB embedded CONFIGURE_DEPENDS ${web}/svg/*)
file(GLOB embedding CONFIGURE_DEPENDS views/page/*.c views/pictures/*.c)
list(APPEND embedded ${page_script} ${page_style})
set(embedded_paths NESTPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  NESTPROF_PAGE_SCRIPT="${page_script}" NESTPROF_PAGE_STYLE="${page_style}")
set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS "${embedded}"
  COMPILE_DEFINITIONS "${embedded_paths}")
