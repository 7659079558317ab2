//! Scenes, and Python's values as TOML.

use std::path::PathBuf;

use coulee::internal;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyList, PyString};
use toml::{Table, Value};

use crate::arrays::{Reals, new_grains, rows};
use crate::errors::Raising;
use crate::worker::detached;

#[pyclass(frozen, module = "coulee._native")]
pub struct Scene(pub coulee::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(
        name: String,
        folder: PathBuf,
        text: &str,
        overrides: Vec<(String, String)>,
        grains: Vec<(String, Reals)>,
        meshes: Vec<(String, Reals)>,
    ) -> PyResult<Self> {
        let mut scene = internal::scene_of(name, folder, text);
        for (key, value) in overrides {
            scene = scene.with(&key, value);
        }
        for (name, grains) in grains {
            scene = scene.with_grains(&name, new_grains(&grains)?);
        }
        for (name, corners) in meshes {
            scene = scene.with_mesh(&name, rows::<3>(&corners)?.as_chunks().0.to_vec());
        }
        Ok(Self(scene))
    }

    fn to_toml(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || self.0.to_toml())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save(path))
    }
}

/// The name, the folder and the text of a scene file.
#[pyfunction]
pub fn read_scene(path: PathBuf) -> PyResult<(String, PathBuf, String)> {
    Ok(internal::parts_of(&coulee::Scene::open(path).or_raise()?))
}

/// One value as TOML. It must be made of dictionaries, lists, strings, booleans and numbers.
#[pyfunction]
pub fn toml_value(value: &Bound<PyAny>) -> PyResult<String> {
    Ok(converted(value)?.to_string())
}

/// A scene's keys as TOML. Each line names its whole key or holds one whole entry of a list, so that
/// the line that an error quotes tells where it is.
#[pyfunction]
pub fn toml_document(keys: &Bound<PyDict>) -> PyResult<String> {
    let Value::Table(root) = converted(keys)? else { return Ok(String::new()) };
    let mut text = String::new();
    for (key, value) in &root {
        let key = spelled(key);
        match value {
            Value::Table(table) if !table.is_empty() => {
                text.extend(
                    table.iter().map(|(inner, it)| format!("{key}.{} = {it}\n", spelled(inner))),
                );
            }
            Value::Array(list) => {
                let entries: String = list.iter().map(|entry| format!("    {entry},\n")).collect();
                text += &format!("{key} = [\n{entries}]\n");
            }
            other => text += &format!("{key} = {other}\n"),
        }
    }
    Ok(text)
}

fn spelled(key: &str) -> String {
    let is_bare =
        !key.is_empty() && key.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    if is_bare { key.into() } else { Value::from(key).to_string() }
}

fn converted(value: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if let Ok(table) = value.cast::<PyDict>() {
        let entries = table.iter().map(|(key, it)| Ok((key.extract()?, converted(&it)?)));
        Value::Table(entries.collect::<PyResult<Table>>()?)
    } else if let Ok(list) = value.cast::<PyList>() {
        Value::Array(list.iter().map(|it| converted(&it)).collect::<PyResult<_>>()?)
    } else if value.is_instance_of::<PyString>() {
        Value::String(value.extract()?)
    } else if value.is_instance_of::<PyBool>() {
        Value::Boolean(value.extract()?)
    } else if let (true, Ok(whole)) = (value.is_instance_of::<PyInt>(), value.extract()) {
        Value::Integer(whole)
    } else {
        Value::Float(value.extract()?)
    })
}
