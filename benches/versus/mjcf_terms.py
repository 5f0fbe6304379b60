"""One MJCF file in both engines: how far their masses, poses, forces and colliding pairs differ."""

import re
from pathlib import Path

import mujoco
import numpy as np

import stiction

from .common import Array

STATES = 3
# These depend on contact or on accelerations, or count what is only drawn.
UNCOMPARED_SENSORS = ("ACCELEROMETER", "FORCE", "TORQUE", "TOUCH", "RANGEFINDER", "CONTACT", "FRAMELINACC", "FRAMEANGACC", "ACTUATORFRC", "JOINTACTFRC")  # fmt: skip

Pairs = dict[frozenset[str], Array]


def names(model: mujoco.MjModel, kind: str) -> list[str]:
    """As we name them: what has no name goes by its kind and its number."""
    count = {"joint": model.njnt, "actuator": model.nu}.get(kind, getattr(model, f"n{kind}", 0))
    return [getattr(model, kind)(index).name or f"{kind}{index}" for index in range(count)]


def difference(ours: Array, theirs: Array) -> float:
    """The largest, over the largest of their numbers if that is above 1."""
    if np.shape(ours) != np.shape(theirs):
        return np.inf
    return float(np.abs(ours - theirs).max(initial=0) / np.abs(theirs).max(initial=1))


def their_pairs(file: Path) -> Pairs:
    """What MuJoCo's collision finds when every geom is a huge ball."""
    spec = mujoco.MjSpec.from_file(str(file))
    spec.memory = 1 << 29
    model = spec.compile()
    model.geom_type, model.geom_size, model.geom_rbound = mujoco.mjtGeom.mjGEOM_SPHERE, 1e3, 1e3
    model.geom_aabb[:, 3:] = 1e3
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
    data, geoms = mujoco.MjData(model), names(model, "geom")
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    # A pair on one rigid part, or on two that cannot move, does nothing.
    parts = np.where(model.body_dofnum[model.body_weldid] > 0, model.body_weldid, 0)[model.geom_bodyid]
    return {
        frozenset(geoms[geom] for geom in pair): friction[[0, 2, 3]] * (dimensions >= np.array([3, 4, 6]))
        for pair, friction, dimensions in zip(data.contact.geom, data.contact.friction, data.contact.dim, strict=True)
        if parts[pair[0]] != parts[pair[1]]
    }


def our_pairs(simulation: stiction.Simulation) -> Pairs:
    pairs, model = simulation.shape_pairs(), simulation.model
    return {
        frozenset(str(model.shape_name(model.body_names[body], shape)) for body, shape in zip(*sides, strict=True)): own
        for *sides, own in zip(pairs.bodies.tolist(), pairs.shapes.tolist(), pairs.friction, strict=True)
    }


def pair_differences(file: Path, theirs: mujoco.MjModel, simulation: stiction.Simulation) -> dict[str, float]:
    """Links that start in each other do not collide here, and a warning names them. Those are counted apart."""
    ours, wanted = our_pairs(simulation), their_pairs(file)
    body_of = dict(zip(names(theirs, "geom"), np.array(names(theirs, "body"))[theirs.geom_bodyid], strict=True))
    told = "".join(text for text in simulation.model.warnings if text.startswith("these links"))
    excused = {frozenset(pair) for pair in re.findall(r'"([^"]+)" and "([^"]+)"', told)}
    missing = [frozenset(body_of[geom] for geom in pair) in excused for pair in wanted.keys() - ours.keys()]
    # MuJoCo raises each friction to at least 1e-5.
    frictions = [difference(np.where(ours[pair] > 1e-5, ours[pair], 0), np.where(wanted[pair] > 1e-5, wanted[pair], 0)) for pair in wanted.keys() & ours.keys()]  # fmt: skip
    return {
        "pairs": len(ours.keys() - wanted.keys()) + missing.count(False),
        "excused pairs": missing.count(True),
        "friction": max(frictions, default=0.0),
    }


def state_differences(
    model: mujoco.MjModel, simulation: stiction.Simulation, random: np.random.Generator
) -> dict[str, float]:
    data = mujoco.MjData(model)
    mujoco.mj_integratePos(model, data.qpos, random.normal(0, 0.5, model.nv), 1)
    data.qvel, data.ctrl = random.normal(0, 1, model.nv), random.normal(0, 1, model.nu) * random.choice([0.1, 1, 10])
    mujoco.mj_forward(model, data)
    simulation.set_mujoco_state(data.qpos, data.qvel)
    simulation.set_control(data.ctrl)
    terms, matrix = simulation.mujoco_dynamics(), np.zeros((model.nv, model.nv))
    mujoco.mj_fullM(model, data, matrix)
    bodies = names(model, "body")
    sites = [f"{name}_site" if name in bodies else name for name in names(model, "site")]
    places, turns = np.vstack([data.xpos, data.site_xpos]), np.vstack([data.xmat, data.site_xmat])
    found = {
        "poses": max(
            difference(simulation.pose(bodies + sites)[:, :3], places),
            difference(simulation.rotation(bodies + sites).reshape(-1, 9), turns),
        ),
        "mass matrix": difference(terms["M"], matrix),
        "bias": difference(terms["qfrc_bias"], data.qfrc_bias),
        # We have no fluid, and say so.
        "passive": difference(terms["qfrc_passive"], data.qfrc_passive - data.qfrc_fluid),
        "actuator": difference(terms["qfrc_actuator"], data.qfrc_actuator),
        "tendons": difference(simulation.tendon_lengths()[: model.ntendon], data.ten_length),
        "sensors": 0.0,
    }
    for index, name in enumerate(names(model, "sensor")):
        kind = mujoco.mjtSensor(model.sensor_type[index]).name.removeprefix("mjSENS_")
        if name in simulation.model.sensor_names and kind not in UNCOMPARED_SENSORS:
            ours, theirs = simulation.reading(name), data.sensor(index).data
            signs = (1, -1) if "QUAT" in kind else (1,)
            found["sensors"] = max(found["sensors"], min(difference(sign * ours, theirs) for sign in signs))
    return found


def differences(file: Path, theirs: mujoco.MjModel, ours: stiction.Model) -> dict[str, float]:
    """The worst of each kind, at some random states."""
    simulation, random = stiction.Simulation(ours), np.random.default_rng(0)
    ranges = np.where(theirs.actuator_ctrllimited[:, None], theirs.actuator_ctrlrange, [-1e9, 1e9])
    found = {
        "masses": difference(simulation.mass(names(theirs, "body")), theirs.body_mass),
        "control ranges": difference(ours.control_range.clip(-1e9, 1e9), ranges),
        **pair_differences(file, theirs, simulation),
    }
    theirs.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    states = [state_differences(theirs, simulation, random) for _ in range(STATES)]
    return found | {kind: max(state[kind] for state in states) for kind in states[0]}
