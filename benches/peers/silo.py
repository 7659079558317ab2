"""The case that every program runs, and the judge of what each leaves behind."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A row for each pebble: x, y, z and radius.
Pebbles = NDArray[np.float64]
# The lowest and the highest corner.
Block = tuple[list[float], list[float]]

COUNT = 8000
RADIUS = 0.03
DENSITY = 1800.0
FRICTION = 0.6
GRAVITY = 9.81
SECONDS = 1.0

HALF_WIDTH = 0.6
HALF_HOLE = 0.21
HEIGHT = 2.5
# The floor is thin, so that its hole is no pipe.
PLATE = 0.002
WALL = 0.2
SINK = -0.3


@dataclass
class Outcome:
    """`seconds` leaves out setting up and writing results."""

    seconds: float
    left: Pebbles


def frame(inner: float, bottom: float, top: float) -> list[Block]:
    """Four blocks round a square opening."""
    outer = HALF_WIDTH + WALL
    return [
        ([-outer, inner, bottom], [outer, outer, top]),
        ([-outer, -outer, bottom], [outer, -inner, top]),
        ([inner, -inner, bottom], [outer, inner, top]),
        ([-outer, -inner, bottom], [-inner, inner, top]),
    ]


FLOOR = frame(HALF_HOLE, -PLATE, 0.0)
SIDES = frame(HALF_WIDTH, -WALL, HEIGHT)


def worst_overlap(pebbles: Pebbles) -> float:
    """In diameters, over all pairs and the walls. It trusts no program's own contacts."""
    centres, radii = pebbles[:, :3], pebbles[:, 3]
    depth = 0.0
    for index, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        distances = np.linalg.norm(centres[:index] - centre, axis=1)
        depth = np.max(radii[:index] + radius - distances, initial=depth)
    # The floor is judged as its top face, which is all that a mesh has of it.
    for low, high in SIDES + frame(HALF_HOLE, 0.0, 0.0):
        distances = np.linalg.norm(centres - np.clip(centres, low, high), axis=1)
        depth = np.max(radii - distances, initial=depth)
    return float(depth / (2 * RADIUS))
