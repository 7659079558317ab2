//! The times, speeds and depths that a bed sets for itself, from its grains and their census.

use crate::backend::Statistics;
use crate::model::{Law, Model, QUANTA_PER_UNIT};
use crate::physics::TINY;
use crate::physics::contact::laws::COHESION_RANGE;
use crate::physics::contact::spring::Hertz;
use crate::physics::dynamics::motion::LARGEST_SWEPT_RADIUS;
use crate::scene::Settings;

/// Among so many solids, one blow no longer decides the outcome, and sweeps begin to cost.
const CROWD: f64 = 100.0;
/// Of the speeds that a scene without gravity states.
const GENTLE: f64 = 0.4;
/// In weights of a column of the bed.
const CLAMPED: f64 = 100.0;

#[derive(Clone, Debug)]
pub struct Scales {
    pub statistics: Statistics,
    /// The least width of any grain or body.
    pub diameter: f64,
    /// Of the smallest grain's outer sphere.
    pub grain_diameter: f64,
    /// The least height of a layer of grains.
    layer: f64,
    /// The step that suits a bed at rest.
    pub natural_step: f64,
    /// The same, if there is gravity to set it, however fast walls and motors turn.
    pub spring_time: f64,
    /// Without gravity or drag, the step may lengthen as things slow down, as far as this.
    slowest_step: f64,
    /// The step in which cohesion could pull a pair across half its range.
    cling_step: f64,
    /// Whether every pair of materials that grains could be made of has a modulus.
    pub is_all_hertzian: bool,
    /// In diameters: how deep Hertz's law lets the softest two grains sink in, if they meet at a unit of speed.
    depth_of_unit_blow: f64,
    /// The most that could bear on the lightest grain or body, over its own mass.
    pub mass_ratio: f64,
    pub mass_of_bodies: f64,
    /// The highest acceleration, or none under drag.
    pub gravity: f64,
    /// The force that goes with the gentle speed.
    gentle_force: f64,
    /// A mechanism counts as one, since a sweep solves it whole.
    bodies: f64,
    /// That of a fall through one radius or, without gravity, a part of the speeds that the scene states.
    pub gentle_speed: f64,
    /// How much of the bed's extent along each axis counts as its height.
    upright: [f64; 3],
    /// In radii: how far a grain may go in an epoch, and still be found by its images.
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
        let cling_step =
            (COHESION_RANGE * model.least_radius / cohesive_acceleration(model)).sqrt();
        let own_speed = own_speed(model, cling_step);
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
            depth_of_unit_blow: depth_of_unit_blow(model),
            mass_ratio: mass_ratio(model),
            mass_of_bodies: model.bodies.iter().map(|body| body.inverse_mass.recip()).sum(),
            spring_time: if gravity > 0.0 { by_gravity } else { natural_step },
            slowest_step,
            cling_step,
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
                .fold(LARGEST_SWEPT_RADIUS, f64::min),
        }
    }

    /// The longest step that adapting may reach.
    pub fn most_step(&self) -> f64 {
        1.5 * (2.0 / self.statistics.top_speed_over_radius)
            .clamp(self.natural_step.min(self.slowest_step), self.slowest_step)
    }

    /// Below this, a shorter step has stopped helping.
    pub fn shortest_step(&self, tolerance: f64) -> f64 {
        (self.natural_step / 64.0).min(tolerance / self.statistics.top_speed_over_radius)
    }

    /// The pull of a longer step would hold a pair that a blow or a swing should free, unless
    /// nothing is fast enough to cross the range of the pull in it.
    pub fn cohesive_step(&self) -> f64 {
        self.cling_step.max(COHESION_RANGE / self.statistics.top_speed_over_radius)
    }

    /// Far above what weight or blows put on one contact. The heaviest grain has the unit of mass.
    pub fn yield_force(&self) -> f64 {
        5.0 * self.easing_stress()
            + self.braking(0.5 * self.diameter * self.statistics.top_speed_over_radius)
    }

    /// More than a step takes to stop something at this speed.
    pub fn braking(&self, speed: f64) -> f64 {
        speed * (2.0 / self.natural_step).max(40.0 * speed / self.diameter)
    }

    /// From one for a lone solid, towards zero for a crowd.
    pub fn fewness(&self) -> f64 {
        CROWD / (CROWD + self.statistics.grains as f64 + self.bodies)
    }

    /// The most contacts that a load could pass through on its way down.
    pub fn longest_chain(&self) -> f64 {
        (self.layers() + self.bodies) * (1.0 + self.share_of_bodies())
    }

    /// For each grain or body. Those that only hold one up on a floor do not count.
    pub fn lasting_contacts(&self) -> f64 {
        let statistics = &self.statistics;
        let own_weight =
            self.gravity * statistics.load / statistics.weighted_load.max(f64::MIN_POSITIVE);
        statistics.contacts as f64 / (statistics.grains as f64 + self.bodies).max(1.0)
            * (1.0 - own_weight).max(0.0)
    }

    /// Keeps one step's reach within the low words, and the pairs that it lists within the memory.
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

    /// Longer epochs give fast grains so many neighbours that they become hubs, which converge
    /// slowly. One stray grain, however fast, still leaves a few steps to each search.
    pub fn longest_epoch(&self, step: f64) -> f64 {
        // This mean nears the top pace as more of the grains share it.
        let jet_speed_over_radius =
            (self.statistics.top_speed_over_radius * self.typical_speed_over_radius()).sqrt();
        let fastest = (2.5 / self.statistics.top_speed_over_radius)
            .min(0.5 / jet_speed_over_radius)
            .max(4.0 * step);
        let falling = (0.5 * self.diameter / self.gravity).sqrt();
        let typical = 0.7 / self.typical_speed_over_radius();
        // Bodies alone are hubs already, and too few for their pairs to cost as much as an epoch.
        let leeway = if self.statistics.grains == 0 { 3.5 } else { 1.0 };
        typical
            .min(leeway * fastest.min(falling))
            .min(self.longest_path / self.statistics.top_speed_over_radius)
    }

    /// For each contact. Summed up a column, it would throw the top grain a twentieth of its size.
    pub fn easing_speed(&self) -> f64 {
        0.3 * self.gentle_speed / self.layers().max(10.0)
    }

    /// Ten times what the weight of the bed puts on a contact, over the squared radius.
    pub fn easing_stress(&self) -> f64 {
        20.0 * self.layers().max(10.0) * self.gentle_force
    }

    /// Enough for the overlap that carries a load, and too little to bounce with.
    pub fn recovery_speed(&self, tolerance: f64) -> f64 {
        self.diameter
            * (4.0 * tolerance / self.natural_step + 0.01 * self.statistics.top_speed_over_radius)
    }

    /// Slower approaches are the solver's own noise, or gravity's work in a step or two. A fast
    /// vibration shortens the natural step, and must not raise it.
    pub fn bounce_speed(&self, tolerance: f64, step: f64) -> f64 {
        let noise = 2.0 * tolerance * self.diameter / self.spring_time;
        if self.gravity > 0.0 {
            return noise.max(3.0 * self.gravity * step);
        }
        (0.01 * self.diameter * self.statistics.top_speed_over_radius).clamp(0.001 * noise, noise)
    }

    /// In diameters: how deep Hertz's law takes a blow at the top speed, if every pair follows it.
    pub fn depth_of_blow(&self) -> f64 {
        let speed = 0.5 * self.diameter * self.statistics.top_speed_over_radius;
        if self.is_all_hertzian { self.depth_of_unit_blow * speed.powf(0.8) } else { 0.0 }
    }

    /// Whether grains with a modulus bear far more than the bed's weight, between things that do not
    /// give way. No sweep then reaches a free end, and only the springs let a solve converge.
    pub fn is_clamped(&self, model: &Model) -> bool {
        let statistics = &self.statistics;
        let acceleration = statistics.weighted_load / statistics.load.max(f64::MIN_POSITIVE);
        let by_weight = self.longest_chain() * self.gentle_speed.powi(2) / self.diameter;
        model.can_nip() && statistics.elastic_energy > 0.0 && acceleration > CLAMPED * by_weight
    }

    /// The solver's slowest mode converges as the inverse square of this. It is the number of
    /// layers in a bed under its own weight, less where walls carry some, and more under a load.
    pub fn depth(&self) -> f64 {
        if self.gravity == 0.0 {
            return self.layers();
        }
        let load = self.statistics.load.max(f64::MIN_POSITIVE);
        let grain_weights = self.statistics.weighted_load / load / self.gravity;
        let layers = self.layers() + self.bodies;
        let depth = (grain_weights * grain_weights.min(layers)).sqrt();
        // Where gravity is faint beside the impacts, its weights are no measure. The contacts of
        // a body work on copies of it, which pass a load on half as far.
        (depth.min(50.0 * layers) * (1.0 + self.share_of_bodies())).max(1.0)
    }

    /// Among bodies and grains, by count.
    pub fn share_of_bodies(&self) -> f64 {
        self.bodies / (self.bodies + self.statistics.grains as f64).max(1.0)
    }

    /// The root mean square speed, in radii a second.
    fn typical_speed_over_radius(&self) -> f64 {
        (self.statistics.speed_over_radius_squares / self.statistics.grains.max(1) as f64).sqrt()
    }

    fn layers(&self) -> f64 {
        let size = self.statistics.bounds.size();
        let height: f64 = size.iter().zip(self.upright).map(|(size, part)| size * part).sum();
        (height / self.layer).min(self.statistics.grains as f64).max(1.0)
    }
}

