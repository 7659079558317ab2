"""The experiments of Anitescu and Tasora on their Algorithm 1."""

import numpy as np

from page import Outcome, panels
from runs import Program, RunFailed, Settings, container

SCENE = "algorithm-1"
DIAMETER = 0.026
STEP = 0.002
ACCELERATED: Settings = {
    "solver.scaling": "exact",
    "solver.warm_start": "slow",
    "solver.momentum": "true",
}


def settled_bed(program: Program) -> Settings:
    return program.run(SCENE, ACCELERATED | {"solver.iterations": 200}).as_start("bead")


def omega(program: Program) -> Outcome:
    one_step = settled_bed(program) | {
        "run.duration": STEP,
        "output.convergence_at": STEP,
        "solver.iterations": 400,
    }
    figure, (changes, objectives) = panels(
        ("iteration", "‖Δγ‖, N s"), ("iteration", "objective from its start, J")
    )
    table = [["ω", "‖Δγ‖ at iteration 40, N s", "at 400", "Residual at 400", "Last ω"]]
    residuals, rises = [], []
    cases = [(0.2, False), (0.5, False), (1, False), (1.4, False), (3, False), (3, True)]
    for factor, guarded in cases:
        name = f"{factor}" + ", safeguarded" * guarded
        settings: Settings = {"solver.omega": factor, "solver.safeguard": str(guarded).lower()}
        try:
            history = program.run(SCENE, one_step | settings).table("convergence")
        except RunFailed as failure:
            if "diverged" not in str(failure):
                raise
            table.append([name, "reported as diverged", "", "", ""])
            continue
        change, residual = history["impulse_change"], history["residual"][-1]
        changes.semilogy(np.where(change > 0, change, np.nan), label=f"ω = {name}")
        objectives.plot(history["objective"])
        figures = (f"{value:.1e}" for value in (change[40], change[-1], residual))
        table.append([name, *figures, f"{history['omega'][-1]:g}"])
        residuals.append(residual)
        rises.append(np.diff(history["objective"]).max())
    claims = {
        "a larger ω converges sooner, up to 1.4": bool(np.all(np.diff(residuals[:4]) < 0)),
        "only the unguarded ω = 3 diverges": len(residuals) == len(cases) - 1,
        "the objective never rises": max(rises) <= 0,
    }
    return Outcome(figure, table, claims)


def iterations(program: Program) -> Outcome:
    bed = settled_bed(program) | {"run.duration": 400 * STEP}
    counts = [10, 20, 40, 80, 160, 320]
    figure, (speeds, overlaps) = panels(
        ("iterations", "speed violation, d/s"), ("iterations", "overlap, d")
    )
    table, claims = [["Iterations", *map(str, counts)]], {}
    for name, solver in {"Algorithm 1": {}, "accelerated": ACCELERATED}.items():
        runs = [program.run(SCENE, bed | solver | {"solver.iterations": n}) for n in counts]
        speed = [run.series["speed_violation"][100:].max() / DIAMETER for run in runs]
        overlap = [run.series["max_overlap"][100:].max() for run in runs]
        speeds.loglog(counts, speed, "o-", label=name)
        overlaps.loglog(counts, overlap, "o-")
        table.append([f"{name}: violation, d/s", *(f"{value:.1e}" for value in speed)])
        table.append([f"{name}: overlap, d", *(f"{value:.1e}" for value in overlap)])
        claims[f"errors fall tenfold over the range, {name}"] = all(
            each[-1] < 0.1 * each[0] for each in (speed, overlap)
        )
    overlaps.plot([40], [0.002], "kv", label="the paper's bound")
    overlaps.legend(fontsize="small")
    return Outcome(figure, table, claims)


def contacts(program: Program) -> Outcome:
    table = [["Spheres", "Loaded contacts", "Step, ms", "µs per contact", "Share in the solver"]]
    counts, seconds = [], []
    for side in [1, 2, 4, 8, 16]:
        box = container(300 * side**2, 0.2 * side, 0.3)
        poured = program.run(SCENE, box | ACCELERATED | {"run.duration": 0.6})
        walls = {key: value for key, value in box.items() if key.startswith("walls")}
        settings = walls | poured.as_start("bead") | {"output.sample_every": 0.1}
        repeats = [
            program.run(SCENE, settings | {"run.duration": 0.1}, threads=1) for _ in range(3)
        ]
        run = min(repeats, key=lambda each: each.per_step("wall_seconds"))
        count, step = run.series["contacts"][-1], run.per_step("wall_seconds")
        counts.append(count)
        seconds.append(step)
        row = [f"{300 * side**2:,}", f"{count:,.0f}", f"{1e3 * step:.2f}"]
        table.append([*row, f"{1e6 * step / count:.2f}", f"{run.solve_seconds / step:.0%}"])
    slope = np.polyfit(np.log(counts), np.log(seconds), 1)[0]
    figure, (times,) = panels(("loaded contacts", "seconds a step"))
    times.loglog(counts, seconds, "o", label=f"measured: exponent {slope:.2f}")
    times.loglog(counts, np.multiply(counts, seconds[2] / counts[2]), "k", lw=0.8, label="linear")
    return Outcome(figure, table, {"time is linear in the contacts": abs(slope - 1) < 0.1})
