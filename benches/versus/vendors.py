"""Vendors' robots under random targets, from the same URDF file in a `stiction.Batch` and in `mujoco.rollout`."""

import re
import sysconfig
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np

import stiction

from .common import ROOT, Array

# Where the package example-robot-data puts its `package://` folder.
PACKAGES = Path(sysconfig.get_paths()["purelib"]) / "cmeel.prefix/share"
FILES = {
    "go2": PACKAGES / "example-robot-data/robots/go2_description/urdf/go2.urdf",
    "g1": PACKAGES / "example-robot-data/robots/g1_description/urdf/g1_29dof_rev_1_0.urdf",
    "panda": PACKAGES / "example-robot-data/robots/panda_description/urdf/panda.urdf",
}
STEPS_PER_TARGET = 4
FRICTION = 0.8
# Rough ground has random heights of up to 5 cm, every 10 cm.
TERRAIN = np.random.default_rng(0).uniform(0, 0.05, (101, 101))
TERRAIN_SIZE = 10.0


@dataclass(frozen=True)
class Workload:
    # A key of `FILES`, and the stem of its scene.
    robot: str
    # Each joint's target is within this (rad) of its start. With none, the robot grasps its cube.
    swing: float
    # How many times faster than MuJoCo we aim to be.
    goal: float
    changes: dict[str, object] = field(default_factory=dict)
    is_rough: bool = False
    members: int = 16

    @property
    def scene(self) -> Path:
        return ROOT / f"benches/scenes/vendor-{self.robot}.toml"


STIFF: dict[str, object] = {"controller": {"stiffness": 500, "damping": 10}}
WORKLOADS = {
    "Go2, self-collision, ± 0.25 rad": Workload("go2", 0.25, 1.5),
    "Go2, self-collision, ± 1 rad": Workload("go2", 1, 1.1),
    "G1 falls": Workload("g1", 0.25, 1.2, {"self_collision": False}),
    "G1 stands, self-collision": Workload("g1", 0.02, 1.2, STIFF, members=8),
    "G1 falls, self-collision": Workload("g1", 0.25, 0.6, members=8),
    "Go2 on rough ground": Workload("go2", 0.25, 1, {"clearance": 0.06}, is_rough=True),
    "Panda grasps": Workload("panda", 0, 1.2),
}


@dataclass
class Steps:
    """What each step of an untimed run showed."""

    seconds: list[float] = field(default_factory=list)
    overlaps: list[float] = field(default_factory=list)
    unconverged: int = 0
    unresolved: int = 0


def grasps(start: Array, members: int, times: Array) -> Array:
    """The fingers close, and each arm lifts the cube about 0.2 m to a place of its own."""
    lift = np.array([0, -0.405, 0, -0.018, 0, -0.387, 0, 0]) + np.zeros((members, 1, 1))
    lift[..., :7] += np.random.default_rng(0).uniform(-0.05, 0.05, (members, 1, 7))
    closing, lifting = ((1 - np.cos(np.pi * share.clip(0, 1)))[:, None] / 2 for share in (times / 0.5, times - 0.6))
    return np.asarray(start - np.eye(8)[7] * start * closing + lift * lifting)


class Ours:
    def __init__(self, workload: Workload) -> None:
        self.document = tomllib.loads(workload.scene.read_text(encoding="utf-8"))
        self.robot = self.document["robot"][0] | workload.changes | {"urdf": str(FILES[workload.robot])}
        self.step: float = self.document["step"]
        scene = stiction.Scene(step=self.step)
        if workload.is_rough:
            scene.body("terrain", fixed=True, shape=scene.heightfield(TERRAIN, [TERRAIN_SIZE] * 2))
        else:
            scene.ground()
        for body in self.document.get("body", []):
            scene.body(**body)
        self.model = scene.robot(**self.robot).build()
        self.start, self.batch = (
            stiction.Simulation(self.model),
            stiction.Batch(self.model, workload.members, threads=1),
        )
        # The second finger follows the first.
        self.joints = [joint for joint in self.model.joint_names if not joint.endswith("finger_joint2")]
        ticks, middle = round(self.document["duration"] / self.step / STEPS_PER_TARGET), self.start.target(self.joints)
        if workload.swing:
            shape = (workload.members, ticks, len(self.joints))
            self.targets = middle + np.random.default_rng(0).uniform(-workload.swing, workload.swing, shape)
        else:
            self.targets = grasps(middle, workload.members, self.step * STEPS_PER_TARGET * np.arange(ticks))
        self.steps: int = workload.members * ticks * STEPS_PER_TARGET

    def microseconds(self) -> float:
        began = time.process_time()
        self.batch.reset()
        self.batch.rollout(self.joints, self.targets, steps_per_tick=STEPS_PER_TARGET)
        return (time.process_time() - began) / self.steps * 1e6

    def observe(self) -> Steps:
        steps, simulation = Steps(), stiction.Simulation(self.model)
        for member in self.targets:
            simulation.reset()
            for targets in member.repeat(STEPS_PER_TARGET, axis=0):
                simulation.set_target(self.joints, targets)
                began = time.perf_counter()
                report = simulation.step()
                steps.seconds.append(time.perf_counter() - began)
                steps.overlaps.append(report.penetration)
                steps.unconverged += not report.converged
                steps.unresolved += not report.resolved
        return steps


