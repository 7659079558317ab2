//! Plain data: the fixed [`Model`] and the changing [`State`], both in solver [`Units`].

mod body;
mod solver;
mod state;
mod units;
mod vector;

pub use body::{Body, Marker, Rigid};
pub use solver::{FrictionLaw, Method, Order, Scaling, Solver, WarmStart};
pub use state::{Contact, Grain, History, Partner, State};
pub use units::{Point, QUANTA_PER_UNIT, Units};
pub use vector::V3;

/// Everything about a scene that does not change while it runs.
#[derive(Clone, Debug)]
pub struct Model {
    pub units: Units,
    pub gravity: V3<f64>,
    pub solver: Solver,
    pub materials: usize,
    /// The coefficient of each pair of materials, as a square table.
    pub friction: Vec<f64>,
    /// Those of the walls, and then one for each body.
    pub surfaces: Vec<Surface>,
    pub bodies: Vec<Rigid>,
    /// The distinct wall names, in the order of their force columns.
    pub wall_names: Vec<String>,
    pub sinks: Vec<Sink>,
    /// Of a grain.
    pub smallest_radius: f64,
    /// The same, or half the least width of a body if that is less.
    pub least_radius: f64,
}

impl Model {
    pub fn surface_of(&self, body: usize) -> usize {
        self.surfaces.len() - self.bodies.len() + body
    }

    pub fn body_of(&self, surface: usize) -> Option<usize> {
        surface.checked_sub(self.surface_of(0))
    }

    /// Each marker with each surface that it must be held against at `time`. Where a body is a
    /// ball, its own marker finds the contact exactly, and the other's would only repeat it.
    pub fn marker_pairs(&self, time: f64) -> Vec<(Marker, usize)> {
        let is_ball = |body: usize| matches!(self.bodies[body].shape, SurfaceShape::Ball { .. });
        let mut pairs = Vec::new();
        for body in 0..self.bodies.len() {
            let meets = |other: usize| {
                if is_ball(other) { is_ball(body) && body < other } else { body != other }
            };
            let standing =
                (0..self.surfaces.len()).filter(|&surface| time < self.surfaces[surface].until);
            for surface in standing.filter(|&surface| self.body_of(surface).is_none_or(meets)) {
                let corners = if is_ball(body) { 1 } else { Marker::PER_BODY };
                pairs.extend((0..corners).map(|corner| (Marker { body, corner }, surface)));
            }
        }
        pairs
    }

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

/// A part of a wall, or a body, that a grain can touch at one point.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The point that `shape` is measured from.
    pub anchor: Point,
    pub shape: SurfaceShape<f64>,
    pub material: u16,
    /// Its place in [`Model::wall_names`], unless it is a body's.
    pub wall: Option<usize>,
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
    Ball {
        radius: N,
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
