"""The turns of Rapier and Chrono, whose drivers are programs of their own.

A driver reads the case as JSON, and prints its seconds and the pebbles that are left in the same way.
"""

import json
import subprocess
from pathlib import Path

import numpy as np

import silo
from silo import Outcome, Pebbles

HERE = Path(__file__).resolve().parent
NATIVE = 'build.rustflags = ["-C", "target-cpu=native"]'


def drive(command: list[str | Path], bed: Pebbles) -> Outcome:
    case = {
        "pebbles": bed.tolist(),
        "blocks": silo.FLOOR + silo.SIDES,
        "density": silo.DENSITY,
        "friction": silo.FRICTION,
        "gravity": silo.GRAVITY,
        "sink": silo.SINK,
        "seconds": silo.SECONDS,
    }
    printed = subprocess.check_output(command, input=json.dumps(case), text=True)
    seconds, left = json.loads(printed.splitlines()[-1])
    return Outcome(seconds, np.array(left))


def rapier(bed: Pebbles) -> Outcome:
    """Built for this processor, since Rapier does not choose its instructions as it runs."""
    places = ["--manifest-path", HERE / "rapier/Cargo.toml", "--target-dir", HERE / "rapier/target"]
    options = ["--quiet", "--release", "--locked", "--config", NATIVE, *map(str, places)]
    return drive(["cargo", "run", *options], bed)


def chrono(python: Path, bed: Pebbles) -> Outcome:
    return drive([python, HERE / "chrono_driver.py"], bed)
