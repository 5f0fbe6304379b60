"""Whole steps of each scene in each engine."""

from contextlib import ExitStack
from dataclasses import dataclass

from . import ours
from .cases import CASES, Case
from .common import Engine, figure, length, print_heading, print_row, verdict
from .errors import Error, Evidence, sphere_overlap
from .in_mujoco import Mujoco, MujocoSettings
from .in_rapier import Rapier, RapierSettings
from .parts import MESH_FACETS
from .programs import Programs
from .settings import MUJOCO, NOT_IN_RAPIER, RAPIER
from .translation import translate

# Quick scenes get more rounds, as many as fit in this many microseconds, because one interruption spoils a round.
SPARE_TIME = 1e6
MOST_ROUNDS = 20


@dataclass
class Result:
    microseconds: float
    error: Error


def compare(name: str, programs: Programs, rounds: int, peers: list[str]) -> dict[str, Result]:
    case, meshes = CASES[name], programs.meshes
    source = ours.as_meshes(case.source, meshes) if case.as_meshes else case.source
    scene = translate(case.source, ours.Command(programs.stiction, case.source).start(), meshes, case.wedges)
    with ExitStack() as stack:
        engines: dict[str, Engine] = {"Stiction": ours.Command(programs.stiction, source)}
        if scene.lead_in:
            engines["Stiction"] = stack.enter_context(ours.window(programs.benches, source, scene.position_names()))
        if "mujoco" in peers:
            engines["MuJoCo"] = Mujoco(scene, MUJOCO[name])
        if "rapier" in peers and name in RAPIER:
            engines["Rapier"] = Rapier(programs.rapier, scene, RAPIER[name])

        best = {key: engine.microseconds() for key, engine in engines.items()}
        affordable = int(SPARE_TIME / (scene.steps * sum(best.values())))
        for _ in range(max(rounds, min(affordable, MOST_ROUNDS)) - 1):
            best = {key: min(best[key], engine.microseconds()) for key, engine in engines.items()}

        results = {}
        for key, engine in engines.items():
            facets = MESH_FACETS if case.as_meshes else 0 if key == "Stiction" else case.wedges
            run = engine.observe()
            error = case.measure(Evidence(case.source, scene, run.trace, meshes, facets))
            results[key] = Result(best[key], Error(error.value, "; ".join([error.text, *run.faults])))
        return results


def accuracy_target(case: Case, error: Error) -> str:
    if case.error is None:
        return ""
    bound = f"{case.error:.1%}" if case.measure is sphere_overlap else length(case.error)
    return verdict(bound, error.value <= case.error)


def print_steps(names: list[str], programs: Programs, rounds: int, peers: list[str]) -> None:
    note = (
        f"One thread, 1/240 s, no sleeping. Engines take turns, and each time is the best of at least {rounds}. "
        "The speed-up is Stiction's over that row's engine."
    )
    print_heading("Steps", note, "scene", "engine", "µs a step", "error", "speed-up", "target")
    for name in names:
        case, results = CASES[name], compare(name, programs, rounds, peers)
        own = results.pop("Stiction")
        print_row(name, "Stiction", figure(own.microseconds), own.error.text, "", accuracy_target(case, own.error))
        form = (
            f", {case.wedges + 1} hulls a dish" if case.wedges else ", SDF" if case.source.has_concave_parts() else ""
        )
        for engine, result in results.items():
            ratio = result.microseconds / own.microseconds
            target = verdict(f"{case.speed_up}×", ratio >= case.speed_up) if engine == "MuJoCo" else ""
            print_row("", engine + form, figure(result.microseconds), result.error.text, f"{figure(ratio)}×", target)
        if "rapier" in peers and name not in RAPIER:
            print_row("", "Rapier", "", NOT_IN_RAPIER, "", "")


def changes(settings: MujocoSettings | RapierSettings) -> str:
    defaults, words = vars(type(settings)()), []
    for key, value in vars(settings).items():
        if value != defaults[key]:
            words.append(f"`{key}` {' '.join(map(str, value)) if isinstance(value, tuple) else value}")
    return ", ".join(words) or "defaults"


def print_settings(names: list[str], peers: list[str]) -> None:
    if "mujoco" in peers:
        print_heading("MuJoCo's settings", "Where they differ from its defaults.", "scene", "settings")
        for name in names:
            print_row(name, changes(MUJOCO[name]))
    if "rapier" in peers:
        note = (
            "Where they differ from its defaults. In every scene, joints are warm-started, there is no CCD and no "
            "speed limit, and contacts with fixed bodies are as soft as the others."
        )
        print_heading("Rapier's settings", note, "scene", "settings")
        for name in filter(RAPIER.__contains__, names):
            print_row(name, changes(RAPIER[name]))
