"""Cameras from Python and from the command, and textures in every format."""

import base64
import io
import json
import pickle
import struct
import subprocess
import sys
import warnings
import zlib

import gymnasium
import mujoco
import numpy as np
import pytest
from PIL import Image

import stiction

# A picture of four colours, as it is seen.
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
CORNERS = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
OBJ = "mtllib square.mtl\nusemtl skin\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
DAE = """<COLLADA><library_images><image id="image"><init_from>four%20colours.png</init_from></image></library_images>
<library_effects><effect id="effect"><newparam sid="surface"><surface><init_from>image</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<diffuse><texture texture="sampler"/></diffuse></effect></library_effects>
<material id="skin"><instance_effect url="#effect"/></material>
<geometry><mesh><source id="points"><float_array>-1 -1 0 1 -1 0 1 1 0 -1 1 0</float_array></source>
<source id="places"><float_array>0 1 1 1 1 0 0 0</float_array><accessor stride="2"/></source>
<vertices id="all"><input semantic="POSITION" source="#points"/></vertices>
<polygons count="1" material="skin"><input semantic="VERTEX" source="#all"/><input semantic="TEXCOORD" source="#places" offset="1"/>
<p>0 3 1 2 2 1 3 0</p></polygons></mesh></geometry></COLLADA>"""
URDF = "<robot name='r'><link name='l'><visual><geometry>{}</geometry>{}</visual></link></robot>"
MJCF = """<mujoco><asset>{}<material name='skin' texture='picture' texrepeat='1 1'/></asset>
<worldbody><geom material='skin' {}/></worldbody></mujoco>"""
BALL = """duration = 0.1\nground = {}\ncamera = { eye = [0, -1, 0.1], target = [0, 0, 0.1] }
[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.1 }\nmass = 1\nposition = [0, 0, 0.1]\ncolor = [1, 0, 0]
[[sensor]]\nname = 'top'\ntype = 'camera'\nbody = 'ground'\nposition = [0, 0, 1]\nrpy = ['pi', 0, 0]\nresolution = [41, 31]\nfov = 0.6\n"""


def encoded(kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(QUARTERS.repeat(16, 0).repeat(16, 1)).save(file, kind)
    return file.getvalue()


def gltf(image):
    points = np.array([[x, 0, -y] for x, y, _ in CORNERS], np.float32)
    data = points.tobytes() + np.array([[0, 1], [1, 1], [1, 0], [0, 0]], np.float32).tobytes() + encoded()
    views = [(0, 48), (48, 32), (80, len(data) - 80)]
    document = {
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteOffset": start, "byteLength": length} for start, length in views],
        "accessors": [
            {"bufferView": view, "componentType": 5126, "count": 4, "type": f"VEC{3 - view}"} for view in (0, 1)
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [image],
    }
    return json.dumps(document)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "four colours.png").write_bytes(encoded())
    (tmp_path / "square.obj").write_text(OBJ)
    (tmp_path / "square.mtl").write_text("newmtl skin\nKd 0 0 0\nmap_Kd four colours.png\n")
    (tmp_path / "ball.toml").write_text(BALL)
    return tmp_path


def showing(mesh, camera=False):
    scene = stiction.Scene().body("thing", shape={"type": "sphere", "radius": 1}, fixed=True, visual=mesh)
    return (scene.sensor("eye", type="camera", body="thing") if camera else scene).build()


def assert_shows_the_quarters(model):
    simulation = stiction.Simulation(pickle.loads(pickle.dumps(model)))
    simulation.set_light(color=[0, 0, 0], ambient=[2, 2, 2])
    rgb = simulation.picture([0, 0, 3], [0, 0, 0], resolution=(40, 40), fov=2 * np.arctan(1 / 3)).rgb
    np.testing.assert_allclose(rgb[10::20, 10::20].astype(int), QUARTERS, atol=12)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("square.obj", OBJ),
        ("square.dae", DAE),
        ("beside.gltf", gltf({"uri": "four%20colours.png"})),
        ("within.gltf", gltf({"bufferView": 2})),
        ("address.gltf", gltf({"uri": "data:image/jpeg;base64," + base64.b64encode(encoded("JPEG")).decode()})),
    ],
    ids=lambda value: value[:12],
)
def test_a_meshs_texture_stands_upright_on_a_body_and_on_a_link(folder, name, text):
    (folder / name).write_text(text)
    (folder / "robot.urdf").write_text(URDF.format(f"<mesh filename='{name}'/>", ""))
    for model in showing(name), stiction.Scene().robot("r", "robot.urdf").build():
        assert model.warnings == []
        assert_shows_the_quarters(model)
    assert_shows_the_quarters(
        stiction.Scene().body("thing", shape={"type": "mesh", "file": name, "sheet": True}, fixed=True).build()
    )


