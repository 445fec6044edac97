"""Changes to a world."""
import contextlib
import weakref
from collections.abc import Iterable
from types import TracebackType
from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._errors import InvalidArgumentError
from ._shapes import Shape, native_shape
from ._values import LAST_ID, WORLD_LIMIT, Box, Position, Region, box_of, id_array, integer, position

_EVERYWHERE = Box((-WORLD_LIMIT, -WORLD_LIMIT, -WORLD_LIMIT), (WORLD_LIMIT, WORLD_LIMIT, WORLD_LIMIT))


class Changes(NamedTuple):
    """The voxels that a brush changed, by material id, without air. A repainted one counts in both."""

    added: dict[int, int]
    removed: dict[int, int]


def material_id(source: _native.Source, material: int | str) -> int:
    if not isinstance(material, str):
        return integer(material, "material", 0, LAST_ID)
    found = _native.find_material(source, material)
    if found is None:
        raise InvalidArgumentError(f"the world has no material named {material!r}", "not_found")
    return found


def _discard(native: _native.Edit) -> None:
    # A world that is closed has dropped its edits itself.
    with contextlib.suppress(InvalidArgumentError):
        native.discard()


class Edit:
    """Changes that nothing else sees until they are committed, as one step of undo. `World.edit` makes one.

    A `with` block commits it at its end, or discards it if an exception is raised. A material is given by its
    id or its name. With `only`, a brush changes only voxels of those materials, of which air may be one. A
    call that fails changes nothing.
    """

    def __init__(self, source: _native.Source) -> None:
        self._source = source
        self._native = _native.begin_edit(source)
        self._end = weakref.finalize(self, _discard, self._native)

    def __enter__(self) -> "Edit":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        try:
            if kind is None and self._end.alive:
                self.commit()
        finally:
            self.discard()

    def commit(self) -> None:
        """Applies all of the edit or none, and ends it."""
        self._native.commit()
        self._end.detach()

    def discard(self) -> None:
        """Ends the edit, and applies nothing."""
        self._end()

    def _ids(self, materials: Iterable[int | str]) -> list[int]:
        return [material_id(self._source, each)
                for each in ([materials] if isinstance(materials, str) else materials)]

    def __getitem__(self, voxel: Position) -> int:
        """The id at [x, y, z], with this edit's changes."""
        return self._native.get(position(voxel, "a voxel"))

    def __setitem__(self, voxel: Position, material: int | str) -> None:
        """Sets one voxel. For many, `paste` is much faster."""
        self._native.set(position(voxel, "a voxel"), material_id(self._source, material))

    def add(self, shape: Shape, material: int | str | None = None, *,
            only: Iterable[int | str] = ()) -> Changes:
        """Fills a shape, with its own materials unless one is given."""
        native = native_shape(shape)
        if material is not None:
            native = native.made_of(material_id(self._source, material))
        return Changes(*self._native.add(native, self._ids(only)))

    def carve(self, shape: Shape, *, only: Iterable[int | str] = ()) -> Changes:
        """Makes a shape air."""
        return Changes(*self._native.carve(native_shape(shape), self._ids(only)))

    def paint(self, shape: Shape, material: int | str, *, only: Iterable[int | str] = ()) -> Changes:
        """Changes the material within a shape, and moves no surface."""
        return Changes(*self._native.paint(native_shape(shape), material_id(self._source, material),
                                           self._ids(only)))

    def smooth(self, shape: Shape, strength: float = 1) -> Changes:
        """Rounds off the surface within a shape. `strength` is from 0 to 1."""
        return Changes(*self._native.smooth(native_shape(shape), strength))

    def flood(self, start: Position, material: int | str, region: Region | None = None) -> Changes:
        """Changes all that is joined to `start` by faces, and is of its material, up to 2**22 voxels."""
        return Changes(*self._native.flood(position(start, "start"), material_id(self._source, material),
                                           box_of(region) or _EVERYWHERE))

    def paste(self, ids: ArrayLike, origin: Position = (0, 0, 0), *, with_air: bool = False) -> Changes:
        """Writes an array of the world's ids, indexed [x, y, z], with `ids[0, 0, 0]` at `origin`.

        Its zeros leave the world as it is, unless `with_air` is true.
        """
        return Changes(*self._native.paste(id_array(ids), position(origin, "origin"), bool(with_air)))
