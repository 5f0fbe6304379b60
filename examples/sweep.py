"""Finds how rough a cube must be for the Panda to lift it: on local threads, or with `--address` on a Ray cluster."""

import argparse

import stiction


def lifted_height(model: stiction.Model, friction: float) -> float:
    simulation = stiction.Simulation(model)
    simulation.set_friction("cube", friction)
    simulation.step(round(3.5 / model.step))
    return float(simulation.pose("cube")[2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", help='of a Ray cluster: HOST:PORT, ray://HOST:PORT or "auto"')
    frictions = [-1, 0.001, 0.003, 0.01, 0.03, 0.1, 0.8]  # the first is refused, and spoils no other
    model = stiction.load("panda-pick")
    for trial in stiction.sweep(lifted_height, model, frictions, address=parser.parse_args().address):
        print(f"friction {trial.parameters}:", trial.error or f"the cube is at {trial.value:.3f} m")
