"""What assets and worlds have in common, and assets themselves."""
import contextlib
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _materials, _native
from ._errors import InvalidArgumentError, OutOfMemoryError, warn
from ._materials import Color, Material
from ._progress import Progress, reporting
from ._values import Box, FilePath, Position, Region, box_of, file_path, frame_of, id_array, position


class Mesh(NamedTuple):
    """Indexed triangles, anticlockwise from outside."""

    vertices: NDArray[np.float32]
    """Of shape (n, 3), in voxels."""
    triangles: NDArray[np.uint32]
    """Of shape (m, 3): indices of vertices."""
    normals: NDArray[np.float32]
    """One for each vertex."""
    materials: NDArray[np.uint16]
    """An id for each vertex."""


class Hits(NamedTuple):
    """What rays met. Each array has the shape of the rays, and vectors have one more axis, of length 3."""

    hit: NDArray[np.bool_]
    distance: NDArray[np.float32]
    """In voxels. Infinite for a miss."""
    position: NDArray[np.float64]
    """NaN for a miss."""
    normal: NDArray[np.float32]
    """Zero for a miss, and for a ray that starts inside a voxel."""
    voxel: NDArray[np.int32]
    material: NDArray[np.uint16]
    """0 for a miss."""
    instance: NDArray[np.uint32]
    """0, or the number of a model that is placed in a world. `voxel` and `material` are then that model's."""


