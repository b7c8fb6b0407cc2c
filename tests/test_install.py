"""What `cmake --install` gives must work after it is moved, with no help from the checkout."""

import json
import os
import re
import shutil
import subprocess

import pytest

PROGRAMS = ["actor", "kstep", "learner", "oracle_service"]


@pytest.fixture(scope="module")
def prefix(bin_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", bin_dir.parent, "--prefix", folder / "first"], check=True)
    yield (folder / "first").rename(folder / "moved here")
    shutil.rmtree(folder)


def run(prefix, program, *arguments, **options):
    command = [prefix / "bin" / program, *arguments]
    return subprocess.check_output(command, cwd=prefix, env={}, text=True, timeout=120, **options)


def test_the_programs_are_there_and_name_no_file_of_the_build(prefix, bin_dir, root):
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == PROGRAMS
    for program in PROGRAMS:
        version = run(prefix, program, "--version").split()[-1]
        assert f"version: {version}\n" in (root / "CITATION.cff").read_text()
        assert "Example:" in run(prefix, program, "--help")
        libraries = subprocess.check_output(["ldd", prefix / "bin" / program], text=True)
        libraries = libraries.replace(str(bin_dir.parent / "conda"), "")
        assert str(bin_dir.parent) not in libraries and "not found" not in libraries


def test_kstep_solves_with_no_model_file(prefix):
    square = "a b\nb c\nc d\nd a\n"
    assert (
        json.loads(run(prefix, "kstep", "solve", "-", "--steps=9", "--json", input=square))["cut"]
        == 4
    )


def test_the_learner_finds_its_workers_and_a_config(prefix):
    flags = ["--flagfile=share/kstep/configs/paper.flags", "--updates=3", "--run_dir=run"]
    run(prefix, "learner", "--actors=1", *flags)
    assert (prefix / "run" / "model.kstep").stat().st_size > 0


def test_the_proto_files_compile_alone(prefix, tmp_path):
    folder = prefix / "share" / "kstep" / "proto"
    files = [path.relative_to(folder) for path in folder.rglob("*.proto")]
    subprocess.run(["protoc", "-I.", f"--python_out={tmp_path}", *files], cwd=folder, check=True)
    assert (tmp_path / "kstep" / "v1" / "oracle_pb2.py").exists()
    assert (prefix / "share" / "doc" / "kstep" / "LICENSE").exists()


def test_the_manuals_cpp_program_builds_against_the_library(prefix, root, tmp_path):
    manual = (root / "docs" / "library.md").read_text()
    for language, name in (("cmake", "CMakeLists.txt"), ("cpp", "main.cc")):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1])
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}"]
    if "ASAN_OPTIONS" in os.environ:
        flags.append("-DCMAKE_CXX_FLAGS=-fsanitize=address")
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build", *flags], check=True)
    subprocess.run(["cmake", "--build", tmp_path / "build"], check=True)
    printed = subprocess.check_output([tmp_path / "build" / "example"], text=True)
    assert f"```text\n{printed}```" in manual
