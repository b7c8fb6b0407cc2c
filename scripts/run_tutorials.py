"""Runs notebooks in place. A cell's plot is also saved as the file that its "save_plot" names."""

import base64
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config


def run(path: Path) -> None:
    os.environ.pop("MPLBACKEND", None)  # Or the notebook would show no plots.
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        local = Config(KernelManager={"transport": "ipc", "ip": f"{folder}/kernel"})
        client = NotebookClient(notebook, config=local, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder)
    nbformat.write(notebook, path)
    for cell in notebook.cells:
        if name := cell.metadata.get("save_plot"):
            path.with_name(name).write_bytes(base64.b64decode(cell.outputs[-1].data["image/png"]))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        run(Path(name))
