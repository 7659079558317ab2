"""Drains the silo in Project Chrono, by the solver of Anitescu and Tasora. See engines.py."""

import json
import sys
import time
from typing import Any

import pychrono as chrono  # type: ignore[import-not-found]

STEP = 0.01
SWEEPS = 100
OMEGA = 1.4


def empty_world(gravity: float) -> Any:  # noqa: ANN401
    solver = chrono.ChSolverPSOR()
    solver.SetOmega(OMEGA)
    solver.SetMaxIterations(SWEEPS)
    solver.SetTolerance(0)
    solver.EnableWarmStart(True)
    world = chrono.ChSystemNSC()
    # Only now, since making a world resets these to ten times as much.
    chrono.ChCollisionModel.SetDefaultSuggestedEnvelope(0.003)
    chrono.ChCollisionModel.SetDefaultSuggestedMargin(0.001)
    world.SetSolver(solver)
    world.SetCollisionSystemType(chrono.ChCollisionSystem.Type_BULLET)
    world.SetGravitationalAcceleration(chrono.ChVector3d(0, 0, -gravity))
    world.SetMaxPenetrationRecoverySpeed(0.6)
    world.SetNumThreads(1, 1, 1)
    return world


def main() -> None:
    case = json.load(sys.stdin)
    world, surface = empty_world(case["gravity"]), chrono.ChContactMaterialNSC()
    surface.SetFriction(case["friction"])
    # The density, no picture, and a shape that collides.
    stuff = (case["density"], False, True, surface)
    for corners in case["blocks"]:
        low, high = (chrono.ChVector3d(*corner) for corner in corners)
        size = high - low
        block = chrono.ChBodyEasyBox(size.x, size.y, size.z, *stuff)
        block.SetPos(low + size * 0.5)
        block.SetFixed(True)
        world.Add(block)
    pebbles = []
    for *centre, radius in case["pebbles"]:
        pebble = chrono.ChBodyEasySphere(radius, *stuff)
        pebble.SetPos(chrono.ChVector3d(*centre))
        world.Add(pebble)
        pebbles.append((pebble, radius))
    world.GetCollisionSystem().BindAll()

    seconds = 0.0
    for _ in range(round(case["seconds"] / STEP)):
        start = time.perf_counter()
        world.DoStepDynamics(STEP)
        # The sink is Python's work, and is not held against Chrono.
        seconds += time.perf_counter() - start
        for sunk in [it for it in pebbles if it[0].GetPos().z < case["sink"]]:
            world.RemoveBody(sunk[0])
            pebbles.remove(sunk)
    places = [(pebble.GetPos(), radius) for pebble, radius in pebbles]
    print(json.dumps([seconds, [[at.x, at.y, at.z, radius] for at, radius in places]]))


if __name__ == "__main__":
    main()