def read_urdf(path: Path) -> mujoco.MjSpec:
    """With its collision shapes alone, and its meshes' whole paths."""
    text = re.sub(r"<(visual|mujoco)\b.*?</\1>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    options = '<mujoco><compiler strippath="false" fusestatic="true" balanceinertia="true"/></mujoco></robot>'
    return mujoco.MjSpec.from_string(text.replace("package://", f"{PACKAGES}/").replace("</robot>", options))


def add_drives(spec: mujoco.MjSpec, ours: Ours) -> None:
    gains = ours.robot["controller"]
    for joint in spec.joints:
        joint.armature = ours.robot.get("dynamics", {}).get("armature", 0)
    for name in (joint.partition(".")[2] for joint in ours.joints):
        actuator = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=gains["stiffness"], kv=gains["damping"])
    if len(ours.joints) < len(ours.model.joint_names):
        fingers = {"name1": "panda_finger_joint2", "name2": "panda_finger_joint1"}
        spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, **fingers).data[:5] = [0, 1, 0, 0, 0]


def add_surroundings(spec: mujoco.MjSpec, ours: Ours, is_rough: bool) -> None:
    if is_rough:
        low, span = TERRAIN.min(), np.ptp(TERRAIN)
        size, (rows, columns) = [TERRAIN_SIZE / 2, TERRAIN_SIZE / 2, span, 0.5], TERRAIN.shape
        spec.add_hfield(name="terrain", size=size, nrow=rows, ncol=columns, userdata=TERRAIN.ravel())
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname="terrain", pos=[0, 0, low])
    else:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for table in ours.document.get("body", []):
        body = spec.worldbody.add_body(pos=table["position"])
        body.add_freejoint()
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=np.array(table["shape"]["size"]) / 2, mass=table["mass"])


class Theirs:
    """`implicitfast`, and otherwise MuJoCo's defaults."""

    def __init__(self, workload: Workload, ours: Ours) -> None:
        spec, floats = read_urdf(FILES[workload.robot]), ours.robot.get("base") == "floating"
        spec.option.timestep, spec.option.integrator = ours.step, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        add_drives(spec, ours)
        for geom in spec.geoms:
            geom.conaffinity = int(ours.robot.get("self_collision", False))
        if floats:
            root = spec.worldbody.first_body()
            root.pos = ours.start.pose("robot")[:3]
            root.add_freejoint()
        else:
            # Our fixed robots carry their own weight too.
            for body in spec.bodies[1:]:
                body.gravcomp = 1
        add_surroundings(spec, ours, workload.is_rough)
        for geom in spec.geoms:
            geom.friction[0] = FRICTION
        self.compile(spec, ours)
        # Links whose hulls start in each other do not collide, as in Stiction.
        pairs = {tuple(self.model.geom_bodyid[pair]) for pair in self.data.contact.geom}
        for pair in pairs:
            first, second = (self.model.body(body).name for body in pair)
            if first and second and 0 not in pair:
                spec.add_exclude(bodyname1=first, bodyname2=second)
        self.compile(spec, ours)
        kind = mujoco.mjtState.mjSTATE_FULLPHYSICS
        self.start = np.empty(mujoco.mj_stateSize(self.model, kind))
        mujoco.mj_getState(self.model, self.data, self.start, kind)
        # With no threads, it runs on the caller's.
        self.pool, self.controls = mujoco.rollout.Rollout(nthread=0), ours.targets.repeat(STEPS_PER_TARGET, axis=1)

    def compile(self, spec: mujoco.MjSpec, ours: Ours) -> None:
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        for joint in ours.model.joint_names:
            self.data.joint(joint.partition(".")[2]).qpos = ours.start.joint_position(joint)
        mujoco.mj_forward(self.model, self.data)

    def microseconds(self) -> float:
        began = time.process_time()
        self.pool.rollout(self.model, [self.data], self.start, self.controls)
        return (time.process_time() - began) / self.controls[..., 0].size * 1e6

    def observe(self) -> Steps:
        steps = Steps()
        for member in self.controls:
            mujoco.mj_resetData(self.model, self.data)
            mujoco.mj_setState(self.model, self.data, self.start, mujoco.mjtState.mjSTATE_FULLPHYSICS)
            for controls in member:
                self.data.ctrl = controls
                began = time.perf_counter()
                mujoco.mj_step(self.model, self.data)
                steps.seconds.append(time.perf_counter() - began)
                steps.overlaps.append(-self.data.contact.dist.min(initial=0))
        return steps
