"""Draws the bodies and spheres of a finished run, far things first."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import tomllib
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, Patch, Polygon

from poses import axes_of, centres_of
from runs import Column, Run, scene_path

# Rows: right, up, and towards the viewer.
VIEW = np.array([[0.906, 0.423, 0], [-0.164, 0.351, 0.922], [0.39, -0.835, 0.388]])
EDGE: dict[str, Any] = {"edgecolor": "0.2", "linewidth": 0.25}
# Faces are cut into tiles about this long, so that they sort rightly among the spheres.
TILE = 0.03

Mark = tuple[float, Patch]


def ball(centre: Column, radius: float, colour: str) -> Mark:
    x, y, depth = VIEW @ centre
    return depth, Circle((x, y), radius, facecolor=colour, **EDGE)


def box(centre: Column, halves: Column) -> Iterator[Mark]:
    """`halves` has a row for each half edge."""
    for axis in range(3):
        out, u, v = np.roll(halves, -axis, axis=0)
        out = out * np.sign(VIEW[2] @ out)
        light = 0.7 + 0.3 * abs(np.array([0.2, 0.45, 0.87]) @ out) / np.linalg.norm(out)
        red, green, blue = light * np.array(to_rgb("lightsteelblue"))
        us, vs = (np.linspace(-1, 1, 2 + int(2 * np.linalg.norm(e) / TILE)) for e in (u, v))
        for i, j in product(range(len(us) - 1), range(len(vs) - 1)):
            corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
            seen = np.array([VIEW @ (centre + out + us[a] * u + vs[b] * v) for a, b in corners])
            yield seen[:, 2].mean(), Polygon(seen[:, :2], color=(red, green, blue), linewidth=0.4)


def body_marks(body: dict[str, Any], series: dict[str, Column], is_open: bool) -> Iterator[Mark]:
    """The marks that draw a body, whose parts must start aligned with the world's axes."""
    keys = ["x", "y", "z", "qw", "qx", "qy", "qz"]
    pose = {key: series[f"{body['name']}_{key}"][[0, -1]] for key in keys}
    (start, end), (first, last) = centres_of(pose), axes_of(pose)
    turn = last @ first.T
    for part in body.get("parts", [body]):
        shape, centre = part["shape"], end + turn @ (part["position"] - start)
        if is_open and (VIEW[2, :2] @ (centre - end)[:2]) > TILE:
            continue
        if shape["type"] == "box":
            yield from box(centre, (turn * shape["size"]).T / 2)
        else:
            for along in np.linspace(-0.5, 0.5, 40 if "length" in shape else 1):
                point = centre + along * shape.get("length", 0) * turn[:, 2]
                yield ball(point, shape["radius"], "tab:red")


def sketch(panel: Axes, run: Run, scene: str, open_front: str = "", around: str = "") -> None:
    """Omits the near sides of the body `open_front`, and spheres far from the body `around`."""
    series = run.table("series")
    bodies = tomllib.loads(scene_path(scene).read_text())["bodies"]
    marks = [mark for it in bodies for mark in body_marks(it, series, it["name"] == open_front)]
    if run.summary["grains"]:
        grains = run.table("final")
        for centre, radius in zip(centres_of(grains), grains["radius"], strict=True):
            if not around or abs(centre[0] - series[f"{around}_x"][-1]) < 0.35:
                marks.append(ball(centre, radius, "wheat"))
    for _, patch in sorted(marks, key=lambda mark: mark[0]):
        panel.add_patch(patch)
    panel.autoscale_view()
    panel.set_aspect("equal")
    panel.set_axis_off()
