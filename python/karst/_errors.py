"""The exceptions that the library's errors become, and its warnings."""
import errno
import pathlib
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from . import _native


class KarstError(Exception):
    """The base of Karst's exceptions. Each is also the built-in exception that suits its cause.

    `code` names the C++ `ErrorCode`, such as "damaged". `path` and `line` say where the fault is, if known.
    """

    def __init__(self, message: str, code: str = "invalid_argument", path: pathlib.Path | None = None,
                 line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.path = path
        self.line = line

    def __str__(self) -> str:
        return str(self.args[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.code, self.path, self.line)


class InvalidArgumentError(KarstError, ValueError):
    """A value is out of range or beyond a limit, or the call makes no sense in this state."""


class FormatError(KarstError, ValueError):
    """A file is damaged, is of a kind that Karst does not know, or needs another version of it."""


class ScriptError(KarstError, ValueError):
    """A Lua scene has an error."""


class _FileError(KarstError, OSError):
    _errno = 0

    def __init__(self, message: str, code: str = "io", path: pathlib.Path | None = None,
                 line: int | None = None) -> None:
        super().__init__(message, code, path, line)
        self.errno = self._errno
        self.strerror = message
        self.filename = None if path is None else str(path)


class NotFoundError(_FileError, FileNotFoundError):
    """There is no such file."""

    _errno = errno.ENOENT


class ExistsError(_FileError, FileExistsError):
    """A file exists, and may not be replaced."""

    _errno = errno.EEXIST


class AccessError(_FileError, PermissionError):
    """A file is read-only, or the user may not open it."""

    _errno = errno.EACCES


class BusyError(_FileError):
    """Another program, or another `World`, has the file open for writing."""

    _errno = errno.EBUSY


class StorageError(_FileError):
    """The system could not read or write, as on a full disk."""

    _errno = errno.EIO


class OutOfMemoryError(KarstError, MemoryError):
    """The call needs more than the memory budget, or than the machine has."""


class KarstWarning(UserWarning):
    """A call succeeded, but an input was odd, or an output could not hold everything."""


_CLASSES: dict[str, type[KarstError]] = {
    "invalid_argument": InvalidArgumentError, "too_large": InvalidArgumentError,
    "wrong_format": FormatError, "damaged": FormatError, "unsupported": FormatError, "conflict": FormatError,
    "not_found": NotFoundError, "already_exists": ExistsError, "denied": AccessError, "busy": BusyError,
    "io": StorageError, "out_of_memory": OutOfMemoryError, "script": ScriptError,
}


def from_native(code: _native.ErrorCode, message: str, path: pathlib.Path | None, line: int) -> KarstError:
    """The extension module calls this for each error."""
    kind = _CLASSES.get(code.name, KarstError)
    # Without a file, these two are about the name of something else, such as a material.
    if path is None and kind in (NotFoundError, ExistsError):
        kind = InvalidArgumentError
    return kind(message, code.name, path, line or None)


def warn(lines: Iterable[str]) -> None:
    """Warns of each line, as from the nearest caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and str(frame.f_globals.get("__package__")).split(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    for line in lines:
        warnings.warn(line, KarstWarning, stacklevel=level)
