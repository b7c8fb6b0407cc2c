"""Makes an unpacked wheel self-contained: python bundle_libraries.py CONDA_FOLDER WHEEL_FOLDER

auditwheel cannot do this. It leaves libstdc++ to the system, and conda-forge's libraries need a far
newer one than comes with glibc 2.28. So the wheel has its own, and the Python extension then shares
a process with the system's. Two copies that see each other's symbols corrupt each other's locales,
so every symbol of ours is renamed, in it and in all that uses it.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

GLIBC = (2, 28)
# The newest symbols in that system's libgcc_s.
LIBGCC = 7


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def libraries_of(binaries: list[Path], conda: Path) -> dict[str, Path]:
    """All that the binaries load from the conda environment, by the names that they ask for."""
    loaded = re.findall(r"(\S+) => (.*) \(0x", run("ldd", *binaries))
    paths = {name: Path(path).resolve() for name, path in loaded}
    return {name: path for name, path in paths.items() if path.is_relative_to(conda)}


def copy_licences(libraries: list[Path], conda: Path, folder: Path) -> None:
    files = {str(library.relative_to(conda)) for library in libraries}
    for record in (conda / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if files.intersection(package["files"]):
            (into := folder / package["name"]).mkdir(parents=True)
            (into / "SPDX").write_text(package["license"] + "\n")
            if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
                shutil.copytree(texts, into, dirs_exist_ok=True)


def newest_needed(binary: Path, prefix: str) -> int:
    """Such as 28 for the prefix "GLIBC_2."."""
    needs = run("objdump", "-p", binary).partition("Version References:")[2]
    return max(map(int, re.findall(rf" {re.escape(prefix)}(\d+)", needs)), default=0)


def bundle(conda: Path, wheel: Path) -> None:
    ours = [*wheel.glob("kstep/bin/*"), *wheel.glob("kstep/lib/kstep/*.so")]
    libraries = libraries_of(ours, conda)
    (folder := wheel / "kstep.libs").mkdir()
    # Or another package's library of the same name, if loaded first, would stand in for ours.
    copies = {name: folder / name.replace(".so", "-kstep.so", 1) for name in libraries}
    for name, copy in copies.items():
        shutil.copyfile(libraries[name], copy)
        run("strip", "--strip-unneeded", copy)
        run("patchelf", "--set-soname", copy.name, copy)

    exported = run("nm", "-DU", "-j", "--without-symbol-versions", libraries["libstdc++.so.6"])
    renamed = wheel.parent / "renamed_symbols"
    renamed.write_text("".join(f"{name} kstep_{name}\n" for name in sorted(set(exported.split()))))
    for binary in [*ours, *copies.values()]:
        if (minor := newest_needed(binary, "GLIBC_2.")) > GLIBC[1]:
            sys.exit(f"{binary.name} needs glibc 2.{minor}")
        names = set(copies)
        # A process must have one unwinder. Our binaries name the system's libgcc_s, so that comes
        # first, and the copy serves only a library that needs newer arithmetic.
        if newest_needed(binary, "GCC_") <= LIBGCC:
            names.discard("libgcc_s.so.1")
        run(
            "patchelf",
            *(w for n in sorted(names) for w in ("--replace-needed", n, copies[n].name)),
            binary,
        )
        run("patchelf", "--rename-dynamic-symbols", renamed, binary)
        relative = os.path.relpath(folder, binary.parent)
        run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{relative}", binary)

    [metadata] = wheel.glob("*.dist-info/WHEEL")
    copy_licences(list(libraries.values()), conda, metadata.parent / "licenses" / "bundled")
    tag = f"manylinux_{GLIBC[0]}_{GLIBC[1]}_{platform.machine()}"
    metadata.write_text(re.sub(r"linux_\w+", tag, metadata.read_text()))


if __name__ == "__main__":
    bundle(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
