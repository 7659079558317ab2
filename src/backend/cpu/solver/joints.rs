//! Solves the joints within a sweep, passing the bodies' motions to and from the slots.

use super::system::System;
use crate::backend::cpu::kernels::joints::Task;
use crate::backend::cpu::kernels::responses::Motions;
use crate::physics::Real;
use crate::physics::joints::block::Eight;
use crate::physics::joints::island::Since;

/// Solves the joints on the bodies' own slots. The caller must then renew the sub-bodies. Without
/// `since`, this ends a solve.
pub fn solve_joints<R: Real>(system: &mut System<R>, since: Option<Since>) {
    let System { context, layout, slots, joints, .. } = system;
    if context.model.joints.is_empty() {
        return;
    }
    let Motions { latest, gains } = &mut joints.motions;
    latest.resize(layout.bodies.len() + 1, Eight::default());
    gains.resize(layout.bodies.len() + 1, None);
    for (index, (own, split)) in layout.bodies.iter().zip(&slots.bodies).enumerate() {
        latest[index] = slots.motions[own.slot].0;
        gains[index] = (split.shares > 0.0).then(|| split.gain.map(R::of));
    }
    context.kernels.joints(joints, &context.model.islands, Task::Solve(since));
    for (own, &motion) in layout.bodies.iter().zip(&joints.motions.latest) {
        slots.motions[own.slot].0 = motion;
    }
}
