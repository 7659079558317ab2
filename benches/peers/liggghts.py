"""LIGGGHTS's turn: Hertz springs with tangential history."""

import math
import re
import subprocess
from pathlib import Path

import numpy as np

import silo
from silo import Outcome, Pebbles

POISSON = 0.3
# With more damping than this, the usual step leaves a bed rattling.
RESTITUTION = 0.3
RAYLEIGH_SHARE = 0.2
LAW = "model hertz tangential history"


def rayleigh_time(modulus: float) -> float:
    wave_speed = math.sqrt(modulus / (2 + 2 * POISSON) / silo.DENSITY)
    return math.pi * silo.RADIUS / (wave_speed * (0.8766 + 0.1631 * POISSON))


def floor_mesh() -> str:
    lines = ["solid floor"]
    for quarter in range(4):
        near, far = (1 + 1j) * 1j**quarter, (1 + 1j) * 1j ** (quarter + 1)
        rim = [near * silo.HALF_WIDTH, far * silo.HALF_WIDTH]
        hole = [near * silo.HALF_HOLE, far * silo.HALF_HOLE]
        for corners in [[hole[0], *rim], [rim[1], *reversed(hole)]]:
            vertices = [f"vertex {corner.real} {corner.imag} 0" for corner in corners]
            lines += ["facet normal 0 0 1", "outer loop", *vertices, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid floor", ""])


def atoms(bed: Pebbles) -> str:
    """Its box ends at the sink, since LIGGGHTS forgets what leaves it."""
    half = silo.HALF_WIDTH + 0.01
    lines = ["A settled bed", "", f"{len(bed)} atoms", "1 atom types"]
    lines += [f"{-half} {half} xlo xhi", f"{-half} {half} ylo yhi"]
    lines += [f"{silo.SINK} {bed[:, 2].max() + 0.3} zlo zhi", "", "Atoms", ""]
    for number, (x, y, z, radius) in enumerate(bed, start=1):
        lines.append(f"{number} 1 {2 * radius} {silo.DENSITY} {x} {y} {z}")
    return "\n".join([*lines, ""])


def script(modulus: float, skin: float) -> str:
    steps = math.ceil(silo.SECONDS / (RAYLEIGH_SHARE * rayleigh_time(modulus)))
    properties = {
        "youngsModulus peratomtype": modulus,
        "poissonsRatio peratomtype": POISSON,
        "coefficientRestitution peratomtypepair 1": RESTITUTION,
        "coefficientFriction peratomtypepair 1": silo.FRICTION,
    }
    planes = [f"{axis}plane {side * silo.HALF_WIDTH}" for axis in "xy" for side in (-1, 1)]
    fixes = [f"property/global {name} {value}" for name, value in properties.items()]
    fixes += [f"wall/gran {LAW} primitive type 1 {plane}" for plane in planes]
    fixes += [f"gravity {silo.GRAVITY} vector 0 0 -1", "nve/sphere"]
    lines = [
        "atom_style granular",
        f"atom_modify map array sort {steps // 50} {4 * silo.RADIUS}",
        "units si",
        "hard_particles yes",
        "boundary f f f",
        "newton off",
        "communicate single vel yes",
        "read_data bed.data",
        f"neighbor {skin} bin",
        "neigh_modify delay 0",
        f"pair_style gran {LAW}",
        "pair_coeff * *",
        *(f"fix f{number} all {fix}" for number, fix in enumerate(fixes)),
        "fix mesh all mesh/surface file floor.stl type 1",
        f"fix floor all wall/gran {LAW} mesh n_meshes 1 meshes mesh",
        "thermo_modify lost ignore",
        f"timestep {silo.SECONDS / steps}",
        f"run {steps}",
        'write_dump all custom left.dump x y z radius modify format "%.9f %.9f %.9f %.9f"',
    ]
    return "\n".join([*lines, ""])


def drain(folder: Path, bed: Pebbles, modulus: float, skin: float) -> Outcome:
    (folder / "bed.data").write_text(atoms(bed))
    (folder / "floor.stl").write_text(floor_mesh())
    log = subprocess.check_output(["liggghts"], input=script(modulus, skin), cwd=folder, text=True)
    timed = re.search(r"Loop time of ([\d.]+)", log)
    if not timed:
        raise RuntimeError(f"LIGGGHTS did not finish:\n{log}")
    return Outcome(float(timed[1]), np.loadtxt(folder / "left.dump", skiprows=9))
