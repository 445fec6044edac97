"""Renders in parts, on a Dask cluster or on this machine. docs/clusters.md is the guide.

    farm.render_frames("castle.vox", "spin.gif", turntable=36, client=client)

Each function takes a `distributed.Client`, or None to render here; the pixels are the same. Finished parts
are kept beside the output until that is written, so the same call resumes a job that was stopped.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from .._errors import InvalidArgumentError, warn
from .._render import Camera
from .._values import FilePath, Point, finite, integer, point
from ._inputs import InputChangedError
from ._job import Job, Report
from ._options import Options, ViewOptions, camera_fields, check_names
from ._renderer import Plan

if TYPE_CHECKING:
    from distributed import Client

__all__ = ["ISOMETRIC", "InputChangedError", "Options", "Report", "ViewOptions", "render_frames",
           "render_map", "render_poster"]

#: The `orbit` from which the three axes look equally long.
ISOMETRIC = (45.0, 35.264389682754654)

_PICTURES = (".png", ".exr", ".pfm")
_MAP_BACKDROP = "#1c2128"


def render_frames(source: FilePath, output: FilePath, *, turntable: int = 1, animate: bool = False,
                  cameras: Iterable[Camera] | None = None, fps: float = 10, client: Client | None = None,
                  **options: Unpack[ViewOptions]) -> Report:
    """Renders a turntable, an animation or a flight, with one framing and one strength of light.

    Args:
        source: The name of anything that `karst render` takes.
        output: A .gif, or a name such as walk.png, which gives walk-0000.png and so on. So do .exr and .pfm.
        turntable: The number of views from all round.
        animate: Shows every frame of the source's animation, from each view. In a flight it loops.
        cameras: A flight, with a frame for each camera.
        fps: For a GIF.
    """
    check_names(options, ViewOptions.__annotations__)
    flight = [] if cameras is None else [camera_fields(camera) for camera in cameras]
    if cameras is not None and not flight:
        raise InvalidArgumentError("a flight needs at least one camera")
    if flight and (options.get("camera") or options.get("orbit") is not None or options.get("orthographic")):
        raise InvalidArgumentError("cameras go with none of camera, orbit and orthographic")
    job = Job(source, output, (".gif", *_PICTURES), client, options)
    size, shots = job.renderer.native.plan(integer(turntable, "turntable"), bool(animate), flight)
    return job.run(Plan("frames", size, 0), dict(enumerate(shots)), finite(fps, "fps"))


def render_poster(source: FilePath, output: FilePath, *, tile: int = 512, client: Client | None = None,
                  **options: Unpack[ViewOptions]) -> Report:
    """Renders the picture of `karst.render` in tiles, which join with no seam.

    Args:
        source: The name of anything that `karst render` takes.
        output: A .png, with a `size` of up to 65,536 on a side, or an .exr or .pfm of up to 2^26 pixels.
        tile: The side of a tile, from 32 to 4096 pixels.
    """
    check_names(options, ViewOptions.__annotations__)
    side = integer(tile, "tile", 32, 4096)
    job = Job(source, output, _PICTURES, client, options)
    (width, height), (shot,) = job.renderer.native.plan(1, False, [])
    count = len(range(0, width, side)) * len(range(0, height, side))
    return job.run(Plan("poster", (width, height), side, shot), dict.fromkeys(range(count)))


def render_map(source: FilePath, output: FilePath, *, scale: float | None = None, target: Point | None = None,
               tile: int | None = None, client: Client | None = None, **options: Unpack[Options]) -> Report:
    """Renders a parallel view of a whole world, as `karst render --top` does. A tile loads only its voxels.

    The view is from above, unless `orbit` is another, such as `ISOMETRIC`. A world with no end needs a
    `region`.

    Args:
        source: The name of anything that `karst render` takes.
        output: As for `render_poster`.
        scale: Pixels to a voxel. By default the terrain fits `size`, or else about 8 million pixels.
        target: The point in the middle. By default the terrain is centred.
        tile: The side of a tile, from 32 to 4096 pixels. By default it suits the scale.
    """
    check_names(options, Options.__annotations__)
    if options.get("background") is None and not options.get("transparent"):
        options["background"] = _MAP_BACKDROP
    own: dict[str, Any] = {"scale": None if scale is None else finite(scale, "scale"),
                           "target": None if target is None else point(target, "target"),
                           "tile_side": None if tile is None else integer(tile, "tile")}
    job = Job(source, output, _PICTURES, client, options, **own)
    layout, tiles = job.renderer.native.lay_out_map()
    if not tiles:
        warn([f"{source}: there are no visible voxels"])
    return job.run(Plan("map", layout[0], layout[1], layout), dict.fromkeys(tiles))
