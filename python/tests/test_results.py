import filecmp
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import lattice, scene_keys

import coulee

GRID = {"name": "bed", "type": "grid", "min": [0, 0, 0], "max": [0.1] * 3, "cells": [1, 2, 3]}
OUTPUT = {"sample_every": 0.05, "frame_every": 0.1, "contacts": True}


def pour():
    return coulee.Scene(scene_keys(lattice(3), output=OUTPUT, gauges=[GRID]))


def files_in(folder):
    return sorted(it.relative_to(folder) for it in Path(folder).rglob("*") if it.is_file())


def test_run_writes_what_the_command_does(backend):
    pour().save("pour.toml")
    command = [Path(sys.executable).with_name("coulee"), "run", "pour.toml", "--backend", backend]
    subprocess.run(command, check=True)
    results = coulee.run(pour(), "out", backend=backend)
    assert files_in("out") == files_in("pour-out")
    _, differing, _ = filecmp.cmpfiles("out", "pour-out", files_in("out"), shallow=False)
    # These hold the scene's name, or timings.
    assert {it.name for it in differing} <= {"report.html", "setup.json", "summary.json"}
    assert results.summary["state_hash"] == coulee.Results("pour-out").summary["state_hash"]


def test_the_command_passes_its_status_on():
    command = [sys.executable, "-m", "coulee", "run", "missing.toml"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, "missing.toml" in ended.stderr) == (2, True)


def test_results_hold_what_the_simulation_showed():
    with coulee.Simulation(pour(), out="out") as simulation:
        simulation.advance_to(0.1)
        assert len(coulee.Results("out").series["time"]) == 3
        sample = simulation.sample()
        simulation.remove_grains([5])
        simulation.advance_to(0.2)
        grains = simulation.grains()
    results = coulee.Results("out")
    series = pd.DataFrame(results.series)
    pd.testing.assert_frame_equal(series, pd.read_csv("out/series.csv"), check_dtype=False)
    assert list(sample) == list(series)
    assert sample["floor_fz"] == pytest.approx(series["floor_fz"][1:3].mean(), rel=1e-5)
    assert np.array_equal(results.final["z"], grains["position"][:, 2])
    assert results.frame_times == pytest.approx([0, 0.1, 0.2])
    assert np.array_equal(results.frame(-1)["id"], grains["id"])
    assert results.frame(-1)["position"] == pytest.approx(grains["position"], abs=1e-7)
    assert results.gauge("bed")["packing"].shape == (3, 2, 1)
    assert len(pd.DataFrame(results.table("contacts"))) == len(simulation.contacts()["first"])
    assert results.summary["outcome"] == "done"
    assert results.summary["mass_balance"]["removed"] == pytest.approx(grains["mass"][0])


def test_a_recording_that_is_left_early_resumes_with_its_steering():
    def steer(simulation):
        simulation.advance_to(0.1)
        simulation.set("run.gravity", [3, 0, -5])

    with coulee.Simulation(pour(), out="whole") as whole:
        steer(whole)
        whole.advance_to(0.2)
    with coulee.Simulation(pour(), out="parted") as parted:
        steer(parted)
    assert coulee.Results("parted").summary["outcome"] == "interrupted"
    resumed = coulee.run(pour(), "parted", resume=True)
    assert resumed.summary["state_hash"] == coulee.Results("whole").summary["state_hash"]
    assert filecmp.cmp("whole/series.csv", "parted/series.csv", shallow=False)


def test_results_are_not_overwritten_unasked():
    coulee.run(pour(), "out", report=False)
    with pytest.raises(coulee.InputError, match="overwrite=True"):
        coulee.run(pour(), "out")


def test_what_is_missing_is_named():
    results = coulee.run(pour(), "out", report=False)
    for read, words in [
        (lambda: coulee.Results("nowhere"), "nowhere"),
        (lambda: results.frame(3), "3 frames"),
        (lambda: results.gauge("silo"), "silo"),
        (lambda: results.table("residence"), "output.residence"),
    ]:
        with pytest.raises(coulee.InputError, match=words):
            read()