class Voxels:
    """The base of `Asset` and `World`.

    A `region` is a `Box`, or any pair of corners. With none, a call covers all the voxels, and fails for a
    world that has no end. A `frame` is one of an animation. Of a world, arrays and meshes have the terrain,
    while rays, pictures and files also have the models that are placed in it.
    """

    _source: _native.Source
    _rays: tuple[object, _native.Snapshot] | None = None

    def _revision(self) -> int:
        return 0

    def _freeze(self, region: Region | None, frame: int) -> _native.Frozen:
        with reporting(None, "Loading") as tell:
            frozen = _native.freeze(self._source, box_of(region), frame_of(frame), tell)
        self._warn_of_problems()
        return frozen

    def _warn_of_problems(self) -> None:
        # Another thread may have closed the world since the call that met them.
        with contextlib.suppress(InvalidArgumentError):
            warn(self._source.take_problems())

    @property
    def materials(self) -> tuple[Material, ...]:
        """The materials by id. The first is air."""
        return tuple(map(_materials.from_native, self._source.materials()))

    @property
    def frames(self) -> range:
        """The frames of its animation. Without one, that is only frame 0."""
        first, last = self._source.frames()
        return range(first, last + 1)

    def bounds(self, region: Region | None = None, *, frame: int = 0) -> Box:
        """The tight box of all that is not air. Its `min` is where `to_numpy()` starts."""
        return Box(*self._freeze(region, frame).bounds())

    def counts(self, region: Region | None = None, *, frame: int = 0) -> dict[int, int]:
        """The number of voxels of each material that has any, by id, without air."""
        return self._freeze(region, frame).counts()

    def to_numpy(self, region: Region | None = None, *, frame: int = 0) -> NDArray[np.uint16]:
        """A new array of ids, indexed [x, y, z], of the region or else of the tight box. 0 is air."""
        frozen = self._freeze(region, frame)
        box = box_of(region) or Box(*frozen.bounds())
        try:
            ids = np.empty(box.shape, np.uint16, order="F")
        except (MemoryError, ValueError):
            raise OutOfMemoryError(f"an array of shape {box.shape} does not fit in memory; give a region",
                                   "out_of_memory") from None
        frozen.read(box.min, ids)
        return ids

    def mesh(self, region: Region | None = None, *, frame: int = 0, smooth: bool | None = None,
             origin: Position = (0, 0, 0)) -> Mesh:
        """The surface, closed at the region's sides. By default it is smooth only for a smooth world.

        Vertices count from `origin`. They are 32-bit floats, so far out in a world, give one that is near.
        """
        vertices, normals, indices, ids = self._freeze(region, frame).mesh(
            None if smooth is None else bool(smooth), position(origin, "origin"))
        return Mesh(vertices.reshape(-1, 3), indices.reshape(-1, 3), normals.reshape(-1, 3), ids)

    def raycast(self, origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike = math.inf, *,
                region: Region | None = None, frame: int = 0, progress: Progress = None) -> Hits:
        """Finds the first voxel along each ray.

        `origins` and `directions` have the shape (..., 3), and are broadcast with `max_distance`. Directions
        need not be of unit length. A ray that is not finite, or has no direction, misses. The first call
        arranges the voxels for rays, and later ones use that again until the voxels or the region change.
        """
        starts, ways = np.asarray(origins, np.float64), np.asarray(directions, np.float64)
        limits = np.asarray(max_distance, np.float32)
        try:
            shape = np.broadcast_shapes(starts.shape[:-1], ways.shape[:-1], limits.shape)
        except ValueError:
            shape = None
        if shape is None or starts.shape[-1:] != (3,) or ways.shape[-1:] != (3,):
            raise InvalidArgumentError(
                "origins and directions must have the shape (..., 3), and broadcast with max_distance, but "
                f"the shapes are {starts.shape}, {ways.shape} and {limits.shape}")
        starts, ways = (np.require(np.broadcast_to(rows, (*shape, 3)).reshape(-1, 3), None, ["C", "A"])
                        for rows in (starts, ways))
        limits = np.require(np.broadcast_to(limits, shape).reshape(-1), None, ["C", "A"])
        with reporting(progress, "Tracing") as tell:
            distance, normal, voxel, material, instance = self._snapshot(region, frame).trace(
                starts, ways, limits, tell)
        hit = np.isfinite(distance)
        with np.errstate(all="ignore"):
            points = starts + ways * (distance / np.linalg.norm(ways, axis=1))[:, np.newaxis]
        points[~hit] = np.nan
        return Hits(hit.reshape(shape), distance.reshape(shape), points.reshape(*shape, 3),
                    normal.reshape(*shape, 3), voxel.reshape(*shape, 3), material.reshape(shape),
                    instance.reshape(shape))

    def _snapshot(self, region: Region | None, frame: int) -> _native.Snapshot:
        # The revision is read first. If another thread commits meanwhile, the next call builds anew.
        key = (self._revision(), box_of(region), frame_of(frame))
        kept = self._rays
        if kept is None or kept[0] != key:
            kept = self._rays = (key, self._freeze(region, frame).snapshot())
        return kept[1]

    def write(self, path: FilePath, *, replace: bool = False, region: Region | None = None,
              frame: int | None = None, smooth: bool | None = None, watertight: bool = False,
              simplify: float = 0, scale: float = 1, progress: Progress = None) -> None:
        """Writes a .vox, .karst, .schem, .glb, .obj, .ply or .stl file, whole or not at all.

        A file that exists is an error, unless `replace` is true. What the format cannot hold gives a
        `KarstWarning`. With no `frame`, .vox and .glb keep an asset's animation.

        For meshes, `smooth` chooses the surface, `watertight` makes one closed skin, `simplify` is how many
        voxels the surface may move to save triangles, and `scale` is the side of a voxel in the file.
        """
        with reporting(progress, "Writing") as tell:
            lines = self._source.write(
                file_path(path), bool(replace), box_of(region), None if frame is None else frame_of(frame),
                None if smooth is None else bool(smooth), bool(watertight), simplify, scale, tell)
        warn(lines)
        self._warn_of_problems()

    def _repr_png_(self) -> bytes | None:
        from ._render import render
        return render(self, size=(480, 320), samples=8, view_distance=512).to_png()

    def __reduce__(self) -> str:
        raise TypeError(f"a karst.{type(self).__name__} cannot be pickled; send its file, or its array")


class Asset(Voxels):
    """A model with its materials, its hierarchy and its animation. It never changes.

    `read`, `from_numpy` and `from_shape` make one. It shows itself in a notebook.
    """

    def __init__(self, source: _native.Source) -> None:
        if not isinstance(source, _native.Source):
            raise TypeError("an Asset comes from karst.read, karst.from_numpy or karst.from_shape")
        self._source = source

    def __repr__(self) -> str:
        x, y, z = self.bounds().shape
        return f"<karst.Asset of {x}x{y}x{z} voxels>"

    def __copy__(self) -> "Asset":
        return self

    def __deepcopy__(self, memo: object) -> "Asset":
        return self


GREY = ("#bcbcbc",)


def from_numpy(ids: ArrayLike, materials: Iterable[Material | Color] = GREY, *,
               origin: Position = (0, 0, 0)) -> Asset:
    """An asset of a copy of `ids`, which are integers or booleans indexed [x, y, z]. 0 is air.

    `materials` are `Material`s or colours, for the ids from 1 on. The list may also start with air, as
    `asset.materials` does. `ids[0, 0, 0]` goes to `origin`.
    """
    return Asset(_native.from_ids(id_array(ids), position(origin, "origin"), _materials.table_of(materials)))
