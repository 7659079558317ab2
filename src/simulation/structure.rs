//! The sweeps and time step that stacks of boxes and taut linkages need, which overlap does not
//! show.

use std::sync::Arc;

use glam::DVec3;

use crate::backend::JointStatus;
use crate::model::{Body, JointKind, Model};
use crate::physics::dynamics::motion::offset;

/// A taller stack would need more sweeps than the default cap on a solve to a tolerance.
const MOST_STOREYS: f64 = 32.0;
/// The phase that the fastest vibration may advance per step, in radians. At two it becomes
/// unstable.
const LONGEST_PHASE: f64 = 1.0;

#[derive(Clone, Debug)]
pub struct Structure {
    model: Arc<Model>,
    /// For each body, the bodies that it could rest on face to face.
    supports: Arc<[Vec<usize>]>,
}

impl Structure {
    pub fn new(model: &Arc<Model>) -> Self {
        let mut supports = vec![Vec::new(); model.bodies.len()];
        for (body_collider, other) in model.patch_pairs() {
            if let Some(other) = model.body_at(other) {
                supports[body_collider.body].push(other);
                supports[other].push(body_collider.body);
            }
        }
        for others in &mut supports {
            others.sort_unstable();
            others.dedup();
        }
        Self { model: Arc::clone(model), supports: supports.into() }
    }

    /// The height of the tallest stack of boxes, in box widths. Its swaying mode converges as the
    /// inverse fourth power of this.
    pub fn storeys(&self, bodies: &[Body]) -> f64 {
        let rigids = &self.model.bodies;
        let gravity = self.model.gravity;
        let up = -DVec3::from(gravity).normalize_or_zero();
        let apart = |upper: usize, lower: usize| {
            DVec3::from(offset::<f64>(bodies[upper].position, bodies[lower].position))
        };
        let mut rising: Vec<_> = (0..bodies.len()).map(|it| (apart(it, 0).dot(up), it)).collect();
        rising.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut storeys = vec![1.0; bodies.len()];
        for (_, upper) in rising {
            for &lower in &self.supports[upper] {
                let way = apart(upper, lower);
                let a = &rigids[upper];
                let b = &rigids[lower];
                let rise = way.dot(up) / (2.0 * a.inner_radius.max(b.inner_radius));
                if rise > 0.0 && way.length() < a.outer_radius + b.outer_radius {
                    storeys[upper] = f64::max(storeys[upper], storeys[lower] + rise);
                }
            }
        }
        storeys.into_iter().fold(0.0, f64::max).min(MOST_STOREYS)
    }

    /// The longest time step that resolves the sideways vibration of a light link under joint
    /// tension, whose direction is fixed during a step. The impulses in `joints` are sums over
    /// `seconds`.
    pub fn taut_step(&self, joints: &[JointStatus], seconds: f64) -> f64 {
        let mut squared_rates = vec![0.0; self.model.bodies.len()];
        for (joint, status) in self.model.joints.iter().zip(joints) {
            let pull = status.impulse.length() / seconds;
            for (body, arm) in joint.ends.iter().filter_map(|end| Some((end.body?, end.arm))) {
                let rigid = &self.model.bodies[body];
                let about = DVec3::from(rigid.inverse_inertia);
                let across = 0.5 * about.dot(1.0 - arm.normalize_or_zero().powf(2.0));
                squared_rates[body] += pull * arm.length() * across;
                if joint.kind == JointKind::Span {
                    let span = status.position.max(joint.width);
                    squared_rates[body] += 2.0 * pull * rigid.inverse_mass / span;
                }
            }
        }
        LONGEST_PHASE / squared_rates.into_iter().fold(f64::MIN_POSITIVE, f64::max).sqrt()
    }
}
