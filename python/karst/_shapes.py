"""Solids as signed distances, and the fields that vary them. docs/scenes.md describes both."""
from collections.abc import Iterable
from typing import SupportsFloat, TypeAlias

from . import _native
from ._values import LAST_ID, Box, integer, seed_of

Value: TypeAlias = "Field | float"


class Field:
    """A number that varies through space. Build one from `X`, `Y`, `Z` and noise, with + - * / and abs()."""

    __array_ufunc__ = None  # A NumPy scalar on the left then leaves the operator to this class.

    def __init__(self, value: "float | _native.Field" = 0) -> None:
        self._native = value if isinstance(value, _native.Field) else _field(value)

    def __add__(self, other: Value) -> "Field":
        return Field(self._native.add(_field(other)))

    def __sub__(self, other: Value) -> "Field":
        return Field(self._native.subtract(_field(other)))

    def __mul__(self, other: Value) -> "Field":
        return Field(self._native.multiply(_field(other)))

    def __truediv__(self, other: Value) -> "Field":
        return Field(self._native.divide(_field(other)))

    def __radd__(self, other: float) -> "Field":
        return Field(other) + self

    def __rsub__(self, other: float) -> "Field":
        return Field(other) - self

    def __rmul__(self, other: float) -> "Field":
        return Field(other) * self

    def __rtruediv__(self, other: float) -> "Field":
        return Field(other) / self

    def __neg__(self) -> "Field":
        return 0 - self

    def __abs__(self) -> "Field":
        return Field(self._native.abs())

    def min(self, other: Value) -> "Field":
        """The smaller of the two at each point."""
        return Field(self._native.min(_field(other)))

    def max(self, other: Value) -> "Field":
        """The larger of the two at each point."""
        return Field(self._native.max(_field(other)))

    def floor(self) -> "Field":
        """Rounded down."""
        return Field(self._native.floor())

    def sqrt(self) -> "Field":
        """The square root, which is 0 below 0."""
        return Field(self._native.sqrt())

    def sin(self) -> "Field":
        """The sine, of radians."""
        return Field(self._native.sin())

    def cos(self) -> "Field":
        """The cosine, of radians."""
        return Field(self._native.cos())


def _field(value: Value) -> _native.Field:
    if isinstance(value, Field):
        return value._native
    if not isinstance(value, SupportsFloat):
        raise TypeError(f"expected a Field or a number, not {value!r}")
    return _native.Field.constant(float(value))


X, Y, Z = (Field(axis) for axis in _native.Field.axes())


def noise2(size: float = 64, *, octaves: int = 1, gain: float = 0.5, lacunarity: float = 2,
           cellular: bool = False, ridged: bool = False, seed: int = 0) -> Field:
    """Noise from -1 to 1 that varies with x and z, whose largest features are `size` voxels wide.

    Each octave has `gain` times the weight of the last, and is `lacunarity` times smaller. `cellular` gives
    the distance to the nearest random point, and `ridged` gives sharp crests; both go from 0 to 1.
    """
    return Field(_native.Field.noise(False, size, integer(octaves, "octaves"), gain, lacunarity,
                                     bool(cellular), bool(ridged), seed_of(seed)))


def noise3(size: float = 64, *, octaves: int = 1, gain: float = 0.5, lacunarity: float = 2,
           cellular: bool = False, ridged: bool = False, seed: int = 0) -> Field:
    """As `noise2`, but it varies with y too, and is slower."""
    return Field(_native.Field.noise(True, size, integer(octaves, "octaves"), gain, lacunarity,
                                     bool(cellular), bool(ridged), seed_of(seed)))


