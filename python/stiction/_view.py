"""Some members of a simulation or a batch, by whom the methods of `Members` reach them."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from . import _native
from ._model import Model
from ._names import Selection
from ._types import Array


class View:
    def __init__(self, model: Model, worlds: _native.Worlds, chosen: int | Sequence[int] | None) -> None:
        self._model, self._worlds, self._chosen = model, worlds, chosen
        self._bodies, self._joints = model._bodies.select, model._joints.select

    def _read(self, quantity: str, items: Selection) -> Array:
        return self._worlds.read(self._chosen, quantity, items.indices, items.shape)

    def _write(self, setting: str, items: Selection, *values: ArrayLike) -> None:
        self._worlds.write(self._chosen, setting, items.indices, items.shape, values)

    def _whole(self, quantity: str) -> Array:
        return self._worlds.read(self._chosen, quantity, (0,), ())
