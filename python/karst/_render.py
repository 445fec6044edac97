"""Pictures from the CPU path tracer, and sprites."""
import dataclasses
from collections.abc import Callable
from typing import Literal, TypeAlias

from . import _native
from ._errors import InvalidArgumentError
from ._files import open_input
from ._materials import Color, linear_color
from ._picture import Picture
from ._progress import Progress, reporting
from ._values import (FilePath, Point, Region, box_of, choice, finite, frame_of, integer, parts, point,
                      seed_of)
from ._voxels import Voxels

Light: TypeAlias = Literal["studio", "day", "dusk", "night"]

_MOST_THREADS = 1024
_MOST_STOPS = 30


@dataclasses.dataclass(frozen=True, init=False)
class Camera:
    """Where a picture is taken from, with +Y up. `dataclasses.replace` gives a changed copy.

    `fov` is vertical, in degrees; an orthographic camera shows as much as that would at the target. With an
    `aperture` above 0, in voxels, what is out of focus blurs. A `focus_distance` of 0 focuses on the target.
    """

    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    fov: float
    orthographic: bool
    aperture: float
    focus_distance: float

    def __init__(self, eye: Point, target: Point, fov: float = 30, orthographic: bool = False,
                 aperture: float = 0, focus_distance: float = 0) -> None:
        vars(self).update(eye=point(eye, "eye"), target=point(target, "target"), fov=finite(fov, "fov"),
                          orthographic=bool(orthographic), aperture=finite(aperture, "aperture"),
                          focus_distance=finite(focus_distance, "focus_distance"))
        self._to_native()

    def _to_native(self) -> _native.Camera:
        return _native.Camera.create(*dataclasses.astuple(self))


def _pitch(degrees: float) -> float:
    if abs(finite(degrees, "pitch")) > 90:
        raise InvalidArgumentError(f"pitch is {degrees}, but must be from -90 to 90")
    return degrees


def _stage(subject: Voxels | FilePath, *, size: tuple[int, int] | None = None, camera: Camera | None = None,
           orbit: tuple[float, float] | None = None, orthographic: bool = False, light: Light | None = None,
           floor: Color | bool = True, transparent: bool = False, region: Region | None = None,
           frame: int | None = None, view_distance: int = 65536, seed: int = 0, threads: int = 0,
           progress: Callable[[float], None] | None = None) -> _native.Stage:
    """Loads the subject, and finds its camera, light and floor. The options are those of `render`."""
    if camera is not None and not isinstance(camera, Camera):
        raise TypeError(f"camera must be a Camera, not {camera!r}")
    if camera is not None and (orbit is not None or orthographic):
        raise InvalidArgumentError("a camera goes with neither orbit nor orthographic")
    if size is not None:
        width, height = (integer(side, "size") for side in parts(size, 2, "size"))
        size = width, height
    if orbit is not None:
        yaw, pitch = parts(orbit, 2, "orbit")
        orbit = finite(yaw, "yaw"), _pitch(pitch)
    voxels = subject if isinstance(subject, Voxels) else open_input(subject, seed=seed, progress=False)
    stage = _native.stage(
        voxels._source, size, box_of(region), None if frame is None else frame_of(frame),
        None if camera is None else camera._to_native(), orbit, bool(orthographic),
        None if light is None else choice(_native.LightPreset, light, "light"), floor is not False,
        None if isinstance(floor, bool) else linear_color(floor), bool(transparent),
        integer(view_distance, "view_distance"), integer(threads, "threads", 0, _MOST_THREADS), progress)
    voxels._warn_of_problems()
    return stage


def framed_camera(subject: Voxels | FilePath, *, size: tuple[int, int] | None = None,
                  orbit: tuple[float, float] | None = None, orthographic: bool = False,
                  region: Region | None = None, frame: int | None = None) -> Camera:
    """The camera that `render` uses with the same options."""
    stage = _stage(subject, size=size, orbit=orbit, orthographic=orthographic, region=region, frame=frame,
                   view_distance=64)
    return Camera(*stage.camera().fields())


