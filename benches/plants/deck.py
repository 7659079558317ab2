"""Restates a scene of this folder for LIGGGHTS, softened as it is usually run."""

import math
from pathlib import Path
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
DRUM_FACETS = 72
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


def drum_mesh(shape: Keys) -> str:
    """A cylinder about the y axis, as STL. LIGGGHTS turns only meshes."""
    angles = np.linspace(0, 2 * math.pi, DRUM_FACETS + 1)
    rim = shape["radius"] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    near, far = ([f"vertex {x} {shape[end][1]} {z}" for x, z in rim] for end in ("from", "to"))
    lines = ["solid drum"]
    for a, b, c, d in zip(near, near[1:], far[1:], far, strict=False):
        for corners in ([a, b, c], [a, c, d]):
            lines += ["facet normal 0 0 0", "outer loop", *corners, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid drum", ""])


def wall_fixes(wall: Keys, folder: Path) -> list[str]:
    """A plane across an axis, or a drum that turns about the y axis."""
    shape = wall["shape"]
    if shape["type"] == "plane":
        axis = int(np.flatnonzero(shape["normal"])[0])
        plane = f"{'xyz'[axis]}plane {shape['point'][axis]}"
        name = f"plane{axis}_{int(shape['normal'][axis] > 0)}"
        return [f"fix {name} all wall/gran {LAW} primitive type 1 {plane}"]
    (folder / "drum.stl").write_text(drum_mesh(shape))
    period = 2 * math.pi / wall["motions"][0]["speed"]
    return [
        "fix drum all mesh/surface file drum.stl type 1",
        f"fix shell all wall/gran {LAW} mesh n_meshes 1 meshes drum",
        f"fix turn all move/mesh mesh drum rotate origin 0 0 0 axis 0 1 0 period {period}",
    ]


def script(scene: Keys, grains: Grains, folder: Path) -> str:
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
        *(fix for wall in scene.get("walls", []) for fix in wall_fixes(wall, folder)),
        f"timestep {duration / steps}",
        f"run {steps}",
        f"write_dump all custom end.dump {' '.join(COLUMNS)}",
    ]
    return "\n".join([*lines, ""])
