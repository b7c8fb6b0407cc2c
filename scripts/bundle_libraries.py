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
# A process must have only one unwinder.
LEFT_TO_THE_SYSTEM = {"libgcc_s.so.1"}


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def libraries_of(binaries: list[Path], conda: Path) -> dict[str, Path]:
    """All that the binaries load from the conda environment, by the names that they ask for."""
    loaded = re.findall(r"(\S+) => (.*) \(0x", run("ldd", *binaries))
    paths = {name: Path(path).resolve() for name, path in loaded if name not in LEFT_TO_THE_SYSTEM}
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


def check_glibc(binary: Path) -> None:
    for minor in re.findall(r"GLIBC_2\.(\d+)", run("objdump", "-p", binary)):
        if int(minor) > GLIBC[1]:
            sys.exit(f"{binary.name} needs glibc 2.{minor}")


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
    replacements = [
        w for name, copy in copies.items() for w in ("--replace-needed", name, copy.name)
    ]
    for binary in [*ours, *copies.values()]:
        run("patchelf", *replacements, binary)
        run("patchelf", "--rename-dynamic-symbols", renamed, binary)
        relative = os.path.relpath(folder, binary.parent)
        run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{relative}", binary)
        check_glibc(binary)

    [metadata] = wheel.glob("*.dist-info/WHEEL")
    copy_licences(list(libraries.values()), conda, metadata.parent / "licenses" / "bundled")
    tag = f"manylinux_{GLIBC[0]}_{GLIBC[1]}_{platform.machine()}"
    metadata.write_text(re.sub(r"linux_\w+", tag, metadata.read_text()))


if __name__ == "__main__":
    bundle(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
