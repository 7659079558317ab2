//! Lets a bed at rest sleep.
//!
//! A bed is watched while it is quiet. Once no grain has moved for a while, it takes a nap, in which
//! one epoch stands for all the time up to the next sample or event. Its wall loads and gauge
//! readings are those of that epoch. After each nap the bed is watched again, against the same
//! positions, so that creep is found however slow it is. Anything that could disturb the bed starts
//! at an event, which no nap passes.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::Result;
use crate::backend::Status;
use crate::insertion::occupancy::Occupancy;
use crate::model::{Bed, Grain, Kind, Model, Point, State};
use crate::physics::dynamics::motion::offset;

/// Fewer grains than this cost too little to be worth any risk.
pub const LEAST_GRAINS: u64 = 200;
/// A watch lasts as long as the gentle speed takes to cover this many diameters.
const WATCH: f64 = 20.0;
/// A nap lasts this many times as long as the bed has been watched at rest.
const NAP: f64 = 8.0;
/// After more than this many watches, each nap may be as long as all the earlier ones.
const PROVEN: f64 = 7.5;
/// A grain at rest stays within this many diameters of where it was when the watching began.
const STILL: f64 = 0.02;
/// A body that gathers speed puts the nap off, once a watch would take it this share of that far.
const STIRRING: f64 = 1e-3;
/// A rattler is a loose grain in a cage of others. It may move this many of its own radii, if so
/// many grains lie that near it, and if so small a share of the bed rattles.
const CAGE: f64 = 1.5;
const LEAST_BARS: usize = 6;
const MOST_RATTLERS: f64 = 0.02;
/// The top speed and the root mean square speed of a quiet bed, in gentle speeds. Spheres without
/// rolling resistance rock in their hollows for ever.
const TOP_SPEED: f64 = 0.02;
const TYPICAL_SPEED: f64 = 1e-3;
/// The same for the speed that gives the kinetic energy, spin included, if nothing resists spin.
const FREE_SPIN: f64 = 0.01;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Sleep {
    /// Where the grains and then the bodies were when the watching began. Checkpoints keep these in
    /// a table of their own.
    #[serde(skip)]
    pub anchors: Vec<Point>,
    watched: f64,
    /// Each body's speed at the last look.
    #[serde(default)]
    body_speeds: Vec<f64>,
    next_look: f64,
    nap_end: f64,
    /// The time slept for which the spheres have yet to be turned by their spin.
    unturned: f64,
    /// The time that no step has covered, over the whole run.
    pub slept: f64,
}

impl Sleep {
    pub fn with_anchors(self, anchors: Vec<Point>) -> Self {
        Self { anchors, ..self }
    }

    pub fn is_napping(&self, time: f64) -> bool {
        time < self.nap_end
    }

    /// How long one watch lasts.
    fn watch(scales: &Scales) -> f64 {
        WATCH * scales.diameter / scales.gentle_speed
    }

    /// Whether the bed is due to be compared with its anchors.
    pub fn is_due(&self, time: f64) -> bool {
        time >= self.next_look
    }

    /// Compares the bed with its anchors, and starts a nap if it has stayed there.
    pub fn look(&mut self, bed: &Bed, scales: &Scales, time: f64) -> Result<()> {
        if has_stayed(bed, &self.anchors, scales.diameter)? {
            self.watched += Self::watch(scales);
        } else {
            self.watched = 0.0;
            self.anchors.clear();
            self.anchors.reserve_exact(bed.grain_count() + bed.bodies().len());
            bed.look(|state| self.anchors.extend(state.grains.iter().map(|it| it.position)))?;
            self.anchors.extend(bed.bodies().iter().map(|body| body.position));
        }
        let speeds: Vec<_> = bed.bodies().iter().map(|body| body.velocity.length()).collect();
        let least = STIRRING * STILL * scales.diameter / Self::watch(scales);
        let stirs = speeds.iter().zip(&self.body_speeds).any(|(&now, &then)| now > then.max(least));
        self.body_speeds = speeds;
        let is_proven = self.watched > PROVEN * Self::watch(scales);
        let nap = (NAP * self.watched).max(if is_proven { self.unturned } else { 0.0 });
        self.nap_end = time + if stirs { 0.0 } else { nap };
        self.next_look = self.nap_end + Self::watch(scales);
        Ok(())
    }

