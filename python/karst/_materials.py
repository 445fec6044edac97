"""Materials and colours."""
import dataclasses
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from . import _native
from ._values import Point, choice, finite, point

Color: TypeAlias = str | Point
"""An sRGB colour as "#rrggbb", or three linear values."""
Opacity: TypeAlias = Literal["opaque", "cut_out", "translucent"]
State: TypeAlias = Literal["solid", "liquid", "passable"]

_ENUMS = {"opacity": _native.Opacity, "state": _native.MatterState}


def linear_color(color: Color) -> tuple[float, float, float]:
    """The linear red, green and blue of a colour."""
    return _native.parse_color(color) if isinstance(color, str) else point(color, "a colour")


@dataclasses.dataclass(frozen=True, init=False, repr=False)
class Material:
    """What a voxel is made of. `dataclasses.replace` gives a changed copy.

    `color` is reflectance and `emission` is radiance; both are kept as linear values. `metallic`, `roughness`
    and `variation`, by which single voxels are brighter or darker, go from 0 to 1. `transmission`, `ior`,
    `tint_depth` and `cloudiness` apply if `opacity` is "translucent". `density` is in kilograms per cubic
    metre. Ranges are checked when the material joins an asset or a world.

    One that comes from a file also keeps its textures, its block shape and its other properties. Those cannot
    be pickled.
    """

    name: str
    color: tuple[float, float, float]
    emission: tuple[float, float, float]
    metallic: float
    roughness: float
    opacity: Opacity
    transmission: float
    ior: float
    tint_depth: float
    cloudiness: float
    variation: float
    state: State
    density: float
    _rest: _native.Material | None = dataclasses.field(compare=False)

    def __init__(self, name: str, color: Color = (0.5, 0.5, 0.5), *, emission: Color = (0, 0, 0),
                 metallic: float = 0, roughness: float = 0, opacity: Opacity = "opaque",
                 transmission: float = 1, ior: float = 1.5, tint_depth: float = 4, cloudiness: float = 0,
                 variation: float = 0, state: State = "solid", density: float = 1000,
                 _rest: _native.Material | None = None) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a material's name must be a str, not {name!r}")
        numbers = dict(metallic=metallic, roughness=roughness, transmission=transmission, ior=ior,
                       tint_depth=tint_depth, cloudiness=cloudiness, variation=variation, density=density)
        vars(self).update({key: finite(value, key) for key, value in numbers.items()}, name=name, _rest=_rest,
                          color=linear_color(color), emission=linear_color(emission), opacity=opacity,
                          state=state)
        # The library keeps 32-bit floats. With those, a material equals itself after a trip through an asset.
        vars(self).update(_fields_of(to_native(self)))

    @property
    def srgb(self) -> tuple[int, int, int]:
        """The colour as 8-bit sRGB."""
        return _native.to_srgb8(self.color)

    def __repr__(self) -> str:
        plain = Material(self.name, self.color)
        changed = "".join(f", {key}={getattr(self, key)!r}" for key in _FIELDS
                          if getattr(self, key) != getattr(plain, key))
        return f"Material({self.name!r}, '#{bytes(self.srgb).hex()}'{changed})"

    def __deepcopy__(self, memo: object) -> "Material":
        return self


_FIELDS = [field.name for field in dataclasses.fields(Material) if field.compare]


def _fields_of(native: _native.Material) -> dict[str, Any]:
    return {key: getattr(native, key).name if key in _ENUMS else getattr(native, key) for key in _FIELDS}


def to_native(material: Material) -> _native.Material:
    if not isinstance(material, Material):
        raise TypeError(f"expected a Material, not {material!r}")
    native = _native.Material() if material._rest is None else material._rest.copy()
    for key in _FIELDS:
        value = getattr(material, key)
        setattr(native, key, choice(_ENUMS[key], value, key) if key in _ENUMS else value)
    return native


def from_native(native: _native.Material) -> Material:
    material = object.__new__(Material)
    vars(material).update(_fields_of(native), _rest=None)
    if not to_native(material).same_as(native):
        vars(material).update(_rest=native)
    return material


def table_of(materials: Iterable[Material | Color]) -> list[_native.Material]:
    """Those of the ids from 1 on. A list that starts with air, as `Voxels.materials` does, starts at 0."""
    if isinstance(materials, (str, Material)):
        raise TypeError("materials must be a list, even of one")
    entries = list(materials)
    if entries and isinstance(entries[0], Material) and entries[0].name == "air":
        del entries[0]
    return [to_native(entry if isinstance(entry, Material) else Material(f"palette-{number}", entry))
            for number, entry in enumerate(entries, 1)]
