import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def example(root):
    def run(name, *arguments):
        command = [sys.executable, root / "examples/python" / name, *arguments]
        return subprocess.check_output(command, text=True)

    return run


def test_the_belt_feeder_delivers_what_is_wanted(example):
    rates = re.findall(r"wanted ([\d.]+) kg/s, got ([\d.]+)", example("belt_feeder.py"))
    assert len(rates) == 2
    for wanted, got in rates:
        assert float(got) == pytest.approx(float(wanted), rel=0.15)


def test_the_sweep_draws_its_plot(example):
    example("sweep.py", "--frictions", "0.1", "0.4", "--grains", "500")
    assert Path("sweep-out/discharge.png").read_bytes().startswith(b"\x89PNG")


def test_the_fit_comes_nearer_to_the_angle(example):
    printed = example("fit_heap.py", "40", "--pours", "1", "--trials", "2", "--ledge", "0.24")
    angles = [float(it) for it in re.findall(r"([\d.]+) degrees", printed)]
    assert abs(angles[-1] - 40) < abs(angles[0] - 40)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_of_the_manual_runs(root, page):
    hopper = (root / "examples/hopper.toml").read_text().replace("count = 6000", "count = 400")
    Path("examples").mkdir()
    Path("examples/hopper.toml").write_text(hopper)
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True)
