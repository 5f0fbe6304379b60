"""A quadruped sways and takes a push under a whole-body controller, which commands torques alone."""

import numpy as np
from numpy.typing import NDArray

import stiction

FEET = [f"{leg}_foot" for leg in ("FR", "FL", "RR", "RL")]
BANDWIDTH = 15.0

stance = {"*_thigh_joint": 0.7, "*_calf_joint": -1.4}
scene = stiction.Scene().ground().robot("dog", "laikago", base="floating", clearance=0, joints=stance)
simulation = stiction.Simulation(scene.build())
home = simulation.center_of_mass("dog")


def wanted(time: float) -> NDArray[np.float64]:
    """The position, velocity and acceleration of the centre of mass, which circles by 3 cm."""
    cosine, sine = np.cos(2 * time), np.sin(2 * time)
    circle = [[cosine - 1, sine, 0], [-2 * sine, 2 * cosine, 0], [-4 * cosine, -4 * sine, 0]]
    return 0.03 * np.array(circle) + [home, np.zeros(3), np.zeros(3)]


def torques() -> NDArray[np.float64]:
    """Finds the accelerations that keep the feet still and the body on its path, and the least forces that give them."""
    mass, bias = simulation.mass_matrix(base=True), simulation.bias_forces(base=True)
    feet = np.concatenate([simulation.jacobian(foot, base=True)[:3] for foot in FEET])
    drift = np.concatenate([simulation.bias_acceleration(foot)[:3] for foot in FEET])
    centre, spin = simulation.center_of_mass_jacobian("dog", base=True), np.eye(18)[3:6]
    velocity = np.concatenate([simulation.velocity("dog"), simulation.joint_velocity()])

    position, speed, acceleration = wanted(simulation.time)
    pull = BANDWIDTH**2 * (position - simulation.center_of_mass("dog")) + 2 * BANDWIDTH * (speed - centre @ velocity)
    right = -(BANDWIDTH**2) * 2 * simulation.pose("dog")[3:6] - 2 * BANDWIDTH * velocity[3:6]
    rates = np.linalg.solve(np.vstack([feet, centre, spin]), np.concatenate([-drift, acceleration + pull, right]))
    efforts = mass @ rates + bias
    # No motor acts on the base, so the feet must supply its six rows.
    forces = np.linalg.lstsq(feet.T[:6], efforts[:6], rcond=None)[0]
    return np.asarray((efforts - feet.T @ forces)[6:])


errors = []
while simulation.time < 6:
    simulation.set_load("dog", [0, 30, 0] if 2 < simulation.time < 2.2 else 0, point=[0.2, 0, 0.05])
    simulation.set_torque("dog", torques())
    simulation.step()
    errors.append(np.linalg.norm(simulation.center_of_mass("dog") - wanted(simulation.time)[0]))

print(
    f"the push moved the centre of mass by {1e3 * max(errors):.1f} mm; it ends {1e3 * errors[-1]:.2f} mm off its path"
)
raise SystemExit(bool(max(errors) > 0.03 or errors[-1] > 1e-3))
