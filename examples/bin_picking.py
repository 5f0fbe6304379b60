"""Each member of a batch has its own object in its own bin, and picks it by suction along a planned path."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

import stiction

Array = NDArray[np.float64]
MEMBERS, TOOL, MARGIN = 6, "arm.panda_hand_tcp", 0.004
OBJECTS = {
    "box": {"type": "box", "size": [0.06, 0.04, 0.03]},
    "can": {"type": "cylinder", "radius": 0.03, "length": 0.05},
    "ball": {"type": "sphere", "radius": 0.025},
}
WALLS = [{"type": "box", "size": [0.01, 0.36, 0.16], "position": [x, 0, 0.08]} for x in (-0.15, 0.15)]
WALLS += [{"type": "box", "size": [0.3, 0.01, 0.16], "position": [0, y, 0.08]} for y in (-0.18, 0.18)]

scene = stiction.Scene().ground().body("bin", shapes=WALLS, fixed=True)
for index, (name, shape) in enumerate(OBJECTS.items()):
    scene.body(name, shape=shape, mass=0.2, position=[2, index, 0.1])
ready = {"panda_joint2": -0.4, "panda_joint4": -2.2, "panda_joint6": 1.8}
scene.robot("arm", "panda", joints=ready, self_collision=True, controller={"bandwidth": 80})
model = scene.build()
batch, arm, random = stiction.Batch(model, MEMBERS), model.joints_to(TOOL), np.random.default_rng(0)


def line(start: Array, end: Array) -> Array:
    return np.linspace(start, end, 2 + int(np.abs(end - start).max() / 0.01))


def plan(member: stiction.Members, goal: Array) -> list[Array]:
    """Grows a tree from each end until the two see each other, and then cuts the corners."""
    start = member.joint_position(arm)
    trees: list[list[list[Array]]] = [[[start]], [[goal]]]

    def is_free(first: Array, second: Array) -> bool:
        return not member.collides(arm, line(first, second), margin=MARGIN).any()

    def nearest(side: int, point: Array) -> list[Array]:
        return min(trees[side], key=lambda branch: float(np.linalg.norm(branch[-1] - point)))

    for attempt in range(5000):
        side, sample = attempt % 2, random.uniform(*model.joint_range(arm).T)
        branch = nearest(side, sample)
        point = branch[-1] + 0.3 * (sample - branch[-1]) / np.linalg.norm(sample - branch[-1])
        if is_free(branch[-1], point):
            trees[side].append([*branch, point])
            if is_free(point, (other := nearest(1 - side, point))[-1]):
                path = [*branch, point, *other[::-1]][:: -1 if side else 1]
                short = [0]
                while short[-1] < len(path) - 1:
                    ahead = range(short[-1] + 2, len(path))
                    short.append(
                        max((far for far in ahead if is_free(path[short[-1]], path[far])), default=ahead.start - 1)
                    )
                return [path[index] for index in short]
    raise SystemExit("no path was found")


def follow(paths: list[list[Array]]) -> float:
    """Takes each member along its path, and returns the largest mean force on any bin."""
    ease = (1 - np.cos(np.linspace(0, np.pi, 360)))[:, None] / 2
    legs = max(map(len, paths))
    padded = [path + [path[-1]] * (legs + 1 - len(path)) for path in paths]
    targets = [np.concatenate([start + ease * (end - start) for start, end in pairwise(path)]) for path in padded]
    return float(np.abs(batch.rollout(arm, targets, forces="bin").forces).max())


def reach(points: Array, clearance: float | None = MARGIN) -> Array:
    goals = [stiction.pose(point, [np.pi, 0, yaw]) for point, yaw in zip(points, yaws, strict=True)]
    return batch.inverse_kinematics(TOOL, goals, clearance=clearance)


chosen = [list(OBJECTS)[member % len(OBJECTS)] for member in range(MEMBERS)]
centres = random.uniform([0.45, 0.1, 0], [0.55, 0.25, 0], (MEMBERS, 3))
yaws = random.uniform(-0.4, 0.4, MEMBERS)
batch.set_enabled(list(OBJECTS), [[name == own for name in OBJECTS] for own in chosen])
batch.place("bin", [stiction.pose(centre, [0, 0, yaw]) for centre, yaw in zip(centres, yaws, strict=True)])
for member, own in enumerate(chosen):
    batch[member].place(own, stiction.pose(centres[member] + random.uniform([-0.04, -0.04, 0.04], 0.04)))
batch.step(120)

# A ray from above finds the top of each object, and the tool stops a little short of it.
above = np.array([batch[member].pose(own)[:3] + [0, 0, 0.5] for member, own in enumerate(chosen)])
depths = batch.raycast(above[:, None], [0, 0, -1], exclude="arm")
grasps = reach(above - (depths - 0.02) * [0, 0, 1])
strongest = follow([plan(batch[member], grasps[member]) for member in range(MEMBERS)])

for member, own in enumerate(chosen):
    batch[member].attach(own, TOOL)
lifts = reach(batch.pose(TOOL)[:, :3] + [0, 0, 0.01], clearance=None)
strongest = max(strongest, follow([list(pair) for pair in zip(batch.joint_position(arm), lifts, strict=True)]))
drops = reach(np.tile([0.4, -0.35, 0.09], (MEMBERS, 1)))
strongest = max(strongest, follow([plan(batch[member], drops[member]) for member in range(MEMBERS)]))
batch.detach(list(OBJECTS))
batch.step(120)

misses = [np.linalg.norm(batch[member].pose(own)[:2] - [0.4, -0.35]) for member, own in enumerate(chosen)]
print(f"{MEMBERS} objects lie within {1e3 * max(misses):.1f} mm of their place; no bin felt more than {strongest} N")
raise SystemExit(bool(max(misses) > 0.02 or strongest > 0))
