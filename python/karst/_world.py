"""Worlds."""
import pathlib
from collections.abc import Iterable

from . import _materials, _native
from ._edits import Edit, material_id
from ._errors import InvalidArgumentError, warn
from ._materials import Color, Material
from ._progress import reporting
from ._shapes import Shape, native_shape
from ._values import FilePath, Position, Region, box_of, file_path, frame_of, position, seed_of
from ._voxels import GREY, Asset, Voxels


class World(Voxels):
    """Voxels that may have no end, and that can be edited, undone and saved.

    Its terrain is a shape, which is generated wherever it is needed, or the voxels of an asset at frame 0,
    with that asset's materials. `materials` are as for `from_numpy`. A `smooth` world keeps distances, for a
    smooth surface. `seed` varies all noise. `karst.open` gives the world of a file.

    Threads may share a world, and their calls take turns. A `with` block closes it, but does not save it.
    """

    def __init__(self, terrain: Shape | Asset | None = None,
                 materials: Iterable[Material | Color] | None = None, *, smooth: bool = False,
                 seed: int = 0) -> None:
        if isinstance(terrain, Asset):
            if materials is not None or smooth or seed:
                raise TypeError("a world of an asset takes no materials, smooth or seed")
            self._source = _native.world_of_asset(terrain._source)
        else:
            self._source = _native.world_of_shape(
                native_shape(Shape() if terrain is None else terrain),
                _materials.table_of(GREY if materials is None else materials), bool(smooth), seed_of(seed))

    def _revision(self) -> int:
        return _native.revision(self._source)

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        try:
            path = self.path
        except InvalidArgumentError:
            return "<karst.World, closed>"
        return "<karst.World>" if path is None else f"<karst.World {str(path)!r}>"

    def _repr_png_(self) -> bytes | None:
        try:
            return super()._repr_png_()
        except InvalidArgumentError:  # It is closed.
            return None

    def __getitem__(self, voxel: Position) -> int:
        """The id at [x, y, z]. For many voxels, `to_numpy` is much faster."""
        return _native.get(self._source, position(voxel, "a voxel"))

    def material_id(self, name: str) -> int:
        """The id of the material with this name."""
        return material_id(self._source, name)

    def add_material(self, material: Material) -> int:
        """Adds a material, whose name must be new, and returns its id. This is never undone."""
        return _native.add_material(self._source, _materials.to_native(material))

    def edit(self) -> Edit:
        """Begins an edit. Several may be open at once."""
        return Edit(self._source)

    def undo(self) -> bool:
        """Takes back the last edit. Returns False if there is none."""
        return _native.undo(self._source)

    def redo(self) -> bool:
        """Makes the last edit that was undone again. Returns False if there is none."""
        return _native.redo(self._source)

    def to_asset(self, region: Region | None = None, *, frame: int = 0) -> Asset:
        """The terrain as it is now. A world that the editor made of an asset gives that asset."""
        with reporting(None, "Loading") as tell:
            source, lacks_models = self._source.to_asset(box_of(region), frame_of(frame), tell)
        self._warn_of_problems()
        if lacks_models:
            warn(["the asset has the world's terrain, but not the models that are placed in it"])
        return Asset(source)

    @property
    def path(self) -> pathlib.Path | None:
        """Its .karst file, if it has one."""
        return _native.path(self._source)

    @property
    def unsaved(self) -> bool:
        """Whether anything has changed since the last save."""
        return _native.unsaved(self._source)

    def save(self, path: FilePath | None = None, *, replace: bool = False) -> None:
        """Puts all that was committed on the disk, whole or not at all.

        With a path, that file becomes the world's. Another file that exists is an error, unless `replace` is
        true. `write` makes a copy instead.
        """
        _native.save(self._source, None if path is None else file_path(path), bool(replace))
        self._warn_of_problems()

    def close(self, *, discard: bool = False) -> None:
        """Ends the world and its open edits. It is safe to call again.

        A world that is open for writing leaves unsaved work in its journal, and has it again when it is next
        opened for writing. `discard` drops that work.
        """
        self._rays = None
        _native.close(self._source, bool(discard))


def from_shape(shape: Shape, materials: Iterable[Material | Color] = GREY, *, region: Region | None = None,
               seed: int = 0) -> Asset:
    """An asset of a shape's voxels. One with no end needs a region.

    `materials` are as for `from_numpy`, and `seed` varies all noise.
    """
    if native_shape(shape).bounds() is None and region is None:
        raise InvalidArgumentError("the shape has no end, so it needs a region")
    with World(shape, materials, seed=seed) as world:
        asset = world.to_asset(region)
    highest, last = max(asset.counts(), default=0), len(asset.materials) - 1
    if highest > last:
        raise InvalidArgumentError(f"the shape is made of the id {highest}, but the materials end at {last}")
    return asset
