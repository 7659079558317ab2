"""Measures what Python costs: in a whole run, in a control loop, and in setting forces.

Each ratio is the median of alternating pairs, on one thread of `cpu`.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import coulee

RADIUS = 0.005
STEPS_PER_TURN = 10
TURNS = 60


def bed_on_a_belt(count: int) -> coulee.Scene:
    """A bed 20 grains deep, which a belt drags against a wall."""
    width = 2 * RADIUS * (count / 20) ** 0.5
    corners = [([0, 0, 0], [1, 0, 0]), ([0, 0, 0], [0, 1, 0])]
    corners += [([width, width, 0], [-1, 0, 0]), ([width, width, 0], [0, -1, 0])]
    sides = [{"type": "plane", "point": point, "normal": normal} for point, normal in corners]
    belt = {
        "name": "belt",
        "material": "glass",
        "shape": {"type": "plane", "point": [0, 0, 0], "normal": [0, 0, 1]},
        "motions": [{"type": "belt", "velocity": [0.1, 0, 0]}],
    }
    fill = {
        "material": "glass",
        "count": count,
        "shape": {"type": "sphere", "radius": RADIUS},
        "region": {"type": "box", "min": [0, 0, 0], "max": [width, width, 46 * RADIUS]},
    }
    return coulee.Scene(
        {
            "run": {"duration": 1.0},
            "materials": {"glass": {"density": 2500, "friction": 0.4}},
            "grains": [fill],
            "walls": [belt, *({"material": "glass", "shape": side} for side in sides)],
        }
    )


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(name: str, ratios: list[float]) -> None:
    spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
    print(f"{name:52}{statistics.median(ratios):7.3f}   ({spread})", flush=True)


def whole_run(program: str, folder: Path, pairs: int) -> None:
    scene = bed_on_a_belt(8000)
    scene.save(folder / "bed.toml")
    command = [program, "run", folder / "bed.toml", "--out", folder / "out", "--overwrite"]
    command += ["--backend", "cpu", "--threads", "1", "--no-report", "--quiet"]
    in_program = partial(subprocess.run, command, check=True)
    in_python = partial(
        coulee.run, scene, folder / "out", backend="cpu", threads=1, overwrite=True, report=False
    )
    ratios = [seconds(in_python) / seconds(in_program) for _ in range(pairs)]
    show("a run of 8,000 grains, over the program's", ratios)


def control_loop(folder: Path, pairs: int) -> None:
    scene = bed_on_a_belt(8000)
    settled = coulee.Simulation(scene, backend="cpu", threads=1)
    settled.advance_to(0.5)
    settled.save(folder / "settled")
    turn = STEPS_PER_TURN * settled.sample()["time_step"]

    def resumed() -> coulee.Simulation:
        return coulee.Simulation(scene, backend="cpu", threads=1, resume=folder / "settled")

    def steer(simulation: coulee.Simulation) -> None:
        for count in range(TURNS):
            simulation.advance_to(0.5 + turn * (count + 1))
            drag = abs(simulation.sample()["belt_fx"])
            simulation.set("walls.belt.motions.0.velocity", [0.1 + 1e-5 * drag, 0, 0])

    ratios = [
        seconds(partial(steer, resumed()))
        / seconds(partial(resumed().advance_to, 0.5 + turn * TURNS))
        for _ in range(pairs)
    ]
    show("a control loop every ten steps, over a plain advance", ratios)


def forces(pairs: int) -> None:
    simulation = coulee.Simulation(bed_on_a_belt(100_000), backend="cpu", threads=1)
    simulation.advance_to(0.15)
    grains = simulation.grains()
    force = np.random.default_rng(1).normal(size=(len(grains["id"]), 3)) * grains["mass"][:, None]
    push = partial(simulation.set_grains, grains["id"], force=force)
    push()
    ratios = []
    for _ in range(pairs):
        until = simulation.time + STEPS_PER_TURN * simulation.sample()["time_step"]
        step = seconds(partial(simulation.advance_to, until)) / STEPS_PER_TURN
        ratios.append(seconds(push) / step)
    show("a force on each of 100,000 grains, over one step", ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="target/release/coulee")
    parser.add_argument("--pairs", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        whole_run(arguments.program, Path(scratch), arguments.pairs)
        control_loop(Path(scratch), arguments.pairs)
    forces(arguments.pairs)


if __name__ == "__main__":
    main()
