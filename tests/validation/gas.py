"""A freely cooling gas, against Haff's law and against exact hard spheres from the same start."""

import json
from copy import deepcopy
from itertools import product

import numpy as np

from hard_spheres import HardSpheres
from page import Outcome, panels
from runs import Column, Program, Settings

IN_A_ROW = 8
DIAMETER = 0.01
# The root mean square of each component of velocity at the start.
THERMAL_SPEED = 0.5
SOLIDS = [0.05, 0.3]
RESTITUTIONS = [1.0, 0.97, 0.9, 0.7]
# The times of the samples, in mean times between a ball's collisions at the start.
AGES = np.linspace(0, 30, 11)


def collision_time(solids: float) -> float:
    """Enskog's mean time between collisions, with the Carnahan-Starling pair correlation."""
    correlation = (1 - solids / 2) / (1 - solids) ** 3
    return float(np.sqrt(np.pi) * DIAMETER / (24 * solids * correlation * THERMAL_SPEED))


def haff(restitution: float) -> Column:
    return (1 + (1 - restitution**2) * AGES / 6) ** -2


def equilibrium(solids: float, seed: int = 1) -> HardSpheres:
    """Elastic collisions melt a lattice, so that the gas starts as the theory assumes."""
    spacing = DIAMETER * (np.pi / (6 * solids)) ** (1 / 3)
    positions = spacing * (np.array(list(product(range(IN_A_ROW), repeat=3))) + 0.5)
    velocities = np.random.default_rng(seed).normal(size=positions.shape)
    velocities -= velocities.mean(axis=0)
    velocities *= THERMAL_SPEED / velocities.std()
    gas = HardSpheres(DIAMETER, IN_A_ROW * spacing, positions, velocities)
    gas.advance(10 * collision_time(solids), 1.0)
    return gas


def exact_energy(start: HardSpheres, duration: float, restitution: float) -> Column:
    gas, energy = deepcopy(start), [(start.velocities**2).sum()]
    for span in np.diff(AGES) * duration / AGES[-1]:
        gas.advance(span, restitution)
        energy.append((gas.velocities**2).sum())
    return np.array([each / energy[0] for each in energy])


def coulee_energy(
    program: Program, start: HardSpheres, duration: float, restitution: float
) -> Column:
    file, radii = program.scratch / "gas.csv", np.full(len(start.positions), DIAMETER / 2)
    rows = np.column_stack([start.positions, start.velocities, radii])
    np.savetxt(file, rows, delimiter=",", header="x,y,z,vx,vy,vz,radius", comments="")
    settings: Settings = {
        "grains": f'[{{ material = "smooth", file = {json.dumps(str(file))} }}]',
        "materials.smooth.restitution": restitution,
        "domain.max": str([start.side] * 3),
        "run.duration": duration,
        "output.sample_every": duration / (len(AGES) - 1),
    }
    energy = program.run("cooling-gas", settings).table("series")["kinetic_energy"]
    return energy / float(energy[0])


def cooling_gas(program: Program) -> Outcome:
    labels = [(f"collision times, {solids:.0%} solids", "energy left") for solids in SOLIDS]
    figure, axes = panels(*labels)
    table = [["Solids", "e", "Energy left: coulee", "Haff's law", "Exact hard spheres"]]
    claims = {}
    for solids, panel in zip(SOLIDS, axes, strict=True):
        start, duration = equilibrium(solids), AGES[-1] * collision_time(solids)
        for restitution in RESTITUTIONS:
            energy = coulee_energy(program, start, duration, restitution)
            law, exact = haff(restitution), exact_energy(start, duration, restitution)
            (line,) = panel.semilogy(AGES, energy, "o", ms=4, label=f"e = {restitution:g}")
            panel.semilogy(AGES, exact, lw=0.8, color=line.get_color())
            panel.semilogy(AGES, law, "k:")
            ends = (f"{each[-1]:.3f}" for each in (energy, law, exact))
            table.append([f"{solids:.0%}", f"{restitution:g}", *ends])
            case = f"at e = {restitution:g} and {solids:.0%} solids"
            if restitution == 1:
                claims[f"it keeps its energy within 3% {case}"] = np.abs(energy - 1).max() < 0.03
            elif restitution >= 0.9:
                claims[f"it ends within 10% of Haff's law {case}"] = (
                    abs(energy[-1] / law[-1] - 1) < 0.1
                )
            else:
                # Haff's law assumes uncorrelated velocities, which such inelastic balls lose.
                claims[f"it ends within 15% of exact hard spheres {case}"] = (
                    abs(energy[-1] / exact[-1] - 1) < 0.15
                )
    axes[0].plot([], [], "k:", label="Haff's law")
    axes[0].plot([], [], "k", lw=0.8, label="exact hard spheres")
    return Outcome(figure, table, claims)
