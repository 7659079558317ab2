"""The exceptions and the warning of the package."""


class Error(Exception):
    """Any error of coulee's. Its message names the place and the cure."""

    __module__ = "coulee"


class InputError(Error, ValueError):
    """A scene, a file or an argument is wrong. A simulation is left as it was."""

    __module__ = "coulee"


class DeviceError(Error, RuntimeError):
    """The GPU is missing, lost or out of memory."""

    __module__ = "coulee"


class SimulationError(Error, RuntimeError):
    """The simulation cannot go on, or coulee has met a fault of its own."""

    __module__ = "coulee"


class OutputError(Error, OSError):
    """A result could not be written."""

    __module__ = "coulee"


class SimulationWarning(UserWarning):
    """A reason to doubt a result, such as an overlap beyond the tolerance."""

    __module__ = "coulee"
