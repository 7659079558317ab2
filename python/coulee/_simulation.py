"""A running scene, and a whole run."""

import warnings
from pathlib import Path
from types import TracebackType
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Table
from ._errors import InputError, SimulationWarning
from ._progress import Progress
from ._results import Results
from ._scene import PathLike, Scene, as_toml

Backend: TypeAlias = Literal["auto", "gpu", "cpu", "reference"]

PICTURE_SIZE = (800, 600)


class Simulation:
    """A running scene, which can be read and steered between its steps.

    With `out`, it writes the files of `coulee run` into that folder as it advances; call `finish`
    at the end, or use it in a `with` block. `overwrite`, `resume` and `report` are then the
    program's flags. Without `out`, `resume` may be a checkpoint, or a folder of results, of the same
    scene. `threads=0` is one for each core, and `adapter` is as for `--adapter`.

    Whatever is read is a copy. Bad input raises `InputError`, and changes nothing.
    """

    __module__ = "coulee"

    def __init__(
        self,
        scene: Scene,
        *,
        backend: Backend = "auto",
        threads: int = 0,
        adapter: str = "",
        out: PathLike | None = None,
        overwrite: bool = False,
        resume: bool | PathLike = False,
        report: bool = True,
    ) -> None:
        machine = _machine(scene, backend, threads, adapter)
        self._out = None if out is None else Path(out).absolute()
        checkpoint = None if isinstance(resume, bool) else resume
        if self._out is None and resume is not True:
            self._native = _native.Simulation(scene._whole(), machine, checkpoint)
        elif self._out is not None and checkpoint is None:
            opened = _native.Simulation.recorded(
                scene._whole(), machine, self._out, overwrite, bool(resume), report
            )
            if opened is None:
                raise InputError(
                    f"{out} holds a finished run without a checkpoint; read it with Results"
                )
            self._native = opened
        else:
            raise InputError(
                "give `resume=True` with `out`, or a checkpoint as `resume` without `out`"
            )
        _pass_on_warnings(self._native)

    @property
    def time(self) -> float:
        """The simulated seconds so far."""
        return self._native.standing()[0]

    @property
    def duration(self) -> float:
        """The scene's `run.duration`."""
        return self._native.standing()[1]

    @property
    def backend(self) -> str:
        """The back end in use: gpu, cpu or reference."""
        return self._native.standing()[2]

    @property
    def device(self) -> str:
        """The name of the processor or the adapter in use."""
        return self._native.standing()[3]

    def advance_to(self, time: float) -> None:
        """Simulates up to `time`, and stops exactly there. Other Python threads run meanwhile.

        After Ctrl-C, the simulation stands a little short of where it was heading, and can go on.
        """
        try:
            _advance(self._native, time)
        finally:
            _pass_on_warnings(self._native)

    def sample(self) -> dict[str, float]:
        """The present measurements, keyed as `series.csv` is. Loads are means since the last call."""
        return self._native.sample()

    def grains(self) -> Table:
        """The grains, in the order of their ids.

        The keys are `id`, `position`, `velocity`, `angular_velocity`, `orientation`, `radius`,
        `semi_axes`, `mass`, `material` and `group`, and in a scene with heat `temperature`.
        """
        table, kinds = self._native.grains()
        names = np.array(kinds, dtype=str).reshape(-1, 2)
        kind = table.pop("kind")
        return table | {"material": names[kind, 0], "group": names[kind, 1]}

    def contacts(self) -> Table:
        """The contacts that carry a load: their `normal_force`, and the `friction` on the first end.

        `first` and `second` are the ids of grains. For a body or a wall they are -1, and
        `first_name` or `second_name` has its name.
        """
        table, names = self._native.contacts()
        return table | {key: np.array(names)[table[key]] for key in ("first_name", "second_name")}

    def bodies(self) -> Table:
        """The free bodies: `name`, `position`, `velocity`, `angular_velocity` and `orientation`."""
        return self._native.bodies()

    def joints(self) -> Table:
        """The joints: `name`, `position`, and the mean `force`, `torque`, `effort` and `power`."""
        return self._native.joints()

    def gauge(self, name: str, *, restart: bool = False) -> Table:
        """The means of a grid or triangle gauge, since the start or the last call with `restart`.

        A grid's arrays are indexed by z, y and x.
        """
        return self._native.gauge(name, restart)

    def set(self, key: str, value: object) -> None:
        """Changes a key of the scene from now on. The keys are those of `--set`.

        These can change: `run.duration`, `run.gravity`, a material but for its density, `pairs`, a
        wall's `motions` and `until`, a joint's `motor`, and a source's rate, `velocity`, `from` and
        `until`. A wall or a motor goes on from where it is.
        """
        self._native.set(key, as_toml(key, value))

    def set_grains(
        self,
        ids: ArrayLike,
        *,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        force: ArrayLike | None = None,
        torque: ArrayLike | None = None,
        temperature: ArrayLike | None = None,
    ) -> None:
        """Changes the grains with these ids. Each array has a row for each, or one row for all.

        A force or a torque lasts until it is set again.
        """
        chosen = _arrays.grain_ids(ids)

        def rows(name: str, values: ArrayLike | None, width: int = 3) -> _arrays.Reals | None:
            return None if values is None else _arrays.rows(name, values, len(chosen), width)

        vectors = [
            rows("position", position),
            rows("velocity", velocity),
            rows("angular_velocity", angular_velocity),
            rows("force", force),
            rows("torque", torque),
        ]
        turns = rows("orientation", orientation, 4)
        self._native.set_grains(chosen, vectors, turns, rows("temperature", temperature, 1))

    def add_grains(
        self, *, material: str, position: ArrayLike, group: str | None = None, **keys: ArrayLike
    ) -> NDArray[np.int64]:
        """Adds grains of a material and a group that the scene has, and returns their ids.

        Give spheres a `radius`. Ellipsoids take `radii`, capsules `radius` and `length`, rings
        `major_radius` and `minor_radius`, and clumps `scale`. `velocity`, `angular_velocity` and
        `orientation` are optional.
        """
        return self._native.add_grains(
            material, group, _arrays.new_grains(keys | {"position": position})
        )

    def remove_grains(self, ids: ArrayLike) -> None:
        """Removes the grains with these ids."""
        self._native.remove_grains(_arrays.grain_ids(ids))

    def save(self, path: PathLike) -> None:
        """Writes a checkpoint, which holds all the steering so far."""
        self._native.save(path)

    def finish(self) -> Results:
        """Writes the final grains, the summary and the report into `out`, and opens the results.

        Before the run's duration it also writes a checkpoint, from which the run can be resumed.
        """
        if self._out is None:
            raise InputError("the simulation writes no results; make it with `out`")
        self._native.finish(True)
        _pass_on_warnings(self._native)
        return Results(self._out)

    def picture(self) -> bytes:
        """A picture of the simulation as it stands, as a PNG file. A notebook shows it."""
        return self._native.picture(PICTURE_SIZE)

    def __enter__(self) -> "Simulation":  # noqa: PYI034 (Self needs Python 3.11)
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._native.finish(kind is not KeyboardInterrupt)
        _pass_on_warnings(self._native)

    def __repr__(self) -> str:
        time, duration, backend, _ = self._native.standing()
        return f"<coulee.Simulation at t = {time:.6g} s of {duration:.6g} s, on {backend}>"

    def _repr_png_(self) -> bytes:
        return self.picture()


