"""Millions of hard grains with exact Coulomb friction, on any GPU or on the CPU.

Write a `Scene`, and either `run` it into a folder of `Results`, or step and steer it as a
`Simulation`. Units are SI, and z is up.
"""

import os as _os

from ._arrays import Table, flatten
from ._errors import (
    DeviceError,
    Error,
    InputError,
    OutputError,
    SimulationError,
    SimulationWarning,
)
from ._native import VERSION as __version__
from ._results import Results
from ._scene import Scene
from ._simulation import Simulation, run

__all__ = [
    "DeviceError",
    "Error",
    "InputError",
    "OutputError",
    "Results",
    "Scene",
    "Simulation",
    "SimulationError",
    "SimulationWarning",
    "Table",
    "__version__",
    "flatten",
    "run",
]

# With no desktop, Mesa's layer for choosing a display's GPU prints errors that mean nothing.
if not {"XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT"} & _os.environ.keys():
    _os.environ.setdefault("NODEVICE_SELECT", "1")
