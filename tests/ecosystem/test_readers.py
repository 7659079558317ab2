"""VTK reads the frames, OVITO the dumps, and Pillow the pictures."""

import os
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonMath import vtkQuaterniond
from vtkmodules.vtkFiltersCore import vtkMassProperties
from vtkmodules.vtkIOXML import vtkXMLGenericDataObjectReader

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# A third of a turn about (1, 1, 1) takes x to y, y to z and z to x; its inverse does not.
SCENE = """
run = { duration = 0.5, gravity = [0, 0, 0] }
output = { frame_every = 0.25, dumps = true, contacts = true }
materials.stone = { density = 2000, friction = 0.5 }
gauges = [{ name = "cells", type = "grid", min = [0, 0, 0], max = [8, 8, 8], cells = [2, 2, 4] }]

[[grains]]
material = "stone"
file = "grains.csv"

[[walls]]
material = "stone"
shape = { type = "box", min = [-9, -9, -9], max = [-8, -7, -6] }
until = 0.4

[[bodies]]
name = "brick"
material = "stone"
shape = { type = "box", size = [2, 1, 0.5] }
position = [9, 9, 9]
"""
GRAINS = """x,y,z,rx,ry,rz,qw,qx,qy,qz,vx
1,2,3,0.3,0.2,0.1,0.5,0.5,0.5,0.5,2
5,6,7,0.25,0.25,0.25,1,0,0,0,0
"""
AT_THE_END = [[2, 2, 3], [5, 6, 7]]
SEMI_AXES = [[0.3, 0.2, 0.1], [0.25, 0.25, 0.25]]
# As columns: where its own x, y and z point.
TURNED = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])


def near(values):
    return pytest.approx(np.array(values, dtype=float), abs=1e-5)


@pytest.fixture
def results(coulee):
    Path("scene.toml").write_text(SCENE)
    Path("grains.csv").write_text(GRAINS)
    coulee("run", "scene.toml", "--out", "out")
    return Path("out")


def read(path):
    reader = vtkXMLGenericDataObjectReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def frames(index):
    entries = ET.parse(index).iter("DataSet")
    return {float(it.get("timestep")): read(index.parent / it.get("file")) for it in entries}


def point_array(data, name):
    return vtk_to_numpy(data.GetPointData().GetArray(name))


def test_vtk_finds_the_turned_ellipsoid(results):
    grains = frames(results / "frames.pvd")
    assert list(grains) == [0, 0.25, 0.5]
    last = grains[0.5]
    assert last.GetNumberOfVerts() == 2
    assert vtk_to_numpy(last.GetPoints().GetData()) == near(AT_THE_END)
    assert point_array(last, "radius") == near([0.3, 0.25])
    assert point_array(last, "semi_axes") == near(SEMI_AXES)
    assert point_array(last, "velocity") == near([[2, 0, 0], [0, 0, 0]])
    matrix = np.zeros((3, 3))
    vtkQuaterniond(*point_array(last, "orientation")[0].tolist()).ToMatrix3x3(matrix)
    assert matrix == near(TURNED)


def test_vtk_finds_the_walls_the_bodies_and_the_gauge(results):
    walls = frames(results / "walls.pvd")
    measure = vtkMassProperties()
    measure.SetInputData(walls[0.25])
    assert [measure.GetVolume(), measure.GetSurfaceArea()] == near([6, 22])
    assert np.array(walls[0.25].GetBounds()) == near([-9, -8, -9, -7, -9, -6])
    assert walls[0.5].GetNumberOfPolys() == 0

    brick = frames(results / "bodies.pvd")[0.5]
    assert point_array(brick, "semi_axes") == near([[1, 0.5, 0.25]])
    assert np.array(brick.GetPoint(0)) == near([9, 9, 9])

    cells = vtk_to_numpy(read(results / "gauges/cells_000002.vti").GetCellData().GetArray("grains"))
    assert np.flatnonzero(cells).tolist() == [4, 15]


def test_ovito_finds_the_turned_ellipsoid(results):
    from ovito.io import import_file

    pipeline = import_file(str(results / "frames/grains_*.dump"))
    assert pipeline.source.num_frames == 3
    particles = pipeline.compute(2).particles
    assert particles.positions[...] == near(AT_THE_END)
    assert particles["Radius"][...] == near([0.3, 0.25])
    assert particles["Aspherical Shape"][...] == near(SEMI_AXES)
    assert particles["Velocity"][...] == near([[2, 0, 0], [0, 0, 0]])
    x, y, z, w = particles["Orientation"][0].tolist()
    matrix = np.zeros((3, 3))
    vtkQuaterniond(w, x, y, z).ToMatrix3x3(matrix)
    assert matrix == near(TURNED)


def test_the_animation_shows_what_the_pictures_do(coulee, results):
    coulee("render", "out", "--size", "400x300")
    animation = Image.open(results / "pictures/animation.gif")
    assert (animation.n_frames, animation.size) == (3, (400, 300))
    for number in range(3):
        animation.seek(number)
        picture = np.array(Image.open(results / f"pictures/frame_{number:06}.png"), dtype=int)
        drawn = (picture < 255).any(axis=2)
        assert abs(np.array(animation.convert("RGB")) - picture)[drawn].mean() < 4
