"""The array that `render` returns."""
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InvalidArgumentError
from ._values import FilePath, file_path


class Picture(np.ndarray[Any, np.dtype[np.uint8]]):
    """A NumPy array of sRGB bytes, indexed [row, column, RGBA], with the top row first and straight alpha.

    It shows itself in a notebook. `array.view(Picture)` makes one of any such array.
    """

    def _is_picture(self) -> bool:
        return self.dtype == np.uint8 and self.ndim == 3 and self.shape[2] == 4 and self.size > 0

    def _pixels(self) -> NDArray[np.uint8]:
        if not self._is_picture():
            raise InvalidArgumentError(
                f"a picture is uint8 of shape (rows, columns, 4), not {self.dtype} of shape {self.shape}")
        return np.ascontiguousarray(self)

    def to_png(self) -> bytes:
        """The bytes of a PNG file of it."""
        return _native.encode_png(self._pixels())

    def save(self, path: FilePath, *, replace: bool = False) -> None:
        """Writes a .png, .exr or .pfm file, whole or not at all.

        Without `replace`, it replaces only a picture that Karst rendered, and that nobody has changed since.
        """
        _native.write_picture(file_path(path), self._pixels(), bool(replace))

    def _repr_png_(self) -> bytes | None:
        return self.to_png() if self._is_picture() else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        # Arithmetic and reductions give plain arrays and numbers.
        return np.asarray(array)[()]