@pytest.mark.parametrize("kind", ["JPEG", "BMP", "TGA"])
def test_a_texture_may_be_of_another_format_and_from_another_machine(folder, kind):
    (folder / f"skin.{kind}").write_bytes(encoded(kind))
    (folder / "square.mtl").write_text(f"newmtl skin\nmap_Kd C:\\scans\\Skin.{kind}\n")
    assert_shows_the_quarters(showing("square.obj"))


@pytest.mark.parametrize("geometry", ["<box size='2 2 0.001'/>", "<mesh filename='square.obj'/>"])
def test_a_urdf_materials_texture_is_drawn(folder, geometry):
    (folder / "square.mtl").write_text("")
    (folder / "robot.urdf").write_text(
        URDF.format(geometry, "<material name='m'><texture filename='four colours.png'/></material>")
    )
    assert_shows_the_quarters(stiction.Scene().robot("r", "robot.urdf").build())


@pytest.mark.parametrize(
    ("asset", "geom"),
    [
        ("<texture name='picture' type='2d' file='four colours.png'/>", "type='plane' size='1 1 1'"),
        ("<texture name='picture' file='four colours.png'/>", "type='box' size='1 1 0.001'"),
        ("<texture name='picture' filefront='four colours.png'/>", "type='box' size='1 1 0.001'"),
        (
            "<texture name='picture' type='2d' file='four colours.png'/><mesh file='square.obj'/>",
            "type='mesh' mesh='square' contype='0' conaffinity='0'",
        ),
    ],
)
def test_an_mjcf_materials_texture_is_drawn(folder, asset, geom):
    (folder / "scene.xml").write_text(MJCF.format(asset, geom))
    assert_shows_the_quarters(stiction.load("scene.xml"))


def huge():
    header = b"IHDR" + struct.pack(">II", 15_000, 15_000) + encoded()[24:29]
    return encoded()[:12] + header + struct.pack(">I", zlib.crc32(header)) + encoded()[33:]


@pytest.mark.parametrize(
    ("contents", "cause"), [(b"no picture", "is damaged"), (encoded()[:60], "is damaged"), (huge(), "limit")]
)
def test_a_bad_texture_is_an_error_for_a_picture_and_none_for_a_step(folder, contents, cause):
    (folder / "four colours.png").write_bytes(contents)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        simulation = stiction.Simulation(showing("square.obj"))
        with simulation.record("plain.rrd"):
            simulation.step()
    for attempt in simulation.picture, lambda: stiction.Simulation(showing("square.obj", camera=True)).render("eye"):
        with pytest.raises(stiction.Error, match=f"four colours.png.*{cause}"):
            attempt()


def test_a_missing_texture_is_a_warning(folder):
    (folder / "four colours.png").unlink()
    model = showing("square.obj", camera=True)
    assert ["four colours.png is not found" in warning for warning in model.warnings] == [True]
    assert stiction.Simulation(model).picture([0, 0, 3], [0, 0, 0]).depth[240, 320] == pytest.approx(3)


