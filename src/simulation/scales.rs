//! The characteristic times, speeds and depths of a bed, from the model and the latest statistics.

use crate::backend::Statistics;
use crate::model::{Law, Model, QUANTA_PER_UNIT};
use crate::physics::TINY;
use crate::physics::contact::laws::COHESION_RANGE;
use crate::physics::contact::spring::Hertz;
use crate::physics::dynamics::motion::LARGEST_SWEPT_RADIUS;
use crate::scene::Settings;

/// With this many solids, a single impact no longer decides the outcome, and sweeps become costly.
const CROWD: f64 = 100.0;
/// Without gravity, the gentle speed is this fraction of the highest speed that the scene states.
const GENTLE: f64 = 0.4;
/// A bed is clamped once its contacts bear this many times the weight of a column of grains.
const CLAMPED: f64 = 100.0;

/// The longest time step, as a share of the time in which drag brings a grain to the fluid's speed.
pub const DRAG_STEP: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct Scales {
    pub statistics: Statistics,
    /// The least width of any grain or body.
    pub diameter: f64,
    /// The diameter of the smallest grain's bounding sphere.
    pub grain_diameter: f64,
    /// The least height of a layer of grains.
    layer: f64,
    /// The time step that suits a bed at rest.
    pub natural_step: f64,
    /// The time step that the default springs are sized for. Under gravity it ignores how fast
    /// walls and motors move; otherwise it is the natural step.
    pub spring_time: f64,
    /// Without gravity or drag, the time step may lengthen up to this as motion slows.
    slowest_step: f64,
    /// The time step in which cohesion could pull a pair across half the cohesive range.
    cohesion_step: f64,
    /// Whether every pair of materials that grains could be made of has a modulus.
    pub is_all_hertzian: bool,
    /// The Hertzian overlap of the softest two grains in an impact at unit speed, in diameters.
    unit_impact_overlap: f64,
    /// The largest mass that could rest on the lightest grain or body, over that solid's own mass.
    pub mass_ratio: f64,
    pub mass_of_bodies: f64,
    /// The highest acceleration from gravity and other forces, or zero under drag.
    pub gravity: f64,
    /// The characteristic force that corresponds to `gentle_speed`.
    gentle_force: f64,
    /// The number of bodies. A mechanism counts as one, since a sweep solves it whole.
    bodies: f64,
    /// The characteristic speed: that of a fall through one radius or, without gravity, a fraction
    /// of the highest speed that the scene states.
    pub gentle_speed: f64,
    /// How much of the bed's extent along each axis counts as its height.
    upright: [f64; 3],
    /// How far a grain may move in an epoch, in radii, and still be found by its periodic images.
    longest_path: f64,
}

