//! A folder of results.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::by_name;
use crate::worker::detached;

#[pyclass(frozen, module = "coulee._native")]
pub struct Results(coulee::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf) -> PyResult<Self> {
        detached(py, || coulee::Results::open(folder)).map(Self)
    }

    fn summary(&self, py: Python<'_>) -> PyResult<Option<String>> {
        detached(py, || self.0.summary())
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        by_name(py, detached(py, || self.0.table(name))?)
    }

    fn frame_times(&self) -> Vec<f64> {
        self.0.frame_times()
    }

    fn frame<'py>(&self, py: Python<'py>, number: usize) -> PyResult<Bound<'py, PyDict>> {
        by_name(py, detached(py, || self.0.frame(number))?)
    }

    fn gauge<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        frame: Option<usize>,
    ) -> PyResult<Bound<'py, PyDict>> {
        by_name(py, detached(py, || self.0.gauge(name, frame))?)
    }
}
