//! Plain data: the fixed [`Model`] and the changing [`State`], both in solver [`Units`].

mod array;
mod bed;
mod body;
mod collider;
mod columns;
mod contact;
mod drive;
mod fluid;
mod form;
mod gauge;
mod grain;
mod joint;
mod material;
mod mesh;
mod press;
mod readings;
mod record;
mod shape;
mod solver;
mod state;
mod surface;
mod units;
mod vector;
mod zone;

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use glam::DQuat;

pub use self::array::{Array, Values};
pub use self::bed::{Bed, Slice};
pub use self::body::{Body, BodyProperties, Part};
pub use self::collider::{BodyCollider, ColliderId};
pub use self::columns::{Column, Columns};
pub use self::contact::{Contact, History, ManifoldPoint, RollingHistory};
pub use self::drive::{MotionKind, Pose, WallMotion};
pub use self::fluid::{Fluid, FluidGrid};
pub use self::form::{Ball, Form, Growth, Kind, Medium, Shapes};
pub use self::gauge::{Gauge, GaugeKind};
pub use self::grain::{FIXED_BELOW, FIXING, Grain};
pub use self::joint::{
    Aim, Entry, FactorColumn, Island, Islands, Joint, JointEnd, JointKind, Motor, Spring,
    Trajectory,
};
pub use self::material::{Law, Material};
pub use self::mesh::{Bvh, FACETS, Mesh, Node, Triangle};
pub use self::press::{Press, PressStage, clipped};
pub use self::readings::Readings;
pub use self::record::Words;
pub use self::shape::{Appearance, NewGrain, Shape};
pub use self::solver::{
    Constraints, ContactModel, FrictionLaw, Method, Order, Scaling, Solver, WarmStart,
};
pub use self::state::State;
pub use self::surface::{Surface, SurfaceShape, Wall, WallMotionBound};
pub use self::units::{Point, QUANTA_PER_UNIT, Units, round_step, tidied};
pub use self::vector::V3;
pub use self::zone::{Extent, Period, Sink, Zone};

/// The fewest bodies that count as a tower in `Model::could_tower`.
const LEAST_TOWER: usize = 5;
/// In kelvin: the temperature of a grain that is given none.
pub const ROOM_TEMPERATURE: f64 = 293.15;
/// In m/s².
pub const STANDARD_GRAVITY: f64 = 9.81;

/// Everything about a scene that no time step changes. Steering replaces it between epochs.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Model {
    pub units: Units,
    pub gravity: V3<f64>,
    /// The greatest acceleration from gravity and applied forces at the start. It is zero under
    /// drag.
    pub acceleration: f64,
    /// Under drag, the highest speed that gravity and applied forces give any solid at the start.
    pub drift: f64,
    /// The shortest time scale of the force fields and drives: the time in which they alone would
    /// change a velocity by its own magnitude.
    pub field_time: f64,
    pub stated_speeds: StatedSpeeds,
    pub solver: Solver,
    pub shapes: Option<Shapes<f64>>,
    /// The appearance of each form. It is filled even if `shapes` is `None`. No back end needs it.
    #[serde(skip)]
    pub looks: Vec<Appearance>,
    pub materials: Vec<Material>,
    /// The friction coefficient of each pair of materials, as a square table.
    pub friction: Vec<f64>,
    /// The rest of each pair's contact law, as a square table. It is empty if all pairs have only
    /// friction.
    pub laws: Vec<Law>,
    /// The surfaces of the walls, followed by one for each body.
    pub surfaces: Vec<Surface>,
    pub bodies: Vec<BodyProperties>,
    /// Each body collider, paired with each surface that it may touch.
    pub body_pairs: Vec<(BodyCollider, ColliderId)>,
    pub joints: Vec<Joint>,
    pub islands: Islands,
    /// The distinct wall names, in the order of their force columns.
    pub wall_names: Vec<String>,
    pub sinks: Vec<Sink>,
    /// Whether an epoch lists each grain that the sinks removed.
    pub lists_removed: bool,
    pub period: Option<Period>,
    pub bvh: Arc<Bvh<f64>>,
    pub meshes: Vec<Mesh>,
    pub gauges: Vec<Gauge>,
    /// The names of the groups of grains.
    pub groups: Vec<String>,
    /// The least and the greatest outer radius of a grain.
    pub smallest_radius: f64,
    pub largest_radius: f64,
    /// Half the least width of any grain or body.
    pub least_radius: f64,
    /// The mass of the heaviest grain, which is one unless a heavier one has been added.
    pub heaviest: f64,
    pub fluid: Option<Arc<Fluid>>,
    /// Their bodies and joints follow those of the scene.
    pub presses: Vec<Press>,
    /// Whether grains have temperatures.
    pub has_heat: bool,
    pub has_fixed_grains: bool,
    /// Whether single grains carry forces and torques of their own.
    pub is_pushed: bool,
    /// Whether this is the model of one rank among several, whose grains include ghosts.
    pub is_shared: bool,
}