@pytest.mark.parametrize("resolution", [[0, 10], [-1, 10], [100_000, 100_000], [16_000, 16_000], [2.5, 10], [10]])
def test_an_absurd_resolution_is_refused(resolution):
    with pytest.raises(stiction.Error, match="resolution"):
        stiction.load("ball.toml", {"sensor.top.resolution": resolution})
    with pytest.raises(stiction.InvalidValue, match="resolution"):
        stiction.Simulation(stiction.load("ball.toml")).render("top", resolution=resolution)


def test_members_differ_in_colour_light_and_camera_as_simulations_do():
    model = stiction.load("ball.toml")
    colors, lamps, mounts = np.eye(3), np.eye(3) - (0, 0, 2), [[0, 0, height, 1, 0, 0, 0] for height in (1, 2, 3)]

    def look(world, chosen):
        world.set_color("ball", colors[chosen])
        world.set_light(direction=lamps[chosen])
        world.set_camera_mount("top", np.array(mounts)[chosen])
        return pickle.loads(pickle.dumps(world)).render("top")

    rgb, depth, segmentation = images = look(stiction.Batch(model, 3, threads=2), slice(None))
    assert (rgb.shape, rgb.dtype, depth.shape) == ((3, 31, 41, 3), np.uint8, (3, 31, 41))
    np.testing.assert_allclose(depth[:, 15, 20], [0.8, 1.8, 2.8], rtol=1e-6)
    assert rgb[:, 15, 20].argmax(axis=1).tolist() == [0, 1, 2]
    assert [model.body_names[body] for body in segmentation[0, 15, [0, 20]]] == ["ground", "ball"]
    for member in range(3):
        for own, together in zip(look(stiction.Simulation(model), member), images, strict=True):
            np.testing.assert_array_equal(own, together[member])


def test_a_point_cloud_lies_on_the_ball_and_projects_back_through_the_intrinsics():
    batch = stiction.Batch(stiction.load("ball.toml", {"sensor.top.rpy": [3, 0.1, 1]}), 2)
    points, is_ball = batch.point_cloud("top"), batch.render("top").segmentation == batch.model.body_names.index("ball")
    assert is_ball.sum() > 100
    np.testing.assert_allclose(np.linalg.norm(points[is_ball] - (0, 0, 0.1), axis=1), 0.1, atol=1e-6)
    np.testing.assert_allclose(points[~is_ball][:, 2], 0, atol=1e-6)
    pixel = batch.model.intrinsics("top") @ batch[1].point_cloud("top", frame="camera")[7, 30]
    np.testing.assert_allclose(pixel / pixel[2], [30, 7, 1])


def test_mjcf_cameras_stand_where_mujocos_do(folder):
    (
        folder / "scene.xml"
    ).write_text("""<mujoco><worldbody><camera name='aimed' pos='2 1 2' mode='targetbody' target='b'/>
      <body name='b' pos='0 0 1' euler='10 20 30'><freejoint/><geom size='.1'/><camera name='b' pos='.2 0 0' euler='40 0 9' fovy='60'/>
      <camera name='track' mode='track' pos='0 -2 0' xyaxes='1 0 0 0 0 1' resolution='64 48'/></body></worldbody></mujoco>""")
    theirs, simulation = mujoco.MjModel.from_xml_path("scene.xml"), stiction.Simulation(stiction.load("scene.xml"))
    data = mujoco.MjData(theirs)
    data.qpos = [0.3, 0.2, 0.5, 0.5, 0.5, -0.5, 0.5]
    mujoco.mj_forward(theirs, data)
    simulation.set_mujoco_state(data.qpos)
    for name in "aimed", "b", "track":
        width, height = simulation.model.resolution(name)
        # The top right corner, at a depth of 1.
        up = np.tan(np.radians(theirs.camera(name).fovy[0]) / 2) / height
        corner = data.camera(name).xpos + data.camera(name).xmat.reshape(3, 3) @ [
            (width - 1) * up,
            (height - 1) * up,
            -1,
        ]
        np.testing.assert_allclose(simulation.point_cloud(name, np.ones((height, width)))[0, -1], corner, atol=1e-9)


