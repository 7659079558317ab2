//! Plain data: the fixed [`Model`] and the changing [`State`], both in solver [`Units`].

mod body;
mod drive;
mod form;
mod gauge;
mod mesh;
mod shape;
mod solver;
mod state;
mod units;
mod vector;
mod zone;

use std::sync::Arc;

pub use body::{Body, Marker, Rigid};
pub use drive::{Drive, Roam, Wall, Way};
pub use form::{Ball, Form, Growth, Kind, Medium, Shapes};
pub use gauge::{Gauge, GaugeKind};
pub use mesh::{FACETS, Forest, Mesh, Node, Triangle};
pub use shape::{Look, Shape};
pub use solver::{Constraints, FrictionLaw, Method, Order, Scaling, Solver, WarmStart};
pub use state::{Contact, Grain, History, Hold, Partner, State, Touch};
pub use units::{Point, QUANTA_PER_UNIT, Units, tidied};
pub use vector::V3;
pub use zone::{Extent, Period, Sink, Zone};

/// Everything about a scene that does not change while it runs.
#[derive(Clone, Debug)]
pub struct Model {
    pub units: Units,
    pub gravity: V3<f64>,
    /// The most that gravity and the forces give anything at the start; none, if drag rules.
    pub acceleration: f64,
    /// Where drag rules, the highest speed that they give anything at the start.
    pub drift: f64,
    /// The shortest time in which the fields alone would change a motion by its own size.
    pub field_time: f64,
    pub solver: Solver,
    pub shapes: Option<Shapes<f64>>,
    /// One for each form, with or without `shapes`.
    pub looks: Vec<Look>,
    pub materials: Vec<Material>,
    /// The coefficient of each pair of materials, as a square table.
    pub friction: Vec<f64>,
    /// The rest of each pair's law, likewise; empty if no pair has any.
    pub laws: Vec<Law>,
    /// Those of the walls, and then one for each body.
    pub surfaces: Vec<Surface>,
    pub bodies: Vec<Rigid>,
    /// The distinct wall names, in the order of their force columns.
    pub wall_names: Vec<String>,
    pub sinks: Vec<Sink>,
    /// Whether an epoch names each grain that the sinks took.
    pub lists_catch: bool,
    pub period: Option<Period>,
    pub forest: Arc<Forest<f64>>,
    pub meshes: Vec<Mesh>,
    pub gauges: Vec<Gauge>,
    /// The names of the groups of grains.
    pub groups: Vec<String>,
    /// The least and the greatest outer radius of a grain.
    pub smallest_radius: f64,
    pub largest_radius: f64,
    /// Half the least width of any grain or body.
    pub least_radius: f64,
}

impl Model {
    pub fn surface_of(&self, body: usize) -> usize {
        self.surfaces.len() - self.bodies.len() + body
    }

    pub fn body_of(&self, surface: usize) -> Option<usize> {
        surface.checked_sub(self.surface_of(0))
    }

    pub fn is_overdamped(&self) -> bool {
        self.shapes.as_ref().is_some_and(|shapes| shapes.medium.drag > 0.0)
    }

    pub fn fastest_growth(&self) -> f64 {
        self.shapes.as_ref().map_or(0.0, Shapes::fastest_growth)
    }

    /// The solves that a step may take.
    pub fn most_rounds(&self) -> u32 {
        if self.refines() { self.solver.rounds } else { 1 }
    }

    /// Whether steps go by ReLCP.
    pub fn refines(&self) -> bool {
        self.shapes.is_some() && self.solver.constraints == Constraints::Relcp
    }

    /// Each marker with each surface that it must be held against at `time`. Only two boxes need
    /// the markers of both; any other body finds all of a contact from its own side.
    pub fn marker_pairs(&self, time: f64) -> Vec<(Marker, usize)> {
        let is_box = |body: usize| self.bodies[body].kind == Kind::Box;
        let mut pairs = Vec::new();
        for body in 0..self.bodies.len() {
            let meets = |other: usize| {
                if is_box(other) { body != other } else { !is_box(body) && body < other }
            };
            let standing =
                (0..self.surfaces.len()).filter(|&surface| time < self.surfaces[surface].until);
            for surface in standing.filter(|&surface| self.body_of(surface).is_none_or(meets)) {
                let by_corner = is_box(body) && self.shapes.is_none();
                let corners = if by_corner { Marker::PER_BODY } else { 1 };
                pairs.extend((0..corners).map(|corner| (Marker { body, corner }, surface)));
            }
        }
        pairs
    }

    /// The zone and the number of each sink. Of those that remove what lies below them, the
    /// highest comes first, as a falling grain meets them.
    pub fn sinks_in_order(&self) -> Vec<(Zone, u8)> {
        let mut sinks: Vec<_> = self.sinks.iter().map(|sink| sink.zone).zip(0..=u8::MAX).collect();
        sinks.sort_by_key(|(zone, _)| match zone.extent {
            Extent::Below => -zone.anchor[2],
            Extent::Outside { .. } => i64::MAX,
            _ => i64::MIN,
        });
        sinks
    }

    /// Where a pair of materials stands in the square tables.
    pub fn pairing(&self, a: u16, b: u16) -> usize {
        usize::from(a) * self.materials.len() + usize::from(b)
    }

    pub fn has_moving_walls(&self) -> bool {
        self.surfaces.iter().any(|surface| !surface.drives.is_empty())
    }

    /// Whether any pair resists rolling or spinning.
    pub fn has_resistance(&self) -> bool {
        self.laws.iter().any(|law| law.rolling + law.spinning > 0.0)
    }

    /// Whether an epoch must go through the grains once more as it ends.
    pub fn needs_closing(&self) -> bool {
        !self.gauges.is_empty() || self.period.is_some() || self.lists_catch
    }

    pub fn readings(&self) -> usize {
        self.gauges.last().map_or(0, |gauge| gauge.readings().end)
    }
}

/// A material of the scene. Each group of grains has its own entry, so a grain needs no other tag.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub group: Option<usize>,
    /// The volume of a unit of mass.
    pub bulk: f64,
}

/// What acts between two materials besides friction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Law {
    pub restitution: f64,
    /// The greatest torques, over the normal force times the reduced radius.
    pub rolling: f64,
    pub spinning: f64,
    /// The force that pulls a pair together, over the reduced radius.
    pub cohesion: f64,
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
    pub drives: Vec<Drive>,
    /// The point that the torque on it is taken about.
    pub pivot: Point,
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
    /// A tree of the forest. Among spheres a mesh is [`FACETS`] surfaces, one for each `facet`.
    /// What stands out from a plane by less than `flat` radii counts as part of it.
    Mesh {
        root: u32,
        facet: u32,
        flat: N,
    },
}
