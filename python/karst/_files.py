"""Reads all that Karst can read. docs/files.md lists that."""
from collections.abc import Iterable

from . import _native
from ._errors import warn
from ._progress import Progress, reporting
from ._values import FilePath, Region, box_of, file_path, integer, seed_of
from ._voxels import Asset, Voxels
from ._world import World


def open_input(path: FilePath, *, writable: bool = False, seed: int = 0, resolution: int = 128,
               fill: bool = False, height: int | None = None, dimension: str = "",
               resource_packs: Iterable[FilePath] = (), progress: Progress = None) -> Voxels:
    """An asset or a world, whichever the path is."""
    if isinstance(resource_packs, str):
        raise TypeError("resource_packs must be a list, even of one")
    with reporting(progress, "Reading") as tell:
        source, lines = _native.open_source(
            file_path(path), bool(writable), seed_of(seed), integer(resolution, "resolution"), bool(fill),
            0 if height is None else integer(height, "height", 1), dimension,
            [file_path(pack) for pack in resource_packs], tell)
    warn([*lines, *source.take_problems()])
    if not source.is_world():
        return Asset(source)
    world = object.__new__(World)
    world._source = source
    return world


def read(path: FilePath, *, region: Region | None = None, resolution: int = 128, fill: bool = False,
         height: int | None = None, seed: int = 0, dimension: str = "",
         resource_packs: Iterable[FilePath] = (), progress: Progress = None) -> Asset:
    """Reads a voxel file, a Minecraft build, a mesh, a picture, or the terrain of all that `open` takes.

    With a `region`, the asset has only those voxels, at frame 0. A world with no end needs one. A mesh gets
    `resolution` voxels along its longest side, and `fill` makes it solid. White in a height map is `height`
    voxels high. The other options are those of `open`.
    """
    found = open_input(path, seed=seed, resolution=resolution, fill=fill, height=height, dimension=dimension,
                       resource_packs=resource_packs, progress=progress)
    if isinstance(found, World):
        with found:
            return found.to_asset(region)
    return Asset(found._source if region is None else found._source.to_asset(box_of(region), 0, None)[0])


def open(path: FilePath, *, writable: bool = False, seed: int = 0, dimension: str = "",
         resource_packs: Iterable[FilePath] = (), progress: Progress = None) -> World:
    """Opens a .karst world, a Lua scene, a built-in scene such as "demo", or a Minecraft world.

    Any world can be edited and saved under a new name. Only with `writable` can a .karst world be saved to
    its own file, which is then locked against other writers. A voxel file gives `World(read(path))`.

    `seed` is for a scene. `dimension`, such as "nether", and `resource_packs` are for Minecraft.
    """
    found = open_input(path, writable=writable, seed=seed, dimension=dimension, resource_packs=resource_packs,
                       progress=progress)
    return found if isinstance(found, World) else World(Asset(found._source))
