"""What the single and the vector environment share. Arrays may have a leading axis of members."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from gymnasium.spaces import Box, Dict, Space
from numpy.typing import ArrayLike, NDArray

from .._batch import Batch
from .._errors import InvalidValue
from .._members import Members
from .._model import load
from .._simulation import Simulation
from .._types import Array

World: TypeAlias = Simulation | Batch
Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
# `Floats`, or with a camera a dictionary of those as `state`, and of `pixels`.
Observation: TypeAlias = Any
Readings: TypeAlias = Mapping[str, Array]


class Field(NamedTuple):
    """A part of the observation, which saturates at ±`bound`."""

    size: int
    bound: float


class Verdict(NamedTuple):
    reward: Array
    lost: Flags
    info: dict[str, Any]


class Task(ABC):
    """A scene and its rules. All that changes is in the world, or in a `command` that the environment keeps."""

    scene: ClassVar[str]
    fields: ClassVar[dict[str, Field]]
    actions: ClassVar[int]
    steps_per_action: ClassVar[int]
    episode_steps: ClassVar[int]
    # The bodies whose masses and frictions are randomised.
    varied_mass: ClassVar[tuple[str, ...]]
    varied_friction: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        mass_spread: float,
        friction_spread: float,
        overrides: Mapping[str, object] | None,
        camera: str | None = None,
    ) -> None:
        for name, spread in ("mass_spread", mass_spread), ("friction_spread", friction_spread):
            if not 0 <= spread < 1:
                raise InvalidValue(f"`{name}` must be at least 0 and less than 1, not {spread}")
        self._spreads = np.array([mass_spread, friction_spread])
        self.model = load(Path(__file__).parent / "scenes" / self.scene, overrides)
        self.camera, self._resolution = camera, None if camera is None else self.model.resolution(camera)
        self.period = self.model.step * self.steps_per_action
        self._bounds = np.concatenate([np.full(*field, dtype=np.float32) for field in self.fields.values()])

    @abstractmethod
    def arrange(self, member: Members, random: np.random.Generator) -> Array:
        """Moves one member from the model's initial state to a random start, and returns its command."""

    @abstractmethod
    def act(self, world: World, command: Array, action: Array) -> Array:
        """Sets the drives, and returns the new command."""

    @abstractmethod
    def sense(self, world: World, command: Array) -> Readings:
        """An array for each of `fields`."""

    @abstractmethod
    def judge(self, readings: Readings) -> Verdict:
        """Rewards lie from 0 to 1, so an early end never pays."""

    def start(self, member: Members, random: np.random.Generator) -> Array:
        member.reset()
        command = self.arrange(member, random)
        # Always drawn, so that a seed's starts do not depend on the spreads.
        mass, friction = 1 + self._spreads * random.uniform(-1, 1, 2)
        if self._spreads.any():
            member.set_mass(self.varied_mass, mass * member.mass(self.varied_mass))
            member.set_friction(self.varied_friction, friction * member.friction(self.varied_friction))
        return command

    def observe(self, world: World, command: Array) -> tuple[Observation, Verdict]:
        readings = self.sense(world, command)
        observation = np.concatenate([readings[name] for name in self.fields], axis=-1, dtype=np.float32)
        state, verdict = observation.clip(-self._bounds, self._bounds), self.judge(readings)
        return state if self.camera is None else {"state": state, "pixels": world.render(self.camera).rgb}, verdict

    def picture(self, world: World) -> Pixels:
        """What `render` shows."""
        return world.picture().rgb

    def checked(self, action: ArrayLike, members: tuple[int, ...] = ()) -> Array:
        """Within the action space."""
        values, shape = np.asarray(action, dtype=float), (*members, self.actions)
        if values.shape != shape:
            raise InvalidValue(f"the action must have the shape {shape}, not {values.shape}")
        if not np.isfinite(values).all():
            raise InvalidValue(f"the action must be finite, but has {values[~np.isfinite(values)][0]}")
        return values.clip(-1, 1)

    def action_space(self) -> Space[Any]:
        return Box(-1, 1, (self.actions,))

    def observation_space(self) -> Space[Any]:
        state = Box(-self._bounds, self._bounds)
        if self._resolution is None:
            return state
        return Dict({"state": state, "pixels": Box(0, 255, (*self._resolution[::-1], 3), np.uint8)})

    @classmethod
    def slices(cls) -> dict[str, slice]:
        ends = accumulate(field.size for field in cls.fields.values())
        return {name: slice(end - field.size, end) for (name, field), end in zip(cls.fields.items(), ends, strict=True)}


def checked_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise InvalidValue(
            f'there is no render mode {render_mode!r}: use "rgb_array", or `env.unwrapped.simulation.record`'
        )
    return render_mode


def length(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.square(vectors).sum(axis=-1)))


def nearness(error: Array, half: float) -> Array:
    """1 at no error, and ½ at `half`."""
    return half / (half + error)