impl Scales {
    pub fn new(model: &Model, settings: &Settings, statistics: Statistics) -> Self {
        let gravity = model.acceleration;
        let diameter = 2.0 * model.least_radius;
        // Free fall from rest then covers about a third of the tolerance in a step.
        let by_gravity = 0.56 * (settings.overlap * diameter / gravity).sqrt();
        let by_drag = (0.25 * diameter / model.drift).min(0.01 / model.fastest_growth());
        let down = model.gravity.length();
        let upright = |g: f64| if down > 0.0 { g.abs() / down } else { 0.6 };
        let cohesion_step =
            (COHESION_RANGE * model.least_radius / cohesive_acceleration(model)).sqrt();
        let own_speed = own_speed(model, cohesion_step);
        let (gentle_speed, by_motion) = if gravity > 0.0 {
            ((gravity * diameter).sqrt(), by_gravity)
        } else {
            let by_forces = model.drift.max(diameter * model.fastest_growth());
            ((GENTLE * own_speed).max(by_forces), 0.25 * diameter / own_speed)
        };
        let drag = model.shapes.as_ref().map_or(0.0, |shapes| shapes.medium.drag);
        let natural_step = by_motion.min(by_drag).min(0.02 * model.field_time);
        let slowest_step = if gravity > 0.0 || drag > 0.0 {
            natural_step
        } else {
            let driven = model.stated_speeds.driven.max(1e-6 * own_speed);
            (0.25 * diameter / driven).min(0.02 * model.field_time)
        };
        let bodies = (model.bodies.len() - model.islands.links) as f64;
        Self {
            unit_impact_overlap: unit_impact_overlap(model),
            mass_ratio: mass_ratio(model),
            mass_of_bodies: model.bodies.iter().map(|body| body.inverse_mass.recip()).sum(),
            spring_time: if gravity > 0.0 { by_gravity } else { natural_step },
            slowest_step,
            cohesion_step,
            is_all_hertzian: model.has_moduli()
                && laws_among_grains(model).all(|(law, _)| law.modulus > 0.0),
            statistics,
            diameter,
            grain_diameter: 2.0 * model.smallest_radius,
            layer: if model.has_shapes() {
                diameter.max(model.smallest_radius)
            } else {
                2.0 * model.smallest_radius
            },
            natural_step,
            gravity,
            bodies,
            gentle_speed,
            gentle_force: gentle_speed
                * if drag > 0.0 { 100.0 * drag } else { gentle_speed / diameter },
            upright: model.gravity.to_array().map(upright),
            longest_path: (model.period.iter().flat_map(|period| period.size))
                .filter(|&size| size > 0)
                .map(|size| 0.25 * size as f64 / QUANTA_PER_UNIT / model.largest_radius)
                .fold(LARGEST_SWEPT_RADIUS / model.largest_radius.max(1.0), f64::min),
        }
    }

    /// The longest time step that adaptation may choose.
    pub fn most_step(&self) -> f64 {
        1.5 * (2.0 / self.statistics.top_speed_over_radius)
            .clamp(self.natural_step.min(self.slowest_step), self.slowest_step)
    }

    /// The time step below which shortening no longer helps.
    pub fn shortest_step(&self, tolerance: f64) -> f64 {
        (self.natural_step / 64.0).min(tolerance / self.statistics.top_speed_over_radius)
    }

    /// The longest time step for cohesion. In a longer one, cohesion would hold a pair that an
    /// impact or a swing should free, unless nothing is fast enough to cross the cohesive range in
    /// the step.
    pub fn cohesive_step(&self) -> f64 {
        self.cohesion_step.max(COHESION_RANGE / self.statistics.top_speed_over_radius)
    }

    /// A force far above what weight or impacts put on one contact, per unit mass.
    pub fn yield_force(&self) -> f64 {
        5.0 * self.easing_stress()
            + self.braking(0.5 * self.diameter * self.statistics.top_speed_over_radius)
    }

    /// An upper bound on the deceleration with which a step stops a solid at this speed.
    pub fn braking(&self, speed: f64) -> f64 {
        speed * (2.0 / self.natural_step).max(40.0 * speed / self.diameter)
    }

    /// One for a lone solid, falling towards zero as the number of solids grows.
    pub fn fewness(&self) -> f64 {
        CROWD / (CROWD + self.statistics.grains as f64 + self.bodies)
    }

    /// The length of the longest possible force chain down through the bed, in contacts.
    pub fn longest_chain(&self) -> f64 {
        (self.layers() + self.bodies) * (1.0 + self.share_of_bodies())
    }

    /// The loaded contacts per grain or body, discounting those that only hold one up on a floor.
    pub fn lasting_contacts(&self) -> f64 {
        let statistics = &self.statistics;
        let own_weight =
            self.gravity * statistics.load / statistics.weighted_load.max(f64::MIN_POSITIVE);
        statistics.contacts as f64 / (statistics.grains as f64 + self.bodies).max(1.0)
            * (1.0 - own_weight).max(0.0)
    }

    /// The longest time step whose swept spheres fit the low words of positions, and whose listed
    /// pairs fit in memory.
    pub fn longest_step(&self) -> f64 {
        let crowd = if self.statistics.grains > 100 {
            2.0 / self.typical_speed_over_radius()
        } else {
            f64::MAX
        };
        let falling = (LARGEST_SWEPT_RADIUS / 4.0 / self.gravity).sqrt();
        (self.longest_path / self.statistics.top_speed_over_radius)
            .min(crowd)
            .min(falling)
            .max(TINY)
    }

