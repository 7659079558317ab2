"""The tests run against the installed package, each in an empty folder."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

import coulee

RADIUS = 0.01
FLOOR = {
    "name": "floor",
    "material": "glass",
    "shape": {"type": "plane", "point": [0, 0, 0], "normal": [0, 0, 1]},
}


def scene_keys(position, **more):
    return {
        "run": {"duration": 0.2},
        "materials": {"glass": {"density": 2500, "friction": 0.4}},
        "grains": [{"material": "glass", "position": position, "radius": RADIUS}],
        "walls": [FLOOR],
    } | more


def lattice(side):
    points = np.indices((side,) * 3).reshape(3, -1).T * 0.025 + 0.015
    return points + np.random.default_rng(1).uniform(-0.002, 0.002, points.shape)


@pytest.fixture(autouse=True, scope="session")
def heeds_ctrl_c():
    """A shell starts a background job with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(params=["reference", "cpu", "gpu"])
def backend(request):
    try:
        coulee.Simulation(coulee.Scene(scene_keys([[0, 0, 1]])), backend=request.param)
    except coulee.DeviceError:
        if "COULEE_REQUIRE_GPU" in os.environ:
            raise
        pytest.skip("there is no GPU adapter")
    return request.param
