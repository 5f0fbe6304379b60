"""Pickles and copies go on bit for bit, and need no file."""

import copy
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import stiction
from scenes import cube

WEDGE = "mtllib wedge.mtl\nv 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nusemtl red\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
XACRO = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'
FILES = {
    "packages/other-name/package.xml": "<package><name>parts</name></package>",
    "packages/other-name/wedge.obj": WEDGE,
    "packages/other-name/wedge.mtl": "newmtl red\nKd 1 0 0\n",
    "packages/other-name/sizes.yaml": "mass: 1.5",
    "packages/other-name/macros/link.xacro": f"""<robot {XACRO}><xacro:macro name="wedge" params="mass">
        <link name="wedge">
          <inertial><origin xyz=".02 .02 .02"/><mass value="${{mass}}"/>
            <inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>
          <collision><geometry><mesh filename="package://parts/wedge.obj"/></geometry></collision>
          <visual><geometry><mesh filename="package://parts/absent.obj"/></geometry></visual>
        </link></xacro:macro></robot>""",
    "robot/wedge.xacro": f"""<robot name="wedge" {XACRO}>
        <xacro:arg name="extra" default="0"/>
        <xacro:include filename="$(find parts)/macros/*.xacro"/>
        <xacro:property name="sizes" value="${{xacro.load_yaml('../packages/other-name/sizes.yaml')}}"/>
        <xacro:wedge mass="${{sizes['mass'] * $(env WEDGE_SCALE) + $(arg extra)}}"/></robot>""",
    "scene.toml": """duration = 0.5
        [ground]
        [[robot]]
        name = "wedge"
        urdf = "robot/wedge.xacro"
        arguments = { extra = 1 }
        base = "floating"
        position = [0, 0, 0.1]
        rpy = [0.3, 0.2, 0]
        [[body]]
        name = "loose"
        shape = { type = "mesh", file = "packages/other-name/wedge.obj" }
        mass = 1
        position = [0, 0, 0.3]""",
}
RUN = """
import pickle, sys, stiction
simulation = stiction.Simulation(pickle.load(sys.stdin.buffer))
simulation.step(120)
pickle.dump((simulation.snapshot(), simulation.model.warnings), sys.stdout.buffer)
"""


def pickled(item):
    return pickle.loads(pickle.dumps(item))


@pytest.mark.parametrize(
    ("source", "keys"), [("scene.toml", {}), ("robot/wedge.xacro", {"floating": True, "arguments": {"extra": 1}})]
)
def test_a_model_loads_in_another_process_after_its_files_are_gone(tmp_path, monkeypatch, source, keys):
    for name, text in FILES.items():
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).write_text(text)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("WEDGE_SCALE", "2")
    simulation = stiction.Simulation(stiction.load(source, package_paths=["packages"], **keys))
    assert simulation.mass("wedge") == 4
    simulation.step(120)

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WEDGE_SCALE")
    shutil.rmtree(tmp_path / "project")
    data = pickle.dumps(pickled(simulation.model))
    other = subprocess.run([sys.executable, "-c", RUN], input=data, stdout=subprocess.PIPE, check=True)
    assert pickle.loads(other.stdout) == (simulation.snapshot(), simulation.model.warnings)


def test_an_unpickled_model_ignores_files_of_the_same_name(tmp_path, monkeypatch):
    model = stiction.load("panda-pick", {"body.cube.mass": 0.3})
    monkeypatch.chdir(tmp_path)
    for name in "panda-pick", "panda":
        (tmp_path / name).write_text("nonsense")
    assert pickled(model).initial_state == model.initial_state


def test_a_mesh_from_arrays_travels_with_its_model():
    scene = stiction.Scene()
    shape = scene.mesh(np.vstack([np.zeros(3), np.eye(3)]), [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    model = pickled(scene.body("wedge", shape=shape, density=6).build())
    assert stiction.Simulation(model).mass("wedge") == pytest.approx(1)


@pytest.mark.parametrize("duplicate", [pickled, copy.copy, copy.deepcopy])
def test_duplicates_made_during_a_grasp_go_on_bit_for_bit(duplicate):
    simulation = stiction.Simulation(stiction.load("panda-pick"))
    simulation.set_mass("cube", 0.3)
    simulation.step(700)
    twin, restored = duplicate(simulation), stiction.Simulation(duplicate(simulation.model))
    restored.restore(duplicate(simulation.snapshot()))
    for each in simulation, twin, restored:
        each.step(300)
    assert simulation.snapshot().steps == 1000
    assert simulation.snapshot().to_bytes() == twin.snapshot().to_bytes() == restored.snapshot().to_bytes()


@pytest.mark.parametrize("duplicate", [pickled, copy.copy])
def test_a_duplicate_of_a_batch_has_members_of_its_own(duplicate):
    batch = stiction.Batch(cube(velocity=[1, 0, 0]).build(), 2)
    batch.set_friction("cube", [0.1, 0.2])
    twin = duplicate(batch)
    batch.step(10)
    assert twin.time.tolist() == [0, 0]
    twin.step(10)
    assert batch.snapshot(0) == twin.snapshot(0) != batch.snapshot(1) == twin.snapshot(1)


def test_damaged_states_and_other_formats_are_refused():
    model = cube().build()
    with pytest.raises(stiction.InvalidValue):
        stiction.State.from_bytes(model.initial_state.to_bytes()[:-1])
    rebuild, (version, recipe) = model._native.__reduce__()
    with pytest.raises(stiction.InvalidValue, match=f"format {version + 1}"):
        rebuild(version + 1, recipe)


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_a_pickle_of_each_format_opens_whole(folder):
    stored = pickle.loads((Path(__file__).parents[2] / "tests/fixtures" / folder / "world.pickle").read_bytes())
    simulation, batch = stored["simulation"], stored["batch"]
    for time in 1, 1.5:
        assert simulation.time == pytest.approx(time)
        assert simulation.contact_wrench("cube")[:3] == pytest.approx([-1, 0, 3 * 9.81], abs=1e-2)
        assert simulation.joint_position("arm.hinge") == pytest.approx(0.5, abs=1e-4)
        assert batch.contact_wrench("weight")[:, 2] == pytest.approx([10 * 9.81, 20 * 9.81], rel=1e-3)
        simulation.step(120)
        batch.step(120)
    assert stiction.Simulation(batch.model).mass("weight") == pytest.approx(50)
