"""portable.py BUILD [CMAKE_FLAG...]: configures a build for any system with glibc 2.28 or later.

It compiles against conda-forge's sysroot, and bundles the libraries that the command needs. They
come from conda-forge too, except Zydis and the demangler, which are Debian's.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GLIBC = "2.28"
FOR_COMPILING = [f"sysroot_linux-64={GLIBC}", "kernel-headers_linux-64", "zlib", "liblzma-devel"]
# Of each package of conda-forge, the libraries that are bundled.
BUNDLED = {
    "bzip2": ["libbz2.so.1.0"],
    "elfutils": ["libdw.so.1", "libelf.so.1"],
    "jansson": ["libjansson.so.4"],
    "libdeflate": ["libdeflate.so.0"],
    "liblzma": ["liblzma.so.5"],
    "libzlib": ["libz.so.1"],
    "zstd": ["libzstd.so.1"],
}
LIBRARIES = "lib/nestprof/bundled"  # packaging/CMakeLists.txt names it too
LICENCES = "share/doc/nestprof/bundled"
GPL = Path("/usr/share/common-licenses/GPL-3")  # to which elfutils' and GCC's licences refer
OF_GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|rt))\.so\.\d+")


@dataclass
class Component:
    """Another project's code in the archive."""

    name: str
    version: str
    source: str
    libraries: list[Path]
    licences: list[Path]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"}).strip()


def dynamic_entries(binary: Path, tag: str) -> list[str]:
    return re.findall(rf"\({tag}\).*\[(.*)\]", output_of("readelf", "--dynamic", binary))


def fetch(prefix: Path) -> None:
    """Without their dependencies, which serve elfutils' programs and not its libraries."""
    packages, receipt = [*FOR_COMPILING, *BUNDLED], prefix / "packages.txt"
    if receipt.exists() and receipt.read_text().split() == packages:
        return
    shutil.rmtree(prefix, ignore_errors=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
    env = os.environ | {"CONDA_OVERRIDE_GLIBC": GLIBC}
    subprocess.run([*create, "--channel", "conda-forge", *packages], env=env, check=True)
    # Now, since only micromamba's cache has them, and that may be cleaned.
    for record in map(json.loads, map(Path.read_text, prefix.glob("conda-meta/*.json"))):
        shutil.copytree(f"{record['extracted_package_dir']}/info", prefix / "info" / record["name"])
    receipt.write_text("\n".join(packages))


def from_conda_forge(prefix: Path, name: str) -> Component:
    info = prefix / "info" / name
    package = json.loads((info / "index.json").read_text())
    source = f"conda-forge's build {package['build']}, whose recipe names the source"
    libraries = [prefix / "lib" / library for library in BUNDLED[name]]
    licences = sorted((info / "licenses").iterdir())
    return Component(name, package["version"], source, libraries, licences)


def from_debian(name: str, file: Path, libraries: list[Path]) -> Component:
    package = output_of("dpkg-query", "--search", file).partition(":")[0]
    fields = "--showformat=${source:Package} ${source:Version}\n"
    source, version = output_of("dpkg-query", "--show", fields, package).split()[:2]
    licence = Path(f"/usr/share/doc/{package}/copyright")
    return Component(name, version, f"Debian's source package {source}", libraries, [licence])


def compilers_file(name: str) -> Path:
    return Path(output_of("gcc", f"-print-file-name={name}")).resolve()


def gather(components: list[Component], bundle: Path) -> None:
    """Lays them out as in the archive."""
    shutil.rmtree(bundle, ignore_errors=True)
    (bundle / LIBRARIES).mkdir(parents=True)
    index = [f"The libraries in {LIBRARIES} are unchanged, and may be replaced.", ""]
    for component in components:
        for library in component.libraries:
            (soname,) = dynamic_entries(library, "SONAME")
            shutil.copyfile(library, bundle / LIBRARIES / soname)
        (bundle / LICENCES / component.name).mkdir(parents=True)
        for licence in component.licences:
            shutil.copyfile(licence, bundle / LICENCES / component.name / licence.name)
        index.append(f"{component.name} {component.version}: from {component.source}")
    shutil.copyfile(GPL, bundle / LICENCES / GPL.name)
    (bundle / LICENCES / "README").write_text("\n".join(index) + "\n")


def faults_of(library: Path) -> list[str]:
    """The compiler keeps our own code to the sysroot, but these were built elsewhere."""
    versions = set(re.findall(r"GLIBC_2\.(\d+)", output_of("readelf", "--version-info", library)))
    lacking = [f"glibc 2.{minor}" for minor in versions if int(minor) > int(GLIBC.split(".")[1])]
    for needed in dynamic_entries(library, "NEEDED"):
        if not OF_GLIBC.fullmatch(needed) and not library.with_name(needed).exists():
            lacking.append(needed)
    return [f"{library.name} needs {each}" for each in sorted(lacking)]


def configure(build: Path, prefix: Path, bundle: Path, zydis: Path, flags: list[str]) -> None:
    sysroot = prefix / "x86_64-conda-linux-gnu/sysroot"
    # Links, so that no other header of this machine is seen.
    for folder in ("Zydis", "Zycore"):
        (prefix / "include" / folder).unlink(missing_ok=True)
        (prefix / "include" / folder).symlink_to(f"/usr/include/{folder}")
    settings = {
        "CMAKE_C_COMPILER": "gcc",
        # Without -B and -L, the compiler would find this machine's libraries first.
        "CMAKE_C_FLAGS": f'"--sysroot={sysroot}" "-B{sysroot}/usr/lib64" "-L{sysroot}/lib64"',
        "CMAKE_EXE_LINKER_FLAGS": f'"-Wl,-rpath-link={sysroot}/lib64"',
        "NESTPROF_BUNDLE": bundle,
        "NESTPROF_MPI": "OFF",  # no one binary suits every MPI
        "ZYDIS_INCLUDE_DIR": prefix / "include",
        "ZYDIS_LIBRARY": zydis,
    }
    command = ["cmake", "-S", str(ROOT), "-B", str(build), "--log-level=WARNING"]
    command += [f"-D{name}={value}" for name, value in settings.items()]
    env = os.environ | {"PKG_CONFIG_LIBDIR": f"{prefix}/lib/pkgconfig", "PKG_CONFIG_PATH": ""}
    subprocess.run([*command, *flags], env=env, check=True)


def main(folder: str, *flags: str) -> None:
    if platform.machine() != "x86_64" or not all(map(shutil.which, ["dpkg-query", "micromamba"])):
        sys.exit("The portable archive is made on Debian for x86-64, with micromamba on PATH.")
    build = Path(folder).resolve()
    prefix, bundle, zydis = build / "conda-forge", build / "bundle", compilers_file("libZydis.so")
    fetch(prefix)
    components = [from_conda_forge(prefix, name) for name in BUNDLED]
    components.append(from_debian("zydis", zydis, [zydis]))
    components.append(from_debian("demangler", compilers_file("libsupc++.a"), []))
    gather(components, bundle)
    if faults := [fault for each in (bundle / LIBRARIES).iterdir() for fault in faults_of(each)]:
        sys.exit(f"The archive would not run with glibc {GLIBC} alone: {'; '.join(faults)}.")
    configure(build, prefix, bundle, zydis, list(flags))


if __name__ == "__main__":
    main(*sys.argv[1:])
