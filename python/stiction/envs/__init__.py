"""Gymnasium environments. `import stiction` registers them; scripted solutions are in `stiction.envs.policies`."""

import gymnasium

from ._catalogue import TASKS
from ._single import Environment
from ._vector import VectorEnvironment

__all__ = ["Environment", "VectorEnvironment"]

for _name, _task in TASKS.items():
    gymnasium.register(
        f"stiction/{_name}-v0",
        entry_point=f"{__name__}:Environment",
        vector_entry_point=f"{__name__}:VectorEnvironment",
        max_episode_steps=_task.episode_steps,
        kwargs={"task": _name},
    )
