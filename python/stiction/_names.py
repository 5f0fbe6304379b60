"""From names to the indices of a model's bodies, joints, sensors and controllers."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InvalidValue, UnknownName


@dataclass(frozen=True, slots=True)
class Selection:
    """Names that were looked up once, by `Model.joints` or `Model.bodies`. It is accepted wherever names are.

    Its constructor is private.
    """

    names: tuple[str, ...]
    """In full."""
    indices: tuple[int, ...]
    """Their places in `Model.joint_names` or `Model.body_names`."""
    shape: tuple[int, ...]
    """The axis that it gives to arrays: none for a single name."""
    _known: tuple[str, ...] = field(repr=False)

    @property
    def _places(self) -> NDArray[np.intp]:
        return np.array(self.indices, dtype=np.intp).reshape(self.shape)

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)


Names: TypeAlias = str | Iterable[str] | Selection


class Directory:
    """The names of one kind of thing. The part after the first dot is a name too, if only one thing has it.

    A `*` stands for any text, and picks all that fit, apart from those in `unmatched`.
    """

    def __init__(
        self,
        kind: str,
        known: Sequence[str],
        aliases: Mapping[str, int],
        groups: Mapping[str, Sequence[int]],
        unmatched: Container[int] = (),
    ) -> None:
        self.kind, self.known, self._unmatched = kind, tuple(known), unmatched
        self.all = self.at(range(len(known)))
        short = defaultdict(list)
        for index, name in enumerate(known):
            if "." in name:
                short[name.partition(".")[2]].append(index)
        unique = {name: indices[0] for name, indices in short.items() if len(indices) == 1}
        self._found = {name: self._one(index) for name, index in {**unique, **aliases}.items()}
        self._found |= {name: self.at(indices) for name, indices in groups.items()}
        self._found |= {name: self._one(index) for index, name in enumerate(known)}
        self._listed = [*groups, *aliases, *known]

    def _one(self, index: int) -> Selection:
        return Selection((self.known[index],), (index,), (), self.known)

    def at(self, indices: Sequence[int]) -> Selection:
        return Selection(tuple(self.known[index] for index in indices), tuple(indices), (len(indices),), self.known)

    def _matching(self, pattern: str) -> Selection:
        full = _native.fitting(pattern, self.known)
        short = _native.fitting(pattern, [name.partition(".")[2] or name for name in self.known])
        fitting = (index for index in range(len(self.known)) if full[index] or short[index])
        return self.at([index for index in fitting if index not in self._unmatched])

    def select(self, names: Names | None) -> Selection:
        if isinstance(names, Selection):
            if names._known is self.known:
                return names
            return self.select(names.names if names.shape else names.names[0])
        if isinstance(names, str):
            if found := self._found.get(names):
                return found
            if "*" in names and (found := self._matching(names)):
                return self._found.setdefault(names, found)
            raise UnknownName(_native.unknown(self.kind, names, self._listed))
        if names is None:
            return self.all
        listed = list(names) if isinstance(names, Iterable) else [names]
        if not all(isinstance(name, str) for name in listed):
            raise TypeError(f"expected the name of a {self.kind} or a list of names, not {names!r}")
        return self.at([index for name in listed for index in self.select(name).indices])

    def index(self, name: Names) -> int:
        selection = self.select(name)
        if len(selection) != 1:
            raise InvalidValue(f"expected one {self.kind}, not {len(selection)}")
        return selection.indices[0]
