//! Lets a wall whose motions have changed go on from where it is: after a checkpoint, or when steered.
//!
//! The displacement that a motion had reached becomes a motion of its own, which ends as the run
//! starts.

use crate::model::{Grain, MotionKind, Pose, Units};
use crate::physics::dynamics::motion::offset;
use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::DVec3;

use super::provenance::{Values, within};
use super::start::Start;
use crate::insertion::seed::Seed;
use crate::scene::description::{self, Motion, Numbers, Vector};
use crate::scene::geometry::walls::Placed;

/// The time window of a motion that only sets a pose. It lasts a second, so speed equals
/// displacement.
const FROM: Option<f64> = Some(-1.0);
const UNTIL: Option<f64> = Some(0.0);

/// The penalty on a wall's fit for a grain that it cuts to the centre.
const CUT: f64 = 10.0;

/// The displacement that one motion had reached at the time of the checkpoint.
#[derive(Clone, Copy)]
enum MotionSoFar {
    Shift(DVec3),
    Turn { point: Vector, axis: DVec3, angle: f64 },
    Swing { shift: DVec3, phase: f64 },
}

impl MotionSoFar {
    fn of(motion: &Motion, time: f64) -> Option<Self> {
        let drive = motion.drive(DVec3::ZERO, Units::SI)?;
        let seconds = drive.progress(time);
        let travel = match (drive.way, motion) {
            (MotionKind::Translate(velocity), _) => Self::Shift(velocity * seconds),
            (MotionKind::Rotate { spin, .. }, &Motion::Rotate { point, axis, .. }) => {
                let axis = DVec3::from(axis.0).normalize();
                Self::Turn { point, axis, angle: spin.dot(axis) * seconds }
            }
            (MotionKind::Vibrate { phase, .. }, _) => {
                let shift = swing_of(motion, time);
                let phase = (drive.swing(time)[0] - phase) % TAU;
                return (time > drive.window[0] || shift != DVec3::ZERO)
                    .then_some(Self::Swing { shift, phase });
            }
            _ => return None,
        };
        (seconds != 0.0).then_some(travel)
    }

    /// Merges the next displacement into this one if possible, so that repeated restarts add no
    /// motions.
    fn absorb(&mut self, next: Self) -> bool {
        match (self, next) {
            (Self::Shift(shift), Self::Shift(more)) => *shift += more,
            (
                Self::Turn { point, axis, angle },
                Self::Turn { point: other, axis: along, angle: more },
            ) if *point == other && are_parallel(*axis, along) => {
                *angle += more * axis.dot(along).signum()
            }
            _ => return false,
        }
        true
    }

    fn is_continued_by(self, motion: &Motion) -> bool {
        match (self, motion) {
            (Self::Shift(_), Motion::Translate { .. }) => true,
            (Self::Swing { .. }, Motion::Vibrate { .. }) => true,
            (Self::Turn { point, axis, .. }, &Motion::Rotate { point: other, axis: along, .. }) => {
                point == other && are_parallel(axis, DVec3::from(along.0).normalize())
            }
            _ => false,
        }
    }

    fn held(self) -> Motion {
        match self {
            Self::Shift(shift) | Self::Swing { shift, .. } => Motion::Translate {
                velocity: Numbers(shift.into()),
                ramp: None,
                table: None,
                from: FROM,
                until: UNTIL,
            },
            Self::Turn { point, axis, angle } => {
                let axis = Numbers(axis.into());
                let speed = Some(angle % TAU);
                Motion::Rotate {
                    point,
                    axis,
                    speed,
                    rpm: None,
                    ramp: None,
                    table: None,
                    from: FROM,
                    until: UNTIL,
                }
            }
        }
    }

