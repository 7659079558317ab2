//! Makes the grains of a source during the run, and finds room for them.

use crate::physics::collision::grid::Bounds;
use glam::DVec3;

use super::fill::Fill;
use super::occupancy::Occupancy;
use super::seed::Seed;
use super::space::bounds_of;
use super::template::GrainTemplate;
use crate::model::{Grain, Model, Period, State};
use crate::scene::build::bodies::GivenBody;
use crate::scene::description::{Plane, Region};
use crate::scene::geometry::catalogue::Catalogue;
use crate::scene::geometry::walls::{Placed, stopping};

/// Quantiles spaced by this fraction cover a size distribution evenly, however few grains are fed.
const GOLDEN: f64 = 0.618_033_988_749_894_9;
/// The number of random positions tried for each grain.
const DARTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    /// Grains a second.
    Count(f64),
    /// Kilograms a second.
    Mass(f64),
    /// No limit: every recycled grain that is waiting.
    Any,
}

pub struct Source {
    pub name: String,
    pub rate: Rate,
    pub window: [f64; 2],
    /// The time between batches.
    pub every: f64,
    /// The sink whose grains this source puts back.
    pub recycles: Option<usize>,
    /// The mean mass of a new grain, in kilograms.
    pub mean_mass: f64,
    pub region: Region,
    pub velocity: DVec3,
    pub orientation: Option<[f64; 4]>,
    pub template: Option<GrainTemplate>,
    pub temperature: Option<f64>,
}

pub struct Feeder {
    pub sources: Vec<Source>,
    pub catalogue: Catalogue,
    /// Each wall in its starting pose, with the index of its first surface.
    pub walls: Vec<(Placed, usize)>,
    /// The planes of the periodic boundaries.
    pub seams: Vec<Placed>,
    pub bodies: Vec<GivenBody>,
    pub plane: Option<Plane>,
    pub seed: u64,
}

impl Feeder {
    /// Makes a source's `number`th grain, without a position or id. Also returns its radius in
    /// metres.
    pub fn make(&self, model: &Model, source: usize, number: u64) -> Option<(Grain<f64>, f64)> {
        let share = ((number as f64 + (self.seed % 4096) as f64) * GOLDEN).fract();
        let seed = self.sources[source].template.as_ref()?.at(&self.catalogue, share);
        let volume = self.catalogue.volume(seed.form, seed.radius) / model.units.metres.powi(3);
        let mass =
            volume / model.materials[usize::from(seed.material)].bulk * model.units.kilograms;
        Some((seed.grain(model.units, mass), seed.radius))
    }

    /// Bounds that hold every grain that could touch one whose centre lies between two corners.
    pub fn surroundings(model: &Model, [min, max]: [DVec3; 2]) -> Bounds {
        let room = reach(model);
        let [mut low, mut high] = [min - room, max + room].map(|it| model.units.point(it.into()));
        for (axis, Period { start, size }) in (0..3).zip(model.period.iter().cycle()) {
            if size[axis] > 0 && (low[axis] < start[axis] || high[axis] > start[axis] + size[axis])
            {
                low[axis] = start[axis];
                high[axis] = start[axis] + size[axis];
            }
        }
        Bounds::around(low).union(Bounds::around(high))
    }

    /// Places `grains` in turn, clear of everything in `state` at `time`, until one finds no room.
    pub fn place(
        &self,
        model: &Model,
        state: &State,
        source: usize,
        batch: u64,
        time: f64,
        grains: &[Grain<f64>],
    ) -> Vec<Grain<f64>> {
        let Source { region, velocity, orientation, .. } = &self.sources[source];
        let units = model.units;
        let mut taken = Occupancy::default();
        let [min, max] = bounds_of(*region);
        let near = |centre: &DVec3| centre.distance(centre.clamp(min, max)) < reach(model);
        let middle = units.point((0.5 * (min + max)).to_array());
        for grain in &state.grains {
            let images = model.period.iter().flat_map(|period| {
                let away = period.towards(grain.position, middle).map(i64::signum);
                let side = [0, 1, 2].map(|axis| {
                    if away[axis] == 0 {
                        (middle[axis] - grain.position[axis]).signum()
                    } else {
                        away[axis]
                    }
                });
                (1..8).map(move |way| {
                    period.shifted(
                        grain.position,
                        [0, 1, 2].map(|axis| side[axis] * (way >> axis & 1)),
                    )
                })
            });
            for centre in images
                .chain([grain.position])
                .map(|it| units.point_in_metres(it).into())
                .filter(near)
            {
                taken.insert_shape(Seed { centre, ..Seed::of(grain, units) });
            }
        }
        let passes = grains.iter().map(|grain| model.materials[usize::from(grain.material)].passes);
        let obstacles = stopping(&self.obstacles(model, state, time), passes);
        let stream = (batch << 16 | source as u64) ^ 1 << 63;
        let mut fill = Fill::new(*region, &obstacles, self.seed, stream);
        let place = |grain: &Grain<f64>| {
            let like = Seed {
                velocity: *velocity,
                angular_velocity: DVec3::ZERO,
                ..Seed::of(grain, units)
            };
            let given =
                orientation.map(|given| self.catalogue.looks[like.form as usize].principal(given));
            let like = Seed { orientation: given.unwrap_or(like.orientation), ..like };
            let seed =
                fill.dart(&self.catalogue, &like, given.is_some(), self.plane, &mut taken, DARTS)?;
            let Grain { position, velocity, orientation, spin, .. } = seed.grain(units, 1.0);
            let velocity = model
                .shapes
                .as_ref()
                .map_or(velocity, |shapes| velocity.times(shapes.medium.freedom));
            Some(Grain { position, velocity, orientation, spin, sink: None, ..*grain })
        };
        grains.iter().map_while(place).collect()
    }

    /// The walls, the bodies and the periodic seams at `time`.
    fn obstacles(&self, model: &Model, state: &State, time: f64) -> Vec<Placed> {
        let solid = self.standing(model, state, time).into_iter().map(|(_, placed)| placed);
        solid.chain(self.seams.iter().cloned()).collect()
    }

    /// The walls and the bodies' parts at `time`, each with its name.
    pub fn standing<'a>(
        &self,
        model: &'a Model,
        state: &State,
        time: f64,
    ) -> Vec<(&'a str, Placed)> {
        let metres = |point| DVec3::from(model.units.point_in_metres(point));
        let walls = self.walls.iter().enumerate().filter_map(|(table, (wall, first))| {
            let press = model.presses.iter().find(|press| press.table == table);
            let index = press.map_or(*first, |it| model.surface_of(it.body));
            let surface = &model.surfaces[index];
            let own = wall.anchor - metres(press.map_or(surface.anchor, |it| it.origin));
            let (anchor, turn) = model.pose_of(index, time, &state.bodies)?;
            let placed = Placed { anchor: metres(anchor) + turn * own, turn, ..wall.clone() };
            Some((&*model.wall_names[surface.wall?], placed))
        });
        let bodies = model.bodies.iter().zip(&state.bodies).zip(&self.bodies);
        let bodies = bodies.filter(|((rigid, _), _)| !rigid.ignores_grains).flat_map(
            |((rigid, body), build)| {
                let seed = Seed::of(&body.as_grain(rigid), model.units);
                build.placed_at(&self.catalogue, &seed).into_iter().map(|part| (&*rigid.name, part))
            },
        );
        walls.chain(bodies).collect()
    }
}

/// The furthest apart that the centres of two grains can be when they touch, in metres, with room
/// to spare.
fn reach(model: &Model) -> f64 {
    2.0 * model.largest_radius.max(1.0) * model.units.metres
}