    /// The longest duration of an epoch. In a longer one, fast grains list so many neighbours that
    /// they need mass splitting, which converges slowly. However fast one stray grain is, each
    /// broadphase still serves a few steps.
    pub fn longest_epoch(&self, step: f64) -> f64 {
        // This geometric mean nears the top speed as more of the grains move that fast.
        let jet_speed_over_radius =
            (self.statistics.top_speed_over_radius * self.typical_speed_over_radius()).sqrt();
        let fastest = (2.5 / self.statistics.top_speed_over_radius)
            .min(0.5 / jet_speed_over_radius)
            .max(4.0 * step);
        let falling = (0.5 * self.diameter / self.gravity).sqrt();
        let typical = 0.7 / self.typical_speed_over_radius();
        // Bodies use mass splitting anyway, and alone they have too few pairs to cost as much as an
        // epoch.
        let leeway = if self.statistics.grains == 0 { 3.5 } else { 1.0 };
        typical
            .min(leeway * fastest.min(falling))
            .min(self.longest_path / self.statistics.top_speed_over_radius)
    }

    /// The speed at which each contact eases out inherited overlap. Summed up a column, it would
    /// throw the top grain a twentieth of its size.
    pub fn easing_speed(&self) -> f64 {
        0.3 * self.gentle_speed / self.layers().max(10.0)
    }

    /// The load at which easing stops, over the squared radius: ten times that from the bed's
    /// weight.
    pub fn easing_stress(&self) -> f64 {
        20.0 * self.layers().max(10.0) * self.gentle_force
    }

    /// The highest speed of overlap removal: enough for a loaded contact, too slow to cause a
    /// bounce.
    pub fn recovery_speed(&self, tolerance: f64) -> f64 {
        self.diameter
            * (4.0 * tolerance / self.natural_step + 0.01 * self.statistics.top_speed_over_radius)
    }

    /// The slowest approach that bounces. Slower ones are solver noise, or come from a step or two
    /// of gravity. A fast vibration shortens the natural step, but must not raise this speed.
    pub fn bounce_speed(&self, tolerance: f64, step: f64) -> f64 {
        let noise = 2.0 * tolerance * self.diameter / self.spring_time;
        if self.gravity > 0.0 {
            return noise.max(3.0 * self.gravity * step);
        }
        (0.01 * self.diameter * self.statistics.top_speed_over_radius).clamp(0.001 * noise, noise)
    }

    /// The Hertzian overlap of an impact at top speed, in diameters; zero unless every pair is
    /// Hertzian.
    pub fn impact_overlap(&self) -> f64 {
        let speed = 0.5 * self.diameter * self.statistics.top_speed_over_radius;
        if self.is_all_hertzian { self.unit_impact_overlap * speed.powf(0.8) } else { 0.0 }
    }

    /// Whether grains with a modulus bear far more than the bed's weight, between unyielding walls
    /// or bodies. No sweep then reaches a free surface, and only the springs let a solve converge.
    pub fn is_clamped(&self, model: &Model) -> bool {
        let statistics = &self.statistics;
        let acceleration = statistics.weighted_load / statistics.load.max(f64::MIN_POSITIVE);
        let by_weight = self.longest_chain() * self.gentle_speed.powi(2) / self.diameter;
        model.can_nip() && statistics.elastic_energy > 0.0 && acceleration > CLAMPED * by_weight
    }