/// The speed that sets the scale of time where there is no gravity.
fn own_speed(model: &Model, cling_step: f64) -> f64 {
    let diameter = 2.0 * model.least_radius;
    let stated = (model.stated_speeds.top)
        .max(COHESION_RANGE * model.least_radius / cling_step)
        .max(diameter * model.fastest_growth());
    match stated {
        0.0 if model.field_time.is_finite() => diameter / model.field_time,
        0.0 => model.falling_speed(),
        // The rounding in a table of grains at rest must not pass for a speed.
        _ if !model.is_overdamped() => stated.max(1e-3 * model.falling_speed()),
        _ => stated,
    }
}

/// The law of each pair of materials that have a density, with the volume of a unit of the first's mass.
fn laws_among_grains(model: &Model) -> impl Iterator<Item = (&Law, f64)> {
    let count = model.materials.len();
    let bulk = |at: usize| model.materials[at].bulk;
    let laws = model.laws.iter().enumerate();
    laws.filter(move |(at, _)| bulk(at / count).max(bulk(at % count)) < f32::MAX.into())
        .map(move |(at, law)| (law, bulk(at / count)))
}

fn depth_of_unit_blow(model: &Model) -> f64 {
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
    // The heaviest grain has the unit of mass.
    bodies().sum::<f64>().max(1.0) / lightest
}

/// The most that its pull-off force could give the lightest grain or body.
fn cohesive_acceleration(model: &Model) -> f64 {
    let cohesion = model.laws.iter().map(|law| law.cohesion).fold(0.0, f64::max);
    let volume = 4.0 * std::f64::consts::FRAC_PI_3 * model.least_radius.powi(3);
    let grains = laws_among_grains(model).map(|(_, bulk)| model.least_radius * bulk / volume);
    let bodies = model.bodies.iter().map(|body| body.inner_radius * body.inverse_mass);
    cohesion * grains.chain(bodies).fold(0.0, f64::max)
}
