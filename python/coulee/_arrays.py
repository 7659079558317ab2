"""Checks the arrays that users give, and lays them out for the native module."""

import difflib
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Table: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by name, each with a row for every grain, contact or sample."""

Reals: TypeAlias = NDArray[np.float64]

# Each key of motion, with its value by default.
MOTION = {
    "position": (0.0, 0.0, 0.0),
    "velocity": (0.0, 0.0, 0.0),
    "angular_velocity": (0.0, 0.0, 0.0),
    "orientation": (1.0, 0.0, 0.0, 0.0),
}
# The keys that give each kind of shape, in the order in which the native module numbers them.
SHAPES = [
    (),
    ("radius",),
    ("radii",),
    ("radius", "length"),
    ("major_radius", "minor_radius"),
    ("scale",),
]
SIZES = list(dict.fromkeys(key for keys in SHAPES for key in keys))


def reals(name: str, values: ArrayLike) -> Reals:
    """The values as an array of floats."""
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as cause:
        raise InputError(f"`{name}` must be an array of numbers: {cause}") from None


def rows(name: str, values: ArrayLike, count: int, width: int) -> Reals:
    """A row of `width` values for each of `count` grains. One row may stand for all."""
    array = reals(name, values)
    row = (width,) if width > 1 else ()
    if array.shape not in (row, (count, *row)) and not array.size == count == 0:
        raise InputError(
            f"`{name}` has the shape {array.shape}; give {(count, *row)}, or {row or 'one number'} for all"
        )
    whole = np.broadcast_to(array, (count, *row)) if count else np.empty(0)
    return np.ascontiguousarray(whole).reshape(count, width)


def grain_ids(ids: ArrayLike) -> NDArray[np.uint64]:
    """The ids of grains, from one or from a list."""
    array = np.atleast_1d(ids)
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(
            f"ids must be a list of whole numbers, not an array of {array.dtype} with the shape "
            f'{array.shape}; to choose by a mask, pass grains["id"][mask]'
        )
    if array.size and array.min() < 0:
        raise InputError(f"there is no grain {array.min()}; ids count from 0")
    return np.ascontiguousarray(array, dtype=np.uint64)


def new_grains(keys: Mapping[str, ArrayLike], place: str = "") -> Reals:
    """A row for each grain: its motion, the number of its kind of shape, and three sizes."""
    known = [*MOTION, *SIZES]
    for key in keys:
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            cure = f"did you mean `{near[0]}`?" if near else f"give {', '.join(known)}"
            raise InputError(f"unknown key `{place}{key}`; {cure}")
    position = reals(f"{place}position", keys["position"])
    count = len(position) if position.ndim > 1 else min(position.size, 1)
    given = [key for key in SIZES if key in keys]
    kind = next((kind for kind, own in enumerate(SHAPES) if set(own) == set(given)), None)
    if kind is None:
        shapes = "; ".join(" and ".join(own) for own in SHAPES[1:])
        raise InputError(
            f"no shape has the sizes `{place}{'` and `'.join(given)}`; give one of: {shapes}"
        )
    motion = [
        rows(place + key, keys.get(key, usual), count, len(usual)) for key, usual in MOTION.items()
    ]
    sizes = [
        rows(place + key, keys[key], count, 3 if key == "radii" else 1) for key in SHAPES[kind]
    ]
    table = np.hstack([*motion, np.full((count, 1), kind), *sizes, np.zeros((count, 3))])
    return np.ascontiguousarray(table[:, :17])


def triangles(keys: Mapping[str, ArrayLike], place: str) -> Reals:
    """The corners of each triangle, from `triangles` alone, or from indices into `vertices`."""
    if "triangles" not in keys:
        raise InputError(
            f"`{place}triangles` is missing; give three indices into `vertices` for each"
        )
    corners = reals(f"{place}triangles", keys["triangles"])
    if "vertices" in keys:
        vertices = reals(f"{place}vertices", keys["vertices"])
        if vertices.ndim != 2 or vertices.shape[1] != 3:
            raise InputError(f"`{place}vertices` has the shape {vertices.shape}; give (n, 3)")
        if not np.isin(corners, np.arange(len(vertices))).all():
            raise InputError(
                f"`{place}triangles` must hold indices of vertices, from 0 to {len(vertices) - 1}"
            )
        corners = vertices[corners.astype(np.int64)]
    if corners.shape[1:] != (3, 3) or not len(corners):
        raise InputError(
            f"`{place}triangles` must have the shape (n, 3) with `vertices`, or (n, 3, 3) without"
        )
    return np.array(corners, order="C")


def flatten(table: Mapping[str, NDArray[Any]]) -> Table:
    """The table with a column for each component of a vector, as pandas needs it.

    `position` becomes `position_x`, `position_y` and `position_z`.
    """
    axes = {3: ["x", "y", "z"], 4: ["w", "x", "y", "z"], 6: ["xx", "yy", "zz", "xy", "yz", "xz"]}
    depth = min((values.ndim for values in table.values()), default=1)
    columns = {}
    for name, values in table.items():
        if values.ndim == depth:
            columns[name] = values.ravel()
        else:
            for index, axis in enumerate(axes[values.shape[-1]]):
                columns[f"{name}_{axis}"] = values[..., index].ravel()
    return columns
