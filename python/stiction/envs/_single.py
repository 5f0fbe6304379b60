"""A task in one simulation."""

from collections.abc import Mapping
from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from .._errors import Diverged
from .._simulation import Simulation
from .._types import Array
from ._catalogue import find
from ._task import Floats, Observation, Pixels, checked_mode


class Environment(gymnasium.Env[Observation, Floats]):
    """What `gymnasium.make` wraps.

    Each reset scales the task's masses by a factor within 1 ± `mass_spread`, and its frictions by one within
    1 ± `friction_spread`. `overrides` change the scene, as in `stiction.load`. With the name of a `camera`,
    an observation is a dictionary of the usual `state` and that camera's `pixels`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012

    simulation: Simulation
    """To read more than the observation holds, or to record."""
    fields: dict[str, slice]
    """The parts of an observation, by name."""

    def __init__(
        self,
        task: str,
        *,
        mass_spread: float = 0.0,
        friction_spread: float = 0.0,
        overrides: Mapping[str, object] | None = None,
        render_mode: str | None = None,
        camera: str | None = None,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._task = find(task)(mass_spread, friction_spread, overrides, camera)
        self.metadata = self.metadata | {"render_fps": round(1 / self._task.period)}
        self._command: Array | None = None
        self.simulation, self.fields = Simulation(self._task.model), self._task.slices()
        self.action_space, self.observation_space = self._task.action_space(), self._task.observation_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draws a new start."""
        super().reset(seed=seed)
        self._command = self._task.start(self.simulation, self.np_random)
        return self._task.observe(self.simulation, self._command)[0], {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Holds an action for one period. If the simulation diverges, the episode ends with `info["diverged"]`."""
        if self._command is None:
            raise gymnasium.error.ResetNeeded("call `reset` before `step`")
        self._command = self._task.act(self.simulation, self._command, self._task.checked(action))
        diverged = False
        try:
            self.simulation.step(self._task.steps_per_action)
        except Diverged:
            diverged = True
        observation, (reward, lost, flags) = self._task.observe(self.simulation, self._command)
        info = {name: bool(flag) and not diverged for name, flag in flags.items()} | {"diverged": diverged}
        return observation, 0.0 if diverged else float(reward), bool(lost) or diverged, False, info

    def render(self) -> Pixels | None:
        """A picture of 640 × 480 pixels, if the render mode is `"rgb_array"`."""
        return self._task.picture(self.simulation) if self.render_mode else None
