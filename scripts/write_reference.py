"""Prints docs/reference.md, from the signatures, docstrings and field comments of the package."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "python" / "kstep"
SECTIONS = {
    "Stating a problem": "qubo ising maxcut pose read EdgeIndex Problem",
    "Solving": "solve solve_many Sampler Solution TracePoint",
    "Exact labels": "Oracle Label Labels",
    "Training": "train Run Batch",
    "Models": "load_model Model Prediction Predictions evaluate",
    "Data sets": "sample Sample States Graphs",
    "Stepping searches": "Environment rollout Rollout",
}
INTRODUCTION = """\
# Python reference

Every public name of the package `kstep`. [Python](python.md) is the guide to them. `make docs`
writes this page from the docstrings, which `help(kstep.solve)` and the like also show.

Any call may raise these:

| Exception | Cause |
| --- | --- |
| `ValueError` | Bad input, or input past a limit |
| `TypeError` | An argument of the wrong kind |
| `FileNotFoundError` | A file is missing, or kstep's compiled part is |
| `MemoryError` | The work does not fit in memory |
| `RuntimeError` | A service is full, a worker failed, or your module did in one |
| `TimeoutError` | An Oracle's `timeout` passed, or its service's time limit did |
| `ConnectionError` | An Oracle's service cannot be reached |
| `PermissionError` | Its token is missing or wrong |
"""


def sources() -> dict[str, Path]:
    """The file of each name that the package exports."""
    return {
        alias.name: PACKAGE / f"{node.module.removeprefix('kstep.')}.py"
        for node in ast.walk(ast.parse((PACKAGE / "__init__.py").read_text()))
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("kstep.")
        for alias in node.names
    }


def signature(name: str, function: ast.FunctionDef) -> str:
    """Without annotations, which would hide the names."""
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{name}({re.sub(r'^self(, )?', '', ast.unparse(function.args))})"


def prose(node: ast.FunctionDef | ast.ClassDef) -> str:
    text, prompt, example = (ast.get_docstring(node) or "").partition(">>> ")
    return text.strip() + (f"\n\n```pycon\n{prompt}{example}\n```" if prompt else "")


def attributes(cls: ast.ClassDef, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Fields with their comments, then properties with their docstrings."""
    for node in cls.body:
        if isinstance(node, ast.AnnAssign):
            name, comment = ast.unparse(node.target), lines[node.lineno - 1].partition("  # ")[2]
            assert comment or name.startswith("_"), f"{cls.name}.{name} has no comment"
            yield name, comment
        elif isinstance(node, ast.FunctionDef) and node.name in ("__init__", "reset"):
            for line in lines[node.lineno : node.end_lineno]:
                if explained := re.match(r" +self\.(\w+).* = .*  # (.*)", line):
                    yield explained[1], explained[2]
        elif isinstance(node, ast.FunctionDef) and is_property(node) and prose(node):
            yield node.name, " ".join(prose(node).split())


def is_property(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(each).endswith("property") for each in function.decorator_list)


def describe(name: str, source: str) -> Iterator[str]:
    nodes = {getattr(node, "name", None): node for node in ast.parse(source).body}
    node = nodes[name]
    yield f"### kstep.{name}"
    if isinstance(node, ast.FunctionDef):
        yield from (f"`{signature(f'kstep.{name}', node)}`", prose(node))
        return
    assert isinstance(node, ast.ClassDef)
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    if name in ("Oracle", "Environment"):  # The others that have one are made by functions.
        yield f"`{signature(f'kstep.{name}', methods['__init__'])}`"
    yield prose(node)
    rows = [f"| `{key}` | {text} |" for key, text in attributes(node, source.splitlines())]
    if rows := [row for row in rows if not row.startswith("| `_")]:
        yield "\n".join(["| Attribute | Meaning |", "| --- | --- |", *rows])
    for key, method in methods.items():
        if not key.startswith("_") and not is_property(method):
            yield from (f"#### `{signature(f'{name}.{key}', method)}`", prose(method))


def reference() -> str:
    files = sources()
    assert sorted(files) == sorted(" ".join(SECTIONS.values()).split()), "a name has no section"
    parts = []
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        for name in names.split():
            parts += describe(name, files[name].read_text())
    assert all(parts), f"there is no docstring under {parts[parts.index('') - 1]}"
    return INTRODUCTION + "\n" + "\n\n".join(parts)


if __name__ == "__main__":
    print(reference())
