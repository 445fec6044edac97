"""Finished parts: their bytes, and the folder that keeps them until the output is written."""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
import re
import uuid
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: The column and row of its corner, and its pixels. A frame is one patch, and a tile has any number.
Patch = tuple[int, int, NDArray[Any]]

_KEY_DIGITS = 24
_OWN_FILE = re.compile(r"\d+\.part(\.[0-9a-f]{32})?")


@dataclass(frozen=True)
class Part:
    patches: Sequence[Patch]
    warnings: Sequence[str] = ()

    def encode(self) -> bytes:
        """It loses nothing. Bytes of like rank are put together, which compresses floats far better."""
        stream = io.BytesIO()
        np.save(stream, np.array(self.warnings, dtype=str))
        places = [(x, y, *pixels.shape[:2], pixels.itemsize) for x, y, pixels in self.patches]
        np.save(stream, np.array(places, dtype=np.int64))
        for _, _, pixels in self.patches:
            np.save(stream, pixels.view(np.uint8).reshape(-1, 4 * pixels.itemsize).T.copy())
        return zlib.compress(stream.getbuffer(), 1)

    @staticmethod
    def decode(data: bytes) -> Part:
        stream = io.BytesIO(zlib.decompress(data))
        warnings = np.load(stream).tolist()
        patches = []
        for x, y, height, width, item_size in np.load(stream).tolist():
            pixels = np.load(stream).T.copy().view(np.uint8 if item_size == 1 else np.float32)
            patches.append((x, y, pixels.reshape(height, width, 4)))
        return Part(patches, warnings)


class PartStore:
    """A job's parts lie in a folder that is named for its key. Each starts with a digest of that key, its
    number and its bytes, so one that is cut short, damaged or misplaced counts as missing."""

    def __init__(self, parent: Path, key: str) -> None:
        self.parent = parent
        self.folder = parent / key[:_KEY_DIGITS]
        self._key = key

    def create(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def load(self, number: int) -> bytes | None:
        try:
            stored = self._path(number).read_bytes()
        except FileNotFoundError:
            return None
        digest, data = stored[:32], stored[32:]
        return data if digest == self._digest(number, data) else None

    def keep(self, number: int, data: bytes) -> None:
        path = self._path(number)
        unfinished = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
        try:
            unfinished.write_bytes(self._digest(number, data) + data)
            os.replace(unfinished, path)
        finally:
            unfinished.unlink(missing_ok=True)

    def discard(self) -> None:
        """Deletes this job's parts, and nothing else."""
        for path in self.folder.glob("*.part*"):
            if _OWN_FILE.fullmatch(path.name):
                path.unlink(missing_ok=True)

    def remove_if_empty(self, with_parent: bool) -> None:
        with contextlib.suppress(OSError):
            self.folder.rmdir()
            if with_parent:
                self.parent.rmdir()

    def other_jobs(self) -> list[Path]:
        return sorted(path for path in self.parent.glob("[0-9a-f]" * _KEY_DIGITS) if path != self.folder)

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:07}.part"

    def _digest(self, number: int, data: bytes) -> bytes:
        digest = hashlib.sha256(f"{self._key} {number} ".encode())
        digest.update(data)
        return digest.digest()