def run(
    scene: Scene,
    out: PathLike,
    *,
    backend: Backend = "auto",
    threads: int = 0,
    adapter: str = "",
    overwrite: bool = False,
    resume: bool = False,
    report: bool = True,
) -> Results:
    """Does what `coulee run` does, file for file, and opens the results.

    Ctrl-C leaves a checkpoint, from which `resume=True` goes on.
    """
    machine = _machine(scene, backend, threads, adapter)
    folder = Path(out).absolute()
    native = _native.Simulation.recorded(scene._whole(), machine, folder, overwrite, resume, report)
    if native is not None:
        has_ended = False
        try:
            _pass_on_warnings(native)
            _advance(native, native.standing()[1])
            has_ended = True
        finally:
            native.finish(has_ended)
            _pass_on_warnings(native)
    return Results(folder)


def _machine(scene: object, backend: str, threads: int, adapter: str) -> tuple[str, int, str]:
    if not isinstance(scene, Scene):
        raise InputError(
            f"the scene is a {type(scene).__name__}; make it with Scene(...) or Scene.open(...)"
        )
    if threads < 0:
        raise InputError(f"`threads` must be 0 or more, not {threads}")
    return backend, threads, str(adapter)


def _advance(native: _native.Simulation, time: float) -> None:
    progress = Progress(native.standing()[0], time)
    try:
        native.advance_to(time, progress)
    finally:
        progress.clear()


def _pass_on_warnings(native: _native.Simulation) -> None:
    for warning in native.take_warnings():
        warnings.warn(warning, SimulationWarning, stacklevel=3)
