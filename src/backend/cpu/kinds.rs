//! Decides which kernels serve each grain and each pair.
//!
//! In a *mixed* epoch, the plain spheres of a scene with shapes keep the fast kernels of spheres, for
//! their contacts with each other and with simple walls. Only the other pairs get manifolds and
//! Jacobians. So a motor, a force or a few other shapes cost a bed of spheres little.

use crate::model::{ColliderId, FIXED_BELOW, Form, Grain, Kind, Model, Shapes, SurfaceShape, V3};
use crate::physics::Real;
use crate::physics::contact::SPIN_MOBILITY;

/// What is known of each form of a scene with shapes.
#[derive(Default)]
pub struct Kinds {
    /// Whether the form is a solid sphere that moves in three dimensions, with inertia.
    plain: Vec<bool>,
    /// Whether anything but gravity pulls on it.
    forced: Vec<bool>,
    has_fixed_grains: bool,
}

impl Kinds {
    pub fn new(model: &Model) -> Self {
        let has_fixed_grains = model.has_fixed_grains;
        let Some(shapes) = &model.shapes else {
            return Self { has_fixed_grains, ..Self::default() };
        };
        let medium = &shapes.medium;
        let is_free = !medium.has_drag() && !medium.is_confined() && model.fastest_growth() == 0.0;
        let zero = V3::default();
        let has_field = medium.pull != zero || medium.gradient != [zero; 3];
        let is_solid_sphere = |form: &Form<f64>| {
            form.kind == Kind::Sphere && (form.gyration.x / form.outer - gyration()).abs() < 1e-6
        };
        Self {
            has_fixed_grains,
            plain: shapes.forms.iter().map(|form| is_free && is_solid_sphere(form)).collect(),
            forced: shapes.forms.iter().map(|form| has_field || form.force != zero).collect(),
        }
    }

    /// Whether a grain is a plain sphere, as all are in a scene without shapes.
    #[inline]
    pub fn is_plain<R>(&self, grain: &Grain<R>) -> bool {
        self.plain.get(grain.form as usize).is_none_or(|&is_plain| is_plain)
    }

    /// A plain sphere's velocity after a step without contacts, in which gravity adds `fall`.
    #[inline(always)]
    pub fn free_velocity<R: Real>(
        &self,
        shapes: &Shapes<R>,
        grain: &Grain<R>,
        fall: V3<R>,
        seconds: R,
    ) -> V3<R> {
        match self.forced.get(grain.form as usize) {
            _ if self.has_fixed_grains && grain.inverse_mass < R::of(FIXED_BELOW) => V3::default(),
            Some(true) => grain.velocity.plus(shapes.acceleration(grain), seconds),
            _ => grain.velocity + fall,
        }
    }

    /// Whether an epoch of these grains is mixed. A bed of one slab is not, so that it is solved in
    /// the order of the GPU and can be compared with it sweep by sweep.
    pub fn mixes<R: Real>(&self, grains: &[Grain<R>], slab_size: usize) -> bool {
        let present = || grains.iter().filter(|grain| grain.sink.is_none());
        self.plain.contains(&true) && {
            let count = present().count();
            count / 2 >= slab_size && 2 * present().filter(|it| self.is_plain(it)).count() >= count
        }
    }

    /// Whether the kernels of spheres serve a pair in a mixed epoch.
    #[inline]
    pub fn is_plain_pair<R>(
        &self,
        model: &Model,
        grains: &[Grain<R>],
        [first, partner]: [ColliderId; 2],
    ) -> bool {
        let is_plain = |end: ColliderId| end.grain().is_some_and(|it| self.is_plain(&grains[it]));
        is_plain(first) && (is_plain(partner) || is_simple_wall(model, partner))
    }
}

/// Whether a collider is a wall, and no mesh. Among shapes, a mesh lacks the surfaces that the
/// kernels of spheres need.
#[inline]
pub fn is_simple_wall(model: &Model, end: ColliderId) -> bool {
    end.surface().is_some_and(|index| {
        index < model.surface_of(0)
            && !matches!(model.surfaces[index].shape, SurfaceShape::Mesh { .. })
    })
}

/// A solid sphere's radius of gyration, over its radius.
pub fn gyration() -> f64 {
    SPIN_MOBILITY.sqrt().recip()
}
