"""Other programs read what coulee writes. COULEE names the program; by default, the tests' build."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("COULEE", ROOT / "target/debug/coulee")).resolve()


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def coulee(tmp_path, monkeypatch):
    """Runs the program in an empty folder, where scripts find it on the path too."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/coulee").symlink_to(PROGRAM)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        ended = subprocess.run(["coulee", *arguments], capture_output=True, text=True, check=False)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    return run


@pytest.fixture
def hopper(coulee):
    """The hopper, cut down to a moment's work."""
    coulee("init", "hopper")
    scene = Path("hopper.toml")
    text = scene.read_text().replace("count = 6000", "count = 600")
    scene.write_text(text.replace("duration = 2.4", "duration = 0.9"))
    return scene