    /// This displacement, followed by the `motion` that continues it. A vibration keeps its phase,
    /// or it would oscillate about a new centre.
    fn and_then(self, motion: &Motion, now: f64) -> Vec<Motion> {
        let way = motion.drive(DVec3::ZERO, Units::SI).map(|drive| drive.way);
        let (Self::Swing { shift, phase }, Some(MotionKind::Vibrate { frequency, .. })) =
            (self, way)
        else {
            return vec![self.held(), motion.clone()];
        };
        let (start, until) = motion.window();
        let start = start.unwrap_or(0.0);
        let from = Some(start - phase / (TAU * frequency));
        let early = motion.within((from, until));
        if start == now {
            return vec![Self::Shift(shift - swing_of(&early, now)).held(), early];
        }
        // The vibration starts early to get its phase, and an opposite one cancels it until it is
        // due.
        let mut opposite = motion.within((from, Some(start)));
        if let Motion::Vibrate { amplitude, .. } = &mut opposite {
            amplitude.0 = amplitude.0.map(|part| -part);
        }
        vec![self.held(), early, opposite]
    }
}

/// How far a vibration displaces its wall at `time`. It is zero for any other motion.
fn swing_of(motion: &Motion, time: f64) -> DVec3 {
    let drive =
        motion.drive(DVec3::ZERO, Units::SI).filter(|_| matches!(motion, Motion::Vibrate { .. }));
    Pose::of(drive.as_slice(), time, 1.0).shift
}

fn are_parallel(a: DVec3, b: DVec3) -> bool {
    a.cross(b).length() < 1e-9
}

/// The `new` motions, each after the displacement that it continues, so that a later motion still
/// carries the axes of an earlier one along. Other displacements come as early as their order
/// allows. `time` on the clock of the old motions is `now` on that of the new ones. Only an old
/// motion that `is_open` can be continued, and only by a new one that `may_continue`.
fn continued(
    old: &[Motion],
    [time, now]: [f64; 2],
    new: &[Motion],
    [is_open, may_continue]: [&dyn Fn(&Motion) -> bool; 2],
) -> Vec<Motion> {
    let mut travels: Vec<_> =
        old.iter().filter_map(|it| Some((MotionSoFar::of(it, time)?, is_open(it)))).collect();
    travels.dedup_by(|next, earlier| {
        let is_absorbed = earlier.0.absorb(next.0);
        earlier.1 |= is_absorbed && next.1;
        is_absorbed
    });
    let held = |travel: &(MotionSoFar, bool)| travel.0.held();
    let (closed, mut left) = travels.split_at(travels.iter().take_while(|it| !it.1).count());
    let mut motions: Vec<_> = closed.iter().map(held).collect();
    let mut end_of_held = motions.len();
    for motion in new {
        let found = left.iter().position(|it| it.1 && it.0.is_continued_by(motion));
        let Some(at) = found.filter(|_| may_continue(motion)) else {
            // A vibration with a `phase` must not begin with a leap.
            let leap = swing_of(motion, now);
            motions.extend((leap != DVec3::ZERO).then(|| MotionSoFar::Shift(-leap).held()));
            motions.push(motion.clone());
            continue;
        };
        motions.extend(left[..at].iter().map(held).chain(left[at].0.and_then(motion, now)));
        left = &left[at + 1..];
        end_of_held = motions.len();
    }
    motions.splice(end_of_held..end_of_held, left.iter().map(held));
    motions
}

/// The motions of a wall that has had the `old` ones, and is given the `new` ones at `now`. A motion
/// that is still running is continued, and any other starts on top of what has gone before.
pub fn steered(old: &[Motion], now: f64, new: &[Motion]) -> Vec<Motion> {
    let start = |motion: &Motion| motion.window().0.unwrap_or(0.0);
    let is_running = |it: &Motion| start(it) < now && it.window().1.is_none_or(|end| end > now);
    let vibrates = |motion: &&Motion| matches!(motion, Motion::Vibrate { .. });
    // Vibrations that start anew are delayed together, so that a screen keeps its throw.
    let earliest = new.iter().filter(vibrates).map(start).fold(now, f64::min);
    let delay = if old.iter().filter(vibrates).any(is_running) { 0.0 } else { now - earliest };
    let due = |motion: &Motion| match motion.window().1 {
        until if vibrates(&motion) => {
            let from = (start(motion) + delay).min(until.unwrap_or(f64::MAX));
            motion.within((Some(from), until)).after(now)
        }
        _ => motion.after(now),
    };
    let new: Vec<_> = new.iter().map(due).collect();
    let may_continue = |motion: &Motion| !vibrates(&motion) || start(motion) <= now;
    continued(old, [now; 2], &new, [&is_running, &may_continue])
}

