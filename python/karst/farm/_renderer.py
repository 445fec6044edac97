"""Draws the parts of a job, on the caller's machine or on a worker."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .. import _native
from ._inputs import InputChangedError, ReadLog
from ._options import Reading
from ._parts import Part, Patch


@dataclass(frozen=True)
class Plan:
    """What was decided once for all the parts."""

    kind: Literal["frames", "poster", "map"]
    size: tuple[int, int]
    tile_side: int
    #: A poster's shot or a map's layout, as the extension module gave it.
    view: Any = None


def _shaped(patch: tuple[int, int, int, Any]) -> Patch:
    x, y, width, numbers = patch
    return x, y, numbers.reshape(-1, width, 4)


class Renderer:
    """An open input. One thread at a time may use it."""

    def __init__(self, reading: Reading, settings: Mapping[str, Any], threads: int,
                 cache_folder: Path | None = None) -> None:
        fields = _native.FarmSettings()
        for name, value in settings.items():
            setattr(fields, name, _native.LightPreset[value] if name == "preset" else value)
        self._for_screen = fields.for_screen
        self.native = _native.FarmRenderer.open(
            reading.path, fields, threads, reading.memory_bytes, reading.seed, reading.resolution,
            reading.fill, reading.height, reading.dimension, list(reading.resource_packs), cache_folder or "")
        self.log = ReadLog(path for path, _ in self.native.places())
        for path, changed in self.native.places():
            if changed:
                raise InputChangedError(f"{path}: it changed while it was read")

    def draw(self, plan: Plan, number: int, shot: Any, progress: Callable[[float], None] | None) -> bytes:
        """An encoded `Part`. Only a frame has a shot of its own."""
        width, height = plan.size
        if plan.kind == "map":
            patches = [_shaped(patch) for patch in self.native.draw_map_tile(plan.view, number, progress)]
        elif plan.kind == "poster":
            patches = [_shaped(self.native.draw_poster_tile(plan.view, plan.tile_side, number, progress))]
        elif self._for_screen:
            patches = [(0, 0, self.native.draw_frame(shot, progress).reshape(height, width, 4))]
        else:
            patches = [_shaped(self.native.draw_linear_frame(shot, progress))]
        if self.native.reads_lazily():
            self.log.check_unchanged()
        return Part(patches, self.native.take_warnings()).encode()