    /// The effective depth. The solver's slowest mode converges as its inverse square. It is the
    /// number of layers in a bed under its own weight, less where walls carry some, and more under
    /// a load.
    pub fn depth(&self) -> f64 {
        if self.gravity == 0.0 {
            return self.layers();
        }
        let load = self.statistics.load.max(f64::MIN_POSITIVE);
        let grain_weights = self.statistics.weighted_load / load / self.gravity;
        let layers = self.layers() + self.bodies;
        let depth = (grain_weights * grain_weights.min(layers)).sqrt();
        // Where gravity is weak beside the impacts, loads in grain weights mean little, so they are
        // capped. A body's contacts act on sub-bodies, which carry a load half as far per sweep.
        (depth.min(50.0 * layers) * (1.0 + self.share_of_bodies())).max(1.0)
    }

    /// The fraction of all solids that are bodies, by count.
    pub fn share_of_bodies(&self) -> f64 {
        self.bodies / (self.bodies + self.statistics.grains as f64).max(1.0)
    }

    /// The root mean square speed, in radii a second.
    pub fn typical_speed_over_radius(&self) -> f64 {
        (self.statistics.speed_over_radius_squares / self.statistics.grains.max(1) as f64).sqrt()
    }

    fn layers(&self) -> f64 {
        let size = self.statistics.bounds.size();
        let height: f64 = size.iter().zip(self.upright).map(|(size, part)| size * part).sum();
        (height / self.layer).min(self.statistics.grains as f64).max(1.0)
    }
}

/// The speed that sets the scale of time where there is no gravity.
fn own_speed(model: &Model, cohesion_step: f64) -> f64 {
    let diameter = 2.0 * model.least_radius;
    let stated = (model.stated_speeds.top)
        .max(COHESION_RANGE * model.least_radius / cohesion_step)
        .max(diameter * model.fastest_growth());
    match stated {
        0.0 if model.field_time.is_finite() => diameter / model.field_time,
        0.0 => model.falling_speed(),
        // Rounding errors in a file of grains at rest must not count as a speed.
        _ if !model.is_overdamped() => stated.max(1e-3 * model.falling_speed()),
        _ => stated,
    }
}

/// The law of each pair of materials with a density, and the specific volume of the first material.
fn laws_among_grains(model: &Model) -> impl Iterator<Item = (&Law, f64)> {
    let count = model.materials.len();
    let bulk = |at: usize| model.materials[at].bulk;
    let laws = model.laws.iter().enumerate();
    laws.filter(move |(at, _)| bulk(at / count).max(bulk(at % count)) < f32::MAX.into())
        .map(move |(at, law)| (law, bulk(at / count)))
}

fn unit_impact_overlap(model: &Model) -> f64 {
    let radius = model.least_radius;
    let depth = |(law, bulk): (&Law, f64)| {
        let reduced_mass = 2.0 * std::f64::consts::FRAC_PI_3 * radius.powi(3) / bulk;
        (1.25 * reduced_mass / Hertz::of(law.modulus, 0.0, [radius; 2]).stiffness).powf(0.4)
    };
    laws_among_grains(model).map(depth).fold(0.0, f64::max) / (2.0 * radius)
}

fn mass_ratio(model: &Model) -> f64 {
    let volume = 4.0 * std::f64::consts::FRAC_PI_3 * model.least_radius.powi(3);
    let bulks = model.materials.iter().map(|it| it.bulk).filter(|&bulk| bulk < f32::MAX.into());
    let bodies = || model.bodies.iter().map(|body| body.inverse_mass.recip());
    let lightest = bulks.map(|bulk| volume / bulk).chain(bodies()).fold(1.0, f64::min);
    bodies().sum::<f64>().max(model.heaviest) / lightest
}

/// The highest acceleration that the pull-off force could give the lightest grain or body.
fn cohesive_acceleration(model: &Model) -> f64 {
    let cohesion = model.laws.iter().map(|law| law.cohesion).fold(0.0, f64::max);
    let volume = 4.0 * std::f64::consts::FRAC_PI_3 * model.least_radius.powi(3);
    let grains = laws_among_grains(model).map(|(_, bulk)| model.least_radius * bulk / volume);
    let bodies = model.bodies.iter().map(|body| body.inner_radius * body.inverse_mass);
    cohesion * grains.chain(bodies).fold(0.0, f64::max)
}
