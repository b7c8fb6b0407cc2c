"""The manual's links lead somewhere, and its quick commands run as they are written."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
