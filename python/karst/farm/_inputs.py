"""The files that a job reads: what they were when it began, and how a worker gets the same ones."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .._errors import KarstError

#: An input of up to this many bytes is known by its content, and is sent to the workers. A larger one is
#: known by its files' sizes and times, and the workers must have it at the same path.
MOST_BYTES_SENT = 512 << 20
#: Dask warns of a task that carries over 10 MB.
PIECE_BYTES = 8 << 20


class InputChangedError(KarstError):
    """The input changed while it was rendered, or a worker does not have the caller's input."""

    def __init__(self, message: str, code: str = "conflict", path: Path | None = None,
                 line: int | None = None) -> None:
        super().__init__(message, code, path, line)


@dataclass(frozen=True)
class Stamp:
    size: int
    time_ns: int


def absolute(path: str | os.PathLike[str]) -> Path:
    """Links are kept, since a scene finds its files by their names."""
    return Path(os.path.abspath(path))


def stamps_of(place: Path) -> dict[Path, Stamp]:
    """Of a file, or of all the files in a folder. A place that is missing has none."""
    paths = [place]
    if place.is_dir():
        # The game rewrites its lock whenever it opens a world.
        paths = [Path(folder, name) for folder, _, names in os.walk(place, followlinks=True)
                 for name in names if name != "session.lock"]
    stamps = {}
    for path in paths:
        if path.is_file():
            status = path.stat()
            stamps[path] = Stamp(status.st_size, status.st_mtime_ns)
    return stamps


class ReadLog:
    """The files and folders that the library has read, and their files' stamps at the start."""

    def __init__(self, places: Iterable[Path]) -> None:
        self.places = {absolute(place) for place in places}
        self.stamps = self._stamps_now()

    def _stamps_now(self) -> dict[Path, Stamp]:
        return {path: stamp for place in self.places for path, stamp in stamps_of(place).items()}

    def check_unchanged(self) -> None:
        now = self._stamps_now()
        for path in sorted(now.keys() | self.stamps.keys()):
            if now.get(path) != self.stamps.get(path):
                raise InputChangedError(f"{path}: it changed during the job, so the parts would not match")


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class InputFile:
    name: str  #: From the manifest's root, with forward slashes.
    size: int
    mark: str  #: The digest of a file that is sent, and else its time in seconds, which copies can keep.


@dataclass(frozen=True)
class Manifest:
    """All the files of an input. A built-in scene has none."""

    root: str
    files: tuple[InputFile, ...]
    sent: bool

    @staticmethod
    def of(log: ReadLog) -> Manifest:
        if not log.stamps:
            return Manifest("", (), True)
        sent = sum(stamp.size for stamp in log.stamps.values()) <= MOST_BYTES_SENT
        try:
            root = Path(os.path.commonpath([place.parent for place in log.places]))
        except ValueError:
            # Files on several drives have no folder in common, of which a worker could hold a copy.
            root, sent = Path(), False
        files = tuple(InputFile(_name_from(root, path), stamp.size, _mark(path, stamp, sent))
                      for path, stamp in sorted(log.stamps.items()))
        log.check_unchanged()
        return Manifest(str(root), files, sent)

    def pieces(self) -> Iterator[bytes]:
        """The bytes of all the files, one after another, if they are sent."""
        piece = bytearray()
        for entry in self.files if self.sent else ():
            with Path(self.root, entry.name).open("rb") as file:
                while more := file.read(PIECE_BYTES - len(piece)):
                    piece += more
                    if len(piece) == PIECE_BYTES:
                        yield bytes(piece)
                        piece.clear()
        if piece:
            yield bytes(piece)

    def unpack(self, pieces: Iterable[bytes], folder: Path) -> None:
        remaining = iter(pieces)
        piece = memoryview(b"")
        for entry in self.files:
            path = folder / entry.name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                while (lacking := entry.size - file.tell()) > 0:
                    piece = piece or memoryview(next(remaining, b""))
                    if not piece:
                        raise InputChangedError(f"{entry.name}: it changed while it was sent")
                    piece = piece[file.write(piece[:lacking]):]

    def check_same(self, log: ReadLog, copy: Path) -> None:
        """Raises unless a worker has read just these files, in its copy or else at the caller's paths."""
        found = {}
        for path, stamp in log.stamps.items():
            name = _name_from(copy if path.is_relative_to(copy) else Path(self.root), path)
            found[name] = InputFile(name, stamp.size, _mark(path, stamp, self.sent))
        expected = {entry.name: entry for entry in self.files}
        for name in sorted(found.keys() | expected.keys()):
            if found.get(name) != expected.get(name):
                raise self._lacking(name)

    def check_present(self) -> None:
        """Raises unless this machine has files of these names at the caller's paths."""
        for entry in self.files:
            if not Path(self.root, entry.name).is_file():
                raise self._lacking(entry.name)

    def _lacking(self, name: str) -> InputChangedError:
        reason = ("the input names it by its whole path" if self.sent
                  else f"an input of over {MOST_BYTES_SENT >> 20} MiB is not sent")
        return InputChangedError(f"{Path(self.root, name)}: a worker does not have the caller's file; "
                                 f"{reason}, so each worker needs it at that path, with its size and time")


def _name_from(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _mark(path: Path, stamp: Stamp, sent: bool) -> str:
    return _digest_of(path) if sent else str(stamp.time_ns // 10**9)
