//! Converts between NumPy's arrays and the library's lists.

use coulee::{Array, NewGrain, Shape, Values};
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A contiguous array of floats, whose shape the Python code has checked.
pub type Reals<'py> = PyReadonlyArrayDyn<'py, f64>;

/// Builds a dictionary of arrays that each have a row for every item.
pub struct Table<'a, 'py, T> {
    items: &'a [T],
    pub columns: Bound<'py, PyDict>,
}

impl<'a, 'py, T> Table<'a, 'py, T> {
    pub fn new(py: Python<'py>, items: &'a [T]) -> Self {
        Self { items, columns: PyDict::new(py) }
    }

    pub fn scalars<V: numpy::Element>(&self, name: &str, value: impl Fn(&T) -> V) -> PyResult<()> {
        let values: Vec<_> = self.items.iter().map(value).collect();
        self.columns.set_item(name, values.into_pyarray(self.columns.py()))
    }

    pub fn vectors<const N: usize>(
        &self,
        name: &str,
        value: impl Fn(&T) -> [f64; N],
    ) -> PyResult<()> {
        let values: Vec<_> = self.items.iter().flat_map(value).collect();
        self.columns
            .set_item(name, values.into_pyarray(self.columns.py()).reshape([self.items.len(), N])?)
    }

    pub fn names(&self, name: &str, value: impl Fn(&T) -> &str) -> PyResult<()> {
        self.columns
            .set_item(name, names(self.columns.py(), self.items.iter().map(value).collect())?)
    }
}

pub fn names<'py>(py: Python<'py>, names: Vec<&str>) -> PyResult<Bound<'py, PyAny>> {
    py.import("numpy")?.call_method1("array", (names, "str"))
}

pub fn by_name(py: Python<'_>, arrays: Vec<Array>) -> PyResult<Bound<'_, PyDict>> {
    let table = PyDict::new(py);
    for Array { name, shape, values, .. } in arrays {
        match values {
            Values::Integers(values) => {
                table.set_item(name, values.into_pyarray(py).reshape(shape)?)?
            }
            Values::Reals(values) => {
                table.set_item(name, values.into_pyarray(py).reshape(shape)?)?
            }
            Values::Names(values) => {
                table.set_item(name, names(py, values.iter().map(|it| &**it).collect())?)?
            }
            _ => {}
        }
    }
    Ok(table)
}

pub fn rows<'a, const N: usize>(array: &'a Reals) -> PyResult<&'a [[f64; N]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

/// Grains from rows of position, velocity, angular velocity, orientation, kind of shape and three
/// sizes, as `coulee/_arrays.py` lays them out.
pub fn new_grains(array: &Reals) -> PyResult<Vec<NewGrain>> {
    let grain = |&[x, y, z, vx, vy, vz, wx, wy, wz, qw, qx, qy, qz, kind, a, b, c]: &[f64; 17]| {
        let mut grain = NewGrain::default();
        grain.position = [x, y, z];
        grain.velocity = [vx, vy, vz];
        grain.angular_velocity = [wx, wy, wz];
        grain.orientation = Some([qw, qx, qy, qz]);
        grain.shape = match kind as u8 {
            1 => Some(Shape::Sphere { radius: a }),
            2 => Some(Shape::Ellipsoid { radii: [a, b, c] }),
            3 => Some(Shape::Capsule { radius: a, length: b }),
            4 => Some(Shape::Torus { major_radius: a, minor_radius: b }),
            5 => Some(Shape::Clump { scale: a }),
            _ => None,
        };
        grain
    };
    Ok(rows(array)?.iter().map(grain).collect())
}
