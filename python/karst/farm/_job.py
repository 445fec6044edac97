"""The course of a job: it is planned, its missing parts are drawn and kept, and all are joined."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _native
from .._errors import InvalidArgumentError, StorageError, warn
from .._progress import reporting
from .._values import FilePath, file_path, integer
from ._inputs import Manifest, absolute
from ._options import Reading, settings_of
from ._parts import Part, PartStore
from ._renderer import Plan, Renderer

#: Raise it when the bytes of a part get another meaning.
_PART_FORMAT = 1
#: Of the progress. Joining has the rest.
_DRAWING_SHARE = 0.95
_MOST_THREADS = 1024


@dataclasses.dataclass(frozen=True)
class Report:
    """What a finished job did."""

    size: tuple[int, int]  #: Of the picture, or of each frame.
    rendered: int  #: The frames or tiles that this call drew.
    resumed: int  #: Those that an earlier call had left.


class Job:
    """One call. The public functions plan it with `renderer`, and then `run` it."""

    def __init__(self, source: FilePath, output: FilePath, formats: Sequence[str], client: Any,
                 options: Mapping[str, Any], **own_settings: Any) -> None:
        self._output = absolute(file_path(output))
        if self._output.suffix.lower() not in formats:
            raise InvalidArgumentError(f"{output}: its name must end in one of {', '.join(formats)}")
        if client is not None:
            from ._cluster import check_client
            check_client(client)
        self._client = client
        self._options = options
        self._threads = integer(options.get("threads", 0), "threads", 0, _MOST_THREADS)
        self._settings = settings_of(options, self._output) | own_settings
        self._reading = Reading.of(source, options)
        self._warned: set[str] = set()
        self.renderer = Renderer(self._reading, self._settings, self._threads)
        self._manifest = Manifest.of(self.renderer.log)
        self._writer = _native.FarmOutput(self._output, sorted(self.renderer.log.places),
                                          bool(options.get("replace")))

    def run(self, plan: Plan, parts: Mapping[int, Any], fps: float = 10) -> Report:
        """`parts` has the shot of each frame, or None for each tile, in the order of their numbers."""
        self._warn(self.renderer.native.take_warnings())
        # Detail depends on the budget, so every machine takes the one that the plan was made with.
        self._reading = dataclasses.replace(self._reading, memory_bytes=self.renderer.native.memory_budget())
        given = self._options.get("parts_folder")
        store = PartStore(Path(f"{self._output}.parts") if given is None else absolute(file_path(given)),
                          self._key(plan, parts))
        # An output that would be refused is refused before the work.
        with contextlib.closing(self._writer):
            self._begin_output(plan, len(parts), fps)
        self._writer.check_folder(store.folder)
        try:
            store.create()
            with reporting(self._options.get("progress"), "Rendering") as shown:
                tell = shown or (lambda done: None)
                missing = {number: shot for number, shot in parts.items() if store.load(number) is None}
                self._draw(plan, missing, store, lambda count: tell(
                    _DRAWING_SHARE * (len(parts) - len(missing) + count) / len(parts)))
                with contextlib.closing(self._writer):
                    self._begin_output(plan, len(parts), fps)
                    self._join(plan, list(parts), store, tell)
                store.discard()
                tell(1)
        finally:
            store.remove_if_empty(with_parent=given is None)
        if given is None and store.other_jobs():
            warn([f"{store.parent}: it still holds the parts of other jobs, which you may resume or delete"])
        return Report(plan.size, len(missing), len(parts) - len(missing))

    def _key(self, plan: Plan, parts: Mapping[int, Any]) -> str:
        """A digest of all that the pixels of a part depend on. The machines are no part of that."""
        manifest = self._manifest
        stamps = None if manifest.sent else sorted(self.renderer.log.stamps.items())
        facts = (_PART_FORMAT, _native.version(), self._reading.moved(manifest.root, Path()), manifest.files,
                 stamps, sorted(self._settings.items()), plan, list(parts.items()))
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def _draw(self, plan: Plan, missing: Mapping[int, Any], store: PartStore,
              tell: Callable[[float], None]) -> None:
        """`tell` gets the number of parts that have been drawn."""
        count = 0
        if self._client is None or not missing:
            for number, shot in missing.items():
                tell(count)
                # The last report comes before the part is kept, and a stop then would lose it.
                store.keep(number, self.renderer.draw(
                    plan, number, shot, lambda done: tell(count + done) if done < 1 else None))
                count += 1
            return
        from ._cluster import Dispatcher
        dispatcher = Dispatcher(self._client, missing)
        try:
            dispatcher.send(self._reading, self._manifest, self._settings, plan, self._threads)
            self.renderer.log.check_unchanged()
            for number, data in dispatcher.finished_parts(idle=lambda: tell(count)):
                store.keep(number, data)
                count += 1
        finally:
            dispatcher.cancel()

    def _begin_output(self, plan: Plan, count: int, fps: float) -> None:
        if plan.kind == "frames":
            self._writer.begin_frames(plan.size, count, fps)
        else:
            self._writer.begin_tiles(self.renderer.native, plan.size, plan.tile_side)

    def _join(self, plan: Plan, numbers: Sequence[int], store: PartStore,
              tell: Callable[[float], None]) -> None:
        remarks: list[str] = []
        for count, number in enumerate(numbers):
            tell(_DRAWING_SHARE + (1 - _DRAWING_SHARE) * count / len(numbers))
            data = store.load(number)
            if data is None:
                raise StorageError(f"{store.folder}: part {number} was lost; the same call draws it again",
                                   "io", store.folder)
            part = Part.decode(data)
            remarks += part.warnings
            if plan.kind != "frames":
                self._writer.add_tile(number, part.patches)
            elif self._settings["for_screen"]:
                remarks += self._writer.add_frame(part.patches[0][2])
            else:
                remarks += self._writer.add_linear_frame(part.patches[0][2])
        if plan.kind != "frames":
            self._writer.commit_tiles()
        self._warn(remarks)

    def _warn(self, lines: Sequence[str]) -> None:
        """Several workers may meet the same damage."""
        fresh = [line for line in dict.fromkeys(lines) if line not in self._warned]
        self._warned.update(fresh)
        warn(fresh)
