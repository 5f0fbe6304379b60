"""The tasks by name."""

from .._errors import UnknownName
from ._nut import NutScrew
from ._pick import PandaPick
from ._task import Task
from ._walk import LaikagoWalk

TASKS: dict[str, type[Task]] = {task.__name__: task for task in (PandaPick, NutScrew, LaikagoWalk)}


def find(name: str) -> type[Task]:
    if name not in TASKS:
        raise UnknownName(f"no task {name!r}: expected one of {', '.join(TASKS)}")
    return TASKS[name]
