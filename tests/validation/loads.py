"""Loads that depend on the grains' stiffness, against the stored figures of LIGGGHTS."""

import numpy as np

from liggghts import SILO_BANDS, G, Table, stored
from page import Outcome, panels
from runs import Program, Settings

AT_REST = 3.5
# The bands below this one lie at least two silo diameters under the bed's surface.
DEEP_BANDS = 6
# The screw is measured over its last two whole turns.
STEADY = 1.0


def modulus(pascals: float, *materials: str) -> Settings:
    return {f"materials.{material}.youngs_modulus": pascals for material in materials}


def pours(program: Program, settings: Settings) -> Table:
    """The loads of three pours, in the columns that are stored for LIGGGHTS."""
    runs = [program.run("silo-at-rest", settings | {"run.seed": seed}) for seed in [1, 2, 3]]
    shares = [-run.mean("floor_fz", AT_REST) / (G * run.series["mass"][-1]) for run in runs]
    table = {"floor_share": np.array(shares)}
    for band in range(len(SILO_BANDS) - 1):
        means = [run.mean(f"side_pressure_{band}", AT_REST) for run in runs]
        table[f"pressure_{band}"] = np.array(means)
    return table


def silo_at_rest(program: Program) -> Outcome:
    ways = {
        "LIGGGHTS, 50 MPa": stored("silo-at-rest"),
        "coulee, 50 MPa": pours(program, modulus(5e7, "grain", "wall")),
        "coulee, default": pours(program, {}),
    }
    figure, (panel,) = panels(("wall pressure, Pa", "height, m"))
    heights = (SILO_BANDS[1:] + SILO_BANDS[:-1]) / 2
    deep = f"Wall pressure below {SILO_BANDS[DEEP_BANDS]:.2f} m, Pa"
    table, shares, pressures = [["", "Floor load / weight", "In each pour", deep]], [], []
    for name, loads in ways.items():
        bands = np.array([loads[f"pressure_{band}"] for band in range(len(heights))])
        panel.plot(bands.mean(axis=1), heights, "o-", label=name)
        panel.fill_betweenx(heights, bands.min(axis=1), bands.max(axis=1), alpha=0.15)
        shares.append(loads["floor_share"].mean())
        pressures.append(bands[:DEEP_BANDS].mean())
        each = ", ".join(f"{share:.2f}" for share in loads["floor_share"])
        table.append([name, f"{shares[-1]:.2f}", each, f"{pressures[-1]:,.0f}"])
    claims = {
        "at 50 MPa the floor's share is within 0.05 of LIGGGHTS's": (
            abs(shares[1] - shares[0]) < 0.05
        ),
        "at 50 MPa the deep wall pressure is within 15% of LIGGGHTS's": (
            abs(pressures[1] / pressures[0] - 1) < 0.15
        ),
        "with no modulus the floor's share is within 0.1 of it": abs(shares[2] - shares[0]) < 0.1,
    }
    return Outcome(figure, table, claims)


def screw(program: Program) -> Outcome:
    short: Settings = {"run.duration": 3.0}
    default = program.run("screw", short)
    ways = {
        "LIGGGHTS, 20 MPa": stored("screw"),
        "coulee, 20 MPa": program.run("screw", short | modulus(2e7, "pellet", "wall")).series,
        "coulee, default": default.series,
    }
    figure, (masses, torques) = panels(("time, s", "conveyed, kg"), ("time, s", "torque, N m"))
    torques.set(yscale="log")
    table = [["", "Throughput, kg/s", "Mean torque, N m", "Highest over 50 ms, N m"]]
    rates, means = [], []
    for name, series in ways.items():
        time, mass, torque = series["time"], series["past_mass"], series["screw_tx"]
        steady, turning = time > STEADY + 1e-6, time > 0.61
        masses.plot(time, mass, label=name)
        torques.plot(time[turning], torque[turning])
        rates.append(np.polyfit(time[steady], mass[steady], 1)[0])
        means.append(torque[steady].mean())
        table.append([name, f"{rates[-1]:.3f}", f"{means[-1]:.2f}", f"{torque[steady].max():.2f}"])
    claims = {
        "both throughputs are within 10% of LIGGGHTS's": all(
            abs(rate / rates[0] - 1) < 0.1 for rate in rates[1:]
        ),
        "at 20 MPa the mean torque is within a third of LIGGGHTS's": (
            abs(means[1] / means[0] - 1) < 1 / 3
        ),
        "with no modulus a warning names the screw": any(
            "screw" in warning for warning in default.summary["warnings"]
        ),
    }
    return Outcome(figure, table, claims)
