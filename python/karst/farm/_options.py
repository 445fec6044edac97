"""The options of a job, and the checks that turn them into plain values."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

from .. import _native
from .._errors import InvalidArgumentError
from .._materials import Color, linear_color
from .._progress import Progress
from .._render import Camera, Light
from .._values import FilePath, Region, box_of, choice, file_path, finite, frame_of, integer, parts, seed_of
from ._inputs import absolute

_MOST_STOPS = 30


class Options(TypedDict, total=False):
    """What every kind of job takes. Those that are not explained here are as for `render` and `read`."""

    size: tuple[int, int] | None
    samples: int | None
    orbit: tuple[float, float] | None
    light: Light | None
    exposure: float
    background: Color | None
    transparent: bool
    denoise: bool | None  #: By default a .png or a .gif is denoised.
    region: Region | None
    frame: int | None
    seed: int
    resolution: int
    fill: bool
    height: int | None
    dimension: str
    resource_packs: Iterable[FilePath]
    memory: int  #: A world's budget in bytes, on every machine. By default it is the caller's.
    threads: int  #: For each part. By default all of this machine's, or as many as a worker has.
    parts_folder: FilePath | None  #: For finished parts. By default the output's name with ".parts" added.
    replace: bool  #: Allows replacing a file that Karst did not render, or that has been changed since.
    progress: Progress


class ViewOptions(Options, total=False):
    """What frames and posters take too. They are as for `render`."""

    camera: Camera | None
    orthographic: bool
    floor: Color | bool
    view_distance: int


def check_names(options: Mapping[str, Any], known: Iterable[str]) -> None:
    for name in sorted(options.keys() - known):
        raise TypeError(f"this kind of job has no option {name!r}")


def camera_fields(camera: Camera) -> Any:
    if not isinstance(camera, Camera):
        raise TypeError(f"a camera must be a Camera, not {camera!r}")
    return dataclasses.astuple(camera)


def _check_together(options: Mapping[str, Any], output: Path) -> None:
    if options.get("camera") and (options.get("orbit") is not None or options.get("orthographic")):
        raise InvalidArgumentError("a camera goes with neither orbit nor orthographic")
    if options.get("transparent") and options.get("background") is not None:
        raise InvalidArgumentError("a picture cannot both be transparent and have a background")
    if options.get("transparent") and output.suffix.lower() == ".pfm":
        raise InvalidArgumentError("a .pfm has no alpha, so it cannot be transparent")


def _within(value: float, name: str, most: float) -> float:
    if abs(finite(value, name)) > most:
        raise InvalidArgumentError(f"{name} is {value}, but must be from -{most} to {most}")
    return float(value)


def _orbit(angles: Any) -> tuple[float, float]:
    yaw, pitch = parts(angles, 2, "orbit")
    return finite(yaw, "the orbit's yaw"), _within(pitch, "the orbit's pitch", 90)


def settings_of(options: Mapping[str, Any], output: Path) -> dict[str, Any]:
    """The fields of `_native.FarmSettings` that are set, but with the light's name for its preset."""
    _check_together(options, output)
    checks: dict[str, Any] = {
        "size": lambda size: tuple(integer(side, "size") for side in parts(size, 2, "size")),
        "samples": lambda samples: integer(samples, "samples", 1, 1 << 20),
        "exposure": lambda stops: _within(stops, "exposure", _MOST_STOPS),
        "view_distance": lambda voxels: integer(voxels, "view_distance"),
        "orbit": _orbit, "background": linear_color, "transparent": bool, "denoise": bool, "region": box_of,
        "frame": frame_of, "seed": seed_of, "camera": camera_fields, "orthographic": bool,
    }
    for_screen = output.suffix.lower() in (".png", ".gif")
    settings: dict[str, Any] = {"for_screen": for_screen, "denoise": for_screen}
    settings |= {name: check(options[name]) for name, check in checks.items()
                 if options.get(name) is not None}
    if options.get("light") is not None:
        settings["preset"] = choice(_native.LightPreset, options["light"], "light").name
    floor = options.get("floor", True)
    settings |= {"floor": floor} if isinstance(floor, bool) else {"floor_color": linear_color(floor)}
    return settings


@dataclasses.dataclass(frozen=True)
class Reading:
    """How the input is opened."""

    path: str  #: Absolute, unless it is the name of a built-in scene.
    resource_packs: tuple[str, ...]
    seed: int
    resolution: int | None
    fill: bool
    height: int
    dimension: str
    memory_bytes: int

    @staticmethod
    def of(source: FilePath, options: Mapping[str, Any]) -> Reading:
        if not isinstance(source, str) and not hasattr(source, "__fspath__"):
            raise TypeError("a job takes the name of a file or a scene; write an asset or a world to a "
                            ".karst file first")
        path = Path(file_path(source))
        packs = options.get("resource_packs", ())
        if isinstance(packs, str):
            raise TypeError("resource_packs must be a list, even of one")
        resolution, height = options.get("resolution"), options.get("height")
        return Reading(str(absolute(path) if path.exists() else path),
                       tuple(str(absolute(file_path(pack))) for pack in packs),
                       seed_of(options.get("seed", 0)),
                       None if resolution is None else integer(resolution, "resolution"),
                       bool(options.get("fill")), 0 if height is None else integer(height, "height", 1),
                       options.get("dimension", ""), integer(options.get("memory", 0), "memory", 0, 1 << 62))

    def moved(self, root: str, copy: Path) -> Reading:
        """For a copy of the folder `root`."""
        def place(path: str) -> str:
            inside = root and Path(path).is_relative_to(root)
            return str(copy / Path(path).relative_to(root)) if inside else path
        return dataclasses.replace(self, path=place(self.path),
                                   resource_packs=tuple(map(place, self.resource_packs)))
