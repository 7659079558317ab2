"""Reruns the LIGGGHTS side of the comparisons, and stores its figures in the folder `reference`."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from runs import ROOT, Column, Program
from screw_meshes import MESHES, as_stl

REFERENCE = Path(__file__).resolve().parent / "reference"
G = 9.81
SILO_RADIUS = 0.045
SILO_BANDS = np.linspace(0, 0.6, 11)
# LIGGGHTS wants a different prime above 10,000 for every seed.
PRIMES = [n for n in range(10_001, 10_300) if all(n % factor for factor in range(2, 102))]
SIZES = 10
BALL_HEIGHT = 0.15

Table = dict[str, Column]


def stored(name: str) -> Table:
    rows = np.genfromtxt(REFERENCE / f"{name}.csv", delimiter=",", names=True, skip_header=1)
    return {column: rows[column] for column in rows.dtype.names or ()}


def uniform_sizes(least: float, most: float, density: float) -> str:
    """Commands that define the distribution `sizes`, as equal numbers of ten diameters."""
    diameters = least + (most - least) * (np.arange(SIZES) + 0.5) / SIZES
    lines = [
        f"fix size{at} all particletemplate/sphere {PRIMES[at]} atom_type 1"
        f" density constant {density} radius constant {diameter / 2:.6g}"
        for at, diameter in enumerate(diameters)
    ]
    shares = " ".join(f"size{at} {1 / SIZES}" for at in range(SIZES))
    mixture = f"fix sizes all particledistribution/discrete/numberbased {PRIMES[SIZES]} {SIZES}"
    return "\n".join([*lines, f"{mixture} {shares}", ""])


def run(name: str, folder: Path, seed: int, sizes: str) -> None:
    (folder / "sizes.liggghts").write_text(sizes, "utf-8")
    command = ["liggghts", "-in", str(REFERENCE / f"{name}.liggghts")]
    subprocess.run([*command, "-var", "seed", str(PRIMES[SIZES + seed])], cwd=folder, check=True)


def silo_at_rest(folder: Path) -> Table:
    """A row for each pour, of means over the last half second."""
    rows = []
    for seed in [1, 2, 3]:
        run("silo-at-rest", folder, seed, uniform_sizes(0.009, 0.011, 2500))
        frames = (folder / "loads.dump").read_text("utf-8").split("ITEM: TIMESTEP\n")[1:]
        grains = np.concatenate([np.loadtxt(frame.splitlines()[8:]) for frame in frames])
        x, y, z, mass, floor, shell_x, shell_y = grains.T
        inwards = -(x * shell_x + y * shell_y) / np.hypot(x, y)
        areas = 2 * np.pi * SILO_RADIUS * np.diff(SILO_BANDS)
        pressures = np.histogram(z, SILO_BANDS, weights=inwards)[0] / areas / len(frames)
        rows.append([seed, mass.sum() / len(frames), floor.sum() / (G * mass.sum()), *pressures])
    bands = [f"pressure_{band}" for band in range(len(SILO_BANDS) - 1)]
    return dict(zip(["seed", "mass", "floor_share", *bands], np.array(rows).T, strict=True))


def screw(folder: Path) -> Table:
    """Runs the screw feeder, and names the columns as coulee's series does."""
    for name, mesh in MESHES.items():
        (folder / f"{name}.stl").write_text(as_stl(mesh()), "utf-8")
    run("screw", folder, 1, uniform_sizes(0.009, 0.012, 1400))
    step, torque = np.loadtxt(folder / "torque.txt").T
    behind = np.loadtxt(folder / "behind.txt")[-len(step) :, 1]
    return {"time": 4e-5 * step, "past_mass": behind[0] - behind, "screw_tx": torque}


def dosta_impact(folder: Path) -> Table:
    """The ball's travel in a bed that the release build of coulee pours."""
    coulee, data = ROOT / "target" / "release" / "coulee", folder / "bed.data"
    bed = Program(coulee, "cpu", folder).run("dosta-impact", {})
    subprocess.run([coulee, "export", bed.folder, "--out", data], check=True)
    box = "-0.06 0.06 xlo xhi\n-0.04 0.04 ylo yhi\n-0.01 0.4 zlo zhi"
    text = re.sub(".* xlo xhi\n.*\n.* zlo zhi", box, data.read_text("utf-8"))
    for old, new in [
        ("100000 atoms\n1 atom", "100001 atoms\n2 atom"),
        ("Atoms\n\n", f"Atoms\n\n200000 2 0.02 7200 0 0 {BALL_HEIGHT}\n"),
        ("Velocities\n\n", "Velocities\n\n200000 0 0 -5 0 0 0\n"),
    ]:
        text = text.replace(old, new)
    data.write_text(text, "utf-8")
    run("dosta-impact", folder, 1, "")
    time, height = np.loadtxt(folder / "ball.txt").T
    return {"time": time, "travel": BALL_HEIGHT - height}


CASES = {"silo-at-rest": silo_at_rest, "screw": screw, "dosta-impact": dosta_impact}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=CASES)
    name = parser.parse_args().name
    with tempfile.TemporaryDirectory() as scratch:
        table = CASES[name](Path(scratch))
        version = (Path(scratch) / "log.liggghts").read_text("utf-8").split(",")[0]
    origin = f"# {version.split('Version ')[1]}, by: python3 tests/validation/liggghts.py {name}"
    rows, header = np.column_stack(list(table.values())), f"{origin}\n{','.join(table)}"
    np.savetxt(REFERENCE / f"{name}.csv", rows, "%.5g", ",", header=header, comments="")


if __name__ == "__main__":
    main()
