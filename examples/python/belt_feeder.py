"""A controller sets the speed of a belt so that it delivers a wanted mass rate."""

import argparse
from pathlib import Path

import coulee

PERIOD = 0.05  # s between the controller's turns
GAIN = 0.8  # m/s of belt speed for each kg that the delivery lags
TOP_SPEED = 0.5  # m/s


def wanted_rate(time: float) -> float:
    """In kg/s. It steps up halfway."""
    return 0.2 if time < 3 else 0.4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="belt-feeder-out")
    out = parser.parse_args().out
    scene = coulee.Scene.open(Path(__file__).with_name("belt-feeder.toml"))

    wanted_mass = 0.0
    with coulee.Simulation(scene, out=out, overwrite=True) as simulation:
        for turn in range(1, round(simulation.duration / PERIOD) + 1):
            wanted_mass += PERIOD * wanted_rate(simulation.time)
            simulation.advance_to(PERIOD * turn)
            lag = wanted_mass - simulation.sample()["delivered_mass"]
            speed = min(max(GAIN * lag, 0.0), TOP_SPEED)
            simulation.set("walls.belt.motions.0.velocity", [speed, 0, 0])

    series = coulee.Results(out).series
    for start, end in [(2, 3), (5, 6)]:
        within = (series["time"] >= start) & (series["time"] <= end)
        time, mass = series["time"][within], series["delivered_mass"][within]
        rate = (mass[-1] - mass[0]) / (time[-1] - time[0])
        print(f"{start} to {end} s: wanted {wanted_rate(start):.3f} kg/s, got {rate:.3f} kg/s")


if __name__ == "__main__":
    main()
