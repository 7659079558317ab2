//! Plain data: the fixed [`Model`] and the changing [`State`], both in solver [`Units`].

mod state;
mod units;
mod vector;

pub use state::{Contact, Grain, History, Partner, State};
pub use units::{Point, QUANTA_PER_UNIT, Units};
pub use vector::V3;

/// Everything about a scene that does not change while it runs.
#[derive(Clone, Debug)]
pub struct Model {
    pub units: Units,
    pub gravity: V3<f64>,
    pub friction_law: FrictionLaw,
    pub materials: usize,
    /// The coefficient of each pair of materials, as a square table.
    pub friction: Vec<f64>,
    pub surfaces: Vec<Surface>,
    /// The distinct wall names, in the order of their force columns.
    pub wall_names: Vec<String>,
    pub sinks: Vec<Sink>,
    pub smallest_radius: f64,
}

impl Model {
    /// The height and the number of each sink, in the order that a falling grain meets them.
    pub fn sinks_from_the_top(&self) -> Vec<(i64, u8)> {
        let mut sinks: Vec<_> = self.sinks.iter().map(|sink| sink.below).zip(0..=u8::MAX).collect();
        sinks.sort_by_key(|&(below, _)| std::cmp::Reverse(below));
        sinks
    }

    pub fn friction_between(&self, a: u16, b: u16) -> f64 {
        self.friction[usize::from(a) * self.materials + usize::from(b)]
    }
}

/// How sliding enters the complementarity problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrictionLaw {
    /// Exact Coulomb friction.
    #[default]
    Coulomb,
    /// The convex cone problem, in which a sliding contact opens a little.
    Relaxed,
}

/// A part of a wall that a grain can touch at one point.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The point that `shape` is measured from.
    pub anchor: Point,
    pub shape: SurfaceShape<f64>,
    pub material: u16,
    /// Its place in [`Model::wall_names`].
    pub wall: usize,
    /// The time from which it is gone.
    pub until: f64,
}

/// The geometry of a [`Surface`].
#[derive(Clone, Copy, Debug)]
pub enum SurfaceShape<N> {
    Plane {
        normal: V3<N>,
    },
    Block {
        min: V3<N>,
        max: V3<N>,
    },
    /// A segment turned about `axis`: a tube, a cone or a disc. Its ends are (radius, height).
    Revolved {
        axis: V3<N>,
        from: [N; 2],
        to: [N; 2],
    },
}

/// Removes the grains whose centre passes below a height.
#[derive(Clone, Debug)]
pub struct Sink {
    pub name: String,
    pub below: i64,
}
