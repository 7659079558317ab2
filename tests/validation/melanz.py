"""The experiments of Melanz et al.: the relaxed law against the anti-relaxed one, by APGD."""

import numpy as np

from page import Outcome, panels
from runs import Column, Program, Run, Settings, container

GRAVITY = 9.81
LAWS = {"relaxed": "relaxed", "anti-relaxed": "coulomb"}


def under_both_laws(program: Program, scene: str, settings: Settings) -> dict[str, Run]:
    return {
        name: program.run(scene, settings | {"solver.friction": law}) for name, law in LAWS.items()
    }


def ball(program: Program) -> Outcome:
    def exact_speed(time: Column) -> Column:
        return np.maximum(2 - 0.2 * GRAVITY * time, 10 / 7)

    figure, (speeds, heights) = panels(
        ("time, s", "speed and spin × radius, m/s"), ("time, s", "height above the floor, mm")
    )
    time = np.linspace(0, 0.6, 601)
    speeds.plot(time, exact_speed(time), "k", lw=0.8, label="closed form")
    speeds.plot(time, 2.5 * (2 - exact_speed(time)), "k", lw=0.8)
    table = [
        ["", "First normal impulse, N s", "Rolls at, m/s", "Worst speed error, m/s", "Hop, mm"],
        ["closed form", "0.0981", "1.4286", "0", "0"],
    ]
    errors, hops = {}, {}
    for name, run in under_both_laws(program, "ball", {}).items():
        series = run.series
        time, height = series["time"], 1000 * (series["ball_z"] - 1)
        (line,) = speeds.plot(time, series["ball_vx"], ".", ms=4, label=name)
        speeds.plot(time, series["ball_wy"], ".", ms=4, color=line.get_color())
        heights.plot(time, height)
        errors[name], hops[name] = np.abs(series["ball_vx"] - exact_speed(time)).max(), height.max()
        impulse, speed = -0.01 * series["floor_fz"][0], series["ball_vx"][-1]
        table.append(
            [name, f"{impulse:.4f}", f"{speed:.4f}", f"{errors[name]:.1e}", f"{hops[name]:.2f}"]
        )
    claims = {
        "the anti-relaxed ball follows the closed form": errors["anti-relaxed"] < 1e-4,
        "only the relaxed ball leaves the floor": hops["anti-relaxed"] < 0.01 < hops["relaxed"],
    }
    return Outcome(figure, table, claims)


def settling(program: Program, scene: str, mass: float) -> Outcome:
    figure, (forces, errors) = panels(
        ("time, s", "force on the container / weight"), ("time, s", "complementarity error, J")
    )
    forces.set(yscale="log")
    errors.set(yscale="log")
    header = ["", "Load / weight, last 0.3 s", "Within 10% from, s", "Worst error, J"]
    table = [[*header, "Mean error, J", "Mean iterations", "Steps at the cap"]]
    worst, mean, claims = {}, {}, {}
    for name, run in under_both_laws(program, scene, {}).items():
        series = run.series
        time, error = series["time"], series["complementarity_error"]
        load = -series["container_fz"] / (mass * GRAVITY)
        forces.plot(time, load, lw=0.8, label=name)
        errors.plot(time, np.where(error > 0, error, np.nan), lw=0.8)
        final, settled = load[time > time[-1] - 0.3].mean(), time[np.abs(load - 1) > 0.1][-1]
        worst[name], mean[name] = error.max(), error.mean()
        row = [name, f"{final:.3f}", f"{settled:.2f}", f"{worst[name]:.1e}", f"{mean[name]:.1e}"]
        capped = f"{run.per_step('unconverged_steps'):.0%}"
        table.append([*row, f"{run.per_step('iterations'):.0f}", capped])
        claims[f"the container comes to carry the weight, {name}"] = abs(final - 1) < 0.02
    forces.set_ylim(bottom=0.01)
    gains = [each["relaxed"] / each["anti-relaxed"] for each in (worst, mean)]
    table.append(["ratio", "", "", *(f"{gain:,.0f}" for gain in gains), "", ""])
    claims["anti-relaxation cuts the error a hundredfold"] = min(gains) >= 100
    return Outcome(figure, table, claims)


def filling(program: Program) -> Outcome:
    return settling(program, "filling", 1000)


def compaction(program: Program) -> Outcome:
    return settling(program, "compaction", 5000)


def scaling(program: Program) -> Outcome:
    counts = [10, 30, 100, 300, 1000, 4000, 16000]
    worst: dict[str, list[float]] = {name: [] for name in LAWS}
    effort: dict[str, list[float]] = {name: [] for name in LAWS}
    header = ["Spheres", "Worst error, J: relaxed", "anti-relaxed", "Mean iterations: relaxed"]
    table = [[*header, "anti-relaxed", "Steps at the cap: relaxed", "anti-relaxed"]]
    for count in counts:
        size = (count / 1000) ** (1 / 3)
        runs = under_both_laws(program, "filling", container(count, 22 * size, 36 * size))
        for name, run in runs.items():
            worst[name].append(run.series["complementarity_error"].max())
            effort[name].append(run.per_step("iterations"))
        row = [f"{count:,}", *(f"{worst[name][-1]:.1e}" for name in LAWS)]
        row += [f"{effort[name][-1]:.0f}" for name in LAWS]
        table.append(row + [f"{run.per_step('unconverged_steps'):.0%}" for run in runs.values()])
    figure, (errors, iterations) = panels(
        ("spheres", "worst complementarity error, J"), ("spheres", "mean iterations")
    )
    for name in LAWS:
        errors.loglog(counts, worst[name], "o-", label=name)
        iterations.loglog(counts, effort[name], "o-")
    gains = np.divide(worst["relaxed"], worst["anti-relaxed"])
    claims = {
        "the error grows with the count": all(each[-1] > each[0] for each in worst.values()),
        "the anti-relaxed error is a hundred times lower": bool(gains.min() >= 100),
        "anti-relaxation costs iterations": effort["anti-relaxed"][-1] > effort["relaxed"][-1],
    }
    return Outcome(figure, table, claims)
