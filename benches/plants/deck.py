"""Restates a scene of this folder for LIGGGHTS, softened as it is usually run."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = dict[str, Any]
# A row for each grain, with the values of COLUMNS.
Grains = NDArray[np.float64]
COLUMNS = ["x", "y", "z", "radius", "vx", "vy", "vz"]

MODULUS = 1e7
POISSON = 0.3
RAYLEIGH_SHARE = 0.2
LAW = "model hertz tangential history"


def atoms(scene: Keys, grains: Grains) -> str:
    domain, density = scene["domain"], scene["materials"]["grain"]["density"]
    lines = ["The start", "", f"{len(grains)} atoms", "1 atom types"]
    for index, axis in enumerate("xyz"):
        lines.append(f"{domain['min'][index]} {domain['max'][index]} {axis}lo {axis}hi")
    places, speeds = ["", "Atoms", ""], ["", "Velocities", ""]
    for number, (x, y, z, radius, vx, vy, vz) in enumerate(grains, start=1):
        places.append(f"{number} 1 {2 * radius} {density} {x} {y} {z}")
        speeds.append(f"{number} {vx} {vy} {vz} 0 0 0")
    return "\n".join([*lines, *places, *speeds, ""])


def primitive(wall: Keys) -> str:
    """A plane across an axis, or a drum that turns about the y axis."""
    shape = wall["shape"]
    if shape["type"] == "plane":
        axis = int(np.flatnonzero(shape["normal"])[0])
        return f"{'xyz'[axis]}plane {shape['point'][axis]}"
    rim_speed = wall["motions"][0]["speed"] * shape["radius"]
    return f"ycylinder {shape['radius']} 0 0 shear x {rim_speed}"


def script(scene: Keys, grains: Grains) -> str:
    material, duration = scene["materials"]["grain"], scene["run"]["duration"]
    finest = grains[:, 3].min()
    wave_speed = math.sqrt(MODULUS / (2 + 2 * POISSON) / material["density"])
    rayleigh_time = math.pi * finest / (wave_speed * (0.8766 + 0.1631 * POISSON))
    steps = math.ceil(duration / (RAYLEIGH_SHARE * rayleigh_time))
    periodic = scene["domain"].get("periodic", [])
    fixes = [
        f"property/global youngsModulus peratomtype {MODULUS}",
        f"property/global poissonsRatio peratomtype {POISSON}",
        f"property/global coefficientRestitution peratomtypepair 1 {material['restitution']}",
        f"property/global coefficientFriction peratomtypepair 1 {material['friction']}",
        *(f"wall/gran {LAW} primitive type 1 {primitive(it)}" for it in scene.get("walls", [])),
        f"gravity {-scene['run'].get('gravity', [0, 0, -9.81])[2]} vector 0 0 -1",
        "nve/sphere",
    ]
    lines = [
        "atom_style granular",
        f"atom_modify map array sort 1000 {4 * finest}",
        "units si",
        "boundary " + " ".join("p" if axis in periodic else "f" for axis in "xyz"),
        "newton off",
        "communicate single vel yes",
        "read_data start.data",
        f"neighbor {0.6 * finest} bin",
        f"neigh_modify delay 0 binsize {3 * finest}",
        f"pair_style gran {LAW}",
        "pair_coeff * *",
        *(f"fix f{number} all {fix}" for number, fix in enumerate(fixes)),
        f"timestep {duration / steps}",
        f"run {steps}",
        f"write_dump all custom end.dump {' '.join(COLUMNS)}",
    ]
    return "\n".join([*lines, ""])
