"""Runs notebooks in place, and saves their plots beside them as NAME_1.png and so on."""

import base64
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config


def run(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        local = Config(KernelManager={"transport": "ipc", "ip": f"{folder}/kernel"})
        client = NotebookClient(notebook, config=local, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder)
    nbformat.write(notebook, path)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    for number, plot in enumerate((data for data in shown if "image/png" in data), 1):
        path.with_name(f"{path.stem}_{number}.png").write_bytes(base64.b64decode(plot["image/png"]))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        run(Path(name))
