"""Runs the program on the example scenes, and reads what it wrote."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]

Column = NDArray[np.float64]
Settings = dict[str, str | float]


def scene_path(name: str) -> Path:
    """An example, or a scene that only a validation can complete."""
    return next(ROOT.glob(f"examples/*/{name}.toml"), Path(__file__).with_name(f"{name}.toml"))


class RunFailed(Exception):
    """The program gave up, with this message."""


@dataclass
class Run:
    folder: Path

    def table(self, name: str) -> dict[str, Column]:
        rows = np.genfromtxt(self.folder / f"{name}.csv", delimiter=",", names=True, ndmin=1)
        return {column: rows[column] for column in rows.dtype.names or ()}

    @property
    def series(self) -> dict[str, Column]:
        """The columns of series.csv, without the row at t = 0, which follows no step."""
        return {name: column[1:] for name, column in self.table("series").items()}

    @property
    def summary(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "summary.json").read_text()))

    def mean(self, column: str, since: float) -> float:
        series = self.series
        return float(series[column][series["time"] > since].mean())

    def rate(self, column: str, start: float, end: float) -> float:
        """The slope of a running total between two times."""
        series = self.series
        within = (series["time"] >= start) & (series["time"] <= end)
        return float(np.polyfit(series["time"][within], series[column][within], 1)[0])

    def per_step(self, key: str) -> float:
        return float(self.summary[key] / self.summary["steps"])

    @property
    def solve_seconds(self) -> float:
        """The mean seconds in the sweeps of one step, counting discarded steps too."""
        steps = self.summary["steps"] + self.summary["discarded_steps"]
        return float(self.summary["stage_seconds"]["sweeps"] / steps)

    def as_start(self, material: str) -> Settings:
        """Starts another run from this one's grains."""
        file = json.dumps(str(self.folder / "final.csv"))
        return {"grains.0": f'{{ material = "{material}", file = {file} }}'}


@dataclass
class Program:
    path: Path
    backend: str
    scratch: Path

    def run(self, scene: str, settings: Settings, threads: int | None = None) -> Run:
        folder = Path(tempfile.mkdtemp(prefix=f"{scene}-", dir=self.scratch))
        command = [str(self.path), "run", str(scene_path(scene)), "--no-report"]
        command += ["--quiet", "--backend", self.backend, "--out", str(folder)]
        if threads and self.backend == "cpu":
            command += ["--threads", str(threads)]
        for key, value in settings.items():
            command += ["--set", f"{key}={value}"]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        if ended.returncode != 0:
            raise RunFailed(f"{scene} with {settings}: {ended.stderr}")
        return Run(folder)


def container(count: int, width: float, height: float) -> Settings:
    """Resizes the five planes of a scene, and the fill between them."""
    return {
        "grains.0.count": count,
        "grains.0.region.max": f"[{width}, {width}, {height}]",
        "walls.3.shape.point": f"[{width}, 0, 0]",
        "walls.4.shape.point": f"[0, {width}, 0]",
    }
