# Builds for AArch64 on another processor: cmake -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

# The libraries that the command needs, unless -DNESTPROF_RUNTIME_ONLY=ON. By default those that
# `make test-aarch64` unpacks.
set(NESTPROF_SYSROOT ${CMAKE_CURRENT_LIST_DIR}/../.tools/aarch64-sysroot CACHE PATH
    "A folder with Debian's arm64 packages unpacked")
set(libraries ${NESTPROF_SYSROOT}/usr/lib/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${NESTPROF_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${NESTPROF_SYSROOT}/usr/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT
    -Wl,-rpath-link=${libraries}:${NESTPROF_SYSROOT}/lib/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${NESTPROF_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
