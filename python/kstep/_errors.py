"""The exceptions for the library's errors, which come with gRPC's status codes."""

import itertools
import re
from collections.abc import Iterable

from kstep._programs import core


class NoSuchFile(FileNotFoundError, ValueError):
    """It is bad input too, so either kind of handler catches it."""


_BY_CODE: dict[int, type[Exception]] = {
    4: TimeoutError,
    5: NoSuchFile,
    8: MemoryError,
    13: RuntimeError,
}


def no_option(name: str, known: Iterable[str]) -> str:
    """The message for a keyword that a call does not take."""
    meant = core.suggest(name, list(known))
    return f"there is no option {name!r}" + (f"; did you mean {meant!r}?" if meant else "")


def _as_keyword(option: re.Match[str]) -> str:
    name, value = option[1], option[2]
    if value is None:
        return name
    if name == "vertex_columns":
        return f"{name}=[{value.replace(',', ', ')}]"
    return f"{name}={value}" if value.isdigit() else f'{name}="{value}"'


_held: dict[str, BaseException] = {}
_numbers = itertools.count()


def hold(error: BaseException) -> str:
    """A message for the library, for which from_status will give this very exception."""
    _held[key := f"exception {next(_numbers)}"] = error
    return key


def from_status(code: int, message: str) -> BaseException:
    """The library writes an option as `name` or `name=value`, which here is a keyword."""
    if code == 2 and (error := _held.pop(message.rpartition(": ")[2], None)) is not None:
        return error
    message = re.sub(r"`(\w+)(?:=([^`]*))?`", _as_keyword, message)
    return _BY_CODE.get(code, ValueError)(without_dashes(message))


def without_dashes(message: str) -> str:
    """The learner's messages name flags."""
    message = message.removesuffix("; --help lists the flags")
    message = re.sub("^unknown flag", "there is no option", message)
    return re.sub(r"(?<![^ (])--(?=[A-Za-z])", "", message)
