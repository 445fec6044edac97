"""What runs on a cluster's workers."""

from __future__ import annotations

import pickle
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

import distributed

from .. import _native
from .._errors import KarstError
from ._inputs import Manifest
from ._options import Reading
from ._renderer import Plan, Renderer


def _close(renderers: list[Renderer], folder: Path) -> None:
    renderers.clear()
    shutil.rmtree(folder, ignore_errors=True)


class WorkerJob:
    """A job as a worker holds it. It is the result of a task, so Dask gives each worker one, and drops it
    when the job ends or its caller is gone. The open input and the copy of its files go with it."""

    _plan: Plan

    def __init__(self, version: str, pickled: bytes) -> None:
        if version != _native.version():
            raise KarstError(f"a worker has Karst {_native.version()}, but the caller has {version}",
                             "unsupported")
        self._arguments = version, pickled
        self._lock = threading.Lock()
        self._renderers: list[Renderer] = []  # At most one.

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerJob, self._arguments

    def _open(self, pieces: tuple[bytes, ...], worker: distributed.Worker) -> None:
        reading: Reading
        manifest: Manifest
        reading, manifest, settings, self._plan, threads = pickle.loads(self._arguments[1])
        folder = Path(tempfile.mkdtemp(prefix="karst-", dir=worker.local_directory)).absolute()
        weakref.finalize(self, _close, self._renderers, folder)
        copy = folder / "input"
        if manifest.sent:
            manifest.unpack(pieces, copy)
            reading = reading.moved(manifest.root, copy)
        else:
            manifest.check_present()
        # The cache of a Minecraft world goes by its path, so that of a copy would never be used again.
        renderer = Renderer(reading, settings, threads or worker.state.nthreads,
                            folder / "cache" if manifest.sent else None)
        manifest.check_same(renderer.log, copy)
        renderer.native.take_warnings()  # The caller has given these.
        self._renderers.append(renderer)

    def draw(self, number: int, shot: Any, *pieces: bytes) -> bytes:
        """Parts take turns, and each uses all the worker's threads, so a worker holds the voxels once."""
        worker = distributed.get_worker()
        key = worker.get_current_task()

        def stop_if_cancelled(_done: float) -> None:
            # Dask cannot interrupt a task, and only marks it. If it is wanted again, it starts afresh.
            task = worker.state.tasks.get(key)
            if task is None or task.state == "cancelled":
                raise distributed.Reschedule

        with self._lock:
            stop_if_cancelled(0)
            if not self._renderers:
                self._open(pieces, worker)
            return self._renderers[0].draw(self._plan, number, shot, stop_if_cancelled)
