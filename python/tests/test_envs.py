import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import stiction
from stiction.envs import VectorEnvironment, policies

PICK, NUT, WALK = NAMES = [f"stiction/{name}-v0" for name in ("PandaPick", "NutScrew", "LaikagoWalk")]
SPREADS = {"mass_spread": 0.3, "friction_spread": 0.3}
GRAVITY = 9.81


def play(name, members, policy, **keys):
    """One whole episode in each member. Returns the environment, and the last observations, rewards and info."""
    envs = gymnasium.make_vec(name, members, **keys)
    observations, _ = envs.reset(seed=0)
    for _ in range(gymnasium.spec(name).max_episode_steps):
        observations, rewards, terminated, truncated, info = envs.step(policy(observations))
        assert not terminated.any()
        assert ((rewards >= 0) & (rewards <= 1)).all()
    assert truncated.all()
    return envs, observations, rewards, info


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.strip()


@pytest.mark.parametrize("name", NAMES)
def test_gymnasiums_checker_has_no_warning(name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(gymnasium.make(name, **SPREADS).unwrapped)
    assert [str(warning.message) for warning in caught] == []


def test_importing_the_package_registers_the_environments():
    assert python(f"import stiction, gymnasium; print(gymnasium.spec({PICK!r}).id)") == PICK


def test_the_package_needs_neither_gymnasium_nor_ray():
    hide = "import sys; sys.modules.update(gymnasium=None, ray=None)"
    assert python(f"{hide}; import stiction; print(stiction.load('incline').name)") == "incline"


def test_the_script_holds_the_cube_at_its_goal_by_friction():
    envs, observations, rewards, info = play(PICK, 32, policies.pick, **SPREADS)
    batch = envs.batch
    assert info["is_success"].all()
    assert (rewards > 0.9).all()
    assert batch.pose("cube")[:, :3] == pytest.approx(observations[:, envs.fields["goal"]], abs=0.01)
    fingers = batch.contact_wrench(["panda_leftfinger", "panda_rightfinger"])[..., 2].sum(axis=1)
    assert -fingers == pytest.approx(batch.mass("cube") * GRAVITY, rel=0.01)


def test_the_script_leaves_the_nut_hanging_on_its_thread():
    envs, _, rewards, info = play(NUT, 16, policies.screw, **SPREADS)
    batch = envs.batch
    assert info["is_success"].all()
    assert (rewards == 1).all()
    assert -batch.contact_wrench("bolt")[:, 2] == pytest.approx(batch.mass("nut") * GRAVITY, rel=0.01)
    # However they started, all nuts lie on one helix of 5 mm pitch.
    axes, heights = batch.rotation("nut"), batch.pose("nut")[:, 2]
    phases = np.exp(1j * (2 * np.pi * heights / 0.005 - np.arctan2(axes[:, 1, 0], axes[:, 0, 0])))
    assert np.abs(np.angle(phases / phases[0])).max() < 0.1


def test_a_nut_that_is_pressed_but_not_turned_stays_off_the_thread():
    def without_turning(observations):
        actions = policies.screw(observations)
        actions[actions[:, 4] < 0, 3] = 0
        return actions

    envs, _, _, info = play(NUT, 2, without_turning)
    assert not info["is_success"].any()
    assert envs.batch.pose("nut")[:, :3] == pytest.approx(np.tile([0.5, 0.1, 0.105], (2, 1)), abs=0.005)


def test_the_laikago_stands_under_a_zero_action():
    envs, observations, _, _ = play(WALK, 4, lambda _: np.zeros((4, 12)))
    # Two links of 0.25 m at 0.7 rad, on a foot of 26.5 mm, less the sag of the springs.
    assert envs.batch.pose("trunk")[:, 2] == pytest.approx(0.5 * np.cos(0.7) + 0.0265, abs=0.015)
    assert observations[:, envs.fields["foot_forces"]].sum(axis=1) == pytest.approx(25.433 * GRAVITY, rel=0.01)


def test_the_trot_covers_its_strides():
    envs, _, _, _ = play(WALK, 8, policies.trot, **SPREADS)
    # 25 cycles, each with two strokes of 0.1 m.
    assert envs.batch.pose("trunk")[:, 0] == pytest.approx(5.0, rel=0.25)
    assert np.abs(envs.batch.pose("trunk")[:, 1]).max() < 1


def test_a_fall_ends_the_episode():
    env = gymnasium.make(WALK, overrides={"robot.dog.controller.stiffness": 0})
    env.reset(seed=0)
    assert any(env.step(np.zeros(12))[2] for _ in range(100))
    assert env.unwrapped.simulation.pose("trunk")[2] < 0.2


@pytest.mark.parametrize("name", NAMES)
def test_members_give_the_bits_of_single_environments_across_resets(name):
    keys = {"max_episode_steps": 12, **SPREADS}
    native, singles = gymnasium.make_vec(name, 5, **keys), gymnasium.make_vec(name, 5, "sync", **keys)
    assert isinstance(native, VectorEnvironment)
    assert (native.observation_space, native.action_space) == (singles.observation_space, singles.action_space)
    np.testing.assert_equal(native.reset(seed=7), singles.reset(seed=7))
    native.action_space.seed(0)
    for step in range(40):
        actions = native.action_space.sample()
        (*ours, info), (*theirs, their_info) = native.step(actions), singles.step(actions)
        np.testing.assert_equal(ours, theirs)
        np.testing.assert_equal({key: info[key] for key in their_info}, their_info)
        assert ours[0] in native.observation_space
        if step == 5:
            mask = np.array([True, False, False, True, False])
            np.testing.assert_equal(*(envs.reset(options={"reset_mask": mask})[0] for envs in (native, singles)))


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_every_autoreset_mode_is_that_of_gymnasiums_own_vector(mode):
    native = gymnasium.make_vec(PICK, 3, max_episode_steps=4, autoreset_mode=mode.value)
    singles = gymnasium.make_vec(PICK, 3, "sync", vector_kwargs={"autoreset_mode": mode}, max_episode_steps=4)
    assert native.metadata["autoreset_mode"] == mode
    np.testing.assert_equal(native.reset(seed=1), singles.reset(seed=1))
    for step in range(14):
        actions = native.action_space.sample()
        (*ours, info), (*theirs, their_info) = native.step(actions), singles.step(actions)
        np.testing.assert_equal(ours, theirs)
        np.testing.assert_equal(list(info.pop("final_obs", [])), list(their_info.pop("final_obs", [])))
        np.testing.assert_equal({key: info[key] for key in their_info}, their_info)
        mask = ours[3] if mode.value == "Disabled" else np.zeros(3, dtype=bool)
        if (mask := mask | [step == 1, False, False]).any():
            np.testing.assert_equal(*(envs.reset(options={"reset_mask": mask})[0] for envs in (native, singles)))


def test_an_episode_without_a_limit_is_never_cut_short():
    envs = gymnasium.make_vec(PICK, 2, max_episode_steps=-1)
    envs.reset(seed=0)
    assert not any(envs.step(np.zeros((2, 5)))[3].any() for _ in range(gymnasium.spec(PICK).max_episode_steps + 1))


@pytest.mark.parametrize(("name", "heavy", "rough"), [(PICK, "cube", "cube"), (WALK, "trunk", "FR_foot")])
def test_each_reset_draws_masses_and_frictions_about_the_scenes(name, heavy, rough):
    plain, envs = gymnasium.make_vec(name, 40), gymnasium.make_vec(name, 40, mass_spread=0.5, friction_spread=0.2)
    for seed in 0, 100:
        starts = plain.reset(seed=seed)[0]
        assert len(np.unique(starts, axis=0)) == 40
        np.testing.assert_equal(envs.reset(seed=seed)[0], starts)
        assert 0.4 < np.abs(envs.batch.mass(heavy) / plain.batch.mass(heavy) - 1).max() <= 0.5
        assert 0.16 < np.abs(envs.batch.friction(rough) / plain.batch.friction(rough) - 1).max() <= 0.2


def test_a_member_that_diverges_ends_only_its_own_episode():
    calm, envs, actions = gymnasium.make_vec(PICK, 3), gymnasium.make_vec(PICK, 3), np.zeros((3, 5))
    calm.reset(seed=0), envs.reset(seed=0)
    envs.batch[1].set_load("cube", [0, 0, 1e15])
    observations, rewards, terminated, _, info = envs.step(actions)
    assert terminated.tolist() == info["diverged"].tolist() == [False, True, False]
    assert rewards[1] == 0
    np.testing.assert_equal(observations[::2], calm.step(actions)[0][::2])
    for _ in range(2):
        _, _, terminated, _, info = envs.step(actions)
        assert not (terminated | info["diverged"]).any()
    assert envs.batch.time == pytest.approx([0.15, 0.05, 0.15])


def test_a_single_environment_reports_divergence_and_starts_again():
    env = gymnasium.make(PICK)
    env.reset(seed=0)
    env.unwrapped.simulation.set_load("cube", [0, 0, 1e15])
    assert env.step(np.zeros(5))[1:] == (0, True, False, {"is_success": False, "diverged": True})
    env.reset()
    assert not env.step(np.zeros(5))[2]


def test_recording_an_episode_does_not_change_it(tmp_path):
    plain, recorded, file = gymnasium.make(PICK), gymnasium.make(PICK), tmp_path / "episode.rrd"
    plain.reset(seed=0), recorded.reset(seed=0)
    with recorded.unwrapped.simulation.record(file):
        for _ in range(5):
            np.testing.assert_equal(recorded.step(np.ones(5)), plain.step(np.ones(5)))
    assert file.read_bytes().startswith(b"RRF")


def test_bad_input_is_refused():
    env, envs = gymnasium.make(PICK).unwrapped, gymnasium.make_vec(PICK, 2)
    for unready in env, envs:
        with pytest.raises(gymnasium.error.ResetNeeded):
            unready.step(unready.action_space.sample())
        unready.reset()
    for call, message in [
        (lambda: env.step(np.zeros(4)), r"shape \(5,\), not \(4,\)"),
        (lambda: envs.step(np.zeros(5)), r"shape \(2, 5\), not \(5,\)"),
        (lambda: env.step([0, 0, np.nan, 0, 0]), "finite"),
        (lambda: envs.reset(seed=[1, 2, 3]), "one seed or 2"),
        (lambda: envs.reset(options={"reset_mask": [0, 1]}), "2 booleans"),
        (lambda: gymnasium.make(PICK, mass_spread=1), "mass_spread"),
        (lambda: gymnasium.make_vec(PICK, 0), "num_envs"),
        (lambda: gymnasium.make_vec(PICK, 1, render_mode="human"), "record"),
        (lambda: policies.trot(env.reset()[0]), "observation of LaikagoWalk"),
    ]:
        with pytest.raises(stiction.InvalidValue, match=message):
            call()
