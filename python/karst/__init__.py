"""Karst, a voxel engine: files, NumPy arrays, shapes, worlds, meshes, rays and pictures.

    asset = karst.read("castle.vox")
    ids = asset.to_numpy()
    karst.render(asset).save("castle.png")

Space is right-handed with Y up, and its unit is one voxel. Any thread may use any object. docs/python.md is
the guide.
"""
import os as _os

from . import _native
from ._edits import Changes, Edit
from ._errors import (AccessError, BusyError, ExistsError, FormatError, InvalidArgumentError, KarstError,
                      KarstWarning, NotFoundError, OutOfMemoryError, ScriptError, StorageError)
from ._files import open, read
from ._materials import Color, Material, linear_color
from ._picture import Picture
from ._progress import Progress
from ._render import Camera, framed_camera, render, sprite
from ._shapes import (Field, Shape, X, Y, Z, box, capsule, cone, cylinder, heightfield, implicit, noise2,
                      noise3, plane, sphere, torus, union)
from ._values import Box
from ._voxels import Asset, Hits, Mesh, Voxels, from_numpy
from ._world import World, from_shape

__version__: str = _native.version()
__all__ = [
    "AccessError", "Asset", "Box", "BusyError", "Camera", "Changes", "Color", "Edit", "ExistsError", "Field",
    "FormatError", "Hits", "InvalidArgumentError", "KarstError", "KarstWarning", "Material", "Mesh",
    "NotFoundError", "OutOfMemoryError", "Picture", "Progress", "ScriptError", "Shape", "StorageError",
    "Voxels", "World", "X", "Y", "Z", "box", "capsule", "cone", "cylinder", "framed_camera", "from_numpy",
    "from_shape", "heightfield", "implicit", "linear_color", "noise2", "noise3", "open", "plane", "read",
    "render", "sphere", "sprite", "torus", "union",
]

if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(after_in_child=_native.note_fork)

# Tracebacks, help() and pickles then give the public names.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
