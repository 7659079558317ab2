"""A build with MPI under mpirun. COULEE_MPI names it; by default, the command of CI's wheel."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import ROOT

PROGRAM = Path(os.environ.get("COULEE_MPI", ROOT / "target/python/bin/coulee")).resolve()
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root", "-n"]
OFTEN = ["--set", "output.checkpoint_every=0.05", "--resume", "--no-report"]


def command(ranks, scene, out, *flags):
    return [*MPIRUN, str(ranks), PROGRAM, "run", scene, "--out", out, *flags]


def run(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, text=True, check=False)


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def files_in(folder):
    return sorted(it.relative_to(folder) for it in Path(folder).rglob("*"))


@pytest.mark.parametrize(("ranks", "backend"), [(2, "cpu"), (3, "cpu"), (2, "gpu")])
def test_ranks_write_the_files_of_one_process_and_drain_as_much(coulee, hopper, ranks, backend):
    hopper.write_text(hopper.read_text().replace("count = 600", "count = 250"))
    coulee("run", hopper, "--out", "alone")
    ended = run(ranks, hopper, "shared", "--backend", backend)
    assert ended.returncode == 0 and "warning" not in ended.stderr, ended.stderr
    assert files_in("shared") == files_in("alone")
    assert (summary("alone")["ranks"], summary("shared")["ranks"]) == (1, ranks)
    alone, shared = (
        np.genfromtxt(f"{it}/series.csv", delimiter=",", names=True) for it in ["alone", "shared"]
    )
    assert shared["outlet_count"][-1] == pytest.approx(alone["outlet_count"][-1], rel=0.1)


def test_bad_input_is_printed_once(hopper):
    for flags, word in [(["--set", "run.duraton=1"], "did you mean"), (["--fast"], "unexpected")]:
        ended = run(3, hopper, "out", *flags)
        assert (ended.returncode, ended.stderr.count(word)) == (2, 1), ended.stderr
    assert not Path("out").exists()


def test_tasks_that_are_told_to_run_alone_do_so(hopper):
    apart = [*MPIRUN, "2", "sh", "-c", f"coulee run {hopper} --out task-$OMPI_COMM_WORLD_RANK"]
    subprocess.run(apart, env=os.environ | {"COULEE_ALONE": "1"}, check=True)
    assert summary("task-0")["state_hash"] == summary("task-1")["state_hash"]


@pytest.mark.parametrize(("notice", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, 137)])
def test_a_signal_to_one_rank_ends_all_and_the_run_resumes_to_the_bit(
    coulee, hopper, notice, status
):
    assert run(3, hopper, "whole", *OFTEN).returncode == 0
    with subprocess.Popen(command(3, hopper, "out", *OFTEN)) as launcher:
        while not list(Path("out").glob("checkpoints/*.checkpoint")):
            assert launcher.poll() is None
            time.sleep(0.005)
        ranks = psutil.Process(launcher.pid).children()
        next(it for it in ranks if it.environ()["OMPI_COMM_WORLD_RANK"] == "2").send_signal(notice)
        assert launcher.wait(timeout=120) == status
    subprocess.run(["cp", "-r", "out", "alone"], check=True)
    assert run(3, hopper, "out", *OFTEN).returncode == 0
    assert summary("out")["state_hash"] == summary("whole")["state_hash"]
    assert Path("out/series.csv").read_bytes() == Path("whole/series.csv").read_bytes()
    coulee("run", hopper, "--out", "alone", *OFTEN)
    assert summary("alone")["resumed_from"] > 0


def test_the_benchmark_counts_messages(coulee):
    flags = ["--backend", "cpu", "--scenes", "spheres", "--grains", "2000"]
    subprocess.run([*MPIRUN, "2", PROGRAM, "bench", *flags], check=True)
    report = json.loads(Path("coulee-bench.json").read_text())
    silo = report["silos"][0]
    assert report["ranks"] == 2
    assert 2 < silo["whole_step"]["messages"] / silo["sweeps_per_step"] < 4


def test_the_slurm_job_runs_under_a_stand_in_for_srun(hopper, root):
    launcher = " ".join([*MPIRUN, "2", str(PROGRAM)])
    Path("bin/srun").write_text(f'#!/bin/sh\nshift 2\nexec {launcher} "$@"\n')
    Path("bin/srun").chmod(0o755)
    job = [root / "examples/sweep/cluster.sbatch", hopper]
    subprocess.run(job, env=os.environ | {"BACKEND": "cpu"}, check=True)
    assert summary("hopper-out")["ranks"] == 2
