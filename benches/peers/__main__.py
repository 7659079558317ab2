"""Drains one silo in coulee and in other programs, each on one thread, and compares the times."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import engines
import liggghts
import own
import silo
from silo import Outcome

PEERS = ["rapier", "liggghts", "liggghts-soft", "chrono"]


def show(name: str, outcome: Outcome, own_seconds: float) -> None:
    ratio, overlap = outcome.seconds / own_seconds, silo.worst_overlap(outcome.left)
    drained = silo.COUNT - len(outcome.left)
    print(f"{name:14}{outcome.seconds:9.2f}{ratio:8.1f}{overlap:10.4f}{drained:9}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/peers", description=__doc__)
    parser.add_argument("peers", nargs="*", metavar="PEER", help=f"of {PEERS}; by default all")
    parser.add_argument("--program", type=Path, default=Path("target/release/coulee"))
    parser.add_argument("--chrono-python", type=Path, default=Path(sys.executable))
    arguments = parser.parse_args()
    if unknown := set(arguments.peers) - set(PEERS):
        parser.error(f"there is no peer {unknown.pop()}; choose from {', '.join(PEERS)}")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; run `cargo build --release`")

    with tempfile.TemporaryDirectory() as scratch:
        folder, program = Path(scratch), arguments.program.resolve()
        bed = own.settled_bed(program, folder)
        turns: dict[str, Callable[[], Outcome]] = {
            "rapier": lambda: engines.rapier(bed),
            "liggghts": lambda: liggghts.drain(folder, bed, modulus=2e9, skin=0.002),
            "liggghts-soft": lambda: liggghts.drain(folder, bed, modulus=1e7, skin=0.01),
            "chrono": lambda: engines.chrono(arguments.chrono_python, bed),
        }
        print(f"{'':14}{'seconds':>9}{'ratio':>8}{'overlap':>10}{'drained':>9}")
        ours = own.drain(program, folder, bed)
        show("coulee", ours, ours.seconds)
        for name in arguments.peers or PEERS:
            try:
                show(name, turns[name](), ours.seconds)
            except FileNotFoundError as missing:
                sys.exit(f"{name} needs {missing.filename}; docs/performance.md says how to get it")


if __name__ == "__main__":
    main()
