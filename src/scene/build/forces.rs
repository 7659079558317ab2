//! Builds what acts on solids besides contacts: gravity, drag, fields, growth, and confinement to a
//! plane.

use glam::{DMat3, DVec3};

use crate::model::{Grain, Medium, STANDARD_GRAVITY, Shapes, Units};
use crate::scene::description::{Description, Field};
use crate::scene::geometry::catalogue::plain;
use crate::scene::geometry::clump::outer_product;

const EARTH: [f64; 3] = [0.0, 0.0, -STANDARD_GRAVITY];
/// The largest `growth.turn`, in radians. A daughter cell makes the whole rotation in one step.
pub const WIDEST_TURN: f64 = 0.2;

impl Description {
    /// Whether anything but gravity and inertia is at work.
    pub fn is_driven(&self) -> bool {
        let mut forces =
            self.grains.iter().map(|it| it.force).chain(self.bodies.iter().map(|it| it.force));
        self.run.drag.is_some()
            || self.run.plane.is_some()
            || !self.fields.is_empty()
            || forces.any(|it| it.is_some())
    }

    /// The fields are measured from `middle`.
    pub fn medium(&self, units: Units, middle: DVec3) -> Medium<f64> {
        let (mut gradient, mut pull) = (DMat3::ZERO, DVec3::ZERO);
        for field in &self.fields {
            let (center, part) = match *field {
                Field::Radial { center, strength } => (center, DMat3::IDENTITY * strength),
                Field::Extensile { center, axis, strength } => {
                    (center, outer_product(DVec3::from(axis.0).normalize()) * strength)
                }
            };
            gradient += part;
            pull += part * (middle - center.map_or(DVec3::ZERO, |center| center.0.into()));
        }
        let seed = self.run.seed.unwrap_or(1);
        Medium {
            gravity: units.vector(self.run.gravity.map_or(EARTH, |gravity| gravity.0)),
            drag: self.run.drag.unwrap_or(0.0) * units.metres / units.kilograms,
            freedom: plain(
                1.0 - self.run.plane.map_or(DVec3::ZERO, |plane| DVec3::AXES[plane as usize]),
            ),
            anchor: units.point(middle.to_array()),
            pull: units.vector((pull / units.kilograms).to_array()),
            gradient: [0, 1, 2].map(|axis| plain(gradient.row(axis) / units.kilograms)),
            seed: (seed ^ seed >> 32) as u32,
        }
    }
}

/// The effect of the forces at the start. [`Model`](crate::model::Model) describes the fields.
pub struct InitialForcing {
    pub acceleration: f64,
    pub drift: f64,
    pub field_time: f64,
}

impl InitialForcing {
    pub const NONE: Self = Self { acceleration: 0.0, drift: 0.0, field_time: f64::INFINITY };

    /// Confines a starting velocity to the plane or, under drag, sets it from the forces. Keeps the
    /// strongest forcing on any solid.
    pub fn set_going(&mut self, shapes: &Shapes<f64>, grain: &mut Grain<f64>) {
        let medium = &shapes.medium;
        let stiffness = medium.gradient.iter().map(|row| row.length()).fold(0.0, f64::max);
        if medium.has_drag() {
            grain.velocity = shapes.drift(grain);
            grain.spin = Default::default();
            self.drift = self.drift.max(grain.velocity.length());
            self.field_time = self.field_time.min((stiffness * shapes.mobility(grain)).recip());
        } else {
            grain.velocity = grain.velocity.times(medium.freedom);
            grain.spin = grain.spin.times(medium.pivots());
            self.acceleration = self.acceleration.max(shapes.acceleration(grain).length());
            self.field_time = self.field_time.min((stiffness * grain.inverse_mass).sqrt().recip());
        }
    }
}
