"""Fits friction and rolling resistance to a measured angle of repose, with SciPy.

One angle cannot settle two values, so the fit also keeps them near a first guess. Take that from a
sliding test and from the grains' shape.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import coulee

Pair = NDArray[np.float64]

HEAP = coulee.Scene.open(Path(__file__).parent.parent / "plant/heap.toml")
# The friction and the rolling resistance, and how far each may be expected to be off.
GUESS = np.array([0.4, 0.1])
DOUBT = np.array([0.2, 0.1])
# Pours differ by about this many degrees, so a closer fit means nothing.
SCATTER = 1.0


def on_ledge(half_width: float) -> coulee.Scene:
    """The heap on a ledge of another width, fed for as long as it takes to spill."""
    feeding = 5.0 * (half_width / 0.2) ** 2
    return HEAP.with_values(
        {
            "walls.ledge.shape.min": [-half_width, -1, -0.02],
            "walls.ledge.shape.max": [half_width, 1, 0],
            "sources.spout.until": feeding,
            "run.duration": 1.4 * feeding,
        }
    )


def pour(half_width: float, values: Pair, seed: int) -> float:
    """The slope of the heap's flanks, in degrees."""
    keys = {"materials.glass.friction": values[0], "materials.glass.rolling_resistance": values[1]}
    simulation = coulee.Simulation(on_ledge(half_width).with_values(keys | {"run.seed": seed}))
    simulation.advance_to(simulation.duration)
    x, _, z = simulation.grains()["position"].T
    strips = half_width * np.linspace(0.35, 0.85, 6)
    tops = [
        np.mean([z[np.abs(x - side * strip) < 0.01].max(initial=0) for side in (-1, 1)])
        for strip in strips
    ]
    return float(np.degrees(np.arctan(-np.polyfit(strips, tops, 1)[0])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("angle", type=float, help="the measured angle, in degrees")
    parser.add_argument("--pours", type=int, default=3, help="for each pair of values")
    parser.add_argument("--trials", type=int, default=4, help="the most that the fit may make")
    parser.add_argument("--ledge", type=float, default=0.4, help="its width in m, up to 0.4")
    arguments = parser.parse_args()

    def misfits(values: Pair) -> Pair:
        seeds = range(1, arguments.pours + 1)
        angle = np.mean([pour(arguments.ledge / 2, values, seed) for seed in seeds])
        print(f"friction {values[0]:.3f}, rolling resistance {values[1]:.3f}: {angle:.1f} degrees")
        return np.array([(angle - arguments.angle) / SCATTER, *((values - GUESS) / DOUBT)])

    # The differences must be wide, or the scatter between pours would swamp the slopes.
    fit = least_squares(
        misfits,
        GUESS,
        bounds=(0.01, 1),
        diff_step=[0.5, 0.5],
        x_scale=DOUBT,
        max_nfev=arguments.trials,
    )
    angle = arguments.angle + SCATTER * fit.fun[0]
    print(f"best: friction {fit.x[0]:.3f}, rolling resistance {fit.x[1]:.3f}: {angle:.1f} degrees")


if __name__ == "__main__":
    main()
