"""Recordings, read back with Rerun's own reader."""

import sys
from collections import defaultdict

import numpy as np
import pytest
import rerun
from numpy.testing import assert_allclose

import stiction

# A recording of many shapes has no index, and the reader says so.
pytestmark = pytest.mark.filterwarnings("ignore:RRD file has no footer")

BALL = """duration = 0.2
step = 0.01
theta = 0.5
body = [{ name = "ball", shape = { type = "sphere", radius = 0.1 }, mass = 1, position = [0, 0, 10] }]
check = [{ name = "it stays up", value = "ball.z", from = 0, min = 9.9 }]
"""


class Recording:
    def __init__(self, file):
        self.batches = defaultdict(list)
        for chunk in rerun.experimental.RrdReader(file).stream():
            if not chunk.is_static:
                self.batches[str(chunk.entity_path).lstrip("/")].append(chunk.to_record_batch())

    def times(self, path):
        return [time * 1e-9 for batch in self.batches[path] for time in batch["time"].cast("int64").to_pylist()]

    def values(self, path, component="Scalars:scalars"):
        return [row for batch in self.batches[path] for row in batch[component].to_pylist()]

    def events(self, root=""):
        return [text for [text] in self.values(f"{root}log/events", "TextLog:text")]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "out.rrd"


@pytest.fixture
def falling():
    return stiction.Simulation(stiction.loads(BALL))


def test_episodes_follow_each_other(file):
    simulation, targets = stiction.Simulation(stiction.load("panda")), [-0.5, 0, 0.5]
    with simulation.record(file) as recording:
        for target in targets:
            simulation.reset()
            simulation.set_target("panda_joint1", target)
            simulation.step(240)
        assert recording.time == pytest.approx(3) and simulation.time == pytest.approx(1)
    read, path = Recording(file), "joints/first/panda/target"
    assert_allclose(read.times(path), np.arange(1, 721) / 240, atol=1e-9)
    assert [row[0] for row in read.values(path)] == np.repeat(targets, 240).tolist()
    assert [text[:19] for text in read.events() if "episode" in text] == ["1.000 s: episode 2 ", "2.000 s: episode 3 "]


def test_a_check_that_fails_is_an_event_at_its_step(file, falling):
    with falling.record(file):
        assert not falling.run().passed
    # It has fallen 0.1 m after 0.143 s.
    assert Recording(file).events() == ['0.150 s: the check "it stays up" fails: 9.89 is below 9.9']


def test_numbers_and_points_need_no_sdk(file, falling, monkeypatch):
    with monkeypatch.context() as patch, falling.record(file) as recording:
        patch.setitem(sys.modules, "rerun", None)
        for tick in range(3):
            falling.step(5)
            recording.log("reward/total", np.float32(tick))
            recording.log("goals", np.full((tick, 3), 0.5))
        recording.log("goal", [1, 2, 3])
        with pytest.raises(ImportError, match="pip install rerun-sdk"):
            recording.rerun()
    read = Recording(file)
    assert_allclose(read.times("user/reward/total"), [0.05, 0.1, 0.15])
    assert read.values("user/reward/total") == [[0], [1], [2]]
    assert read.values("user/goals", "Points3D:positions") == [[[0.5] * 3] * count for count in range(3)]
    assert read.values("user/goal", "Points3D:positions") == [[[1, 2, 3]]]


def test_rerun_calls_land_on_the_timeline_across_episodes(file, falling):
    before = rerun.get_data_recording()
    with falling.record(file) as recording:
        recording.rerun()
        for episode in range(2):
            falling.reset()
            rerun.log("mine", rerun.Scalars(episode))
            falling.step(10)
            rerun.log("mine", rerun.Scalars(-1))
    assert rerun.get_data_recording() == before
    read = Recording(file)
    assert_allclose(read.times("mine"), [0, 0.1, 0.1, 0.2])
    assert read.values("mine") == [[0], [-1], [1], [-1]]
    assert len(rerun.experimental.RrdReader(file).recordings()) == 1


