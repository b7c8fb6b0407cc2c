"""The exceptions for the library's errors, which come with gRPC's status codes."""

import re


class NoSuchFile(FileNotFoundError, ValueError):
    """It is bad input too, so either kind of handler catches it."""


_BY_CODE: dict[int, type[Exception]] = {
    4: TimeoutError,
    5: NoSuchFile,
    8: MemoryError,
    13: RuntimeError,
}


def _as_keyword(option: re.Match[str]) -> str:
    name, value = option[1], option[2]
    if value is None:
        return name
    if name == "vertex_columns":
        return f"{name}=[{value.replace(',', ', ')}]"
    return f"{name}={value}" if value.isdigit() else f'{name}="{value}"'


def from_status(code: int, message: str) -> Exception:
    """The library writes an option as `name` or `name=value`, which here is a keyword."""
    return _BY_CODE.get(code, ValueError)(re.sub(r"`(\w+)(?:=([^`]*))?`", _as_keyword, message))
