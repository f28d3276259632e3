# What is installed beside the programs and libraries, and the packages that hold it all. No
# installed file names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(nestprofConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT nestprof NAMESPACE nestprof:: FILE nestprofTargets.cmake DESTINATION lib/cmake/nestprof)
install(FILES nestprofConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/nestprofConfigVersion.cmake
        DESTINATION lib/cmake/nestprof)

foreach(name nestprof.pc nestprof-static.pc)
  configure_file(${name}.in ${name} @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION lib/pkgconfig)
endforeach()

install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/nestprof)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/nestprof)

# The program writes these from its own tables of options.
function(install_help option folder name)
  set(file ${PROJECT_BINARY_DIR}/share/${folder}/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${file} DEPENDS nestprof_cli VERBATIM
                     COMMAND nestprof_cli help --${option} > ${file})
  add_custom_target(nestprof_${option} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION share/${folder})
endfunction()
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  install_help(man man/man1 nestprof.1)
  install_help(bash bash-completion/completions nestprof)
  install_help(zsh zsh/site-functions _nestprof)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME nestprof-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The nestprof authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Samples and times unchanged programs on every rank, and reports where the time went.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# For `make portable`. Only the command looks in the bundle, so nothing of it reaches a measured
# program. It does so by DT_RPATH, which a cluster's LD_LIBRARY_PATH cannot override.
if(NESTPROF_BUNDLE)
  install(DIRECTORY ${NESTPROF_BUNDLE}/ DESTINATION .)
  set_target_properties(nestprof_cli PROPERTIES
    INSTALL_RPATH $ORIGIN/../lib/nestprof/bundled INSTALL_RPATH_USE_LINK_PATH OFF)
  target_link_options(nestprof_cli PRIVATE LINKER:--disable-new-dtags)
  string(APPEND CPACK_PACKAGE_FILE_NAME -portable)
endif()

find_program(CPACK_NESTPROF_SHLIBDEPS dpkg-shlibdeps)
if(CPACK_NESTPROF_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_NESTPROF_BUILD ${PROJECT_BINARY_DIR})
  set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian/depends.cmake)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/layout.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, libdeflate0")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/triggers)
endif()

# The source archive leaves out what .gitignore does, but needs no git.
string(REGEX REPLACE "[][+.*?^$()|\\]" "." top "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][+.*?^$()|\\]" "." build "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME nestprof-${PROJECT_VERSION})
set(CPACK_SOURCE_IGNORE_FILES
    "^${build}/" "^${top}/(build[^/]*|node_modules|[.]tools|[.][^/]*_cache)/" "^${top}/[.]git(/|$)"
    "/__pycache__/" "^${top}/(examples/)?[^/]*[.]nprof([.]d/|$)")
include(CPack)
