"""Runs everyday scenes in coulee and in LIGGGHTS from the same grains, each on one thread."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tomllib

import deck
from deck import COLUMNS, Grains

HERE = Path(__file__).resolve().parent
GAS_SPEED = 0.3


def centre(grains: Grains) -> Grains:
    return np.asarray(np.average(grains[:, :3], axis=0, weights=grains[:, 3] ** 3))


def height(grains: Grains) -> float:
    """The height of the centre of mass, in mm."""
    return float(1000 * centre(grains)[2])


def lean(grains: Grains) -> float:
    """The angle of the centre of mass from the bottom of the drum, in degrees."""
    x, _, z = centre(grains)
    return float(np.degrees(np.arctan2(abs(x), -z)))


def warmth(grains: Grains) -> float:
    """The share of the kinetic energy that is left."""
    return float(np.mean(grains[:, 4:] ** 2) / GAS_SPEED**2)


ANSWERS: dict[str, Callable[[Grains], float]] = {
    "drum": lean,
    "drop": height,
    "graded": height,
    "storage": height,
    "gas": warmth,
}


def processor_seconds(command: list[str], folder: Path) -> float:
    before = os.times()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def in_coulee(program: Path, scene: Path, folder: Path, setting: str) -> tuple[float, Grains]:
    command = [str(program), "run", str(scene), "--backend", "cpu", "--threads", "1", "--quiet"]
    command += ["--out", "out", "--overwrite", "--no-report", "--set", setting]
    seconds = processor_seconds([*command, "--set", "output.sample_every=0.1"], folder)
    table = np.genfromtxt(folder / "out/final.csv", delimiter=",", names=True)
    return seconds, np.stack([table[name] for name in COLUMNS], axis=1)


def in_liggghts(scene: Path, folder: Path, grains: Grains) -> tuple[float, Grains]:
    keys = tomllib.loads(scene.read_text())
    (folder / "start.data").write_text(deck.atoms(keys, grains))
    (folder / "in.deck").write_text(deck.script(keys, grains, folder))
    seconds = processor_seconds(["liggghts", "-in", "in.deck"], folder)
    return seconds, np.loadtxt(folder / "end.dump", skiprows=9)


def compare(name: str, program: Path, folder: Path) -> None:
    scene = HERE / f"{name}.toml"
    _, start = in_coulee(program, scene, folder, "run.duration=1e-6")
    spread = GAS_SPEED if name == "gas" else 0
    start[:, 4:] = np.random.default_rng(1).normal(0, spread, (len(start), 3))
    np.savetxt(folder / "start.csv", start, delimiter=",", header=",".join(COLUMNS), comments="")
    listed = f"grains.0={{ material = 'grain', file = '{folder / 'start.csv'}' }}"
    ours, our_end = in_coulee(program, scene, folder, listed)
    theirs, their_end = in_liggghts(scene, folder, start)
    answers = "".join(f"{ANSWERS[name](end):10.4g}" for end in (our_end, their_end))
    print(f"{name:8}{ours:10.1f}{theirs:10.1f}{theirs / ours:7.1f}{answers}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/plants", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"of {list(ANSWERS)}")
    parser.add_argument("--program", type=Path, default=Path("target/release/coulee"))
    arguments = parser.parse_args()
    if unknown := set(arguments.scenes) - set(ANSWERS):
        parser.error(f"there is no scene {unknown.pop()}; choose from {', '.join(ANSWERS)}")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; run `cargo build --release`")
    print(f"{'':8}{'seconds':>20}{'':7}{'answer':>20}")
    print(f"{'':8}{'coulee':>10}{'LIGGGHTS':>10}{'ratio':>7}{'coulee':>10}{'LIGGGHTS':>10}")
    for name in arguments.scenes or ANSWERS:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, arguments.program.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
