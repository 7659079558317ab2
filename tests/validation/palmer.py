"""The experiments of Palmer et al.: smooth shapes by ReLCP, against clumps and single points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from page import Outcome, panels
from poses import alignment, axes_of, centres_of, core_fraction, links, ring_overlap, rings_of
from runs import Column, Program, Run, Settings

DOUBLING = 1200
TOLERANCE = 0.002


def falls(values: list[float]) -> bool:
    return bool((np.diff(values) < 0).all())


def glancing(program: Program) -> Outcome:
    def path(run: Run) -> Column:
        series = run.series
        angle = 2 * np.arctan2(series["upper_qz"], series["upper_qw"])
        return np.array([series["upper_x"], series["upper_y"], angle])

    def beaded(count: int) -> Run:
        return program.run("glancing", {"bodies.upper.beads": count, "bodies.lower.beads": count})

    steps, beads = [2, 0.2, 0.02, 0.002, 0.0002], [3, 7, 13, 17, 23, 27, 63]
    smooth = {f"h = {step} s": program.run("glancing", {"run.time_step": step}) for step in steps}
    clumps = {f"{count} spheres": beaded(count) for count in beads}
    figure, plots = panels(("x, m", "y, m"), ("x, m", "y, m"))
    best, errors = path(list(smooth.values())[-1]), []
    table = [["", "Error in x, m", "in y, m", "in angle, rad", "Rounds per step", "Most rounds"]]
    for plot, runs in zip(plots, (smooth, clumps), strict=True):
        for name, run in runs.items():
            plot.plot(*path(run)[:2], label=name)
            error = np.sqrt(((path(run) - best) ** 2).mean(axis=1))
            errors.append(float(np.hypot(*error[:2])))
            rounds = [f"{run.per_step('rounds'):.2f}", f"{run.series['rounds'].max():.0f}"]
            table.append([name, *(f"{part:.4f}" for part in error), *rounds])
    plots[1].plot(*best[:2], "k--", lw=0.8)
    plots[1].legend(fontsize="small")
    rough = errors[len(steps) :]
    rounds_taken = [run.series["rounds"].max() for run in smooth.values()]
    claims = {
        "the error falls with the step": falls(errors[: len(steps)]),
        "short steps need one round, and long ones more": rounds_taken[-1] == 1 < rounds_taken[0],
        "13 spheres or more err a tenth as much as 3": max(rough[2:]) < 0.1 * rough[0],
        "a clump's error falls faster than its spheres rise": bool(
            np.polyfit(np.log(beads), np.log(rough), 1)[0] < -1
        ),
    }
    return Outcome(figure, table, claims)


def suspension(program: Program) -> Outcome:
    figure, (counts, times) = panels(("time, s", "constraints"), ("spheres in a clump", "time, s"))
    counts.set(yscale="log")
    # Few grains touch before this, so all the runs share it.
    dilute = program.run("suspension", {"run.duration": 1.5})
    dense = dilute.as_start("smooth") | {"run.duration": 1.0}
    smooth = program.run("suspension", dense, threads=1)
    beads = [3, 7, 13, 17, 23]
    clumps = [program.run("suspension", dense | {"grains.0.beads": n}, threads=1) for n in beads]
    table = [["", "Constraints at the end", "Steps", "Time, s", "Relative time", "Worst overlap"]]
    names = ["ellipsoids", *(f"{count} spheres" for count in beads)]
    seconds = [run.summary["wall_seconds"] for run in (smooth, *clumps)]
    for name, run, spent in zip(names, (smooth, *clumps), seconds, strict=True):
        series = run.series
        counts.plot(1.5 + series["time"], series["constraints"], label=name)
        work = [f"{series['constraints'][-1]:,.0f}", f"{run.summary['steps']:,}", f"{spent:.0f}"]
        table.append(
            [name, *work, f"{spent / seconds[0]:.1f}", f"{run.summary['max_overlap']:.4f}"]
        )
    times.plot(beads, seconds[1:], "o-")
    times.axhline(seconds[0], color="k", ls="--", lw=0.8)
    fine = [run.series["constraints"][-1] for run in clumps[2:]]
    claims = {
        "ellipsoids need fewer constraints than 13 spheres or more": bool(
            smooth.series["constraints"][-1] < min(fine)
        ),
        "no step overlaps by two tolerances": all(
            run.summary["max_overlap"] < 2 * TOLERANCE for run in (smooth, *clumps)
        ),
    }
    return Outcome(figure, table, claims)


def draw_cells(plot: Axes, run: Run, half_width: float) -> None:
    """Draws the cells within `half_width` micrometres of the middle, coloured by direction."""
    cells = run.table("final")
    centres, axes = 1e6 * centres_of(cells)[:, :2], axes_of(cells)[:, :2, 2]
    halves = 0.5e6 * cells["length"][:, None] * axes
    rods = LineCollection(
        list(np.stack([centres - halves, centres + halves], axis=1)),
        array=np.arctan2(axes[:, 1], axes[:, 0]) % np.pi,
        cmap="hsv",
        linewidth=48 / half_width,
        capstyle="round",
    )
    plot.add_collection(rods)
    plot.set(xlim=(-half_width, half_width), ylim=(-half_width, half_width), aspect=1)
    plot.grid(False)


def colony(program: Program) -> Outcome:
    run = program.run("colony", {})
    figure, (counts, whole, middle) = panels(
        ("doubling times", "count"), ("x, µm", "y, µm"), ("x, µm", "y, µm")
    )
    series, summary = run.series, run.summary
    for column, name in (("grains", "cells"), ("constraints", "constraints")):
        counts.semilogy(series["time"] / DOUBLING, series[column], label=name)
    draw_cells(whole, run, 160)
    draw_cells(middle, run, 12)
    header = ["Cells", "Constraints per cell", "Steps", "Rounds per step", "Worst overlap"]
    each = series["constraints"][-1] / summary["grains"]
    row = [f"{summary['grains']:,}", f"{each:.1f}", f"{summary['steps']:,}"]
    row += [f"{run.per_step('rounds'):.2f}", f"{summary['max_overlap']:.3f}"]
    table = [[*header, "Time, s"], [*row, f"{summary['wall_seconds']:,.0f}"]]
    claims = {
        "17 generations make 131,072 cells": summary["grains"] == 2**17,
        "the run holds its tolerance": not summary["warnings"],
    }
    return Outcome(figure, table, claims)


def cells(program: Program) -> Outcome:
    small: Settings = {"run.duration": 11.9 * DOUBLING, "solver.overlap": 0.01}
    shapes: dict[str, Settings] = {"capsules": {}}
    shapes |= {f"{count} spheres": {"grains.0.beads": count} for count in (5, 7)}
    figure, (counts, *pictures) = panels(
        ("doubling times", "constraints"), *[("x, µm", "y, µm")] * 2
    )
    counts.set(yscale="log")
    table = [["", "Constraints at the end", "Time, s", "Alignment within 2 µm", "Within 5 µm"]]
    runs = {name: program.run("colony", small | own, threads=1) for name, own in shapes.items()}
    for name, run in runs.items():
        series, final = run.series, run.table("final")
        counts.plot(series["time"] / DOUBLING, series["constraints"], label=name)
        orders = [f"{alignment(final, reach):.2f}" for reach in (2e-6, 5e-6)]
        work = [f"{series['constraints'][-1]:,.0f}", f"{run.summary['wall_seconds']:.1f}"]
        table.append([name, *work, *orders])
    for picture, name in zip(pictures, ("capsules", "7 spheres"), strict=True):
        draw_cells(picture, runs[name], 28)
        picture.set(title=name)
    smooth, *rough = (run.series["constraints"][-1] for run in runs.values())
    claims = {
        "every colony has 2,048 cells": all(run.summary["grains"] == 2048 for run in runs.values()),
        "capsules need the fewest constraints": bool(smooth < min(rough)),
    }
    return Outcome(figure, table, claims)


def chainmail(program: Program) -> Outcome:
    ways: dict[str, Settings] = {
        "ReLCP": {},
        "single point": {"solver.constraints": "single-point"},
        "32 spheres": {"grains.0.beads": 32},
    }
    figure, (overlaps, *pictures) = panels(("time, s", "overlap"), *[("x, m", "y, m")] * 2)
    overlaps.set(yscale="log", ylim=(1e-7, 1))
    woven = links(rings_of(program.run("chainmail", {"run.duration": 0.004}).table("final")))
    header = ["", "Links kept", "Worst overlap", "Final overlap as smooth rings"]
    table = [[*header, "Speed at the end, m/s", "Width, m"]]
    kept, worst, speed, width = {}, {}, {}, {}
    for name, settings in ways.items():
        run = program.run("chainmail", settings)
        series, final = run.series, run.table("final")
        rings = rings_of(final)
        overlaps.plot(series["time"], series["max_overlap"], label=name)
        kept[name], worst[name] = links(rings), run.summary["max_overlap"]
        speed[name] = np.sqrt((final["vx"] ** 2 + final["vy"] ** 2 + final["vz"] ** 2).mean())
        width[name] = np.ptp(final["y"])
        row = [f"{len(kept[name] & woven)} of {len(woven)}", f"{worst[name]:.4f}"]
        row += [f"{ring_overlap(rings, 0.1):.4f}", f"{speed[name]:.3f}", f"{width[name]:.1f}"]
        table.append([name, *row])
        if name != "single point":
            picture = pictures.pop(0)
            picture.plot(*rings.T[:2], "k", lw=0.6)
            picture.set(title=name, aspect=1, xlim=(-22, 22), ylim=(-10, 10))
    claims = {
        "under ReLCP no ring passes through another": kept["ReLCP"] == woven,
        "ReLCP holds the tolerance": worst["ReLCP"] < TOLERANCE,
        "single points overlap": worst["single point"] > 10 * TOLERANCE,
        "single points jitter": speed["single point"] > 3 * speed["ReLCP"],
        "rings of spheres snag": width["32 spheres"] > 1.2 * width["ReLCP"],
    }
    return Outcome(figure, table, claims)


def packing(program: Program) -> Outcome:
    shapes = {"spheres": [1.0, 1.0, 1.0], "ellipsoids": [1.25, 1.0, 0.8]}
    start: Settings = {"grains.0.count": 3000, "run.duration": 30}
    start |= {"grains.0.region.min": "[-25, -25, -25]", "grains.0.region.max": "[25, 25, 25]"}
    figure, (plot,) = panels(("radius of the core, m", "packing fraction"))
    table, fractions = [["", "Packing fraction", "Coordination number", "Published"]], {}
    for (name, radii), published in zip(shapes.items(), ("0.64", "0.74"), strict=True):
        run = program.run("suspension", start | {"grains.0.shape.radii": str(radii)})
        final, cores = run.table("final"), np.linspace(6, 17, 12)
        plot.plot(cores, [core_fraction(final, core) for core in cores], label=name)
        fractions[name] = core_fraction(final, 11)
        touches = 2 * run.series["contacts"][-1] / 3000
        table.append([name, f"{fractions[name]:.3f}", f"{touches:.1f}", published])
    claims = {
        "spheres pack near 0.64": abs(fractions["spheres"] - 0.64) < 0.015,
        "ellipsoids pack clearly denser": fractions["ellipsoids"] > fractions["spheres"] + 0.05,
    }
    return Outcome(figure, table, claims)