impl Model {
    pub fn surface_of(&self, body: usize) -> usize {
        self.surfaces.len() - self.bodies.len() + body
    }

    pub fn body_of(&self, surface: usize) -> Option<usize> {
        surface.checked_sub(self.surface_of(0))
    }

    /// The anchor and the rotation of a wall's surface at `time`, or of the surface that a body carries.
    /// It is `None` if the wall is gone, or the body is not among `bodies`.
    pub fn pose_of(&self, surface: usize, time: f64, bodies: &[Body]) -> Option<(Point, DQuat)> {
        let rotation = |[w, x, y, z]: [f64; 4]| DQuat::from_xyzw(x, y, z, w);
        if let Some(index) = self.body_of(surface) {
            let body = bodies.get(index)?;
            return Some((
                body.position,
                rotation(body.orientation) * rotation(self.bodies[index].parts[0].turn),
            ));
        }
        let surface = Some(&self.surfaces[surface]).filter(|it| time < it.until)?;
        let wall = surface.at(time, 1.0);
        Some((wall.anchor, if wall.moves { rotation(wall.turn) } else { DQuat::IDENTITY }))
    }

    /// Whether the scene's rows need Jacobians. Those of a scene of plain spheres do not.
    #[inline]
    pub fn has_shapes(&self) -> bool {
        self.shapes.is_some()
    }

    pub fn is_overdamped(&self) -> bool {
        self.shapes.as_ref().is_some_and(|shapes| shapes.medium.drag > 0.0)
    }

    /// The number of bodies that the scene itself has, and of its joints.
    pub fn own_bodies(&self) -> usize {
        self.bodies.len() - self.presses.len()
    }

    pub fn own_joints(&self) -> usize {
        self.joints.len() - self.presses.len()
    }

    /// The press that has this index into `wall_names`, if one has.
    pub fn press_of(&self, wall: usize) -> Option<&Press> {
        self.presses
            .iter()
            .find(|press| self.surfaces[self.surface_of(press.body)].wall == Some(wall))
    }

    #[inline]
    pub fn is_fixed(&self, inverse_mass: f64) -> bool {
        self.has_fixed_grains && inverse_mass < FIXED_BELOW
    }

    /// The true mass of a grain with this inverse mass.
    #[inline]
    pub fn mass_of(&self, inverse_mass: f64) -> f64 {
        if self.is_fixed(inverse_mass) { FIXING / inverse_mass } else { inverse_mass.recip() }
    }

    /// Whether some pairs that lie close are not to be listed.
    pub fn filters_pairs(&self) -> bool {
        self.has_fixed_grains || self.surfaces.iter().any(|surface| surface.ignored != 0)
    }

    /// Whether solids gain different velocities between their contacts.
    pub fn is_forced(&self) -> bool {
        self.is_pulled() || self.fluid.is_some() || self.has_fixed_grains
    }

    /// Whether a field or an applied force accelerates a solid.
    pub fn is_pulled(&self) -> bool {
        let zero = V3::default();
        let pulls = |Shapes { medium, forms, .. }: &Shapes<f64>| {
            medium.pull != zero
                || medium.gradient != [zero; 3]
                || forms.iter().any(|form| form.force != zero)
        };
        !self.is_overdamped() && (self.is_pushed || self.shapes.as_ref().is_some_and(pulls))
    }

    /// The speed after a fall through the least width on Earth. It stands in where a scene has no
    /// speed scale of its own.
    pub fn falling_speed(&self) -> f64 {
        (STANDARD_GRAVITY / self.units.metres * 2.0 * self.least_radius).sqrt()
    }

    pub fn fastest_growth(&self) -> f64 {
        self.shapes.as_ref().map_or(0.0, Shapes::fastest_growth)
    }

    /// The most solves that a step may take.
    pub fn most_rounds(&self) -> u32 {
        if self.refines() { self.solver.rounds } else { 1 }
    }

    /// Whether steps use ReLCP.
    pub fn refines(&self) -> bool {
        self.has_shapes() && self.solver.constraints == Constraints::Relcp
    }

    /// The body that a body collider or a surface belongs to.
    #[inline]
    pub fn body_at(&self, end: ColliderId) -> Option<usize> {
        end.body_collider()
            .map(|body_collider| body_collider.body)
            .or_else(|| self.body_of(end.surface()?))
    }

