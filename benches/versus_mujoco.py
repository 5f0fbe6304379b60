"""Times `laikago-drop` in Stiction and in MuJoCo, in turns, on one thread each.

    pip install -r benches/requirements.txt
    cargo build --release
    python benches/versus_mujoco.py [--robots N] [--rounds N] [--stiction PATH]

MuJoCo gets the same URDF, start state, gains, effort limits, friction and step.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

import mujoco

ROOT = Path(__file__).resolve().parent.parent
STEP = 1 / 240
FRICTION = 0.3


@dataclass
class Result:
    microseconds: float
    contacts: float
    penetration: float


def run_stiction(program: Path, scenario: str, *flags: str) -> tuple[Result, int]:
    """Returns the figures and the number of steps."""
    command = [str(program), "run", scenario, "--no-record", "--json", "--threads", "1", *flags]
    summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    result = Result(summary["step_us"]["mean"], summary["contacts"]["mean"], summary["max_penetration"])
    return result, summary["steps"]


def start_state(program: Path, scenario: str, *flags: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "start.csv"
        run_stiction(program, scenario, *flags, "--duration", "0", "--csv", str(path))
        with path.open() as file:
            return {name: float(value) for name, value in next(csv.DictReader(file)).items()}


def tuned(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Compiles with the settings that bring MuJoCo nearest to rigid Coulomb contact at this step."""
    spec.option.timestep = STEP
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    for geom in spec.geoms:
        geom.solref = [0.004, 1]
        geom.solimp[:2] = [0.99, 0.999]
    return spec.compile()


def laikagos(count: int, start: dict[str, float]) -> tuple[mujoco.MjModel, mujoco.MjData]:
    controller = tomllib.loads((ROOT / "scenarios/laikago-drop.toml").read_text())["robot"][0]["controller"]
    spec = mujoco.MjSpec()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=-1, conaffinity=-1)
    for index in range(count):
        robot = mujoco.MjSpec.from_file(str(ROOT / "robots/laikago/laikago.urdf"))
        robot.body("trunk").add_freejoint(name="base")
        for geom in robot.geoms:
            if geom.contype:  # A robot meets every other, but not itself.
                geom.contype, geom.conaffinity = 1 << index, ~(1 << index)
        spec.attach(robot, prefix=f"dog{index}.", frame=spec.worldbody.add_frame())
    spec.compiler.fusestatic = spec.compiler.discardvisual = True
    for geom in spec.geoms:
        geom.friction[0] = FRICTION
    hinges = [joint.name for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_HINGE]
    for name in hinges:
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=controller["stiffness"], kv=controller["damping"])

    model = tuned(spec)
    data = mujoco.MjData(model)
    for index in range(count):
        data.joint(f"dog{index}.base").qpos = [start[f"dog{index}.{key}"] for key in "x y z qw qx qy qz".split()]
    for index, name in enumerate(hinges):
        data.joint(name).qpos = data.ctrl[index] = start[f"{name}.q"]
    return model, data


def run_mujoco(model: mujoco.MjModel, start: mujoco.MjData, steps: int) -> Result:
    """The timed run has no Python in its loop; a second one measures the contacts."""
    data = mujoco.MjData(model)
    mujoco.mj_copyData(data, model, start)
    began = time.perf_counter()
    mujoco.mj_step(model, data, steps)
    elapsed = time.perf_counter() - began

    mujoco.mj_copyData(data, model, start)
    contacts, penetration = 0, 0.0
    for _ in range(steps):
        mujoco.mj_step(model, data)
        contacts += data.ncon
        penetration = max(penetration, -data.contact.dist.min(initial=0.0))
    if any(warning.number for warning in data.warning):
        raise RuntimeError("MuJoCo warned of instability, so its time means nothing")
    return Result(elapsed / steps * 1e6, contacts / steps, penetration)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--robots", type=int, default=8, choices=range(1, 32), metavar="1..31")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--stiction", type=Path, default=ROOT / "target/release/stiction")
    arguments = parser.parse_args()

    flags = ("--set", f"robots={arguments.robots}")
    model, data = laikagos(arguments.robots, start_state(arguments.stiction, "laikago-drop", *flags))
    ours, theirs = [], []
    for _ in range(arguments.rounds):
        result, steps = run_stiction(arguments.stiction, "laikago-drop", *flags)
        ours.append(result)
        theirs.append(run_mujoco(model, data, steps))

    best = [min(results, key=lambda result: result.microseconds) for results in (ours, theirs)]
    print(f"laikago-drop, {arguments.robots} robots, best of {arguments.rounds} runs\n")
    print("| engine | µs a step | against MuJoCo | mean contacts | deepest, mm |\n|" + " --- |" * 5)
    for name, result in zip(("Stiction", f"MuJoCo {mujoco.__version__}"), best, strict=True):
        ratio = result.microseconds / best[1].microseconds
        figures = f"{result.microseconds:.0f} | {ratio:.2f}× | {result.contacts:.0f} | {result.penetration * 1e3:.2f}"
        print(f"| {name} | {figures} |")


if __name__ == "__main__":
    main()