class Shape:
    """A solid, which never changes. It holds the voxels whose centres are inside it.

    `a | b` is the union, in which `b` gives the material where both are. `a & b` and `a - b` keep the
    materials of `a`. Until `made_of` says otherwise, a shape is made of material 1. `Shape()` is empty.
    """

    def __init__(self, native: _native.Shape | None = None) -> None:
        self._native = _native.Shape() if native is None else native

    def __or__(self, other: "Shape") -> "Shape":
        return union([self, other])

    def __and__(self, other: "Shape") -> "Shape":
        return Shape(self._native.intersect(native_shape(other)))

    def __sub__(self, other: "Shape") -> "Shape":
        return Shape(self._native.subtract(native_shape(other)))

    def blend(self, other: "Shape", width: float) -> "Shape":
        """The union, with its seam rounded over about `width` voxels."""
        return Shape(self._native.smooth_union(native_shape(other), width))

    def made_of(self, material: int) -> "Shape":
        """All of the material with this id."""
        return Shape(self._native.made_of(integer(material, "material", 0, LAST_ID)))

    def paint(self, material: int, *, inside: "Shape | None" = None, where: Field | None = None,
              above: Field | float | None = None, below: Field | float | None = None,
              depth: Field | float | None = None) -> "Shape":
        """Changes the material where all that is given holds.

        That is `inside` a shape, `where` a field is above 0, `above` and `below` heights, and no more than
        `depth` under the surface.
        """
        fields = [None if value is None else _field(value) for value in (where, above, below, depth)]
        return Shape(self._native.paint(integer(material, "material", 0, LAST_ID),
                                        None if inside is None else native_shape(inside), *fields))

    def translate(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """Moved by so many voxels."""
        return Shape(self._native.translate(x, y, z))

    def rotate(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """Turned by degrees, anticlockwise about X, then Y, then Z. Quarter turns are exact."""
        return Shape(self._native.rotate(x, y, z))

    def scale(self, x: float, y: float | None = None, z: float | None = None) -> "Shape":
        """Scaled by one factor, or by three. A negative one flips its axis."""
        if (y is None) != (z is None):
            raise TypeError("scale takes one factor or three")
        return Shape(self._native.scale(x, x if y is None else y, x if z is None else z))

    def mirror(self, x: bool = False, y: bool = False, z: bool = False) -> "Shape":
        """Together with its mirror image in each chosen axis."""
        return Shape(self._native.mirror(bool(x), bool(y), bool(z)))

    def tile(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        """Repeated without end, at these periods. A period of 0 leaves its axis alone."""
        return Shape(self._native.tile(x, y, z))

    def shell(self, thickness: float) -> "Shape":
        """Only its outermost `thickness` voxels."""
        return Shape(self._native.shell(thickness))

    def displace(self, amount: Value) -> "Shape":
        """With its surface moved outwards."""
        return Shape(self._native.displace(_field(amount)))

    @property
    def bounds(self) -> Box | None:
        """A box that holds all its voxels, not always tightly. None if it may have no end."""
        corners = self._native.bounds()
        return None if corners is None else Box(*corners)


def native_shape(shape: Shape) -> _native.Shape:
    if not isinstance(shape, Shape):
        raise TypeError(f"expected a Shape, not {shape!r}")
    return shape._native


def sphere(radius: float) -> Shape:
    """A ball around the origin."""
    return Shape(_native.Shape.sphere(radius))


def box(x: float, y: float, z: float) -> Shape:
    """A box of these full sizes, centred on the origin."""
    return Shape(_native.Shape.box(x, y, z))


def cylinder(radius: float, height: float) -> Shape:
    """Along Y, centred on the origin."""
    return Shape(_native.Shape.cylinder(radius, height))


def capsule(radius: float, height: float) -> Shape:
    """Along Y, centred on the origin. `height` includes the round ends."""
    return Shape(_native.Shape.capsule(radius, height))


def cone(radius: float, height: float) -> Shape:
    """With its tip up, centred on the origin."""
    return Shape(_native.Shape.cone(radius, height))


def torus(ring_radius: float, tube_radius: float) -> Shape:
    """A ring that lies flat around the origin."""
    return Shape(_native.Shape.torus(ring_radius, tube_radius))


def plane(height: float = 0) -> Shape:
    """All that is below a height."""
    return Shape(_native.Shape.plane(height))


def heightfield(height: Value) -> Shape:
    """All that is below a height that varies with x and z."""
    return Shape(_native.Shape.heightfield(_field(height)))


def implicit(distance: Field) -> Shape:
    """All the places where a field is below 0."""
    return Shape(_native.Shape.implicit(_field(distance)))


def union(shapes: Iterable[Shape]) -> Shape:
    """All of these. The last that holds a voxel gives its material. For many shapes it is faster than `|`."""
    return Shape(_native.Shape.union_of([native_shape(shape) for shape in shapes]))
