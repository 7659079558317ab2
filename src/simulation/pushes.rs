//! Sets the forces and the torques on single grains, and keeps the time step short enough for them.

use super::{BackendKind, Simulation};
use crate::Result;
use crate::model::{Column, Columns, Grain, Model, State, V3};
use crate::physics::contact::SPIN_MOBILITY;
use crate::physics::dynamics::push::Push;
use crate::scene::changes::Pushes;

/// The pushes may stray this far from their bound before it follows, so that the model seldom changes.
const SLACK: f64 = 1.2;
/// A change of this share of a speed is rounded by up to 6% in single precision.
const FAINT: f64 = 1e-6;

impl Simulation {
    /// Sets the forces and the torques of the grains of `part`. `order` has each one's entry.
    pub(super) fn push(
        &mut self,
        part: &State,
        order: &[usize],
        [force, torque]: [Option<&[[f64; 3]]>; 2],
    ) -> Result<()> {
        if force.or(torque).is_none() || order.is_empty() {
            return Ok(());
        }
        self.wake()?;
        if !self.model.is_pushed {
            self.bound_pushes(0.0)?;
        }
        let model = &self.model;
        let newtons = model.units.kilograms * model.units.metres;
        let everywhere = V3::new(1.0, 1.0, 1.0);
        let medium = model.shapes.as_ref().map(|shapes| &shapes.medium);
        let given = [
            (Column::FORCE, force, medium.map_or(everywhere, |it| it.freedom) * newtons.recip()),
            (
                Column::TORQUE,
                torque,
                medium.map_or(everywhere, |it| it.pivots()) * model.units.joules().recip(),
            ),
        ];
        let mut most = 0.0;
        let mut edit = |columns: &mut Columns<f64>| {
            for (place, (grain, &index)) in part.grains.iter().zip(order).enumerate() {
                for (first, values, scale) in given {
                    if let Some(values) = values {
                        columns.set_vector(first, place, V3::from(values[index]).times(scale));
                    }
                }
                most = Push::applied(columns, place)
                    .map_or(most, |push| effect(&push, grain, model).max(most));
            }
        };
        let ids: Vec<_> = part.grains.iter().map(|grain| grain.id).collect();
        self.backend.edit_columns(&ids, &mut edit)?;
        if force.is_some_and(|forces| self.are_faint(part, order, forces)) {
            self.warnings.extend(self.watchdog.watch_faint_forces(self.time));
        }
        // The bound can come down only when every grain's push is known.
        let bound = self.provenance.changes.pushes.map_or(0.0, |pushes| pushes.most);
        let is_slack = ids.len() as u64 == self.grain_count() && most * SLACK < bound;
        let usual =
            if self.model.is_overdamped() { self.model.drift } else { self.model.acceleration };
        if most > usual * SLACK || is_slack { self.bound_pushes(most) } else { Ok(()) }
    }

    /// Whether single precision would lose much of what these forces add to a velocity in a step.
    fn are_faint(&self, part: &State, order: &[usize], forces: &[[f64; 3]]) -> bool {
        let model = &self.model;
        let seconds = self.next_plan().step.seconds / (model.units.kilograms * model.units.metres);
        let (mut gains, mut speeds) = (0.0, 0.0);
        for (grain, &index) in part.grains.iter().zip(order).filter(|it| forces[*it.1] != [0.0; 3])
        {
            gains += V3::from(forces[index]).length() * grain.inverse_mass * seconds;
            speeds += grain.velocity.length();
        }
        self.backend() != BackendKind::Reference && !model.is_overdamped() && gains < FAINT * speeds
    }

    fn bound_pushes(&mut self, most: f64) -> Result<()> {
        let mut proposal = self.steering.propose(&self.provenance.changes)?;
        proposal.changes.pushes = Some(Pushes { most });
        self.carry_out(proposal)
    }
}

/// The highest acceleration of a grain's surface under a push and gravity, or under drag its speed.
fn effect(push: &Push<f64>, grain: &Grain<f64>, model: &Model) -> f64 {
    let turning = SPIN_MOBILITY * push.torque.length() / grain.radius;
    match model.shapes.as_ref().filter(|_| model.is_overdamped()) {
        Some(shapes) => {
            shapes.drift(grain).length() + (push.force.length() + turning) * shapes.mobility(grain)
        }
        None => model
            .gravity
            .plus(push.force, grain.inverse_mass)
            .length()
            .max(turning * grain.inverse_mass),
    }
}
