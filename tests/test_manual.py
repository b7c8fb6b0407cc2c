"""The manual's links lead somewhere, and its quick commands and tutorials run as written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = sorted((ROOT / "docs" / "tutorials").glob("*.ipynb"))
# A block is quick if it only runs our programs, in the foreground.
QUICK = re.compile(r"(build/bin/(kstep|learner) [^&]*\n)+")


def quick_blocks(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    blocks = [re.sub(r"(?m)\\\n|^#.*\n", "", block) for block in blocks]
    return [b for b in blocks if all(map(QUICK.fullmatch, b.splitlines(keepends=True)))]


@pytest.mark.parametrize("name", ["README.md", "docs/training.md", "docs/problems.md"])
def test_quick_commands_run(bin_dir, tmp_path, name):
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "bin").symlink_to(bin_dir)
    for folder in ("configs", "examples", "models"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    blocks = quick_blocks(ROOT / name)
    assert blocks
    for block in blocks:
        command = ["bash", "-e", "-o", "pipefail", "-c", block]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, block + result.stderr


def test_the_readmes_python_prints_what_it_says(tmp_path):
    script = "".join(re.findall(r"```python\n(.*?)```", PAGES[0].read_text(), re.DOTALL))
    command = [sys.executable, "-c", script]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert printed == re.findall(r"(?m)^print.*  # (.*)", script)


def run_tutorial(name, folder):
    """Returns what it prints, and how many plots it draws."""
    if "ASAN_OPTIONS" in os.environ:
        pytest.skip("PyTorch is too slow under AddressSanitizer")
    copy = shutil.copy(ROOT / "docs" / "tutorials" / name, folder)
    subprocess.run([sys.executable, ROOT / "scripts/run_tutorials.py", copy], check=True)
    outputs = [o for c in json.loads(Path(copy).read_text())["cells"] for o in c.get("outputs", [])]
    plots = sum("image/png" in output.get("data", {}) for output in outputs)
    return "".join("".join(output.get("text", "")) for output in outputs), plots


def test_the_tutorials_network_beats_greedy(tmp_path):
    printed, plots = run_tutorial("own_network.ipynb", tmp_path)
    network, greedy = re.search(r"20 vertices.*Net (\S+)%, greedy (\S+)%", printed).groups()
    assert float(network) > float(greedy) + 15 and plots == 3
    assert re.search(r"flips [256]\nthe oracle allows \[2, 5, 6\]", printed)


def test_the_tutorials_tour_and_knapsack_are_solved(tmp_path):
    printed, plots = run_tutorial("dimod_model.ipynb", tmp_path)
    assert "by the method walk" in printed and "feasible: True" in printed and plots == 2


def test_the_reference_is_up_to_date():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/write_reference.py"])
    assert written == (ROOT / "docs/reference.md").read_bytes(), "run make docs"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES + TUTORIALS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
