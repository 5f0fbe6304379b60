"""Recordings of several simulations, or of a batch's members, beside each other."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InvalidValue
from ._names import Names
from ._recording import Pairs, Recorded, Recording, Tab, recording, request
from ._simulation import Simulation
from ._types import FilePath

if TYPE_CHECKING:
    from ._batch import Trajectories

# So many of a batch's first members are recorded if none is chosen.
DEFAULT_MEMBERS = 4


@contextmanager
def record(
    simulations: Mapping[str, Simulation],
    file: FilePath | None = None,
    *,
    view: bool = False,
    connect: str | None = None,
    frame_rate: float = 60.0,
    bodies: Names | None = None,
    pairs: Pairs | None = None,
    tab: Tab | None = None,
) -> Iterator[Recording]:
    """As `Simulation.record`, for up to 64 named simulations side by side. Their models must have the same bodies."""
    if not isinstance(simulations, Mapping) or not all(isinstance(own, Simulation) for own in simulations.values()):
        raise TypeError(f"expected a dict of Simulations by name, not {simulations!r}")
    subjects = [(str(name), simulation, 0) for name, simulation in simulations.items()]
    if not subjects:
        raise InvalidValue("there must be a simulation to record")
    with recording(subjects, request(subjects[0][1].model, file, view, connect, frame_rate, bodies, pairs, tab)) as own:
        yield own


class RecordedBatch(Recorded):
    """The recordings of a `Batch`."""

    _indices: NDArray[np.int64]

    def _chosen_members(self, members: Iterable[int] | NDArray[Any] | None) -> list[int]:
        if members is None:
            return list(range(min(len(self._indices), DEFAULT_MEMBERS)))
        listed = list(members) if isinstance(members, Iterable) else [members]
        return [int(index) for index in self._indices[listed].ravel()]

    @contextmanager
    def record(
        self,
        file: FilePath | None = None,
        *,
        members: Iterable[int] | NDArray[Any] | None = None,
        view: bool = False,
        connect: str | None = None,
        frame_rate: float = 60.0,
        bodies: Names | None = None,
        pairs: Pairs | None = None,
        tab: Tab | None = None,
    ) -> Iterator[Recording]:
        """As `Simulation.record`, for the steps and rollouts of up to 64 `members`; by default the first four.

        They are drawn side by side. If the recording cannot be written, that is raised at the end of the block.
        """
        subjects = [(str(index), self, index) for index in self._chosen_members(members)]
        with recording(subjects, request(self._model, file, view, connect, frame_rate, bodies, pairs, tab)) as own:
            yield own

    def record_rollout(
        self,
        trajectories: "Trajectories",
        file: FilePath | None = None,
        *,
        members: Iterable[int] | NDArray[Any] | None = None,
        steps_per_tick: int = 1,
        view: bool = False,
        connect: str | None = None,
        frame_rate: float = 60.0,
        bodies: Names | None = None,
    ) -> None:
        """Records `members` of a finished rollout side by side. `steps_per_tick` is the rollout's.

        A rollout keeps no forces, so this shows only bodies and joints. One within `record` shows everything.
        """
        if len(trajectories.positions) != len(self._indices):
            sizes = f"{len(trajectories.positions)} members, but this batch {len(self._indices)}"
            raise InvalidValue(f"the rollout has {sizes}")
        chosen, wanted = self._chosen_members(members), request(self._model, file, view, connect, frame_rate, bodies)
        subjects = [(str(index), self._worlds, index) for index in chosen]
        _native.replay(subjects, wanted, trajectories.positions[chosen], steps_per_tick)
