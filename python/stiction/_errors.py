"""The exceptions that this package raises, and its warning."""

from collections.abc import Sequence


class Error(Exception):
    """The base of all of this package's exceptions."""


class InvalidValue(Error, ValueError):
    """A bad value, shape or file. Nothing was changed."""


class UnknownName(Error, KeyError):
    """No body, joint, sensor or robot has that name. The message lists those that exist."""

    def __str__(self) -> str:
        # `KeyError` would show the message as a quoted key.
        return Exception.__str__(self)


class OutputError(Error, OSError):
    """A recording or a CSV file could not be written."""


class InternalError(Error, RuntimeError):
    """A fault in this package. Restore or reset the simulation before going on."""


class Diverged(Error, ArithmeticError):
    """Step number `step` gave `bodies` speeds that no real machine has. The state is that before the step."""

    def __init__(self, message: str, step: int, bodies: Sequence[str]) -> None:
        super().__init__(message, step, bodies)
        self.step = step
        self.bodies = tuple(bodies)

    def __str__(self) -> str:
        return str(self.args[0])


class UnresolvedWarning(RuntimeWarning):
    """A step was accepted with an error above its bound. The message names the bodies and the first such time."""


class DerivativeWarning(UserWarning):
    """A gradient in JAX passed through steps whose derivatives are flagged."""