def test_the_models_geometry_can_be_read():
    shapes = [
        {"type": "box", "size": [1, 2, 3], "position": [4, 0, 0]},
        {"type": "hull", "points": [*(np.eye(3) + 5).tolist(), [5, 5, 5]]},
    ]
    model = stiction.Scene().ground().body("thing", shapes=shapes, mass=1, visual="square.obj").build()
    plane, box, hull = sorted(model.collision_geometry(), key=lambda shape: ["plane", "box", "mesh"].index(shape.kind))
    assert (model.body_names[plane.body], model.body_names[box.body]) == ("ground", "thing")
    np.testing.assert_allclose([*box.size, *box.pose], [1, 2, 3, 4, 0, 0, 0, 0, 0, 1], atol=1e-12)
    assert np.linalg.det(box.vertices[box.triangles]).sum() / 6 == pytest.approx(6)
    np.testing.assert_allclose((hull.vertices + hull.pose[:3]).mean(axis=0), 5.25)
    (square,) = model.visual_geometry()
    np.testing.assert_array_equal(square.texture[::16, ::16], QUARTERS)
    np.testing.assert_allclose(square.coordinates, square.vertices[square.triangles][..., :2] * (0.5, -0.5) + 0.5)


@pytest.mark.parametrize(("task", "camera"), [("PandaPick", "wrist"), ("NutScrew", "wrist"), ("LaikagoWalk", "head")])
def test_each_environment_renders_and_can_be_observed_in_pixels(task, camera):
    keys = {"render_mode": "rgb_array", "camera": camera}
    single, vector = gymnasium.make(f"stiction/{task}-v0", **keys), gymnasium.make_vec(f"stiction/{task}-v0", 2, **keys)
    single.reset(seed=4)
    vector.reset(seed=3)
    action = np.full(single.action_space.shape, 0.5, np.float32)
    one, both = single.step(action)[0], vector.step(np.stack([action] * 2))[0]
    assert one in single.observation_space
    assert both in vector.observation_space
    np.testing.assert_array_equal(one["pixels"], both["pixels"][1])
    np.testing.assert_array_equal(single.render(), vector.render()[1])
    assert single.render().shape == (480, 640, 3)
    assert one["pixels"].std() > 3


def command(arguments):
    return subprocess.run(
        [sys.executable, "-m", "stiction", "run", "ball.toml", *arguments.split()],
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_command_writes_a_picture_frames_and_a_recording(folder):
    assert command("--picture end.png --frames film --frame-rate 30 --resolution 64x48").returncode == 0
    picture = np.array(Image.open("end.png"))
    assert picture.shape == (48, 64, 3)
    assert picture[24, 32, 0] > 3 * int(picture[24, 32, 1])
    assert sorted(file.name for file in (folder / "film").iterdir()) == [
        f"frame-00000{number}.png" for number in range(4)
    ]
    np.testing.assert_array_equal(Image.open("film/frame-000003.png"), picture)
    recording = (folder / "ball.rrd").read_bytes()
    assert all(
        word in recording for word in (b"world/cameras/top/rgb", b"cameras/top/depth", b"cameras/top/segmentation")
    )
    assert command("--no-record --picture top.png --camera top").returncode == 0
    assert Image.open("top.png").size == (41, 31)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--picture a.png --resolution 99999x99999", "resolution"),
        ("--picture a.jpg", ".png"),
        ("--picture absent/a.png", "absent/a.png"),
        ("--picture a.png --camera tpo", "top"),
        ("--frames ball.toml", "needs a folder"),
        ("--frames .", "has frames already"),
        ("--picture skin.png --set body.ball.visual=square.obj", "already reads"),
    ],
)
def test_the_command_refuses_a_bad_picture_before_it_runs(folder, arguments, cause):
    (folder / "frame-000000.png").touch()
    (folder / "skin.png").write_bytes(encoded())
    (folder / "square.mtl").write_text("newmtl skin\nmap_Kd skin.png\n")
    refusal = command(arguments)
    assert (refusal.returncode, refusal.stdout, cause in refusal.stderr) == (2, "", True), refusal.stderr
    assert not (folder / "ball.rrd").exists()
