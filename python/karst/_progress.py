"""What a long call does with its `progress` argument."""
import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias

Progress: TypeAlias = Callable[[float], object] | bool | None
"""A function that is told the share that is done, or whether to show that on standard error.

The function runs on the caller's thread, and stops the call by raising an exception. With None, a call that
takes over a second shows its progress in a terminal or a notebook.
"""

_PATIENCE_SECONDS = 1.0


def _is_watched() -> bool:
    return sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())


@contextlib.contextmanager
def reporting(progress: Progress, label: str) -> Iterator[Callable[[float], None] | None]:
    """Gives the callback for the extension module, and clears the line that it showed."""
    if callable(progress):
        def tell(done: float) -> None:
            progress(done)
        yield tell
        return
    if progress not in (None, False, True):
        raise TypeError(f"progress must be a function, True, False or None, not {progress!r}")
    if not (_is_watched() if progress is None else progress):
        yield None
        return
    start = time.monotonic()
    shown = ""

    def show(done: float) -> None:
        nonlocal shown
        line = f"{label} {done:4.0%}" if done > 0 else f"{label} ... "
        if line != shown and (progress or time.monotonic() - start > _PATIENCE_SECONDS):
            shown = line
            print("\r" + line, end="", file=sys.stderr, flush=True)
    try:
        yield show
    finally:
        if shown:
            print("\r" + " " * len(shown) + "\r", end="", file=sys.stderr, flush=True)
