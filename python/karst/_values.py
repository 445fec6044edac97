"""Points, boxes and choices, and the checks that give a bad argument a clear error."""
import enum
import math
import operator
import os
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidArgumentError

WORLD_LIMIT = 1 << 30
LAST_ID = 65535

FilePath: TypeAlias = str | os.PathLike[str]
Point: TypeAlias = Sequence[float] | NDArray[Any]
Position: TypeAlias = Sequence[int] | NDArray[np.integer[Any]]
Region: TypeAlias = tuple[Position, Position]
Choice = TypeVar("Choice", bound=enum.Enum)


class Box(NamedTuple):
    """The voxels from `min`, included, to `max`, excluded. Any pair of corners can stand for one."""

    min: tuple[int, int, int]
    max: tuple[int, int, int]

    @property
    def shape(self) -> tuple[int, int, int]:
        """Its size along x, y and z, which is the shape of its array."""
        x, y, z = (high - low for low, high in zip(self.min, self.max))
        return x, y, z


def integer(value: SupportsIndex, name: str, low: int = -2**31, high: int = 2**31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not low <= number <= high:
        raise InvalidArgumentError(f"{name} is {number}, but must be from {low} to {high}")
    return number


def finite(value: float, name: str) -> float:
    if not math.isfinite(value):
        raise InvalidArgumentError(f"{name} is {value}, but must be finite")
    return float(value)


def seed_of(value: int) -> int:
    return integer(value, "seed", 0, 2**32 - 1)


def frame_of(value: int) -> int:
    return integer(value, "frame", 0)


def parts(values: Any, count: int, name: str) -> tuple[Any, ...]:
    if isinstance(values, (str, bytes)) or not hasattr(values, "__len__"):
        raise TypeError(f"{name} must be a sequence of {count} values, not {values!r}")
    if len(values) != count:
        raise InvalidArgumentError(f"{name} must have {count} values, not {len(values)}")
    return tuple(values)


def point(values: Point, name: str) -> tuple[float, float, float]:
    x, y, z = (finite(value, name) for value in parts(values, 3, name))
    return x, y, z


def position(values: Position, name: str) -> tuple[int, int, int]:
    x, y, z = (integer(value, f"a coordinate of {name}", -WORLD_LIMIT, WORLD_LIMIT)
               for value in parts(values, 3, name))
    return x, y, z


def box_of(region: Region | None) -> Box | None:
    if region is None:
        return None
    result = Box(*(position(corner, "a region's corner") for corner in parts(region, 2, "region")))
    if min(result.shape) < 0:
        raise InvalidArgumentError(f"the region ends at {result.max}, before it starts at {result.min}")
    return result


def file_path(path: FilePath) -> str:
    text = os.fsdecode(path)
    if not text or "\0" in text:
        raise InvalidArgumentError(f"{text!r} cannot be the name of a file")
    return text


def choice(kind: type[Choice], value: str, name: str) -> Choice:
    if value not in kind.__members__:
        raise InvalidArgumentError(f"{name} is {value!r}, but must be one of: {', '.join(kind.__members__)}")
    return kind[value]


def id_array(values: ArrayLike) -> NDArray[np.uint16]:
    """In the library's layout. Nothing is rounded, or wraps around."""
    ids = np.asarray(values)
    if ids.dtype.kind not in "biu":
        raise TypeError(f"ids must be integers or booleans, not {ids.dtype}")
    if ids.ndim != 3:
        raise InvalidArgumentError(f"ids must be indexed [x, y, z], but their shape is {ids.shape}")
    if ids.size > 0 and not np.can_cast(ids.dtype, np.uint16):
        for extreme in (ids.min(), ids.max()):
            integer(extreme, "an id", 0, LAST_ID)
    return np.require(ids, np.uint16, ["F_CONTIGUOUS", "ALIGNED"])
