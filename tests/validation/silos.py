"""Discharge from silos, against other codes, Beverloo's law and a measurement."""

import json

import numpy as np

from page import Outcome, panels
from runs import Program, Settings

G = 9.81
# Grains/s from 0.5 to 3 s after the gate opens, in the reruns of Dosta et al.'s silo in the
# repository computational-chemical-engineering/peclet-examples.
DOSTA_RERUNS = {"60 mm": {"LIGGGHTS": 24_629, "MUSEN": 24_377}, "40 mm": {"MUSEN": 7_738}}


def dosta(program: Program) -> Outcome:
    small: Settings = {
        "walls.cone.shape.to": "[0, 0, -0.08]",
        "walls.cone.shape.radii": "[0.1, 0.02]",
        "walls.gate.shape.point": "[0, 0, -0.08]",
    }
    timed: Settings = {"run.duration": 3.5}
    figure, (panel,) = panels(("time since opening, s", "grains in the silo"))
    table, claims = [["Outlet", "Grains/s: coulee", "LIGGGHTS", "MUSEN", "Worst overlap"]], {}
    for name, settings in [("60 mm", {}), ("40 mm", small)]:
        run, reruns = program.run("dosta-silo", settings | timed), DOSTA_RERUNS[name]
        rate, series = run.rate("outlet_count", 1.0, 3.5), run.series
        time, left = series["time"] - 0.5, 100_000 - series["outlet_count"]
        panel.plot(time, left, label=name)
        start = np.interp(0.5, time, left)
        panel.plot([0.5, 3], [start, start - 2.5 * reruns["MUSEN"]], "k:")
        theirs = (f"{reruns[code]:,}" if code in reruns else "" for code in ["LIGGGHTS", "MUSEN"])
        table.append([name, f"{rate:,.0f}", *theirs, f"{run.summary['max_overlap']:.4f}"])
        claims[f"the rate through {name} is within 3% of each rerun's"] = all(
            abs(rate / rerun - 1) < 0.03 for rerun in reruns.values()
        )
    panel.plot([], [], "k:", label="MUSEN's slope")
    return Outcome(figure, table, claims)


def beverloo(program: Program) -> Outcome:
    diameter, outlets = 0.006, np.array([6.0, 8.0, 10.0, 12.0])
    filled = program.run("flat-silo", {})
    start: Settings = {"grains.0": f"{{ checkpoint = {json.dumps(str(filled.folder))} }}"}
    start |= {"walls.gate.until": 0, "run.duration": 2.0}
    figure, axes = panels(("time, s", "grains discharged"), ("(D - 1.5 d) / d", "grains/s"))
    table, rates, drifts = [["Outlet, d", "Grains/s", "Late rate / early rate"]], [], []
    for outlet in outlets:
        radii = f"[{outlet * diameter / 2}, 0.08]"
        run = program.run("flat-silo", start | {"walls.floor.shape.radii": radii})
        rates.append(run.rate("outlet_count", 0.4, 2.0))
        drifts.append(run.rate("outlet_count", 1.2, 2.0) / run.rate("outlet_count", 0.4, 1.2))
        axes[0].plot(run.series["time"], run.series["outlet_count"], label=f"D = {outlet:.0f} d")
        table.append([f"{outlet:.0f}", f"{rates[-1]:,.0f}", f"{drifts[-1]:.2f}"])
    power = np.polyfit(np.log(outlets - 1.5), np.log(rates), 1)[0]
    slope, start_of_line = np.polyfit(outlets, np.array(rates) ** 0.4, 1)
    # Beverloo's constant assumes the bulk density of a packing fraction of 0.6.
    constant = slope**2.5 * (np.pi / 6) / (0.6 * np.sqrt(G / diameter))
    axes[1].loglog(outlets - 1.5, rates, "o")
    axes[1].loglog(outlets - 1.5, rates[-1] * ((outlets - 1.5) / 10.5) ** 2.5, "k:")
    table.append(["power of D - 1.5 d", f"{power:.2f}", ""])
    table.append(["Beverloo's C and k", f"{constant:.2f} and {-start_of_line / slope:.2f}", ""])
    claims = {"the rate goes as the 5/2 power, within 0.15": abs(power - 2.5) < 0.15}
    misses = {"it holds within 5% as the head falls": all(abs(it - 1) < 0.05 for it in drifts)}
    return Outcome(figure, table, claims, misses)


def slot(program: Program) -> Outcome:
    run = program.run("slot-hopper", {})
    time, share = run.series["time"] - 1.0, run.series["outlet_count"] / 140
    start, end = np.interp([10, 80], share, time + 1.0)
    rate = run.rate("outlet_count", start, end) / 140
    figure, (panel,) = panels(("time since opening, s", "discharged, %"))
    panel.plot(time, share, label="coulee")
    panel.plot([start - 1, start - 1 + 70 / 19.2], [10, 80], "k:", label="measured slope")
    table = [
        ["", "From 10% to 80%, %/s", "Out after 6 s, %"],
        ["measured", "19.2", "94"],
        ["coulee", f"{rate:.1f}", f"{share[-1]:.0f}"],
    ]
    return Outcome(figure, table, {"within 10% of the measured rate": abs(rate / 19.2 - 1) < 0.1})


def side_opening(program: Program) -> Outcome:
    run = program.run("side-opening", {})
    series, summary = run.series, run.summary
    figure, axes = panels(("time, s", "grains"), ("time, s", "worst overlap, diameters"))
    axes[0].plot(series["time"], series["grains"], label="in the box")
    axes[0].plot(series["time"], series["outlet_count"], label="left")
    axes[1].plot(series["time"], series["max_overlap"])
    flowing = run.mean("max_overlap", 3.0)
    step = 1e3 * summary["wall_seconds"] / summary["steps"]
    table = [
        ["Peak grains", "Grains/s out", "Overlap in the flow", "Worst overlap", "ms per step"],
        [
            f"{series['grains'].max():,.0f}",
            f"{run.rate('outlet_count', 3.0, 4.0):,.0f}",
            f"{flowing:.4f}",
            f"{summary['max_overlap']:.4f}",
            f"{step:.1f}",
        ],
    ]
    claims = {
        "all 50,000 are fed": series["cascade_count"][-1] == 50_000,
        "the run raises no warning": not summary["warnings"],
    }
    return Outcome(figure, table, claims)
