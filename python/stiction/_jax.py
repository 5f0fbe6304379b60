"""A rollout as a function that JAX can differentiate."""

import warnings
from collections.abc import Callable
from threading import Lock
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch, Trajectories
from ._derivatives import DerivativeFlag
from ._errors import DerivativeWarning, InvalidValue
from ._names import Names
from ._simulation import Simulation

Arrays = dict[str, NDArray[Any]]
OUTPUTS = ("positions", "velocities", "poses")


class Host:
    """The NumPy side. Each call takes arrays with any leading axes, and makes those the members of a batch."""

    def __init__(self, start: Simulation, names: dict[str, Names], rollout: dict[str, Any], how: dict[str, Any]):
        self.model, self.state, self.rollout, self.how = start.model, start.snapshot(), rollout, how
        self.places = {
            key: (self.model.joints if key == "gains" else self.model.bodies)(own) for key, own in names.items()
        }
        self.batches: dict[int, Batch] = {}
        # The way back usually follows the way there at once, and need not run that again.
        self.latest: tuple[list[bytes], Trajectories] | None = None
        self.lock = Lock()

    def run(self, inputs: Arrays, leading: tuple[int, ...]) -> tuple[Batch, Trajectories]:
        size = int(np.prod(leading))
        if size not in self.batches:
            self.batches = {size: Batch(self.model, size)}
            self.latest = None
        batch, key = (
            self.batches[size],
            [own for name, array in inputs.items() for own in (name.encode(), array.tobytes())],
        )
        if self.latest is None or self.latest[0] != key:
            given = {name: np.reshape(own, (size, *own.shape[len(leading) :])) for name, own in inputs.items()}
            batch.restore(self.state)
            if "positions" in given or "velocities" in given:
                batch.set_state(
                    given.get("positions", self.state.positions), given.get("velocities", self.state.velocities)
                )
            if "mass" in given:
                batch.set_mass(self.places["mass"], given["mass"])
            if "friction" in given:
                batch.set_friction(self.places["friction"], given["friction"])
            if "stiffness" in given or "damping" in given:
                gains = batch.gains(self.places["gains"])
                batch.set_gains(
                    self.places["gains"], given.get("stiffness", gains[..., 0]), given.get("damping", gains[..., 1])
                )
            self.latest = key, batch.rollout(commands=given["commands"], differentiable=True, **self.rollout)
        return batch, self.latest[1]

    def forward(self, inputs: Arrays, leading: tuple[int, ...]) -> Arrays:
        with self.lock:
            _, noted = self.run(inputs, leading)
        return {name: getattr(noted, name).reshape(*leading, *getattr(noted, name).shape[1:]) for name in OUTPUTS}

    def backward(self, inputs: Arrays, cotangents: Arrays, leading: tuple[int, ...]) -> Arrays:
        with self.lock:
            batch, noted = self.run(inputs, leading)
            own: dict[str, Any] = {name: cotangents[name].reshape(getattr(noted, name).shape) for name in OUTPUTS}
            gradient = batch.gradient(noted, **own, **self.how)
        if flags := DerivativeFlag(int(np.bitwise_or.reduce(gradient.flags, axis=None))):
            warnings.warn(
                f"a rollout's gradient passed through steps that are {flags.name}", DerivativeWarning, stacklevel=1
            )
        kinds = {"mass": "mass", "friction": "friction", "stiffness": "gains", "damping": "gains"}
        return {
            name: getattr(gradient, name)[
                :, self.places[kinds[name]]._places if name in kinds else slice(None)
            ].reshape(given.shape)
            for name, given in inputs.items()
        }


def jax_rollout(
    start: Simulation,
    joints: Names | None,
    *,
    mode: Literal["target", "velocity", "torque", "control", "cartesian"] = "target",
    steps_per_tick: int = 1,
    bodies: Names = (),
    masses: Names = (),
    frictions: Names = (),
    gains: Names = (),
    smoothing: float = 0.0,
    literal: bool = False,
) -> Callable[..., dict[str, Any]]:
    """A `Batch.rollout` from the present state of `start`, as a function for `jax.grad`, `jax.jit` and `jax.vmap`.

    The function takes `commands`, of shape `(ticks, joints)`, and optionally the start's `positions` and `velocities`,
    the `mass` of the bodies in `masses`, the `friction` of those in `frictions`, and the `stiffness` and `damping` of
    the joints in `gains`. It returns each tick's `positions`, `velocities`, and the `poses` of `bodies`, in a `dict`.
    Under `vmap`, the rollouts run on all cores. A gradient that is flagged issues a `DerivativeWarning`.
    """
    import jax

    rollout = {"joints": joints, "mode": mode, "steps_per_tick": steps_per_tick, "bodies": bodies}
    host = Host(
        start,
        {"mass": masses, "friction": frictions, "gains": gains},
        rollout,
        {"smoothing": smoothing, "literal": literal},
    )
    state, places = host.state, host.places
    rows = {"positions": state.positions.shape, "velocities": state.velocities.shape}
    outputs = {**rows, "poses": (*host.model.bodies(bodies).shape, 7)}
    shapes = {**rows, "mass": places["mass"].shape, "friction": places["friction"].shape}
    shapes |= dict.fromkeys(["stiffness", "damping"], places["gains"].shape)

    def call(work: Callable[..., Arrays], results: dict[str, tuple[int, ...]], *arguments: dict[str, Any]) -> Any:
        kind, axes = arguments[0]["commands"].dtype, arguments[0]["commands"].ndim

        def on_host(*given: dict[str, Any]) -> Arrays:
            arrays = [{name: np.asarray(own, dtype=float) for name, own in each.items()} for each in given]
            return {name: own.astype(kind) for name, own in work(*arrays, arrays[0]["commands"].shape[:-axes]).items()}

        wanted = {name: jax.ShapeDtypeStruct(shape, kind) for name, shape in results.items()}  # type: ignore[no-untyped-call, unused-ignore]
        return jax.pure_callback(on_host, wanted, *arguments, vmap_method="broadcast_all")

    @jax.custom_vjp
    def run(inputs: dict[str, Any]) -> Any:
        return call(host.forward, {name: (len(inputs["commands"]), *row) for name, row in outputs.items()}, inputs)

    def back(inputs: dict[str, Any], cotangents: dict[str, Any]) -> tuple[Any]:
        return (call(host.backward, {name: own.shape for name, own in inputs.items()}, inputs, cotangents),)

    run.defvjp(lambda inputs: (run(inputs), inputs), back)

    def function(commands: Any, **others: Any) -> dict[str, Any]:
        inputs = {name: jax.numpy.asarray(own, dtype=float) for name, own in {"commands": commands, **others}.items()}
        if inputs["commands"].ndim == 0:
            raise InvalidValue("`commands` must have an axis of ticks")
        for name in others:
            if name not in shapes:
                raise TypeError(f"unexpected argument `{name}`; there are {', '.join(shapes)}")
            if inputs[name].shape != shapes[name]:
                raise InvalidValue(f"`{name}` must have the shape {shapes[name]}, not {inputs[name].shape}")
        return dict(run(inputs))

    return function
