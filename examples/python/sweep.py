"""Drains a hopper at several wall frictions, one process for each, and plots the discharge."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt

import coulee


def drain(scene: coulee.Scene, out: Path) -> coulee.Results:
    return coulee.run(scene, out, backend="cpu", threads=1, overwrite=True, report=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frictions", type=float, nargs="+", default=[0.05, 0.15, 0.3, 0.5])
    parser.add_argument("--grains", type=int, default=6000)
    parser.add_argument("--out", type=Path, default=Path("sweep-out"))
    arguments = parser.parse_args()

    hopper = coulee.Scene.open(Path(__file__).parent.parent / "hopper.toml")
    scenes = [
        hopper.with_values({"materials.steel.friction": it, "grains.0.count": arguments.grains})
        for it in arguments.frictions
    ]
    folders = [arguments.out / f"friction-{it}" for it in arguments.frictions]
    with ProcessPoolExecutor() as pool:
        runs = list(pool.map(drain, scenes, folders))

    figure, axes = plt.subplots()
    for friction, results in zip(arguments.frictions, runs, strict=True):
        axes.plot(results.series["time"], results.series["outlet_mass"], label=friction)
    axes.set(xlabel="time, s", ylabel="mass discharged, kg")
    axes.legend(title="wall friction")
    figure.savefig(arguments.out / "discharge.png")
    print(f"wrote {arguments.out / 'discharge.png'}")


if __name__ == "__main__":
    main()
