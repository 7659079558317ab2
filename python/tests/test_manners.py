import inspect
import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import nbclient
import nbformat
import numpy as np
import pytest
from conftest import FLOOR, lattice, scene_keys

import coulee

NEVER = 1e5


def endless():
    """A shaken bed, which never sleeps."""
    shaken = FLOOR | {"motions": [{"type": "vibrate", "amplitude": [0, 0, 0.001], "frequency": 30}]}
    keys = scene_keys(lattice(3), walls=[shaken], run={"duration": NEVER})
    return coulee.Scene(keys)


def interrupt_soon():
    """The signal comes from a Python thread, which can run only if the GIL is free."""
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_ctrl_c_leaves_a_simulation_usable(backend):
    simulation = coulee.Simulation(endless(), backend=backend)
    simulation.advance_to(0.01)
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        simulation.advance_to(NEVER)
    reached = simulation.time
    assert 0.01 <= reached < NEVER
    simulation.advance_to(reached + 0.01)
    assert simulation.sample()["time"] == pytest.approx(reached + 0.01)


def test_ctrl_c_leaves_a_run_that_resumes():
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        coulee.run(endless(), "out", backend="cpu")
    summary = coulee.Results("out").summary
    assert summary["outcome"] == "interrupted"
    with coulee.Simulation(endless(), out="out", resume=True, report=False) as resumed:
        assert resumed.time == pytest.approx(summary["time"])


def test_a_warning_is_a_python_warning_at_the_callers_line():
    keys = scene_keys([[0, 0, 0.1]], walls=[], domain={"min": [-1, -1, 0], "max": [1, 1, 1]})
    simulation = coulee.Simulation(coulee.Scene(keys))
    with pytest.warns(coulee.SimulationWarning, match="domain") as caught:
        simulation.advance_to(0.5)
    assert caught[0].filename == __file__


def test_a_failed_run_is_an_exception_and_its_results_say_so():
    ram = FLOOR | {
        "name": "ram",
        "shape": {"type": "plane", "point": [0, 0, 0.03], "normal": [0, 0, -1]},
        "motions": [{"type": "translate", "velocity": [0, 0, -0.5]}],
    }
    scene = coulee.Scene(scene_keys([[0, 0, 0.01]], walls=[FLOOR, ram]))
    with pytest.raises(coulee.SimulationError, match="ram"), pytest.warns(coulee.SimulationWarning):
        coulee.run(scene, "out")
    assert coulee.Results("out").summary["outcome"] == "failed"


def test_a_missing_device_is_an_exception():
    with pytest.raises(coulee.Error, match="no such card"):
        coulee.Simulation(endless(), backend="gpu", adapter="no such card")


def final_heights(scene, out):
    return coulee.run(scene, out, backend="cpu").final["z"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_give_the_same_run(method):
    scene = coulee.Scene(scene_keys(lattice(3)))
    here = final_heights(scene, "here")
    with multiprocessing.get_context(method).Pool(2) as pool:
        there = pool.starmap_async(coulee.run, [(scene, "one"), (scene, "two")]).get(300)
    assert all(np.array_equal(results.final["z"], here) for results in there)


def test_a_notebook_shows_a_bar_and_a_picture():
    endless().save("bed.toml")
    code = """
import coulee, os, signal, threading
simulation = coulee.Simulation(coulee.Scene.open("bed.toml"))
threading.Timer(2.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    simulation.advance_to(simulation.duration)
except KeyboardInterrupt:
    pass
simulation
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    shown = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            shown.append(dict(message["content"].get("data", {})))
            return super().process_message(message, *rest)

    Client(notebook).execute()
    assert any("<progress" in it.get("text/html", "") for it in shown)
    assert any("image/png" in it for it in shown)


def test_the_stubs_match_the_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "coulee._native"], check=True)


def test_everything_public_has_a_docstring():
    items = [
        getattr(coulee, name) for name in coulee.__all__ if name not in ("__version__", "Table")
    ]
    for kind in (coulee.Scene, coulee.Simulation, coulee.Results):
        items += [it for name, it in inspect.getmembers(kind) if not name.startswith("_")]
    assert [it for it in items if not it.__doc__] == []
