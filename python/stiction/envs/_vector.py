"""A task in every member of a batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .._batch import Batch
from .._errors import InvalidValue
from .._types import Array
from ._catalogue import find
from ._task import Flags, Floats, Observation, Pixels, checked_mode


class VectorEnvironment(VectorEnv[Observation, Floats, NDArray[Any]]):
    """What `gymnasium.make_vec` makes: `num_envs` members, stepped on `threads`. The rest is as in `Environment`.

    After `reset(seed=s)`, member i gives the same bits as an `Environment` after `reset(seed=s + i)`. `autoreset_mode` says
    when a member whose episode has ended starts anew: by default in its next step, whose action it ignores. With
    `max_episode_steps=-1`, no episode is cut short.
    """

    batch: Batch
    """To read more than the observations hold."""
    fields: dict[str, slice]
    """The parts of an observation, by name."""

    def __init__(
        self,
        task: str,
        num_envs: int,
        *,
        threads: int | None = None,
        max_episode_steps: int | None = None,
        mass_spread: float = 0.0,
        friction_spread: float = 0.0,
        overrides: Mapping[str, object] | None = None,
        render_mode: str | None = None,
        camera: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._task = find(task)(mass_spread, friction_spread, overrides, camera)
        self._limit = self._task.episode_steps if max_episode_steps is None else max_episode_steps
        if num_envs < 1:
            raise InvalidValue(f"`num_envs` must be at least 1, not {num_envs}")
        if self._limit < 1 and self._limit != -1:
            raise InvalidValue(f"`max_episode_steps` must be at least 1, or -1 for no limit, not {self._limit}")
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            known = ", ".join(repr(mode.value) for mode in AutoresetMode)
            raise InvalidValue(f"`autoreset_mode` must be one of {known}, not {autoreset_mode!r}") from None
        rendering = {"render_modes": ["rgb_array"], "render_fps": round(1 / self._task.period)}
        self.metadata, self.num_envs = {"autoreset_mode": self.autoreset_mode, **rendering}, num_envs
        self.batch, self.fields = Batch(self._task.model, num_envs, threads=threads), self._task.slices()
        self.single_action_space = self._task.action_space()
        self.single_observation_space = self._task.observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._randoms = [np_random()[0] for _ in range(num_envs)]
        self._commands: Array | None = None
        self._ages, self._ended = np.zeros(num_envs, dtype=int), np.zeros(num_envs, dtype=bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draws new starts: for all members, or for those in `options["reset_mask"]`. `seed` may be one for each."""
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, dtype=bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InvalidValue(f"`reset_mask` must be {self.num_envs} booleans")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if seed is not None:
            if len(seed) != self.num_envs:
                raise InvalidValue(f"expected one seed or {self.num_envs}, not {len(seed)}")
            for member, own in enumerate(seed):
                if own is not None and mask[member]:
                    self._randoms[member] = np_random(int(own))[0]
        if self._commands is not None:
            self._restart(self._commands, mask)
        elif mask.all():
            self._commands = np.array([self._start(member) for member in range(self.num_envs)])
        else:
            raise gymnasium.error.ResetNeeded("the first `reset` must be of all members")
        return self._task.observe(self.batch, self._commands)[0], {}

    def step(self, actions: ArrayLike) -> tuple[Observation, Array, Flags, Flags, dict[str, Any]]:
        """Holds each action for one period. A member that diverges ends its episode, with `info["diverged"]`."""
        if self._commands is None:
            raise gymnasium.error.ResetNeeded("call `reset` before `step`")
        if self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any():
            ended = np.flatnonzero(self._ended).tolist()
            raise gymnasium.error.ResetNeeded(f"the episodes of members {ended} have ended; reset them by `reset_mask`")
        self._commands = self._task.act(self.batch, self._commands, self._task.checked(actions, (self.num_envs,)))
        self.batch.step(self._task.steps_per_action)
        self._ages += 1
        running = ~self._ended
        self._restart(self._commands, ~running)

        observations, (rewards, lost, flags) = self._task.observe(self.batch, self._commands)
        diverged = self.batch.failed
        sound = running & ~diverged
        terminated, truncated = running & (lost | diverged), (self._ages >= self._limit) & (self._limit > 0)
        self._ended = terminated | truncated
        info = {name: flag & sound for name, flag in flags.items()} | {"diverged": diverged}
        info |= {f"_{name}": running.copy() for name in info}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            observations, info = self._start_at_once(self._commands, observations, info)
        return observations, np.where(sound, rewards, 0.0), terminated, truncated, info

    def render(self) -> tuple[Pixels, ...] | None:
        """A picture of each member, if the render mode is `"rgb_array"`."""
        return tuple(self._task.picture(self.batch)) if self.render_mode else None

    def _start_at_once(
        self, commands: Array, observations: Observation, info: dict[str, Any]
    ) -> tuple[Observation, dict[str, Any]]:
        """Restarts the members that have just ended, and moves their last observation and info to the final ones."""
        ended, last = self._ended.copy(), np.full(self.num_envs, None, dtype=object)
        for member in np.flatnonzero(ended):
            is_plain = self._task.camera is None
            last[member] = observations[member] if is_plain else {key: own[member] for key, own in observations.items()}
        final = {"final_info": {name: flags & ended for name, flags in info.items()}, "_final_info": ended.copy()}
        self._restart(commands, ended)
        going = {name: flags & ~ended for name, flags in info.items()}
        return self._task.observe(self.batch, commands)[0], going | final | {"final_obs": last, "_final_obs": ended}

    def _start(self, member: int) -> Array:
        self._ages[member], self._ended[member] = 0, False
        return self._task.start(self.batch[member], self._randoms[member])

    def _restart(self, commands: Array, mask: Flags) -> None:
        for member in np.flatnonzero(mask).tolist():
            commands[member] = self._start(member)
