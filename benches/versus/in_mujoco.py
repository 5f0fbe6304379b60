"""Builds and runs a scene in MuJoCo."""

import copy
import hashlib
import inspect
import time
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from .common import Observation, as_trace
from .mechanism import Joint, Mechanism, Scene, Shape
from .programs import CACHE

EVERYTHING = -1
MEMORY = 512 << 20


@dataclass(frozen=True)
class MujocoSettings:
    """The defaults are MuJoCo's own. `enable` and `disable` name its flags."""

    integrator: str = "Euler"
    solver: str = "Newton"
    cone: str = "pyramidal"
    jacobian: str = "auto"
    solref: tuple[float, float] = (0.02, 1)
    solimp: tuple[float, float] = (0.9, 0.95)
    margin: float = 0
    impratio: float = 1
    iterations: int = 100
    tolerance: float = 1e-8
    noslip_iterations: int = 0
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    octree_maxdepth: int = 6
    sdf_iterations: int = 3


def placed(pose: list[float]) -> dict[str, list[float]]:
    return {"pos": pose[:3], "quat": [pose[6], *pose[3:6]]}


def add_shape(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Shape, octree_depth: int) -> mujoco.MjsGeom:
    if shape.half_sizes:
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}")
        return body.add_geom(type=kind, size=[*shape.half_sizes, 0, 0][:3], **placed(shape.pose))
    mesh = spec.add_mesh(name=f"mesh{len(spec.meshes)}")
    if shape.kind == "hull":
        mesh.uservert = np.ravel(shape.points)
        return body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name)
    mesh.file, mesh.octree_maxdepth, mesh.inertia = shape.file, octree_depth, mujoco.mjtMeshInertia.mjMESH_INERTIA_EXACT
    return body.add_geom(type=mujoco.mjtGeom.mjGEOM_SDF, meshname=mesh.name)


def add_joint(spec: mujoco.MjSpec, body: mujoco.MjsBody, joint: Joint, weightless: bool) -> None:
    body.add_joint(
        name=joint.name,
        type=mujoco.mjtJoint.mjJNT_SLIDE if joint.slides else mujoco.mjtJoint.mjJNT_HINGE,
        axis=joint.axis,
        range=joint.limits,
        damping=joint.passive_damping,
        actfrcrange=[-joint.effort, joint.effort],
        actgravcomp=weightless,
    )
    if joint.leader:
        equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=joint.name, name2=joint.leader)
        equality.data[:5] = [0, 1, 0, 0, 0]
    else:
        actuator = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=joint.stiffness, kv=joint.damping)


def add_mechanism(spec: mujoco.MjSpec, mechanism: Mechanism, masks: tuple[int, int], octree_depth: int) -> None:
    bodies: list[mujoco.MjsBody] = []
    for link in mechanism.links:
        if link.joint:
            body = bodies[link.joint.parent].add_body(**placed(link.joint.origin), gravcomp=mechanism.weightless)
            add_joint(spec, body, link.joint, mechanism.weightless)
        else:
            body = spec.worldbody.add_body(**placed(mechanism.pose))
            if mechanism.floating:
                body.add_freejoint(name=mechanism.name)
        body.mass, body.ipos, body.explicitinertial = link.mass, link.center, True
        inertia = np.array(link.inertia)
        # A diagonal inertia keeps the body's axes, and so MuJoCo's short cut for simple bodies.
        if np.any(inertia - np.diag(inertia.diagonal())):
            body.fullinertia = [*inertia.diagonal(), inertia[0, 1], inertia[0, 2], inertia[1, 2]]
        else:
            body.inertia = inertia.diagonal()
        for shape in link.shapes:
            geom = add_shape(spec, body, shape, octree_depth)
            geom.contype, geom.conaffinity = masks
            geom.friction[0] = mechanism.friction
        bodies.append(body)


def cache_file(scene: Scene, octree_depth: int, meshes: list[Path]) -> Path:
    """Named after all that goes into a model."""
    builders = [inspect.getsource(function) for function in (add_shape, add_joint, add_mechanism, compile_scene)]
    world = (scene.step, scene.gravity, scene.ground_friction, scene.mechanisms)
    key = hashlib.sha256(repr((mujoco.__version__, builders, octree_depth, world)).encode())
    for file in meshes:
        key.update(file.read_bytes())
    return CACHE / f"{key.hexdigest()[:16]}.mjb"


