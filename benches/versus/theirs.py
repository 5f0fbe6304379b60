"""Builds and runs the same scenes in MuJoCo."""

import time
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from .common import POSE, ROOT, Observation, Trace, mesh_file, scenario_file

LAIKAGO_FRICTION = 0.3


@dataclass(frozen=True)
class Settings:
    """The defaults bring MuJoCo nearest to rigid Coulomb contact at this step. The last two are for SDFs only."""

    integrator: str = "discrete"
    solref: tuple[float, float] = (0.004, 1)
    solimp: tuple[float, float] = (0.99, 0.999)
    octree_maxdepth: int = 6
    sdf_iterations: int = 3

    def __str__(self) -> str:
        return ", ".join(f"{key} {value}" for key, value in vars(self).items())


# MuJoCo 4.2 ignores `sdf_initpoints`, and caps `sdf_iterations` at 3.
SETTINGS = {
    "laikago-drop": Settings(),
    # With the defaults the nut jams at once, even without friction. Soft, unpolished contacts let it run, though
    # no setting that was tried gives more than about 60% of the turns.
    "nut-spin": Settings(solref=(0.02, 1), solimp=(0.8, 0.9), octree_maxdepth=8, sdf_iterations=0),
    # With the defaults the dishes pass through each other. A deeper octree is slower, and sinks no less.
    "dish-stack": Settings(integrator="implicitfast"),
}


@dataclass
class Mujoco:
    model: mujoco.MjModel
    start: mujoco.MjData
    steps: int
    name: str = f"MuJoCo {mujoco.__version__}"

    def fresh_data(self) -> mujoco.MjData:
        data = mujoco.MjData(self.model)
        mujoco.mj_copyData(data, self.model, self.start)
        return data

    def microseconds(self) -> float:
        """Has no Python in its loop."""
        data = self.fresh_data()
        began = time.perf_counter()
        mujoco.mj_step(self.model, data, self.steps)
        return (time.perf_counter() - began) / self.steps * 1e6

    def observe(self) -> Observation:
        data = self.fresh_data()
        contacts, penetration, positions = 0, 0.0, [data.qpos.copy()]
        for _ in range(self.steps):
            mujoco.mj_step(self.model, data)
            contacts += data.ncon
            penetration = max(penetration, -data.contact.dist.min(initial=0.0))
            positions.append(data.qpos.copy())
        if any(warning.number for warning in data.warning):
            raise SystemExit("MuJoCo warned of instability or of a full buffer, so its time means nothing")
        columns = np.array(positions).T
        trace: Trace = {}
        for joint in map(self.model.joint, range(self.model.njnt)):
            if joint.type[0] == mujoco.mjtJoint.mjJNT_FREE:
                trace |= {f"{joint.name}.{key}": columns[joint.qposadr[0] + row] for row, key in enumerate(POSE)}
        return Observation(self.model.opt.timestep, self.steps, contacts / self.steps, penetration, trace, [])


def tuned(spec: mujoco.MjSpec, settings: Settings, step: float) -> mujoco.MjModel:
    spec.option.timestep = step
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{settings.integrator.upper()}")
    spec.option.sdf_iterations = settings.sdf_iterations
    for mesh in spec.meshes:
        mesh.octree_maxdepth = settings.octree_maxdepth
    for geom in spec.geoms:
        geom.solref = settings.solref
        geom.solimp[:2] = settings.solimp
    return spec.compile()


def first(trace: Trace, body: str, keys: tuple[str, ...]) -> list[float]:
    return [trace[f"{body}.{key}"][0] for key in keys]


def laikagos(count: int, like: Observation) -> Mujoco:
    """`laikago-drop`, with the start, the step and the length of the run `like`."""
    controller = scenario_file("laikago-drop")["robot"][0]["controller"]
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
        geom.friction[0] = LAIKAGO_FRICTION
    hinges = [joint.name for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_HINGE]
    for name in hinges:
        actuator = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=controller["stiffness"], kv=controller["damping"])

    model = tuned(spec, SETTINGS["laikago-drop"], like.step)
    data = mujoco.MjData(model)
    for index in range(count):
        data.joint(f"dog{index}.base").qpos = first(like.trace, f"dog{index}", POSE)
    for index, name in enumerate(hinges):
        data.joint(name).qpos = data.ctrl[index] = like.trace[f"{name}.q"][0]
    return Mujoco(model, data, like.steps)


def sdf_bodies(scenario: str, folder: Path, like: Observation) -> Mujoco:
    """A scenario of single bodies, each a mesh SDF, with the start, the step and the length of the run `like`."""
    file = scenario_file(scenario)
    spec = mujoco.MjSpec()
    # MuJoCo takes the larger of two coefficients, so the ground leaves it to the body.
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], friction=[0, 0, 0])
    for table in file["body"]:
        name = table["name"]
        mesh = spec.add_mesh(name=name, file=str(mesh_file(folder, name)))
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_EXACT
        body = spec.worldbody.add_body(name=name, pos=table["position"] if table.get("fixed") else [0, 0, 0])
        weight = {key: table[key] for key in ("mass", "density") if key in table}
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_SDF, meshname=name, **weight)
        geom.friction[0] = file.get("parameters", {}).get(table["friction"], table["friction"])
        if not table.get("fixed"):
            body.add_freejoint(name=name)

    model = tuned(spec, SETTINGS[scenario], like.step)
    data = mujoco.MjData(model)
    for joint in map(data.joint, range(model.njnt)):
        joint.qpos = first(like.trace, joint.name, POSE)
        rotation = np.empty(9)
        mujoco.mju_quat2Mat(rotation, joint.qpos[3:])
        # A free joint's angular velocity is in its body's axes.
        spin = rotation.reshape(3, 3).T @ first(like.trace, joint.name, ("wx", "wy", "wz"))
        joint.qvel = [*first(like.trace, joint.name, ("vx", "vy", "vz")), *spin]
    return Mujoco(model, data, like.steps, f"MuJoCo {mujoco.__version__}, mesh SDF")