def _scaled(tell: Callable[[float], None] | None, start: float, end: float) -> Callable[[float], None] | None:
    return None if tell is None else lambda done: tell(start + (end - start) * done)


def render(subject: Voxels | FilePath, *, size: tuple[int, int] | None = None, samples: int | None = None,
           camera: Camera | None = None, orbit: tuple[float, float] | None = None, orthographic: bool = False,
           light: Light | None = None, exposure: float = 0, floor: Color | bool = True,
           background: Color | None = None, transparent: bool = False, denoise: bool = True,
           region: Region | None = None, frame: int | None = None, view_distance: int = 65536, seed: int = 0,
           threads: int = 0, progress: Progress = None) -> Picture:
    """Path traces an asset, a world or a file, as `karst render` does. Returns uint8 [row, column, RGBA].

    By default an asset is framed from its best side, in a studio, with whatever its author changed. A world
    has its own camera and light.

    Args:
        size: Width and height in pixels. By default (1280, 720), or what a save's author chose.
        samples: Paths for each pixel. By default 64, or what a save's author chose.
        camera: In place of the framing.
        orbit: Frames the subject from this yaw and pitch, in degrees. Yaw 0 is +Z, and 90 is +X.
        orthographic: Makes the rays parallel.
        light: A preset, in place of the subject's own light.
        exposure: In stops.
        floor: The colour of a floor, or False for none. By default an asset and a preset have one.
        background: A plain colour in place of the sky and the floor.
        transparent: Leaves the picture clear there instead.
        denoise: Smooths the noise that too few samples leave.
        region: Only these voxels.
        frame: Of an animation.
        view_distance: How far an endless world is loaded around the camera, in voxels.
        seed: Varies the noise of the picture, and a scene that is given by its name.
        threads: 0 is one for each core. The picture does not depend on it.
        progress: See `Progress`.
    """
    if background is not None and transparent:
        raise InvalidArgumentError("a picture cannot both be transparent and have a background")
    if abs(finite(exposure, "exposure")) > _MOST_STOPS:
        raise InvalidArgumentError(f"exposure is {exposure}, but must be within {_MOST_STOPS} stops of 0")
    backdrop = None if background is None else linear_color(background)
    paths = None if samples is None else integer(samples, "samples")
    with reporting(progress, "Rendering") as tell:
        stage = _stage(subject, size=size, camera=camera, orbit=orbit, orthographic=orthographic, light=light,
                       floor=floor, transparent=transparent or backdrop is not None, region=region,
                       frame=frame, view_distance=view_distance, seed=seed, threads=threads,
                       progress=_scaled(tell, 0, 0.125))
        pixels = stage.render(paths, seed_of(seed), bool(denoise), bool(transparent), backdrop, exposure,
                              threads, _scaled(tell, 0.125, 1))
    width, height = stage.size()
    return pixels.reshape(height, width, 4).view(Picture)


def sprite(subject: Voxels, *, yaw: float = 45, pitch: float | None = None, scale: float = 2,
           outline: bool = False, region: Region | None = None, frame: int = 0) -> Picture:
    """Draws pixel art on a clear background, in a picture that is just large enough.

    With no `pitch`, the view is the 2:1 isometric one. Angles are as for the `orbit` of `render`. `scale` is
    the pixels to a voxel.
    """
    if not isinstance(subject, Voxels):
        raise TypeError(f"expected an Asset or a World, not {subject!r}")
    if finite(scale, "scale") <= 0:
        raise InvalidArgumentError(f"scale is {scale}, but must be above 0")
    (width, height), pixels = _native.sprite(subject._freeze(region, frame), finite(yaw, "yaw"),
                                             None if pitch is None else _pitch(pitch), scale, bool(outline))
    return pixels.reshape(height, width, 4).view(Picture)
