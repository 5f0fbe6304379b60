"""A model in motion."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np

from . import _native
from ._model import Model
from ._names import Names
from ._recording import Pairs, Recorded, Recording, Tab, recording, request
from ._results import CheckResult, Contacts, Run, ShapePairs
from ._types import FilePath


class Simulation(Recorded):
    """A model and its present state, at first at time zero. Large steps are spread over `threads`.

    No result depends on the number of threads. Calls from several Python threads take turns. A copy or a pickle goes on
    bit for bit, without the recordings.
    """

    def __init__(self, model: Model, *, threads: int = 1) -> None:
        super().__init__(checked(model), _native.Worlds(model._native, None, threads), 0)
        self._threads = threads

    def __getstate__(self) -> tuple[Model, int, _native.State]:
        return self._model, self._threads, self.snapshot()

    def __setstate__(self, saved: tuple[Model, int, _native.State]) -> None:
        Simulation.__init__(self, saved[0], threads=saved[1])
        self.restore(saved[2])

    def __repr__(self) -> str:
        return f"<stiction.Simulation of {self._model.name!r} at {self.time:g} s>"

    @property
    def time(self) -> float:
        """In seconds: the number of steps times their length."""
        return float(self._whole("time"))

    def step(self, steps: int = 1) -> _native.StepReport:
        """Advances by `steps` steps, and returns the report of the last. It may raise `Diverged`.

        If any of them is not resolved, it issues an `UnresolvedWarning`, once until the next `reset`, and
        `unresolved_steps` counts them. Other Python threads run meanwhile, and Ctrl-C stops it between two steps.
        """
        report = self._worlds.step(steps)
        if self._recordings:
            self._follow()
        return report

    def run(self, controller: Callable[[Self], object] | None = None) -> Run:
        """Runs the scenario from time zero to its end, with its checks. `controller` is called before each step.

        A run with unresolved steps issues an `UnresolvedWarning` at its end.
        """
        self._worlds.start_judging()
        try:
            if controller is not None:
                for _ in range(self._model.steps):
                    controller(self)
                    self.step()
            elif self._model.steps:
                self.step(self._model.steps)
        finally:
            checks, unreached, figures = self._worlds.finish_judging()
        if unreached:
            warnings.warn(f"the run ended before the time of these checks: {', '.join(unreached)}", stacklevel=2)
        return Run(
            checks=tuple(CheckResult(name=name, passed=passed, value=value) for name, passed, value in checks),
            unreached_checks=tuple(unreached),
            **figures,
        )

    def snapshot(self) -> _native.State:
        """Everything that affects the next step, for `restore`."""
        return self._worlds.snapshot(0)

    def contacts(self) -> Contacts:
        """The contacts of the last step."""
        return contacts_of(self._worlds, 0)

    def shape_pairs(self) -> ShapePairs:
        """Which shapes can collide, and with what friction."""
        rows = np.array(self._worlds.shape_pairs()).reshape(-1, 7)
        places = rows[:, :4].astype(np.int64)
        return ShapePairs(bodies=places[:, :2], shapes=places[:, 2:], friction=rows[:, 4:])

    @contextmanager
    def record(
        self,
        file: FilePath | None = None,
        *,
        view: bool = False,
        connect: str | None = None,
        frame_rate: float = 60.0,
        bodies: Names | None = None,
        pairs: Pairs | None = None,
        tab: Tab | None = None,
    ) -> Iterator[Recording]:
        """Records the steps within a `with` block for Rerun: to an `.rrd` file, a new viewer, or one at a URL.

        `bodies`, `pairs` and `tab` replace those of the scenario's `[recording]`. A `reset` or `restore` in the block
        starts a new episode, which follows the last on the timeline.
        """
        wanted = request(self._model, file, view, connect, frame_rate, bodies, pairs, tab)
        with recording([("", self, 0)], wanted) as own:
            yield own

    @contextmanager
    def record_csv(self, file: FilePath) -> Iterator[None]:
        """Writes the state at the start of a `with` block and after each step in it, as `stiction run --csv` does."""
        self._worlds.start_csv(file)
        try:
            yield
        finally:
            self._worlds.finish_csv()


def checked(model: Model) -> Model:
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, from `stiction.load` or `Scene.build`, not {model!r}")
    return model


def contacts_of(worlds: _native.Worlds, member: int) -> Contacts:
    rows = worlds.contacts(member).reshape(-1, 22)
    modes = np.array(["open", "stick", "slip"])[rows[:, 11].astype(int)]
    return Contacts(
        bodies=rows[:, :2].astype(np.int64),
        position=rows[:, 2:5],
        normal=rows[:, 5:8],
        force=rows[:, 8:11],
        mode=modes,
        shapes=rows[:, 12:14].astype(np.int64),
        gap=rows[:, 14],
        slip=rows[:, 15:18],
        torque=rows[:, 18:21],
        friction=rows[:, 21],
    )