    /// When a nap that begins at `time` ends, if it may last until `end`.
    pub fn until(&self, time: f64, end: f64) -> f64 {
        end.min(self.nap_end).max(time)
    }

    /// The time that the bed has slept since it was last disturbed.
    pub fn undisturbed(&self) -> f64 {
        self.unturned
    }

    /// Sleeps for as long as [`Self::until`] says. Returns the time then.
    pub fn nap(&mut self, time: f64, end: f64) -> f64 {
        let until = self.until(time, end);
        self.unturned += until - time;
        self.slept += until - time;
        until
    }

    pub fn owes_turns(&self) -> bool {
        self.unturned > 0.0
    }

    /// Forgets that the bed has been at rest. One that is quiet only now and then is not worth a
    /// look, so the next is put off a little.
    pub fn reset(&mut self, scales: &Scales, time: f64) {
        let next_look = time + Self::watch(scales) / 8.0;
        *self = Self { next_look, slept: self.slept, ..Self::default() };
    }

    /// Turns the spheres that spin in place as far as they would have turned awake.
    pub fn turn(&self, model: &Model, state: &mut State) {
        for grain in state.grains.iter_mut().take_while(|_| self.unturned > 0.0) {
            if model.shapes.as_ref().is_none_or(|it| it.form_of(grain).kind == Kind::Sphere) {
                let angle = DVec3::from(grain.spin.to_array()) * (self.unturned / grain.radius);
                let [w, x, y, z] = grain.orientation;
                let turned = DQuat::from_scaled_axis(angle) * DQuat::from_xyzw(x, y, z, w);
                grain.orientation = [turned.w, turned.x, turned.y, turned.z];
            }
        }
    }
}

/// Whether all the grains and bodies are where they were, apart from a few rattlers.
fn has_stayed(bed: &Bed, anchors: &[Point], diameter: f64) -> Result<bool> {
    if anchors.len() != bed.grain_count() + bed.bodies().len() {
        return Ok(false);
    }
    let way = |now, then: &Point| offset::<f64>(now, *then).length();
    let centre = |it: &Grain<f64>| DVec3::from(offset::<f64>(it.position, anchors[0]).to_array());
    let most = (MOST_RATTLERS * anchors.len() as f64) as usize;
    let mut cages = Occupancy::default();
    let mut has_stayed = true;
    let mut then = anchors.iter();
    bed.look(|state| {
        for (grain, then) in state.grains.iter().zip(&mut then) {
            let way = way(grain.position, then);
            if has_stayed && way > STILL * diameter {
                has_stayed = way < CAGE * grain.radius && cages.count() < most;
                cages.insert(centre(grain), grain.radius + CAGE * grain.radius);
            }
        }
    })?;
    has_stayed &=
        bed.bodies().iter().zip(then).all(|(it, then)| way(it.position, then) <= STILL * diameter);
    let mut bars = vec![0; cages.count()];
    if has_stayed && !bars.is_empty() {
        bed.look(|state| {
            for grain in &state.grains {
                cages.each_within(centre(grain), grain.radius, |cage| bars[cage] += 1);
            }
        })?;
    }
    // The count includes the rattler itself.
    Ok(has_stayed && bars.iter().all(|&count| count > LEAST_BARS))
}

/// Whether an epoch has left the bed slow enough to be watched.
pub fn is_quiet(model: &Model, scales: &Scales, status: &Status) -> bool {
    let statistics = &status.statistics;
    let gentle = scales.gentle_speed / (0.5 * scales.diameter);
    // Spin that something resists must run down awake.
    let stirring =
        scales.gentle_speed * if model.has_resistance() { TYPICAL_SPEED } else { FREE_SPIN };
    let turning = status.bodies.iter().map(|body| body.angular_velocity.length());
    // Grains may sink through a thick fluid too slowly for a watch to notice.
    let is_borne = model.fluid.is_none()
        || 2 * statistics.contacts >= statistics.grains
        || statistics.kinetic_energy == 0.0;
    is_borne
        && statistics.top_speed_over_radius < TOP_SPEED * gentle
        && scales.typical_speed_over_radius() < TYPICAL_SPEED * gentle
        && statistics.kinetic_energy < 0.5 * statistics.mass * stirring * stirring
        && turning.fold(statistics.top_angular_speed, f64::max) * Sleep::watch(scales) < STILL
        && status.extremes.allowance < 0.1 * STILL
}
