"""Measures what a recording costs, as the processor time of whole commands on one thread. Prints Markdown.

cargo build --release
python benches/recording.py
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

SCENARIOS = ["laikago-drop", "dish-piling", "bolt-nut"]


def processor_time(command: list[str]) -> float:
    """Of all its threads, in the program and in the kernel."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS)
    parser.add_argument("--command", default="target/release/stiction")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()

    print("| scenario | bare, s | recorded, s | ratio | file, MB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "out.rrd"
        for scenario in arguments.scenarios:
            run = [arguments.command, "run", scenario, "--threads", "1"]
            # The two take turns, so that a busy machine slows both alike.
            rounds = [
                (processor_time([*run, "--no-record"]), processor_time([*run, "--rrd", str(file)]))
                for _ in range(arguments.rounds)
            ]
            bare, recorded = (statistics.median(times) for times in zip(*rounds))
            ratio = statistics.median(second / first for first, second in rounds)
            print(f"| `{scenario}` | {bare:.2f} | {recorded:.2f} | {ratio:.2f} | {file.stat().st_size / 1e6:.1f} |")


if __name__ == "__main__":
    main()
