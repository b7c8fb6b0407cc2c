"""`kstep solve --output` harms no file, and loses no answer."""

import csv
import os
import shutil
import signal
import subprocess

import pytest

SQUARE = "a b\nb c\nc d\nd a\n"


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "graph.txt").write_text(SQUARE)
    return tmp_path / "graph.txt"


def test_it_never_replaces_an_input(kstep, root, graph, tmp_path):
    model = shutil.copy(root / "models" / "sweep.kstep", tmp_path)
    assert kstep("solve", graph, f"--model={model}", f"--output={model}", check=False).returncode
    assert open(model, "rb").read() == (root / "models" / "sweep.kstep").read_bytes()
    with graph.open() as source:
        assert kstep("solve", "-", f"--output={graph}", stdin=source, check=False).returncode
    assert graph.read_text() == SQUARE


def test_it_adds_to_a_log_behind_standard_output(bin_dir, graph, tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as out:
        subprocess.run([bin_dir / "kstep", "solve", graph, "--output=/dev/stdout"], stdout=out)
    assert log.read_text().startswith("earlier\nvertex,side\n")


def test_a_file_keeps_its_mode_and_its_links(kstep, graph, tmp_path):
    output = tmp_path / "private.csv"
    output.touch(0o600)
    (tmp_path / "link").symlink_to(output)
    kstep("solve", graph, f"--output={tmp_path}/link")
    assert output.stat().st_mode & 0o777 == 0o600 and output.read_text().startswith("vertex")


def test_a_writable_file_in_a_folder_that_is_not(bin_dir, graph, tmp_path):
    output = tmp_path / "locked" / "sides.csv"
    output.parent.mkdir()
    output.touch()
    output.parent.chmod(0o555)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    subprocess.run([*as_user, bin_dir / "kstep", "solve", graph, f"--output={output}"], check=True)
    assert output.read_text().startswith("vertex")


@pytest.mark.parametrize("hang_up", [False, True])
def test_the_answer_outlives_its_terminal_or_pipe(bin_dir, root, tmp_path, hang_up):
    output = tmp_path / "sides.csv"
    command = [bin_dir / "kstep", "solve", root / "tests/cases/one_hot.txt", f"--output={output}"]
    limit = "--time_limit=1m" if hang_up else "--time_limit=0.1"
    with subprocess.Popen([*command, limit], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        if hang_up:
            process.stderr.readline()
            process.send_signal(signal.SIGHUP)
        process.stderr.close()
        process.wait(30)
    assert output.read_text().count("\n") > 50


def test_names_stay_text_in_a_spreadsheet_and_read_back(kstep, tmp_path):
    graph, output = tmp_path / "edges.csv", tmp_path / "sides.csv"
    graph.write_text("from,to\n=1+1,@sum\n@sum,-x\n-x,-2\n-2,+a\n")
    assert '"=1+1":' in kstep("solve", graph, f"--output={output}", "--json").stdout
    names = [row["vertex"] for row in csv.DictReader(output.open())]
    assert names == ["'=1+1", "'@sum", "'-x", "-2", "'+a"]
    assert '"improvement":-1' in kstep("label", graph, f"--sides={output}", "--json").stdout
