"""MJCF files of our own, one for each trap, with MuJoCo as the oracle."""

import pickle
import shutil
import sys
import warnings
from pathlib import Path

import mujoco
import numpy as np
import pytest

import stiction

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "benches"))
from versus.mjcf_terms import differences, names

FILES = sorted((ROOT / "tests/mjcf").glob("*.xml"))
assert FILES
pytestmark = pytest.mark.filterwarnings("ignore:.*settotalmass")
mujoco.set_mju_user_warning(warnings.warn)  # or else it writes a log file into the checkout


def file(name):
    return ROOT / f"tests/mjcf/{name}.xml"


def theirs(path):
    return mujoco.MjModel.from_xml_path(str(path))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_masses_poses_forces_and_pairs_are_mujocos(path):
    model, ours = theirs(path), stiction.load(path)
    assert list(ours.actuator_names) == names(model, "actuator")
    found = differences(path, model, ours)
    assert {kind: value for kind, value in found.items() if value > 1e-8} == {}


@pytest.mark.parametrize("name", ["defaults", "joints", "actuators", "tendons", "sites", "copies", "equalities"])
def test_motion_converges_to_mujocos(name):
    model = theirs(file(name))
    model.opt.integrator, model.opt.timestep = mujoco.mjtIntegrator.mjINT_RK4, 2e-5
    data = mujoco.MjData(model)
    data.ctrl = np.random.default_rng(0).uniform(-1, 1, model.nu)
    mujoco.mj_step(model, data, 10_000)
    errors = []
    for steps in 400, 1600:
        simulation = stiction.Simulation(stiction.load(file(name), {"step": 0.2 / steps}))
        simulation.set_control(data.ctrl)
        simulation.step(steps)
        gap = np.zeros(model.nv)
        mujoco.mj_differentiatePos(model, gap, 1, simulation.mujoco_state()[0], data.qpos)
        errors.append(np.abs(gap).max())
    # The step is of first order.
    assert errors[1] < min(0.3 * errors[0], 2e-3)


@pytest.mark.parametrize(("name", "key"), [("degrees", "bent"), ("mocap", "aside")])
def test_a_keyframe_is_mujocos_at_the_start_and_at_a_reset(name, key):
    model = theirs(file(name))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key(key).id)
    mujoco.mj_kinematics(model, data)
    started, batch = (
        stiction.Simulation(stiction.load(file(name), keyframe=key)),
        stiction.Batch(stiction.load(file(name)), 2),
    )
    batch.step(5)
    batch[1].reset_to_keyframe(key)
    for members in started, batch[1]:
        np.testing.assert_allclose(np.concatenate(members.mujoco_state()), [*data.qpos, *data.qvel], atol=1e-12)
        np.testing.assert_allclose(members.control(), data.ctrl)
        np.testing.assert_allclose(members.rotation(names(model, "body")).reshape(-1, 9), data.xmat, atol=1e-12)
        np.testing.assert_allclose(members.pose(names(model, "body"))[:, :3], data.xpos, atol=1e-12)


def test_a_body_follows_its_mocap_as_in_mujoco_through_a_pickle():
    model = theirs(file("mocap"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    simulation = stiction.Simulation(stiction.load(file("mocap")))
    simulation.place("target", [*data.mocap_pos[0], *np.roll(data.mocap_quat[0], -1) / np.linalg.norm(data.mocap_quat)])
    for _ in range(10):
        mujoco.mj_step(model, data, 15)
        simulation = pickle.loads(pickle.dumps(simulation))
        simulation.step(15)
        np.testing.assert_allclose(simulation.mujoco_state()[0], data.qpos, atol=3e-3)
    # At rest, it hangs as far below.
    mujoco.mj_step(model, data, 300)
    simulation.step(300)
    assert simulation.pose("hand")[2] - 1.05 == pytest.approx(data.qpos[2] - 1.05, rel=0.02)


def test_bodies_rest_on_terrain_and_planes_at_the_sum_of_their_margins():
    simulation = stiction.Simulation(stiction.load(file("terrain")))
    simulation.step(500)
    y, z = simulation.pose("crate")[1:3]
    slope = 0.2 / 2
    assert (z - slope * (y + 1)) / np.hypot(1, slope) == pytest.approx(0.05 + 0.008, abs=1e-4)
    assert simulation.pose("egg")[2] == pytest.approx(-1 + 0.04 + 0.008, abs=1e-5)


def test_a_rollout_takes_controls_and_a_pickle_needs_no_files(tmp_path):
    shutil.copytree(ROOT / "tests/mjcf", tmp_path / "copy")
    stored = pickle.dumps([stiction.load(tmp_path / f"copy/{name}.xml") for name in ("copies", "includes", "meshes")])
    shutil.rmtree(tmp_path / "copy")
    model, *_ = pickle.loads(stored)
    controls = np.random.default_rng(0).uniform(-1, 1, (2, 4, len(model.actuator_names)))
    tracks = stiction.Batch(model, 2).rollout("front/hip", controls, mode="control", steps_per_tick=3)
    simulation = stiction.Simulation(model)
    for control in controls[1]:
        simulation.set_control(control)
        simulation.step(3)
    assert tracks.joint_position[1, -1] == simulation.joint_position("front/hip") == tracks.readings["front/hip"][1, -1]


def test_a_recording_takes_the_files_own_names(tmp_path):
    simulation = stiction.Simulation(stiction.load(file("sites")))
    with simulation.record(tmp_path / "sites.rrd"):
        simulation.step(20)
    assert b"actuators/control" in (tmp_path / "sites.rrd").read_bytes()
