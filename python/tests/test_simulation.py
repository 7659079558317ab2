import numpy as np
import pandas as pd
import pytest
from conftest import FLOOR, RADIUS, lattice, scene_keys

import coulee

G = 9.81


def test_edits_follow_newton_and_arrays_are_copies(backend):
    scene = coulee.Scene(scene_keys([[x, 0, 10] for x in range(3)]))
    simulation = coulee.Simulation(scene, backend=backend)
    before = simulation.grains()
    simulation.set_grains([2, 1], force=[[0, 0, 0], [0, 0, G * before["mass"][1]]])
    simulation.set_grains(1, velocity=[0, 0.5, 0])
    simulation.remove_grains(0)
    simulation.advance_to(0.2)
    new = simulation.add_grains(material="glass", position=[5, 0, 10], radius=RADIUS / 2)
    simulation.advance_to(0.3)
    after = simulation.grains()
    assert list(after["id"]) == [1, 2, *new]
    assert list(after["material"]) == ["glass"] * 3
    assert after["mass"][2] == pytest.approx(before["mass"][0] / 8)
    expected = [[0, 0.5, 0], [0, 0, -0.3 * G], [0, 0, -0.1 * G]]
    assert after["velocity"] == pytest.approx(np.array(expected), abs=1e-4)
    assert not before["velocity"].any()


def test_a_steered_run_resumes_to_the_bit(backend):
    scene = coulee.Scene(scene_keys(lattice(3)))
    whole = coulee.Simulation(scene, backend=backend)
    whole.set_grains(np.arange(27), force=[0.05, 0, 0])
    whole.advance_to(0.1)
    whole.set("walls.floor.motions", [{"type": "translate", "velocity": np.array([0, 0, 0.1])}])
    whole.save("steered")
    resumed = coulee.Simulation(scene, backend=backend, resume="steered")
    for simulation in (whole, resumed):
        simulation.advance_to(0.3)
    assert np.array_equal(whole.grains()["position"], resumed.grains()["position"])
    assert whole.grains()["position"][:, 2].min() == pytest.approx(0.03, abs=1e-4)


def test_every_table_goes_into_pandas():
    arm = {"name": "arm", "material": "glass", "position": [1, 0, 1], "mass": 2}
    hinge = {"name": "hinge", "type": "revolute", "bodies": ["arm", "world"], "axis": [0, 0, 1]}
    cell = {"name": "bed", "type": "grid", "min": [-1, -1, 0], "max": [1, 3, 1], "cells": [1, 2, 1]}
    keys = scene_keys(
        [[0, 0, RADIUS]],
        bodies=[arm | {"shape": {"type": "sphere", "radius": 0.02}}],
        joints=[hinge | {"point": [1, 0, 1], "motor": {"speed": 2.0}}],
        gauges=[cell],
    )
    simulation = coulee.Simulation(coulee.Scene(keys))
    simulation.advance_to(0.5)
    tables = [simulation.grains(), simulation.contacts(), simulation.bodies(), simulation.joints()]
    grains, contacts, bodies, joints = (pd.DataFrame(coulee.flatten(it)) for it in tables)
    assert contacts["second_name"].tolist() == ["floor"]
    assert contacts["normal_force"][0] == pytest.approx(G * grains["mass"][0], rel=0.01)
    assert bodies["angular_velocity_z"][0] == pytest.approx(2, rel=1e-3)
    assert joints["position"][0] == pytest.approx(1, rel=1e-2)
    assert joints["force_z"][0] == pytest.approx(2 * G, rel=1e-2)
    cells = pd.DataFrame(coulee.flatten(simulation.gauge("bed")))
    assert cells["packing"].tolist() == pytest.approx([np.pi / 3 * RADIUS**3, 0], rel=1e-3)


def test_nothing_is_a_fine_thing_to_edit():
    simulation = coulee.Simulation(coulee.Scene(scene_keys([[0, 0, 1]])))
    simulation.set_grains([], velocity=np.empty((0, 3)))
    assert len(simulation.add_grains(material="glass", position=[], radius=RADIUS)) == 0
    simulation.remove_grains([0])
    simulation.advance_to(0.1)
    assert simulation.grains()["position"].shape == (0, 3)
    assert simulation.contacts()["friction"].shape == (0, 3)


@pytest.mark.parametrize(
    ("mistake", "word"),
    [
        (lambda it: it.set_grains([77], velocity=[0, 0, 0]), "77"),
        (lambda it: it.set_grains([-1], velocity=[0, 0, 0]), "-1"),
        (lambda it: it.set_grains([True], velocity=[0, 0, 0]), "mask"),
        (lambda it: it.set_grains([0], velocity=[1, 0, 0], force=[0, np.inf, 0]), "force"),
        (lambda it: it.set_grains([0], velocity="fast"), "velocity"),
        (lambda it: it.add_grains(material="glass", position=[[1, 2]], radius=0.01), "position"),
        (lambda it: it.add_grains(material="glass", position=[1, 2, 3], radus=0.01), "`radius`"),
        (lambda it: it.set("materials.glass.frction", 0.1), "`friction`"),
        (lambda it: it.gauge("bed"), "bed"),
        (lambda it: it.advance_to(float("nan")), "NaN"),
        (lambda it: it.finish(), "`out`"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, word):
    simulation = coulee.Simulation(coulee.Scene(scene_keys([[0, 0, 1]], walls=[FLOOR])))
    with pytest.raises(coulee.InputError) as caught:
        mistake(simulation)
    assert word in str(caught.value)
    simulation.advance_to(0.1)
    assert simulation.grains()["velocity"][0] == pytest.approx([0, 0, -0.1 * G], abs=1e-4)


def test_temperatures_are_read_and_set(backend):
    keys = scene_keys([[0, 0, 1], [1, 0, 1]])
    keys["materials"]["glass"] |= {"heat_capacity": 800, "heat_source": 2e7}
    simulation = coulee.Simulation(coulee.Scene(keys), backend=backend)
    simulation.set_grains(1, temperature=400)
    simulation.advance_to(0.1)
    assert simulation.grains()["temperature"] == pytest.approx([294.15, 401], abs=0.01)
    assert simulation.sample()["max_temperature"] == pytest.approx(401, abs=0.01)
