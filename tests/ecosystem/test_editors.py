"""The schema, by a validator, and the completions, by a shell."""

import json
import subprocess

import pytest
import tomllib
from jsonschema import Draft7Validator


@pytest.fixture
def validator(coulee):
    schema = json.loads(coulee("schema"))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_every_example_fits_the_schema(validator, root):
    examples = list(root.glob("examples/**/*.toml"))
    assert examples
    for path in examples:
        validator.validate(tomllib.loads(path.read_text()))


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("duration", "duraton"),
        ('"cone"', '"kone"'),
        ("radius = 0.005", "radii = 0.005"),
        ("[0, 0, 0.1]", "[0, 0.1]"),
        ("6000", '"many"'),
    ],
)
def test_the_schema_catches_a_slip(validator, root, right, wrong):
    text = (root / "examples/hopper.toml").read_text().replace(right, wrong)
    assert not validator.is_valid(tomllib.loads(text))


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("ren", ["render"]),
        ("init pe", ["pebble-bed"]),
        ("run --backend r", ["reference"]),
        ("render --si", ["--size"]),
    ],
)
def test_bash_completes(coulee, typed, offered):
    words = ["coulee", *typed.split()]
    script = coulee("completions", "bash") + (
        f"\nCOMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}\n"
        f'_coulee coulee {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered
