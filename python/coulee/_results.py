"""A folder of results."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arrays import Reals, Table
from ._errors import InputError
from ._scene import PathLike


class Results:
    """Reads the folder of a run, of release 1 or later, whether or not it has ended.

    Each table is a dictionary of columns, so `pandas.DataFrame(results.series)` takes it as it is.
    """

    __module__ = "coulee"

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        self._native = _native.Results(self.folder)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """`summary.json`: how the run ended, its totals and its checks."""
        text = self._native.summary()
        if text is None:
            raise InputError(f"the run in {self.folder} has not ended, so it has no summary yet")
        summary: dict[str, Any] = json.loads(text)
        return summary

    @property
    def warnings(self) -> list[str]:
        """The warnings of the run."""
        return self._native.warnings()

    @cached_property
    def series(self) -> Table:
        """`series.csv`, with a row for each sample."""
        return self.table("series")

    @cached_property
    def final(self) -> Table:
        """`final.csv`, with a row for each grain at the end."""
        return self.table("final")

    def table(self, name: str) -> Table:
        """The table `series`, `final`, `contacts`, `residence` or `convergence`."""
        return self._native.table(name)

    @property
    def frame_times(self) -> Reals:
        """The time of each frame."""
        return np.array(self._native.frame_times(), dtype=np.float64)

    def frame(self, number: int) -> Table:
        """The grains of a frame, in the order of their ids. -1 is the last frame."""
        return self._native.frame(self._counted(number))

    def gauge(self, name: str, frame: int | None = None) -> Table:
        """The means of a grid or triangle gauge up to a frame, or by default the last written.

        A grid's arrays are indexed by z, y and x.
        """
        return self._native.gauge(name, None if frame is None else self._counted(frame))

    def _counted(self, number: int) -> int:
        count = len(self.frame_times)
        if not -count <= number < count:
            raise InputError(f"{self.folder} has {count} frames, and so no frame {number}")
        return number % count

    def __reduce__(self) -> tuple[type["Results"], tuple[Path]]:
        return Results, (self.folder,)

    def __repr__(self) -> str:
        return f"coulee.Results({str(self.folder)!r})"
