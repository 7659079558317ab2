"""A scene, from a file, from text or from dictionaries."""

import copy
import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _arrays, _native
from ._errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def plain(value: object, place: str) -> object:
    """The value as dictionaries, lists, strings, booleans and numbers. A key of None is left out."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {
            str(key): plain(it, f"{place}.{key}") for key, it in value.items() if it is not None
        }
    if isinstance(value, list | tuple):
        return [plain(it, f"{place}.{index}") for index, it in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | numbers.Real):
        return value
    raise InputError(
        f"`{place.lstrip('.')}` is a {type(value).__name__}; give a number, a string, a list or a dictionary"
    )


def as_toml(key: str, value: object) -> str:
    """The value of an override, as `--set` takes it."""
    return _native.toml_value(plain(value, key))


class Scene:
    """What to simulate. Its keys are those of a scene file, and are checked at once.

    `source` is the text of a scene file, or its keys as a dictionary. There, a table of `grains` may
    have arrays in place of a `file`: `position`, and optionally `velocity`, `angular_velocity`,
    `orientation` and sizes such as `radius`. A mesh may have `triangles`, as corners or as indices
    into `vertices`. The arrays are copied. Paths start from the present working directory.

    A scene never changes, and can be pickled.
    """

    __module__ = "coulee"

    def __init__(self, source: str | Mapping[str, Any]) -> None:
        self._name = "scene"
        self._folder = Path.cwd()
        self._overrides: list[tuple[str, str]] = []
        self._grains: list[tuple[str, _arrays.Reals]] = []
        self._meshes: list[tuple[str, _arrays.Reals]] = []
        if isinstance(source, Mapping):
            self._text = _native.toml_document(plain(self._without_arrays(source, ""), ""))
        elif isinstance(source, str) and ("=" in source or not source.endswith(".toml")):
            self._text = source
        else:
            raise InputError(
                f"a scene takes TOML text or a dictionary; for a file, use Scene.open({source!r})"
            )
        self.to_toml()

    @classmethod
    def open(cls, path: PathLike) -> "Scene":
        """Reads a scene file. Paths in it start from its folder."""
        scene = cls.__new__(cls)
        scene._name, folder, scene._text = _native.read_scene(path)
        scene._folder = Path(folder).absolute()
        scene._overrides, scene._grains, scene._meshes = [], [], []
        scene.to_toml()
        return scene

    def with_values(self, values: Mapping[str, object]) -> "Scene":
        """A scene with other values, by the keys of `--set`: `{"materials.glass.friction": 0.6}`."""
        scene = copy.copy(self)
        scene._overrides = self._overrides + [(key, as_toml(key, it)) for key, it in values.items()]
        scene.to_toml()
        return scene

    def to_toml(self) -> str:
        """The scene as TOML. Arrays appear as the names of files, which `save` writes."""
        return self._as_native([], []).to_toml()

    def save(self, path: PathLike) -> None:
        """Writes a scene file that gives the same results, with its arrays in files beside it."""
        self._whole().save(path)

    def __repr__(self) -> str:
        return f"<coulee.Scene {self._name}>"

    def _whole(self) -> _native.Scene:
        return self._as_native(self._grains, self._meshes)

    def _as_native(
        self, grains: list[tuple[str, _arrays.Reals]], meshes: list[tuple[str, _arrays.Reals]]
    ) -> _native.Scene:
        return _native.Scene(self._name, self._folder, self._text, self._overrides, grains, meshes)

    def _without_arrays(self, value: object, place: str) -> object:
        """The keys with a `file` in place of each set of arrays, which the scene keeps by that name."""
        if isinstance(value, list | tuple):
            return [self._without_arrays(it, f"{place}{at}.") for at, it in enumerate(value)]
        if not isinstance(value, Mapping):
            return value
        keys = {key: it for key, it in value.items() if it is not None}
        name = place.replace(".", "-").rstrip("-")
        if place.startswith("grains.") and place.count(".") == 2 and "position" in keys:
            own = [*_arrays.MOTION, *_arrays.SIZES]
            arrays = {key: keys.pop(key) for key in own if key in keys}
            name += ".csv"
            self._grains.append((name, _arrays.new_grains(arrays, place)))
        elif keys.get("type") == "mesh" and keys.keys() & {"triangles", "vertices"}:
            arrays = {key: keys.pop(key) for key in ("triangles", "vertices") if key in keys}
            name += ".obj"
            self._meshes.append((name, _arrays.triangles(arrays, place)))
        else:
            return {key: self._without_arrays(it, f"{place}{key}.") for key, it in keys.items()}
        if "file" in keys:
            raise InputError(f"`{place}file` does not go with arrays; remove one")
        return keys | {"file": name}
