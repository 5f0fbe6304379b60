"""A batch slides one puck at many frictions, and compares each distance with Coulomb's v² / 2μg."""

import numpy as np

import stiction

scene = stiction.Scene(step=0.001).ground(friction=1.0)
scene.body("puck", shape={"type": "box", "size": [0.1, 0.1, 0.02]}, mass=1, position=[0, 0, 0.01], velocity=[1, 0, 0])

friction = np.linspace(0.1, 0.8, 8)
batch = stiction.Batch(scene.build(), len(friction))
batch.set_friction("puck", friction**2)  # a pair uses the geometric mean
batch.step(1200)

for mu, distance in zip(friction, batch.pose("puck")[:, 0]):
    print(f"friction {mu:.1f}: {distance:.4f} m, by Coulomb {1 / (2 * mu * 9.81):.4f} m")
