"""Maps a function over parameter sets, on local threads or on a Ray cluster."""

import functools
import importlib
import os
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Generic, TypeVar, cast
from urllib.parse import urlsplit

from ._errors import InvalidValue
from ._model import Model

Parameters = TypeVar("Parameters")
Value = TypeVar("Value")

_CONNECTION_TIMEOUT = 5.0  # s


@dataclass(frozen=True, kw_only=True)
class Trial(Generic[Parameters, Value]):
    """One item of a sweep. `error` is what it raised, or None."""

    parameters: Parameters
    error: BaseException | None = None
    _value: Value | None = field(default=None, init=False)

    @property
    def value(self) -> Value:
        """What the function returned. If it failed, this raises its error."""
        if self.error is not None:
            raise self.error
        return cast(Value, self._value)

    def __repr__(self) -> str:
        outcome = f"value={self._value!r}" if self.error is None else f"error={self.error!r}"
        return f"Trial(parameters={self.parameters!r}, {outcome})"


def _returned(parameters: Parameters, value: Value) -> Trial[Parameters, Value]:
    trial: Trial[Parameters, Value] = Trial(parameters=parameters)
    object.__setattr__(trial, "_value", value)
    return trial


def sweep(
    function: Callable[[Model, Parameters], Value],
    model: Model,
    parameters: Iterable[Parameters],
    *,
    threads: int | None = None,
    address: str | None = None,
) -> list[Trial[Parameters, Value]]:
    """Calls `function(model, item)` for each item of `parameters`, and returns a trial for each, in order.

    It runs on `threads` local threads, by default one for each core. Given the `address` of a Ray cluster, as
    "HOST:PORT", "ray://HOST:PORT" or "auto", it runs there, one CPU to an item, and sends the model once.

    An item that raises or diverges spoils no other. Ctrl-C drops the items that wait; those that have begun are
    stopped on a cluster, and left to finish on threads.
    """
    if not callable(function):
        raise TypeError(f"expected a function of a model and one parameter set, not {type(function).__name__}")
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, not {type(model).__name__}")
    if isinstance(parameters, str | dict):
        raise TypeError(f"expected a list of parameter sets, not a {type(parameters).__name__}")
    if threads is not None and address is not None:
        raise InvalidValue("give `threads` or `address`, not both: a cluster uses all its CPUs")
    if threads is not None and threads < 1:
        raise InvalidValue(f"`threads` must be at least 1, not {threads}")
    if address is None:
        return _on_threads(function, model, list(parameters), threads or _cores())
    with _connected(address) as ray:
        return _on_cluster(ray, function, model, list(parameters))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_threads(
    function: Callable[[Model, Parameters], Value], model: Model, items: list[Parameters], threads: int
) -> list[Trial[Parameters, Value]]:
    pool = ThreadPoolExecutor(threads, "stiction-sweep")
    try:
        futures = [pool.submit(function, model, item) for item in items]
        return [
            _returned(item, future.result())
            if (error := future.exception()) is None
            else Trial(parameters=item, error=error)
            for item, future in zip(items, futures, strict=True)
        ]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_cluster(
    ray: ModuleType, function: Callable[[Model, Parameters], Value], model: Model, items: list[Parameters]
) -> list[Trial[Parameters, Value]]:
    # Plain pickles throughout: Ray's own would rebuild the model for each item, and make arrays read-only.
    pack = ray.cloudpickle.dumps
    job, task = ray.put(pack((function, model))), ray.remote(_work)
    references = []
    trials: list[Trial[Parameters, Value]] = []
    try:
        for item in items:
            references.append(task.remote(job, pack(item)))
        for item, reference in zip(items, references, strict=True):
            try:
                trials.append(_returned(item, pickle.loads(ray.get(reference))))
            except Exception as error:  # noqa: BLE001 - it is this item's result
                trials.append(Trial(parameters=item, error=error))
    finally:
        for reference in reversed(references[len(trials) :]):
            ray.cancel(reference, force=True)
    return trials


def _work(job: bytes, item: bytes) -> bytes:
    function, model = _unpacked(job)
    return bytes(_ray().cloudpickle.dumps(function(model, pickle.loads(item))))


@functools.lru_cache(maxsize=1)
def _unpacked(job: bytes) -> Any:
    """A worker prepares the model's meshes once."""
    return pickle.loads(job)


def _ray() -> ModuleType:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        return importlib.import_module("ray")
    except ImportError as cause:
        raise ImportError("a sweep on a cluster needs Ray: install stiction with its `ray` extra") from cause


@contextmanager
def _connected(address: str) -> Iterator[ModuleType]:
    """Never starts a cluster, and leaves a connection that the caller made as it is."""
    endpoint = None if address == "auto" else _parsed(address)
    ray = _ray()
    if ray.is_initialized():
        if address not in ("auto", current := ray.get_runtime_context().gcs_address):
            raise InvalidValue(f'this process is connected to the Ray cluster at {current}: give address="auto"')
        yield ray
        return
    if endpoint:
        # Ray itself would try a wrong address for minutes.
        try:
            socket.create_connection(endpoint, _CONNECTION_TIMEOUT).close()
        except OSError as cause:
            raise ConnectionError(f"no Ray cluster answers at {address}: {cause}") from None
    ray.init(address=address, logging_level="warning")
    try:
        yield ray
    finally:
        ray.shutdown()


def _parsed(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise InvalidValue(
            f'expected a cluster\'s address as "HOST:PORT", "ray://HOST:PORT" or "auto", not "{address}"'
        )
    return host, port
