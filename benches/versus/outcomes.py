"""What happened in a run, by one measure for every engine: a time counts only if the scene played out."""

import numpy as np

from .common import Observation, scenario_file

# The last stretch of a run, in seconds, over which a pile should be still.
SETTLED = 0.25


def nut(run: Observation) -> str:
    pitch = scenario_file("nut-spin")["parameters"]["pitch"]
    angle = np.unwrap(2 * np.arctan2(run.trace["nut.qz"], run.trace["nut.qw"]))
    turns, descent = (angle[0] - angle) / (2 * np.pi), run.trace["nut.z"][0] - run.trace["nut.z"]
    stray = np.abs(descent - pitch * turns).max()
    return f"{turns[-1]:.2f} turns and {descent[-1] * 1e3:.1f} mm down, within {stray * 1e6:.0f} µm of the helix"


def dishes(run: Observation) -> str:
    names = [body["name"] for body in scenario_file("dish-stack")["body"]]
    heights = ", ".join(f"{run.trace[f'{name}.z'][-1] * 1e3:.1f}" for name in names)
    last = round(SETTLED / run.step)
    motion = max(np.ptp(run.trace[f"{name}.{axis}"][-last:]) for name in names for axis in "xyz")
    return f"heights {heights} mm, moving {motion * 1e6:.0f} µm in the last {SETTLED} s"


OUTCOMES = {"nut-spin": nut, "dish-stack": dishes}