    pub fn most_parts(&self) -> usize {
        self.bodies.iter().map(|body| body.parts.len()).max().unwrap_or(0)
    }

    pub fn has_patches(&self) -> bool {
        self.patch_pairs().next().is_some()
    }

    /// Whether a box could touch a mesh or a revolved wall.
    pub fn has_sheets(&self) -> bool {
        let is_sheet = |index: usize| self.surfaces[index].shape.can_be_hollow();
        self.patch_pairs().any(|(_, other)| other.surface().is_some_and(is_sheet))
    }

    /// Whether enough bodies could touch face to face for their stack to sway.
    pub fn could_tower(&self) -> bool {
        let ends = self
            .patch_pairs()
            .filter_map(|(body_collider, other)| Some([body_collider.body, self.body_at(other)?]));
        ends.flatten().collect::<BTreeSet<_>>().len() >= LEAST_TOWER
    }

    /// The pairs that can touch in a patch: each box with each other box, mesh or non-planar wall
    /// that it could meet.
    pub fn patch_pairs(&self) -> impl Iterator<Item = (BodyCollider, ColliderId)> {
        let is_angular = |shapes: &Shapes<f64>, end: ColliderId| match self.body_at(end) {
            Some(body) => {
                let part = &self.bodies[body].parts[end.part()];
                part.is_mesh() || shapes.forms[part.form as usize].kind == Kind::Box
            }
            None => !matches!(
                self.surfaces[end.surface().unwrap_or_default()].shape,
                SurfaceShape::Plane { .. }
            ),
        };
        self.body_pairs.iter().copied().filter(move |&(body_collider, other)| {
            self.shapes
                .as_ref()
                .is_some_and(|it| is_angular(it, body_collider.id()) && is_angular(it, other))
        })
    }

    /// The zone and the number of each sink. Of the sinks that remove everything below a height,
    /// the highest comes first, since a falling grain reaches it first.
    pub fn sinks_in_order(&self) -> Vec<(Zone, u8)> {
        let mut sinks: Vec<_> = self.sinks.iter().map(|sink| sink.zone).zip(0..=u8::MAX).collect();
        sinks.sort_by_key(|(zone, _)| match zone.extent {
            Extent::Below => -zone.anchor[2],
            Extent::Outside { .. } => i64::MAX,
            _ => i64::MIN,
        });
        sinks
    }

    /// The index of a pair of materials in `friction` and `laws`.
    pub fn pairing(&self, a: u16, b: u16) -> usize {
        usize::from(a) * self.materials.len() + usize::from(b)
    }

    pub fn has_moving_walls(&self) -> bool {
        self.surfaces.iter().any(|surface| !surface.drives.is_empty())
    }

    /// The names of the walls that press or have a motion.
    pub fn moving_walls(&self) -> Vec<String> {
        let drives = |wall| {
            self.surfaces.iter().filter(move |it| it.wall == Some(wall)).flat_map(|it| &it.drives)
        };
        let moves =
            |&wall: &usize| self.press_of(wall).is_some() || drives(wall).any(WallMotion::runs);
        (0..self.wall_names.len()).filter(moves).map(|wall| self.wall_names[wall].clone()).collect()
    }

    pub fn has_moduli(&self) -> bool {
        self.laws.iter().any(|law| law.modulus > 0.0)
    }

    pub fn is_elastic(&self) -> bool {
        self.solver.contact == ContactModel::Elastic
    }

    /// Whether a moving wall, a growing cell or a motor that cannot stall could nip a grain.
    pub fn can_nip(&self) -> bool {
        self.surfaces.iter().flat_map(|surface| &surface.drives).any(WallMotion::runs)
            || self.fastest_growth() > 0.0
            || self.joints.iter().any(Joint::cannot_stall)
    }

    /// Whether any pair resists rolling or spinning.
    pub fn has_resistance(&self) -> bool {
        self.laws.iter().any(|law| law.rolling + law.spinning > 0.0)
    }

    /// Whether an epoch needs one more pass over the grains as it ends.
    pub fn needs_closing(&self) -> bool {
        !self.gauges.is_empty() || self.period.is_some() || self.lists_removed
    }

    pub fn readings(&self) -> usize {
        self.gauges.last().map_or(0, |gauge| gauge.readings().end)
    }
}

/// The highest speeds that a scene states.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct StatedSpeeds {
    /// The highest speed of walls and motors.
    pub driven: f64,
    /// The highest speed of walls, motors, and solids that start or are fed in motion.
    pub top: f64,
}
