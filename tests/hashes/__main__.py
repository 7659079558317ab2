"""Shows that a change to the code has changed no result.

It runs scenes that cover every path on each back end, and compares the state hash and a digest of
the result files with those on record. The bits depend on the processor, the C library and the GPU
driver, so on another machine record with the old program first:

    python tests/hashes OLD_PROGRAM --record before.json
    python tests/hashes NEW_PROGRAM --against before.json
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
OWN = HERE / "scenes"
VERIFY = HERE.parents[1] / "src" / "verify"
BACKENDS = ["reference", "cpu", "gpu"]
# These hold timings, paths or the program's version.
UNREPEATABLE = {"summary.json", "setup.json"}


@dataclass(frozen=True)
class Case:
    scene: Path
    settings: tuple[str, ...] = ()
    # The duration of a first run, whose checkpoint the second resumes from.
    resumes_at: float | None = None


def solver(options: str) -> tuple[str, ...]:
    return tuple(f"solver.{option}" for option in options.split())


def mesh(key: str, name: str) -> str:
    return f"{key}.shape.file='{OWN / name}'"


HEAP = VERIFY / "scene.toml"
SHAPES = VERIFY / "shapes.toml"
PLANT = VERIFY / "plant.toml"
TROUGH = mesh("walls.0", "trough.obj")
CASES = {
    "spheres": Case(HEAP),
    "jacobi": Case(HEAP, ("run.duration=0.08", *solver("method=jacobi friction=relaxed"))),
    "block-jacobi": Case(HEAP, solver("method=block-jacobi tolerance=1e-4 iterations=40")),
    "apgd": Case(HEAP, ("run.duration=0.08", "output.convergence_at=0.07", *solver("method=apgd"))),
    "safeguard": Case(
        HEAP, solver("contact=rigid friction=relaxed symmetric=true momentum=false safeguard=true")
    ),
    "shapes": Case(SHAPES, resumes_at=0.08),
    "single-point": Case(SHAPES, solver("method=block-jacobi constraints=single-point")),
    "machine": Case(VERIFY / "machine.toml", (mesh("bodies.paddle", "paddle.obj"),)),
    "plant": Case(PLANT, (TROUGH,), resumes_at=0.1),
    "shaped-plant": Case(PLANT, (TROUGH, "grains.0.shape={type='ellipsoid',radii=[3,2,2.5]}")),
    "press": Case(VERIFY / "press.toml"),
    "sheets": Case(VERIFY / "sheets.toml", (mesh("walls.0", "ridge.obj"),)),
    "colony": Case(VERIFY / "colony.toml", resumes_at=0.5),
    "fed-silo": Case(OWN / "fed-silo.toml", resumes_at=0.08),
    "shaped-bed": Case(OWN / "shaped-bed.toml"),
}


def fingerprint(program: str, case: Case, backend: str) -> str:
    """The state hash and the digest of the files."""
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        command = [program, "run", str(case.scene), "--out", name, "--no-report", "--resume"]
        command += ["--backend", backend, "--threads", "3"]
        command += [f"--set={setting}" for setting in case.settings]
        legs: list[list[str]] = [[]]
        if case.resumes_at is not None:
            command.append("--set=output.checkpoint_every=1000")
            legs.insert(0, [f"--set=run.duration={case.resumes_at}"])
        for leg in legs:
            ended = subprocess.run(command + leg, capture_output=True, text=True, check=False)
            if ended.returncode != 0:
                sys.exit(ended.stderr)
        digest = hashlib.sha256()
        for file in sorted(out.rglob("*.*")):
            if file.name not in UNREPEATABLE and file.parent.name != "checkpoints":
                digest.update(file.read_bytes())
        summary = json.loads((out / "summary.json").read_text())
        return f"{summary['state_hash']} {digest.hexdigest()[:16]}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program")
    parser.add_argument("--backends", nargs="+", choices=BACKENDS, default=BACKENDS)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--against", type=Path, default=HERE / "recorded.json")
    parser.add_argument("--record", type=Path, help="write this file in place of comparing")
    arguments = parser.parse_args()
    recorded = {} if arguments.record else json.loads(arguments.against.read_text())
    changed = 0
    for backend in arguments.backends:
        for name in arguments.cases:
            key = f"{name} on {backend}"
            found = fingerprint(arguments.program, CASES[name], backend)
            if arguments.record:
                recorded[key] = found
            is_same = found == recorded[key]
            changed += not is_same
            verdict = "" if is_same else f"  CHANGED from {recorded[key]}"
            print(f"{key:28}{found}{verdict}", flush=True)
    if arguments.record:
        arguments.record.write_text(json.dumps(recorded, indent=2) + "\n")
    return int(changed > 0)


if __name__ == "__main__":
    sys.exit(main())
