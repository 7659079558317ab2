//! A named array of results, as users see it.

/// One column of a table, or one quantity of a frame or a gauge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// Its name in the result files.
    pub name: String,
    /// Its length along each dimension. The last runs fastest.
    pub shape: Vec<usize>,
    /// Its values, in SI units.
    pub values: Values,
}

/// The values of an [`Array`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Ids and counts.
    Integers(Vec<i64>),
    /// Measurements. A blank cell is NaN.
    Reals(Vec<f64>),
    /// Names.
    Names(Vec<String>),
}

impl Array {
    /// An array with `components` values for each of `items`. A single one adds no dimension.
    pub(crate) fn new(name: &str, items: &[usize], components: usize, values: Values) -> Self {
        let shape = items.iter().copied().chain((components > 1).then_some(components)).collect();
        Self { name: name.into(), shape, values }
    }
}
