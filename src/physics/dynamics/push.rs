//! The force and the torque that a user or a fluid applies to one grain.

use super::motion::Motion;
use super::rotation::unrotated;
use crate::model::{Column, Columns, V3};
use crate::physics::contact::SPIN_MOBILITY;
use crate::physics::contact::jacobian::InertiaFrame;
use crate::physics::number::Real;

#[derive(Clone, Copy)]
pub struct Push<R> {
    pub force: V3<R>,
    pub torque: V3<R>,
}

impl<R: Real> Push<R> {
    /// All that pushes the grain at `place`, if the scene has anything.
    #[inline]
    pub fn at(columns: &Columns<R>, place: usize) -> Option<Self> {
        let sum = |a: Self, b: Self| Self { force: a.force + b.force, torque: a.torque + b.torque };
        if columns.used.is_empty() {
            return None;
        }
        [Self::applied(columns, place), Self::of_fluid(columns, place)]
            .into_iter()
            .flatten()
            .reduce(sum)
    }

    #[inline]
    pub fn of_fluid(columns: &Columns<R>, place: usize) -> Option<Self> {
        Some(Self {
            force: columns.vector(Column::DRAG, place)?,
            torque: columns.vector(Column::DRAG_TORQUE, place)?,
        })
    }

    /// The rate at which it does work.
    #[inline]
    pub fn power(&self, velocity: V3<R>, angular_velocity: V3<R>) -> R {
        self.force.dot(velocity) + self.torque.dot(angular_velocity)
    }

    /// What the user applies.
    #[inline]
    pub fn applied(columns: &Columns<R>, place: usize) -> Option<Self> {
        Some(Self {
            force: columns.vector(Column::FORCE, place)?,
            torque: columns.vector(Column::TORQUE, place)?,
        })
    }

    /// A sphere's motion, with what a step of the push adds to it.
    #[inline]
    pub fn on_sphere(&self, motion: Motion<R>, radius: R, seconds: R) -> Motion<R> {
        let gain = motion.inverse_mass * seconds;
        Motion {
            velocity: motion.velocity.plus(self.force, gain),
            spin: motion.spin.plus(self.torque, gain * R::of(SPIN_MOBILITY) / radius),
            ..motion
        }
    }

    /// The same for a shape's motion in the solver's form, whether it has inertia or drag.
    #[inline]
    pub fn on_shape(&self, motion: Motion<R>, frame: &InertiaFrame<R>, seconds: R) -> Motion<R> {
        let gain = motion.inverse_mass * seconds;
        let torque = unrotated(frame.frame, self.torque).times(frame.inverse);
        Motion {
            velocity: motion.velocity.plus(self.force, gain),
            spin: motion.spin.plus(torque, gain),
            ..motion
        }
    }
}
