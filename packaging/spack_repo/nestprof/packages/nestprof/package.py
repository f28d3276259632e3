"""The recipe for Spack 1.0 and later. docs/install.md has the commands."""

# Its imports exist only inside Spack.
# mypy: ignore-errors

import os
from typing import List  # noqa: UP035 - Spack runs on Python 3.6, as RHEL 8 has it

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Nestprof(CMakePackage):
    """A profiler for scientific and MPI programs."""

    # The archive that `make package` writes, in the current directory.
    url = f"file://{os.getcwd()}/nestprof-1.1.0.tar.gz"
    manual_download = True

    license("MIT")

    version("1.1.0")

    variant("mpi", default=False, description="Pack over MPI (profiling MPI does not need this)")
    variant("fortran", default=True, description="Build nestprof.mod")
    variant("graphviz", default=False, description="Draw call graphs")
    variant("zydis", default=True, description="Say whether hot code is vectorised")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for the demangler in its library
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("elfutils")
    depends_on("jansson@2.11:")
    depends_on("zlib-api")
    depends_on("zstd")
    depends_on("zydis@4", when="+zydis")
    depends_on("mpi", when="+mpi")
    depends_on("graphviz", type="run", when="+graphviz")

    def cmake_args(self) -> List[str]:  # noqa: UP006
        arguments = [
            self.define_from_variant("NESTPROF_MPI", "mpi"),
            self.define_from_variant("NESTPROF_ZYDIS", "zydis"),
        ]
        if self.spec.satisfies("~fortran"):
            arguments.append(self.define("NESTPROF_FORTRAN", False))
        return arguments
