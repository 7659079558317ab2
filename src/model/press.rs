//! A wall that presses with a set force or stress.
//!
//! Its surface is carried by a body that no result shows, on a slide whose motor stalls at that force.
//! So the force is part of each solve, and no feedback has to find it.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::surface::{Surface, SurfaceShape};
use super::units::{Point, QUANTA_PER_UNIT};
use super::{Model, Motor, Trajectory};

/// Between its stages, a press yields only to this many times its greatest force.
const LOCK: f64 = 1e4;
/// A plane that is wider than this is not closed in.
const BOUNDLESS: f64 = 1e7;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Press {
    /// The index of its table among the scene's walls.
    pub table: usize,
    pub body: usize,
    pub joint: usize,
    pub direction: DVec3,
    /// The anchor of its surface where its `shape` puts it.
    pub origin: Point,
    /// The pose of its surface at the start.
    pub anchor: Point,
    pub turn: DQuat,
    pub stages: Vec<PressStage>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PressStage {
    pub window: [f64; 2],
    /// A force, or else a stress.
    pub load: f64,
    pub is_stress: bool,
    pub max_speed: f64,
    /// The time in which the load rises from that of the stage before.
    pub ramp: f64,
}

impl Press {
    /// The index of the stage that acts at `time`.
    pub fn stage_at(&self, time: f64) -> Option<usize> {
        self.stages.iter().position(|it| (it.window[0]..it.window[1]).contains(&time))
    }

    /// Whether its load is ramped, or steps to another, at `time`.
    pub fn is_changing(&self, time: f64) -> bool {
        let changes = |&PressStage { window: [from, until], ramp, .. }: &PressStage| {
            (from..=from + ramp).contains(&time) || time == until
        };
        self.stages.iter().any(changes)
    }

    /// The force of each stage, as the walls stand at `time`. `joints` are the positions of all joints.
    pub fn forces(&self, model: &Model, time: f64, joints: &[f64]) -> Vec<f64> {
        let has_stress = self.stages.iter().any(|it| it.is_stress);
        let area = has_stress.then(|| self.area(model, time, joints)).flatten().unwrap_or(0.0);
        self.stages.iter().map(|it| it.load * if it.is_stress { area } else { 1.0 }).collect()
    }

    /// The motor for an epoch whose middle is at `time`. Between stages it holds the position `held`, since
    /// one that only held a speed of zero would creep under load.
    pub fn motor(
        &self,
        model: &Model,
        time: f64,
        joints: &[f64],
        (held, step): (f64, f64),
    ) -> Motor {
        let forces = self.forces(model, time, joints);
        let Some(at) = self.stage_at(time) else {
            // The table has ended before the run. At this length, a step makes up a quarter of any lag.
            let length = 80.0 * step;
            return Motor {
                course: Trajectory::Table {
                    points: vec![[0.0; 2], [length, held]],
                    repeats: false,
                },
                window: [-length, f64::INFINITY],
                strength: LOCK * forces.into_iter().fold(0.0, f64::max),
            };
        };
        let stage = &self.stages[at];
        let before = forces[..at].last().unwrap_or(&0.0);
        let share = ((time - stage.window[0]) / stage.ramp).min(1.0);
        let weight =
            self.direction.dot(model.gravity.into()) / model.bodies[self.body].inverse_mass;
        Motor {
            course: Trajectory::Speed(stage.max_speed),
            window: [0.0, f64::INFINITY],
            // The body's own weight must not add to the force, but the motor must at least hold it up.
            strength: (before + (forces[at] - before) * share - weight).max(1.5 * weight.abs()),
        }
    }

    /// The area on which it presses, or `None` if that has no bounds.
    pub fn area(&self, model: &Model, time: f64, joints: &[f64]) -> Option<f64> {
        let own = self.turn.inverse() * self.direction;
        let (own_area, middle) = match model.surfaces[model.surface_of(self.body)].shape {
            SurfaceShape::Plane { normal } => {
                let normal = self.turn * DVec3::from(normal);
                (self.section(model, normal, time, joints) * normal.dot(self.direction).abs(), None)
            }
            SurfaceShape::Revolved { axis, from, to } => {
                let area = PI * (from[0].powi(2) - to[0].powi(2)).abs();
                (area * own.dot(axis.into()).abs(), Some(DVec3::ZERO))
            }
            SurfaceShape::Block { min, max } => {
                let size = DVec3::from(max - min);
                let face = 0.5 * (DVec3::from(max + min) + own * size.dot(own.abs()));
                ((size.element_product() / size).dot(own.abs()), Some(self.turn * face))
            }
            _ => return None,
        };
        let tubes = self.tubes(model, time, self.shift(joints), middle);
        // Two tubes make an annulus, as in a ring shear cell.
        let within = match tubes[..] {
            [] => own_area,
            [only] => own_area.min(only),
            [inner, .., outer] => own_area.min(outer) - if inner < outer { inner } else { 0.0 },
        };
        (within > 0.0 && within < BOUNDLESS * BOUNDLESS.sqrt()).then_some(within)
    }

    /// The sections of the cylinders that lie round it, the least first. `middle` is that of its face, if it is
    /// no plane. A plane that has yet to enter a cylinder takes the first that it will.
    fn tubes(&self, model: &Model, time: f64, shift: DVec3, middle: Option<DVec3>) -> Vec<f64> {
        let section_and_way = |surface: &Surface| {
            let SurfaceShape::Revolved { axis, from, to } = surface.shape else { return None };
            let axis = DVec3::from(axis);
            let foot = DVec3::from(in_units(surface.anchor, self.anchor))
                - shift
                - middle.unwrap_or_default();
            let [near, far] = [from, to].map(|end| (foot + axis * end[1]).dot(self.direction));
            let is_round_it = from[0] == to[0]
                && self.direction.dot(axis).abs() > 0.999
                && (middle.is_none() || foot.reject_from(axis).length() < 0.01 * from[0])
                && near.max(far) > 0.0
                && time < surface.until;
            is_round_it.then_some((PI * from[0].powi(2), near.min(far).max(0.0)))
        };
        let tubes: Vec<_> = model.surfaces.iter().filter_map(section_and_way).collect();
        let first = if middle.is_some() {
            0.0
        } else {
            tubes.iter().map(|it| it.1).fold(f64::MAX, f64::min)
        };
        let mut sections: Vec<_> = tubes
            .into_iter()
            .filter(|it| it.1 <= first + model.least_radius)
            .map(|it| it.0)
            .collect();
        sections.sort_by(f64::total_cmp);
        sections
    }

    fn shift(&self, joints: &[f64]) -> DVec3 {
        self.direction * joints[self.joint]
    }

    /// The area of its plane that the other planes and the periodic box enclose.
    fn section(&self, model: &Model, normal: DVec3, time: f64, joints: &[f64]) -> f64 {
        let from_here = |point| DVec3::from(in_units(point, self.anchor)) - self.shift(joints);
        let mut sides = Vec::new();
        for (index, surface) in model.surfaces.iter().enumerate().filter(|it| time < it.1.until) {
            let SurfaceShape::Plane { normal } = surface.shape else { continue };
            let wall = surface.at(time, 1.0);
            let [w, x, y, z] = if wall.moves { wall.turn } else { [1.0, 0.0, 0.0, 0.0] };
            let (point, turn) =
                match model.presses.iter().find(|it| Some(it.body) == model.body_of(index)) {
                    Some(press) => (from_here(press.anchor) + press.shift(joints), press.turn),
                    None => (from_here(wall.anchor), DQuat::from_xyzw(x, y, z, w)),
                };
            sides.push((point, turn * DVec3::from(normal)));
        }
        if let Some(period) = model.period {
            for axis in (0..3).filter(|&axis| period.size[axis] > 0) {
                sides.push((from_here(period.start), DVec3::AXES[axis]));
                sides.push((from_here(period.shifted(period.start, [1; 3])), -DVec3::AXES[axis]));
            }
        }
        let (u, v) = normal.any_orthonormal_pair();
        let mut corners: Vec<_> =
            [u + v, v - u, -u - v, u - v].map(|it| it * BOUNDLESS * BOUNDLESS.sqrt()).into();
        for (point, inwards) in sides.into_iter().filter(|side| side.1.dot(normal).abs() < 0.999) {
            corners = clipped(&corners, |corner| (corner - point).dot(inwards), 0.0);
        }
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        0.5 * edges.map(|(from, to)| from.cross(*to)).sum::<DVec3>().length()
    }
}

fn in_units(to: Point, from: Point) -> [f64; 3] {
    std::array::from_fn(|axis| (to[axis] - from[axis]) as f64 / QUANTA_PER_UNIT)
}

/// The part of a convex polygon in which `height` is not negative. A point within `slack` of the cut
/// is kept, so that a plane does not cut itself.
pub fn clipped(corners: &[DVec3], height: impl Fn(DVec3) -> f64, slack: f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [here, there] = [from, to].map(&height);
        kept.extend((here >= -slack).then_some(from));
        if here.min(there) < -slack && here.max(there) > slack {
            kept.push(from.lerp(to, here / (here - there)));
        }
    }
    kept
}
