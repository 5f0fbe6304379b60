"""What a second thread gives, beside what the machine gives a second process."""

from . import ours
from .cases import CASES, scene
from .common import figure, print_heading, print_row, verdict
from .programs import Programs

# Each scene, and the least speed-up that it should have.
SCENES = {
    "laikago-27-limp": (CASES["laikago-27-limp"].source, 1.6),
    # Half a second of the settled pile.
    "spheres": (scene("spheres", lead_in=2, duration=2.5), 1.6),
    # The cube rests, so a longer run only steadies the time.
    "slope-20": (scene("slope", degrees=20, duration=100), 1 / 1.05),
}


def print_threads(programs: Programs, rounds: int) -> None:
    note = (
        "In µs a step. The ceiling is the throughput of two independent one-thread processes over that of one: "
        "on a busy machine it is under 2."
    )
    print_heading("Threads", note, "scene", "1 thread", "2 threads", "speed-up", "ceiling", "same bits", "target")
    for name, (source, target) in SCENES.items():
        with ours.window(programs.benches, source) as first, ours.window(programs.benches, source) as second:
            single, double, side_by_side = [first.first], [], []
            for _ in range(rounds):
                single.append(first.run(threads=1))
                double.append(first.run(threads=2))
                first.ask()
                side_by_side.append((second.run()["step_us"] + first.read()["step_us"]) / 2)
        one, two = (min(run["step_us"] for run in runs) for runs in (single, double))
        same = len({run["state_hash"] for run in single + double}) == 1
        ratios = (f"{one / two:.2f}×", f"{2 * one / min(side_by_side):.2f}×")
        met = verdict(f"{target:.2g}×", same and one / two >= target)
        print_row(name, figure(one), figure(two), *ratios, "yes" if same else "**no**", met)