def test_chosen_members_are_recorded_through_steps_rollouts_and_resets(file):
    batch = stiction.Batch(stiction.load("panda"), 5, threads=2)
    twin, commands = stiction.Batch(batch.model, 5), np.linspace(0, 0.2, 50).reshape(5, 10)
    with batch.record(file, members=[1, -1]) as recording:
        trajectories = batch.rollout("panda_joint1", commands, steps_per_tick=2)
        recording.rerun().log("mine", rerun.Scalars(1))
        batch[4].reset()
        batch.step(4)
    assert (twin.rollout("panda_joint1", commands, steps_per_tick=2).positions == trajectories.positions).all()
    read = Recording(file)
    assert {path.split("/")[1] for path in read.batches if path.startswith("members")} == {"1", "4"}
    assert_allclose(read.times("mine"), [20 / 240])
    for member in 1, 4:
        path = f"members/{member}/joints/first/panda/position"
        assert_allclose(read.times(path), np.arange(1, 25) / 240, atol=1e-9)
        assert [row[0] for row in read.values(path)[1:20:2]] == trajectories.joint_position[member].tolist()
        assert any("episode 2" in text for text in read.events(f"members/{member}/")) == (member == 4)


def test_a_batch_member_names_its_worst_constraint_as_a_simulation_does(file):
    model = stiction.load("heavy-stack", {"solver.name": "pgs"})
    simulation, batch = stiction.Simulation(model), stiction.Batch(model, 3)
    with simulation.record(file):
        simulation.step(8)
    alone = Recording(file).values("world/worst", "Points3D:labels")
    with batch.record(file, members=[1]):
        batch.step(8)
    assert Recording(file).values("members/1/world/worst", "Points3D:labels") == alone and all(alone[1:])


def test_a_finished_rollout_is_recorded(file):
    batch = stiction.Batch(stiction.load("panda"), 6)
    commands = np.linspace(0, 0.2, 60).reshape(6, 10)
    trajectories = batch.rollout("panda_joint1", commands, steps_per_tick=4, bodies="panda_hand")
    state = batch.snapshot(3)
    batch.record_rollout(trajectories, file, steps_per_tick=4)
    read, path = Recording(file), "members/3/world/robots/panda/panda_hand"
    assert_allclose(read.times(path), np.arange(1, 11) / 60, atol=1e-9)
    assert_allclose(np.squeeze(read.values(path, "Transform3D:translation")), trajectories.poses[3, :, :3], atol=1e-7)
    assert batch.snapshot(3) == state and not any(path.startswith("members/4") for path in read.batches)
    with pytest.raises(stiction.InvalidValue, match="not a rollout of this"):
        stiction.Batch(stiction.loads(BALL), 6).record_rollout(trajectories, file)


def test_named_pairs_and_bodies_replace_the_scenarios(file):
    simulation = stiction.Simulation(stiction.load("heavy-stack"))
    with simulation.record(file, bodies="weight", pairs=[("ground", "cube0")], tab="contacts"):
        simulation.step(24)
    read = Recording(file)
    assert read.values("poses/position/weight")[-1] == simulation.pose("weight")[:3].tolist()
    assert read.values("pairs/force/ground/cube0")[-1] == pytest.approx([100.3 * 9.81], rel=1e-3)


def test_bad_requests_are_refused_before_a_file_is_replaced(file, falling):
    file.write_text("earlier")
    batch, other = stiction.Batch(falling.model, 70), stiction.Simulation(stiction.load("panda"))
    for words, block in [
        ("`tab` must be", falling.record(file, tab="plots")),
        ("two names", falling.record(file, pairs=["ball"])),
        ("the same body twice", falling.record(file, pairs=[("ball", "ball")])),
        ("the limit is 32", falling.record(file, bodies=["ball"] * 33)),
        ("at most 64", batch.record(file, members=range(70))),
        ("listed twice", batch.record(file, members=[2, 2])),
        ("must be a simulation", batch.record(file, members=[])),
        ("must be a simulation", stiction.record({}, file)),
        ("listed twice", stiction.record({"a": falling, "b": falling}, file)),
        ("bodies differ", stiction.record({"a": falling, "b": other}, file)),
    ]:
        with pytest.raises(stiction.InvalidValue, match=words), block:
            pass
    assert file.read_text() == "earlier"


def test_a_recording_refuses_bad_values_a_second_recording_and_late_calls(file, falling, tmp_path):
    with falling.record(file) as recording:
        for name, value in [("", 1), ("a", [1, 2]), ("a", "text"), ("a", [np.nan, 0, 0])]:
            with pytest.raises(stiction.InvalidValue):
                recording.log(name, value)
        with pytest.raises(stiction.InvalidValue, match="already"), falling.record(tmp_path / "second.rrd"):
            pass
        falling.step(3)
    with pytest.raises(stiction.InvalidValue, match="has ended"):
        recording.log("late", 1)
    assert len(Recording(file).values("plots/residual")) == 3