impl Start {
    /// Adds to each wall's motions the displacement of the checkpoint's wall of the same name.
    /// `values` are the new scene's.
    pub fn carry_walls(
        &mut self,
        walls: &mut [description::Wall],
        placed: &[Placed],
        values: &Values,
    ) {
        let old = &self.provenance.values;
        let mut ranks = BTreeMap::<String, usize>::new();
        let mut namesakes = BTreeMap::<String, Vec<usize>>::new();
        for wall in (0..).take_while(|wall| old.contains_key(&format!("walls.{wall}.material"))) {
            let name = old.get(&format!("walls.{wall}.name")).cloned();
            namesakes.entry(name.unwrap_or_else(description::unnamed_wall)).or_default().push(wall);
        }
        let shape = |values, wall: usize| within(values, &format!("walls.{wall}.shape"));
        for (index, (wall, placed)) in walls.iter_mut().zip(placed).enumerate() {
            let rank = *ranks.entry(wall.name.clone()).and_modify(|rank| *rank += 1).or_default();
            let Some(namesakes) = namesakes.get(&wall.name) else { continue };
            let of_rank = namesakes.get(rank).or(namesakes.last()).copied();
            let mut candidates = of_rank.into_iter().chain(namesakes.iter().copied());
            let twin = candidates.find(|&it| shape(old, it) == shape(values, index));
            let Some(earlier) = twin.or(of_rank) else { continue };
            let motions = continued(
                &self.motions_of(earlier),
                [self.time, 0.0],
                &wall.motions,
                [&|_| true, &|_| true],
            );
            if motions.len() == wall.motions.len() {
                continue;
            }
            let goes_on = twin.is_some()
                || {
                    // A scene may already give the wall its new position, and it must not then move
                    // twice.
                    let [moved, stated] =
                        [&placed.posed(&motions), placed].map(|it| self.fit_of(it));
                    let warning = if stated > moved {
                        Some("fits the grains better unmoved, so it starts where the scene puts it")
                    } else {
                        (moved <= 0.0).then_some(
                            "is moved as far; rename it to start it where the scene puts it",
                        )
                    };
                    self.warnings.extend(warning.map(|warning| {
                    format!(
                        "the wall `{}` had moved by the time of {}, and now has another `shape`, which {warning}",
                        wall.name, self.name
                    )
                }));
                    moved >= stated
                };
            if goes_on {
                wall.motions = motions;
            }
        }
    }

    /// The motions that a wall has had. For a press, one of them stands for its travel.
    fn motions_of(&self, wall: usize) -> Vec<Motion> {
        let mut motions = self.provenance.latest_motions_of(wall);
        let press = self.provenance.presses.iter().find(|press| press.table == wall);
        if let Some((press, body)) =
            press.and_then(|it| Some((it, self.checkpoint.bed.bodies().get(it.body)?)))
        {
            let travel = offset::<f64>(body.position, press.anchor) * self.provenance.units.metres;
            motions.push(MotionSoFar::Shift(travel.into()).held());
        }
        motions
    }

    /// Scores how well a wall's pose fits the checkpoint's grains: up to one for each grain that
    /// lies against it, less a much larger penalty for each that it cuts.
    fn fit_of(&self, wall: &Placed) -> f64 {
        let fit = |grain: &Grain<f64>| {
            let Seed { centre, radius, .. } = Seed::of(grain, self.provenance.units);
            let gap = wall.distance(centre, radius) / radius - 1.0;
            if gap < 0.0 { 1.0 + CUT * gap.max(-1.0) } else { (1.0 - gap).max(0.0) }
        };
        let mut total = 0.0;
        // A bed that cannot be read is reported when its grains are taken.
        self.checkpoint.bed.look(|state| total += state.grains.iter().map(fit).sum::<f64>()).ok();
        total
    }
}
