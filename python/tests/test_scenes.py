import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import FLOOR, RADIUS, lattice, scene_keys

import coulee

TRAY = {
    "type": "mesh",
    "vertices": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]],
    "triangles": [[0, 1, 2], [0, 2, 3]],
}


def end_of(scene):
    simulation = coulee.Simulation(scene, backend="cpu")
    simulation.advance_to(0.2)
    return simulation.grains()["position"]


def test_arrays_survive_saving_and_pickling():
    scene = coulee.Scene(scene_keys(lattice(3), walls=[FLOOR | {"shape": TRAY}]))
    scene = scene.with_values({"materials.glass.friction": np.float32(0.25)})
    scene.save("tray.toml")
    end = end_of(scene)
    assert end[:, 2].min() == pytest.approx(RADIUS, rel=0.01)
    assert np.array_equal(end_of(coulee.Scene.open("tray.toml")), end)
    assert np.array_equal(end_of(coulee.Scene(Path("tray.toml").read_text())), end)
    assert np.array_equal(end_of(pickle.loads(pickle.dumps(scene))), end)


def test_a_scene_keeps_its_own_copy_of_an_array_in_any_layout():
    position = np.asfortranarray(lattice(2), dtype=np.float32)[::-1]
    given = position.copy()
    scene = coulee.Scene(scene_keys(position))
    position[:] = 0
    assert coulee.Simulation(scene).grains()["position"] == pytest.approx(given, abs=1e-8)


def test_every_example_is_written_back_as_itself(root):
    paths = sorted(root.glob("examples/**/*.toml"))
    assert len(paths) > 20
    for path in paths:
        text = coulee.Scene.open(path).to_toml()
        assert coulee.Scene(text).to_toml() == text, path


def grains(**keys):
    return {"grains": [{"material": "glass", "position": [[0, 0, 1]], "radius": RADIUS} | keys]}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"run": {"duraton": 1}}, ["duraton", "duration"]),
        ({"run": {"duration": -1}}, ["run.duration"]),
        ({"run": {"duration": {1, 2}}}, ["run.duration", "set"]),
        (grains(material="glas"), ["glas", "`glass`"]),
        (grains(position=[[0, 1]]), ["grains.0.position", "(1, 3)"]),
        (grains(position=[[0, 0, np.nan]]), ["grains.0", "grain 0", "position"]),
        (grains(radius=[0.1, 0.2]), ["grains.0.radius"]),
        (grains(radius=-1), ["radius"]),
        (grains(position=[[0, 0, -1]]), ["floor"]),
        (
            {"walls": [FLOOR | {"shape": TRAY | {"triangles": [[0, 1, 4]]}}]},
            ["triangles", "0 to 3"],
        ),
    ],
)
def test_a_mistake_is_named(change, words):
    with pytest.raises(coulee.InputError) as caught:
        coulee.Simulation(coulee.Scene(scene_keys([[0, 0, 1]]) | change))
    assert isinstance(caught.value, ValueError)
    assert all(word in str(caught.value) for word in words), caught.value


def test_a_path_is_not_taken_for_text():
    for path in ["hopper.toml", Path("hopper.toml")]:
        with pytest.raises(coulee.InputError, match="Scene.open"):
            coulee.Scene(path)
