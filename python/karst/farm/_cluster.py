"""Hands a job's parts to the workers of a Dask cluster, and gathers them."""

from __future__ import annotations

import collections
import contextlib
import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import distributed

from .. import _native
from .._errors import InvalidArgumentError, warn
from ._inputs import Manifest
from ._options import Reading
from ._renderer import Plan
from ._worker import WorkerJob

#: One is drawn and one waits, so that no worker idles while the caller fetches a part.
_PARTS_PER_WORKER = 2
_POLL_SECONDS = 0.02
_WORKER_LIST_SECONDS = 1.0
_PATIENCE_SECONDS = 30.0


def check_client(client: object) -> None:
    if not isinstance(client, distributed.Client):
        raise TypeError(f"client must be a distributed.Client, not {client!r}")
    if client.asynchronous:
        raise InvalidArgumentError("a job waits for its parts, so its client cannot be asynchronous")


class Dispatcher:
    """Keeps a few parts on each worker. Left to itself, Dask would pile them on the worker that has the
    input, since it does not know that each takes all of that worker's threads."""

    def __init__(self, client: Any, parts: Mapping[int, Any]) -> None:
        self._client = client
        self._waiting = collections.deque(parts.items())
        self._name = uuid.uuid4().hex
        self._inputs: list[Any] = []
        self._running: dict[int, tuple[Any, str | None]] = {}  # The future, and the worker it was meant for.
        self._workers: list[str] = []
        self._listed_at = -_WORKER_LIST_SECONDS
        self._last_worker_at: float | None = time.monotonic()

    def send(self, reading: Reading, manifest: Manifest, settings: Mapping[str, Any], plan: Plan,
             threads: int) -> None:
        """These are tasks, and not scattered data, so the scheduler can make them again if workers die."""
        pickled = pickle.dumps((reading, manifest, settings, plan, threads))
        self._inputs.append(
            self._client.submit(WorkerJob, _native.version(), pickled, key=f"karst-job-{self._name}"))
        for i, piece in enumerate(manifest.pieces()):
            self._inputs.append(self._client.submit(bytes, piece, key=(f"karst-input-{self._name}", i)))

    def finished_parts(self, idle: Callable[[], None]) -> Iterator[tuple[int, bytes]]:
        """In any order. A part that has failed raises its error, after those that are finished."""
        while self._waiting or self._running:
            self._submit_more()
            ended = [number for number, (future, _) in self._running.items() if future.done()]
            for number in sorted(ended, key=lambda number: self._running[number][0].status != "finished"):
                yield number, self._running[number][0].result()
                del self._running[number]
            idle()
            if not ended:
                time.sleep(_POLL_SECONDS)

    def cancel(self) -> None:
        """Stops the parts that are left, and frees the input on the workers."""
        futures = [future for future, _ in self._running.values()] + self._inputs
        self._running.clear()
        self._inputs = []
        # A cluster that is gone has nothing to stop, and must not hide why the job ended.
        with contextlib.suppress(OSError, RuntimeError, AttributeError):
            if futures and self._client.status == "running":
                self._client.cancel(futures)

    def _list_workers(self) -> None:
        now = time.monotonic()
        if now - self._listed_at < _WORKER_LIST_SECONDS:
            return
        self._workers, self._listed_at = list(self._client.nthreads()), now
        if self._workers:
            self._last_worker_at = now
        elif self._last_worker_at is not None and now - self._last_worker_at > _PATIENCE_SECONDS:
            self._last_worker_at = None
            warn(["the cluster has no workers, so the job is waiting for one"])

    def _submit_more(self) -> None:
        self._list_workers()
        job, *pieces = self._inputs
        while self._waiting and len(self._running) < _PARTS_PER_WORKER * max(len(self._workers), 1):
            load = collections.Counter(worker for _, worker in self._running.values())
            worker = min(self._workers, key=load.__getitem__, default=None)
            placing = {} if worker is None else {"workers": [worker], "allow_other_workers": True}
            number, shot = self._waiting.popleft()
            future = self._client.submit(WorkerJob.draw, job, number, shot, *pieces,
                                         key=(f"karst-part-{self._name}", number), **placing)
            self._running[number] = future, worker