def compile_scene(scene: Scene, octree_depth: int = MujocoSettings.octree_maxdepth) -> mujoco.MjModel:
    """A pair takes the larger friction coefficient, which is Stiction's too: those that touch here have equal ones."""
    spec, robots = mujoco.MjSpec(), 0
    spec.compiler.degree, spec.memory = False, MEMORY
    spec.option.timestep, spec.option.gravity = scene.step, scene.gravity
    if scene.ground_friction is not None:
        plane = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
        plane.contype, plane.conaffinity, plane.friction[0] = EVERYTHING, EVERYTHING, scene.ground_friction
    for mechanism in scene.mechanisms:
        masks = (EVERYTHING, EVERYTHING)
        if mechanism.joints():  # A robot meets every other, but not itself.
            masks, robots = (1 << robots, ~(1 << robots)), robots + 1
        add_mechanism(spec, mechanism, masks, octree_depth)

    files = [Path(mesh.file) for mesh in spec.meshes if mesh.file]
    if not files:
        return spec.compile()
    # Making a distance field takes up to a minute.
    cached = cache_file(scene, octree_depth, files)
    if not cached.exists():
        mujoco.mj_saveModel(spec.compile(), str(partial := cached.with_suffix(".partial")))
        partial.replace(cached)
    return mujoco.MjModel.from_binary_path(str(cached))


def tune(model: mujoco.MjModel, settings: MujocoSettings) -> None:
    option = model.opt
    option.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{settings.integrator.upper()}")
    option.solver = getattr(mujoco.mjtSolver, f"mjSOL_{settings.solver.upper()}")
    option.cone = getattr(mujoco.mjtCone, f"mjCONE_{settings.cone.upper()}")
    option.jacobian = getattr(mujoco.mjtJacobian, f"mjJAC_{settings.jacobian.upper()}")
    for key in ("impratio", "iterations", "tolerance", "noslip_iterations", "sdf_iterations"):
        setattr(option, key, getattr(settings, key))
    option.enableflags = sum(int(getattr(mujoco.mjtEnableBit, f"mjENBL_{flag.upper()}")) for flag in settings.enable)
    option.disableflags = sum(int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}")) for flag in settings.disable)
    model.geom_solref[:], model.geom_solimp[:, :2] = settings.solref, settings.solimp
    model.geom_margin[:] = model.body_margin[:] = settings.margin


def position_order(model: mujoco.MjModel) -> list[int]:
    """For each of `Scene.position_names`, its place in `qpos`, whose quaternions start with w."""
    order = list(range(model.nq))
    for start in model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]:
        order[start + 3 : start + 7] = [start + 4, start + 5, start + 6, start + 3]
    return order


class Mujoco:
    def __init__(self, scene: Scene, settings: MujocoSettings) -> None:
        self.scene, self.model = scene, compile_scene(scene, settings.octree_maxdepth)
        tune(self.model, settings)
        self.start = mujoco.MjData(self.model)
        for mechanism in scene.mechanisms:
            if mechanism.floating:
                # A free joint's angular velocity is in its body's axes.
                spin = Rotation.from_quat(mechanism.pose[3:]).inv().apply(mechanism.spin)
                self.start.joint(mechanism.name).qvel = [*mechanism.velocity, *spin]
            for joint in mechanism.joints():
                self.start.joint(joint.name).qpos = joint.position
                if not joint.leader:
                    self.start.actuator(joint.name).ctrl = joint.target
        if scene.lead_in:
            mujoco.mj_step(self.model, self.start, scene.lead_in)
        self.data, self.steps = copy.copy(self.start), scene.steps - scene.lead_in

    def microseconds(self) -> float:
        """Has no Python in its loop."""
        mujoco.mj_copyData(self.data, self.model, self.start)
        began = time.perf_counter()
        mujoco.mj_step(self.model, self.data, self.steps)
        return (time.perf_counter() - began) / self.steps * 1e6

    def observe(self) -> Observation:
        mujoco.mj_copyData(self.data, self.model, self.start)
        positions = [self.data.qpos.copy()]
        for _ in range(self.steps):
            mujoco.mj_step(self.model, self.data)
            positions.append(self.data.qpos.copy())
        trace = as_trace(self.scene.position_names(), np.array(positions)[:, position_order(self.model)])
        warned = any(warning.number for warning in self.data.warning)
        return Observation(trace, ["warned of instability or of a full buffer"] if warned else [])
