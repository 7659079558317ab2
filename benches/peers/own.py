"""coulee's turn. It also makes the bed that all start from."""

import json
import subprocess
from pathlib import Path

import numpy as np

import silo
from silo import Outcome, Pebbles

SETTLING = 1.5


def scene(duration: float, grains: str, is_closed: bool) -> str:
    shapes = [f'type = "box", min = {low}, max = {high}' for low, high in silo.FLOOR]
    for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        point = [x * silo.HALF_WIDTH, y * silo.HALF_WIDTH, 0]
        shapes.append(f'type = "plane", point = {point}, normal = {[-x, -y, 0]}')
    if is_closed:
        shapes.append('type = "plane", point = [0, 0, 0], normal = [0, 0, 1]')
    walls = ", ".join(f'{{ material = "pebble", shape = {{ {shape} }} }}' for shape in shapes)
    return f"""
        run = {{ duration = {duration}, gravity = [0, 0, {-silo.GRAVITY}] }}
        output = {{ sample_every = 0.02 }}
        materials.pebble = {{ density = {silo.DENSITY}, friction = {silo.FRICTION} }}
        sinks = [{{ name = "outlet", below = {silo.SINK} }}]
        walls = [{walls}]
        [[grains]]
        material = "pebble"
        {grains}
    """


def simulate(program: Path, folder: Path, text: str, *settings: str) -> Outcome:
    (folder / "silo.toml").write_text(text)
    options = ["--backend", "cpu", "--threads", "1", "--out", "out", "--overwrite", "--quiet"]
    command = [str(program), "run", "silo.toml", "--no-report", *options, *settings]
    subprocess.run(command, cwd=folder, check=True)
    table = np.genfromtxt(folder / "out/final.csv", delimiter=",", names=True)
    summary = json.loads((folder / "out/summary.json").read_text())
    left = np.stack([table[name] for name in ["x", "y", "z", "radius"]], axis=1)
    return Outcome(summary["wall_seconds"], left)


def settled_bed(program: Path, folder: Path) -> Pebbles:
    """To a tighter tolerance, so that a stiff spring finds little overlap to throw out."""
    half = silo.HALF_WIDTH
    fill = f"""
        count = {silo.COUNT}
        shape = {{ type = "sphere", radius = {silo.RADIUS} }}
        region = {{ type = "box", min = {[-half, -half, 0]}, max = {[half, half, 1.6]} }}
    """
    text = scene(SETTLING, fill, is_closed=True)
    bed = simulate(program, folder, text, "--set", "solver.overlap=0.0005").left
    # Rapier and Chrono keep the order that they are given, and gain from one in space.
    return bed[np.lexsort(np.floor(bed[:, :3] / (2 * silo.RADIUS)).T)]


def drain(program: Path, folder: Path, bed: Pebbles) -> Outcome:
    """The middle one of three runs, since each is so short."""
    np.savetxt(folder / "bed.csv", bed, delimiter=",", header="x,y,z,radius", comments="")
    text = scene(silo.SECONDS, 'file = "bed.csv"', is_closed=False)
    return sorted((simulate(program, folder, text) for _ in range(3)), key=lambda it: it.seconds)[1]
