"""Beds at rest and in slow motion: their loads, their packing and their slopes."""

from itertools import pairwise

import numpy as np

from page import Outcome, panels
from runs import Program, Settings

G = 9.81
RESISTANCES = [0.0, 0.05, 0.1, 0.2]
SEEDS = [1, 2, 3]


def rises(values: list[float]) -> bool:
    return all(low < high for low, high in pairwise(values))


def janssen(program: Program) -> Outcome:
    figure, axes = panels(("weight, N", "load on the floor, N"), ("wall stress, Pa", "height, m"))
    table, weights, loads = [["Grains", "Weight, N", "On the floor, N", "In each pour"]], [], []
    for count in [300, 600, 1200, 2400, 4800]:
        top = f"[0, 0, {0.9 * count / 4800 + 0.01}]"
        column: Settings = {"grains.0.count": count, "grains.0.region.to": top}
        runs = [program.run("janssen", {**column, "run.seed": seed}) for seed in SEEDS]
        pours = [-run.mean("floor_fz", 2.0) for run in runs]
        weights.append(G * runs[0].series["mass"][-1])
        loads.append(float(np.mean(pours)))
        each = ", ".join(f"{load:.2f}" for load in pours)
        table.append([f"{count:,}", f"{weights[-1]:.1f}", f"{loads[-1]:.2f}", each])
    heights = 0.025 + 0.05 * np.arange(12)
    for stress in ["pressure", "shear"]:
        bands = [f"side_{stress}_{band}" for band in range(12)]
        means = [np.mean([run.mean(band, 2.0) for run in runs]) for band in bands]
        axes[1].plot(means, heights, "o-", label=stress)
    axes[1].legend(fontsize="small")
    trials = np.linspace(0.5, 2, 301)[:, None] * loads[-1]
    misfits = np.abs(trials * (1 - np.exp(-np.array(weights) / trials)) / loads - 1).max(axis=1)
    limit, curve = trials[misfits.argmin(), 0], np.linspace(0, weights[-1])
    axes[0].plot(weights, loads, "o", label="coulee")
    axes[0].plot(curve, limit * (1 - np.exp(-curve / limit)), "k:", label="Janssen's curve")
    table.append(["fitted limit", "", f"{limit:.2f}, to within {misfits.min():.0%}", ""])
    claims = {
        "twice the weight adds under a tenth to the load": loads[-1] < 1.1 * loads[-2],
        "the floor bears under a fifth of the tallest column": loads[-1] < 0.2 * weights[-1],
    }
    return Outcome(figure, table, claims)


def pouring(program: Program) -> Outcome:
    frictions, packings = [0.0, 0.1, 0.3, 1.0], []
    table = [["Friction", "Packing fraction", "Coordination number"]]
    for friction in frictions:
        run = program.run("poured-bed", {"materials.glass.friction": friction})
        packings.append(run.mean("core_packing", 1.4))
        contacts = run.mean("core_coordination", 1.4)
        table.append([f"{friction}", f"{packings[-1]:.3f}", f"{contacts:.2f}"])
    figure, (panel,) = panels(("friction", "packing fraction"))
    panel.plot(frictions, packings, "o-", label="coulee")
    panel.axhline(0.64, color="k", ls=":", label="random close packing")
    claims = {
        "without friction it is within 0.01 of 0.64": abs(packings[0] - 0.64) < 0.01,
        "it falls as friction rises": rises(packings[::-1]),
    }
    return Outcome(figure, table, claims)


def drum(program: Program) -> Outcome:
    figure, axes = panels(("time, s", "lean of the bed, degrees"), ("x, m", "z, m"))
    table = [["Rolling resistance", "Lean, degrees", "Torque, N m", "Weight times arm, N m"]]
    angles, misfits = [], []
    for resistance in RESISTANCES:
        run = program.run("drum", {"materials.glass.rolling_resistance": resistance})
        series = run.series
        lean = np.degrees(np.arctan2(-series["bed_x"], -series["bed_z"]))
        axes[0].plot(series["time"], lean, label=f"rolling resistance {resistance}")
        angles.append(float(lean[series["time"] > 3].mean()))
        torque, moment = run.mean("drum_ty", 3), G * series["mass"][-1] * run.mean("bed_x", 3)
        misfits.append(abs(torque / moment - 1))
        table.append([f"{resistance}", f"{angles[-1]:.1f}", f"{-torque:.3f}", f"{-moment:.3f}"])
    final = run.table("final")
    axes[1].scatter(final["x"], final["z"], s=9, c=np.hypot(final["vx"], final["vz"]))
    axes[1].set_aspect("equal")
    claims = {
        "the bed leans further as rolling resistance rises": rises(angles),
        "the drum's torque balances the weight's within 1%": max(misfits) < 0.01,
    }
    return Outcome(figure, table, claims)


def repose(program: Program) -> Outcome:
    figure, (panel,) = panels(("x, m", "surface, m"))
    table = [["Rolling resistance", "Angle of repose, degrees", "In each pour", "Grains spilt"]]
    angles, edges = [], np.linspace(-0.2, 0.2, 21)
    middles = (edges[1:] + edges[:-1]) / 2
    flanks = (np.abs(middles) > 0.06) & (np.abs(middles) < 0.18)
    for resistance in RESISTANCES:
        material: Settings = {"materials.glass.rolling_resistance": resistance}
        runs = [program.run("heap", {**material, "run.seed": seed}) for seed in SEEDS]
        surfaces = []
        for final in (run.table("final") for run in runs):
            strips = np.digitize(final["x"], edges) - 1
            surfaces.append([final["z"][strips == strip].max(initial=0) for strip in range(20)])
        slopes = np.polyfit(np.abs(middles[flanks]), np.array(surfaces).T[flanks], 1)[0]
        pours = np.degrees(np.arctan(-slopes))
        angles.append(float(pours.mean()))
        panel.plot(middles, np.mean(surfaces, axis=0), label=f"rolling resistance {resistance}")
        each = ", ".join(f"{angle:.1f}" for angle in pours)
        spilt = np.mean([run.series["spilt_count"][-1] for run in runs])
        table.append([f"{resistance}", f"{angles[-1]:.1f}", each, f"{spilt:,.0f}"])
    return Outcome(figure, table, {"the angle rises with rolling resistance": rises(angles)})
