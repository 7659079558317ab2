"""The scripts of examples/sweep: under GNU parallel itself, and under a stand-in for Slurm."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

KEY = "materials.steel.friction"


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def test_a_sweep_under_gnu_parallel_matches_single_runs(coulee, hopper, root):
    for _ in range(2):
        subprocess.run(
            [root / "examples/sweep/parallel.sh", hopper, KEY, "0.05", "0.3"], check=True
        )
    coulee("run", hopper, "--set", f"{KEY}=0.3", "--out", "alone", "--no-report")
    smooth, rough, alone = (
        summary(it)["state_hash"] for it in ["sweep/0.05", "sweep/0.3", "alone"]
    )
    assert smooth != rough == alone
    assert f"{KEY}=0.05" in Path("sweep/report.html").read_text()


@pytest.mark.parametrize("notice, requeues", [(signal.SIGTERM, False), (signal.SIGUSR1, True)])
def test_an_array_task_goes_on_after_slurm_ends_it(coulee, hopper, root, notice, requeues):
    hopper.write_text(hopper.read_text().replace("count = 600", "count = 60"))
    Path("bin/scontrol").write_text('#!/bin/sh\necho "$@" > asked\n')
    Path("bin/scontrol").chmod(0o755)
    slurm = {"SLURM_ARRAY_TASK_ID": "1", "SLURM_JOB_ID": "77", "SLURM_JOB_GPUS": "0"}
    environment = os.environ | slurm | {"CHECKPOINT_EVERY": "0.02"}
    command = [root / "examples/sweep/array.sbatch", hopper, KEY, "0.05", "0.3"]

    with subprocess.Popen(command, env=environment, process_group=0) as task:
        while not list(Path("sweep/0.3").glob("checkpoints/*.checkpoint")):
            assert task.poll() is None
            time.sleep(0.005)
        # Slurm warns the script alone, and pre-empts all its processes.
        (os.kill if requeues else os.killpg)(task.pid, notice)
        assert task.wait() == 130
    assert [it.read_text() for it in Path().glob("asked")] == ["requeue 77\n"] * requeues

    subprocess.run(command, env=environment, check=True)
    ended = summary("sweep/0.3")
    assert (ended["outcome"], ended["backend"]) == ("done", "gpu")
    assert 0 < ended["resumed_from"] < ended["time"]
