"""Times colour, depth and segmentation of a Panda over a textured mug, beside MuJoCo's renderer on OSMesa. Prints Markdown.

apt install libosmesa6
pip install . -r benches/requirements.txt
python benches/cameras.py ycb-mug/textured.obj
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

# Before MuJoCo is imported. Mesa then draws on the caller's thread.
os.environ |= {"MUJOCO_GL": "osmesa", "LP_NUM_THREADS": "0"}

import mujoco
import numpy as np

import stiction
from versus.common import figure, print_heading, print_row, verdict
from versus.vendors import FILES

MUG = [0.5, 0, 0.041]
JOINTS = {
    "panda_joint2": 0.1,
    "panda_joint4": -2.2,
    "panda_joint6": 2.3,
    "panda_joint7": 0.785,
    "panda_finger_joint1": 0.04,
}
FOV = 0.8
CAMERAS = {
    "front": {"body": "ground", "position": [1.1, -0.6, 0.65], "rpy": [-1.95, 0, 0.9]},
    "wrist": {"body": "arm.panda_hand", "position": [0.07, 0, 0.02], "rpy": [-0.25, 0, np.pi / 2]},
}
MEMBERS = 64


def ours(urdf: Path, mug: Path) -> stiction.Model:
    scene = stiction.Scene().ground().robot("arm", urdf, joints=JOINTS)
    scene.body(
        "mug", shape={"type": "mesh", "file": str(mug.resolve()), "scale": 0.01, "convex": True}, mass=0.1, position=MUG
    )
    for name, keys in CAMERAS.items():
        scene.sensor(name, type="camera", fov=FOV, **keys)
    return scene.build()


def without_visuals(folder: Path) -> Path:
    text = re.sub(r"<visual\b.*?</visual>", "", FILES["panda"].read_text(encoding="utf-8"), flags=re.DOTALL)
    (folder / "panda.urdf").write_text(text.replace("package://", f"{FILES['panda'].parents[4]}/"), encoding="utf-8")
    return folder / "panda.urdf"


def theirs(simulation: stiction.Simulation) -> mujoco.MjModel:
    """The same triangles, texture, cameras and lamp. It has no multisampling, and a quarter of its usual shadow map's side."""
    spec, model = mujoco.MjSpec(), simulation.model
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 1024
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, pos=[0.6, -0.9, 2], dir=[-0.3, 0.45, -1])
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[100, 100, 100])
    for index, shape in enumerate(model.visual_geometry()):
        name, pose = f"shape{index}", simulation.pose(model.body_names[shape.body])
        mesh = spec.add_mesh(name=name, uservert=shape.vertices.ravel(), userface=shape.triangles.ravel())
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        body = spec.worldbody.add_body(pos=pose[:3], quat=np.roll(pose[3:], 1))
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, contype=0, conaffinity=0, rgba=shape.color)
        geom.pos, geom.quat = shape.pose[:3], np.roll(shape.pose[3:], 1)
        if shape.texture is not None and shape.coordinates is not None:
            mesh.usertexcoord, mesh.userfacetexcoord = shape.coordinates.ravel(), np.arange(shape.triangles.size)
            height, width, _ = shape.texture.shape
            texture = spec.add_texture(
                name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
            )
            texture.data = shape.texture.tobytes()
            spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
            geom.material = name
    for name in CAMERAS:
        position, (x, y, z, w) = np.split(simulation.camera_pose(name), [3])
        # Half a turn about x.
        spec.worldbody.add_camera(name=name, pos=position, quat=[-x, w, z, -y], fovy=np.degrees(FOV))
    return spec.compile()


class Peer:
    """Colour and depth come from one pass, and segmentation from a second that has no shadows."""

    def __init__(self, model: mujoco.MjModel, camera: str, resolution: tuple[int, int]) -> None:
        self.data, self.camera = mujoco.MjData(model), camera
        mujoco.mj_forward(model, self.data)
        self.renderer, self.box = mujoco.Renderer(model, *resolution[::-1]), mujoco.MjrRect(0, 0, *resolution)
        self.rgb, self.depth = np.zeros((*resolution[::-1], 3), np.uint8), np.zeros(resolution[::-1], np.float32)

    def render(self, shadows: bool) -> None:
        self.renderer.update_scene(self.data, self.camera)
        scene, context, flags = self.renderer.scene, self.renderer._mjr_context, mujoco.mjtRndFlag
        for is_segmentation in True, False:
            scene.flags[flags.mjRND_SEGMENT] = scene.flags[flags.mjRND_IDCOLOR] = is_segmentation
            scene.flags[flags.mjRND_SHADOW] = shadows and not is_segmentation
            mujoco.mjr_render(self.box, scene, context)
            mujoco.mjr_readPixels(self.rgb, None if is_segmentation else self.depth, self.box, context)


def milliseconds(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mug", type=Path, help="the YCB set's mug, in centimetres")
    parser.add_argument("--rounds", type=int, default=10, help="each time is the best of these (default: %(default)s)")
    arguments = parser.parse_args()
    columns = ("Panda's meshes", "camera", "pixels", "ours", "MuJoCo", "speed-up", "with no shadows", "same silhouette")
    print_heading(f"Cameras beside MuJoCo {mujoco.__version__} on OSMesa", "In ms a picture, on one thread.", *columns)
    with tempfile.TemporaryDirectory() as folder:
        models = {
            "visual": ours(FILES["panda"], arguments.mug),
            "collision": ours(without_visuals(Path(folder)), arguments.mug),
        }
    least = np.inf
    for meshes, model in models.items():
        simulation = stiction.Simulation(model, threads=1)
        copy, triangles = theirs(simulation), sum(len(shape.triangles) for shape in model.visual_geometry())
        for camera, resolution in ((camera, size) for size in ((128, 128), (640, 480)) for camera in CAMERAS):
            peer, own, times = (
                Peer(copy, camera, resolution),
                partial(simulation.render, camera, resolution=resolution),
                [],
            )
            for shadows in True, False:
                simulation.set_light(shadows=shadows)
                times.append([milliseconds(work, arguments.rounds) for work in (own, partial(peer.render, shadows))])
            peer.renderer.enable_segmentation_rendering()
            same = np.mean(
                (peer.renderer.render()[..., 0] > 0)
                == ~np.isin(own().segmentation, [-1, model.body_names.index("ground")])
            )
            peer.renderer.close()
            ratios = [other / mine for mine, other in times]
            least = min(least, ratios[0]) if resolution == (128, 128) else least
            cells = (*map(figure, times[0]), *(f"{ratio:.1f}×" for ratio in ratios), f"{same:.2%}")
            print_row(f"{meshes}: {triangles} triangles in all", camera, "{} × {}".format(*resolution), *cells)
    print(f"\nThe least speed-up at 128 × 128 is {least:.1f}; {verdict('2', least >= 2)}.")
    batches = (stiction.Batch(models["visual"], MEMBERS, threads=threads) for threads in (1, 2))
    one, two = (
        milliseconds(partial(batch.render, "front", resolution=(128, 128)), arguments.rounds) for batch in batches
    )
    print(
        f"A batch of {MEMBERS} takes {1e3 * MEMBERS / two:.0f} such pictures a second on two threads, {one / two:.2f} times as many as on one."
    )


if __name__ == "__main__":
    main()
