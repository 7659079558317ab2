"""The shaker of Anitescu and Tasora, and Tasora's walking robot."""

import numpy as np

from page import Outcome, panels
from poses import centres_of
from runs import Program, Settings
from sketch import sketch

BODY_LENGTH = 0.4
INTRUDER_RADIUS = 0.052
# The examples have the default contact, and the papers solve the rigid problem.
RIGID: Settings = {"solver.contact": "rigid"}


def shaker(program: Program) -> Outcome:
    figure, axes = panels(("time, s", "top of the ball, m"), ("", ""))
    run = program.run("shaker", RIGID)
    series, grains = run.table("series"), run.table("final")
    floor = series["box_z"] - series["box_z"][0]
    # The top layer holds about a fifth of the spheres, so this is its middle.
    surface = np.quantile(centres_of(grains)[:, 2], 0.9) + grains["radius"][0] - floor[-1]
    table, tops = [["Ball", "Top at the start, mm", "In the last second, mm"]], []
    for name in "abc":
        top = series[f"intruder_{name}_z"] + INTRUDER_RADIUS - floor
        axes[0].plot(series["time"], top, label=name)
        tops.append(top[series["time"] > series["time"][-1] - 1].mean())
        table.append([name, f"{1000 * top[0]:.0f}", f"{1000 * tops[-1]:.0f}"])
    axes[0].axhline(surface, color="k", linestyle=":", label="the bed's surface")
    table.append(["the bed's surface", "", f"{1000 * surface:.0f}"])
    sketch(axes[1], run, "shaker", open_front="box")
    claims = {
        "all three balls break the surface": min(tops) > surface,
        "overlap stays under 0.002": run.summary["max_overlap"] < 0.002,
    }
    return Outcome(figure, table, claims)


def robot(program: Program) -> Outcome:
    figure, axes = panels(("time, s", "walked, body lengths"), ("", ""), ("", ""))
    table = [["Ground", "Time, s", "Distance, body lengths", "Worst tilt", "Mean motor power, W"]]
    claims = {}
    grounds = {"a floor": "robot", "gravel": "robot-on-gravel"}
    for (ground, scene), panel in zip(grounds.items(), axes[1:], strict=True):
        run = program.run(scene, RIGID)
        series = run.series
        walked = np.abs(series["chassis_x"]) / BODY_LENGTH
        tilt = 2 * np.degrees(np.arcsin(np.hypot(series["chassis_qx"], series["chassis_qy"]).max()))
        power = sum(column.mean() for name, column in series.items() if name.endswith("_power"))
        axes[0].plot(series["time"], walked, label=f"on {ground}")
        sketch(panel, run, scene, around="chassis")
        table.append(
            [
                ground,
                f"{series['time'][-1]:.0f}",
                f"{walked[-1]:.1f}",
                f"{tilt:.1f}°",
                f"{power:.1f}",
            ]
        )
        claims[f"it walks two body lengths on {ground}, upright"] = walked[-1] > 2 and tilt < 20
    return Outcome(figure, table, claims)
