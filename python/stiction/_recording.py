"""Recordings for Rerun, and the user's own data in them."""

import importlib
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._errors import InvalidValue
from ._members import Members
from ._model import Model
from ._names import Names
from ._types import FilePath

Pairs: TypeAlias = Iterable[Sequence[str]]
Tab: TypeAlias = Literal["task", "contacts", "controllers", "solver", "cameras"]

# What Rerun's SDK has gathered is taken over this often, in seconds, so that a live viewer keeps up.
MERGE_INTERVAL = 0.25


@dataclass(frozen=True)
class Request:
    """The arguments of `record`, with indices for names."""

    file: FilePath | None
    connect: str | None
    frame_rate: float
    bodies: Sequence[int] | None
    pairs: Sequence[Sequence[int]] | None
    tab: str | None


def request(
    model: Model,
    file: FilePath | None,
    view: bool,
    connect: str | None,
    frame_rate: float,
    bodies: Names | None,
    pairs: Pairs | None = None,
    tab: Tab | None = None,
) -> Request:
    if (file is not None) + view + (connect is not None) != 1:
        raise InvalidValue("give exactly one of `file`, `view` and `connect`")

    def indices(pair: Sequence[str]) -> list[int]:
        if isinstance(pair, str) or len(pair) != 2:
            raise InvalidValue(f"each of `pairs` must be two names, not {pair!r}")
        return [model._bodies.index(name) for name in pair]

    return Request(
        file,
        connect,
        frame_rate,
        None if bodies is None else model._bodies.select(bodies).indices,
        None if pairs is None else [indices(pair) for pair in pairs],
        tab,
    )


class Recording:
    """What `record` gives to its `with` block: the way to add data of your own. Its constructor is private."""

    def __init__(self, native: _native.Recording, closing: ExitStack) -> None:
        self._native, self._closing = native, closing
        self._stream: Any = None
        self._bytes: Any = None
        self._merged_at = 0.0

    @property
    def time(self) -> float:
        """The end of the latest step on the timeline `time`, in seconds. It goes on from one episode to the next."""
        return self._native.time()

    def log(self, name: str, value: ArrayLike) -> None:
        """Plots a number, or shows points of the world, `(3,)` or `(n, 3)`, as `user/NAME` at the present `time`.

        Numbers whose names agree up to their first slash share a plot. Points replace that name's earlier ones.
        """
        self._native.log(name, value)

    def rerun(self) -> Any:
        """Makes `rerun.log` on this thread write to this recording until it ends, and returns that `RecordingStream`.

        Each step moves the stream's `time` on, for the thread that takes it. It needs the package `rerun-sdk`.
        """
        now = self.time
        if self._stream is None:
            try:
                rerun = importlib.import_module("rerun")
            except ImportError as cause:
                raise ImportError("this needs Rerun's SDK: `pip install rerun-sdk`, or use `log`") from cause
            self._stream = rerun.RecordingStream("stiction", recording_id=uuid.uuid4(), send_properties=False)
            self._bytes = self._stream.binary_stream()
            self._closing.enter_context(self._stream)
            self._closing.callback(self._merge)
        self._stream.set_time("time", duration=now)
        return self._stream

    def _follow(self) -> None:
        if self._stream is not None:
            self._stream.set_time("time", duration=self.time)
            if time.monotonic() > self._merged_at + MERGE_INTERVAL:
                self._merge()

    def _merge(self) -> None:
        if data := self._bytes.read():
            self._native.merge(data)
        self._merged_at = time.monotonic()


class Recorded(Members):
    """A simulation or a batch, whose steps move its recordings' time on."""

    _recordings: tuple[Recording, ...] = ()

    def _follow(self) -> None:
        for recording in self._recordings:
            recording._follow()


@contextmanager
def recording(subjects: Sequence[tuple[str, Recorded, int]], wanted: Request) -> Iterator[Recording]:
    """Each subject has its name, its simulation or batch, and its place in that."""
    native = _native.Recording([(name, owner._worlds, index) for name, owner, index in subjects], wanted)
    owners = {owner for _, owner, _ in subjects}
    with ExitStack() as closing:
        closing.callback(native.finish)
        own = Recording(native, closing)
        for owner in owners:
            owner._recordings += (own,)
        try:
            yield own
        finally:
            for owner in owners:
                owner._recordings = tuple(other for other in owner._recordings if other is not own)
