//! Checks that given grains can start where they are, and places the fills among them.
//!
//! On several ranks a large bed is taken a [band](Band) at a time, and only that is in memory.

use glam::DVec3;

use super::crowding::crowding;
use crate::insertion::band::Band;
use crate::insertion::fill::Fill;
use crate::insertion::occupancy::Occupancy;
use crate::insertion::seed::Seed;
use crate::insertion::space::Space;
use crate::insertion::template::GrainTemplate;
use crate::io::import::table::Table;
use crate::model::{Kind, Units};
use crate::scene::description::{Description, Region};
use crate::scene::geometry::catalogue::Catalogue;
use crate::scene::geometry::walls::{Placed, stopping};
use crate::scene::parse::document::Document;
use crate::spool::Spool;
use crate::{Error, Result};

/// A band has at least this many grains.
const LEAST_BAND: usize = 8192;
/// The bands are cut from about this many points.
const SAMPLED: usize = 1 << 14;
/// A band with fewer of a region's free points has too little room to be found at random.
const LEAST_POINTS: usize = 32;

pub const TOO_FAR: &str =
    "lies over 250 million grain radii from the origin; move it closer, or check its units";

pub fn too_far(point: DVec3, largest_radius: f64) -> bool {
    point.abs().max_element() > Units::FARTHEST * largest_radius
}

/// Where explicitly given grains came from, so that an error can name the one at fault.
pub enum Origin {
    Table(Table),
    /// A checkpoint or an in-memory list, by its name.
    Named(String),
}

impl Origin {
    fn place(&self, row: usize) -> String {
        match self {
            Self::Table(table) => table.place(row),
            Self::Named(name) => format!("{name}, grain {row}"),
        }
    }

    pub fn error(&self, row: usize, problem: String) -> Error {
        match self {
            Self::Table(table) => table.error(row, problem),
            Self::Named(_) => Error::input(format!("{}: {problem}", self.place(row))),
        }
    }
}

/// A `[[grains]]` table that is a fill.
pub struct Filling {
    pub index: usize,
    pub template: GrainTemplate,
    pub count: u64,
    /// The key that sets its amount.
    pub path: String,
}

/// The fills of one region.
struct Mixture {
    region: Region,
    fills: Vec<Filling>,
    /// The share of its room that lies below each edge of the bands.
    shares: Vec<f64>,
    /// Some of the centres that it has placed.
    sample: Vec<DVec3>,
}

/// A given grain, after the index of its origin and its row there.
type Given = (usize, usize, Seed);

pub struct Placing<'a> {
    pub document: &'a Document<'a>,
    pub keys: &'a Description,
    pub catalogue: &'a Catalogue,
    /// The name and the placement of each wall and body.
    pub obstacles: &'a (Vec<String>, Vec<Placed>),
    /// The obstacles, and the periodic sides.
    pub walls: &'a [Placed],
    /// For each material, the bit by which walls ignore its group.
    pub passes: Vec<u32>,
    pub largest: f64,
    pub slice: usize,
}

impl Placing<'_> {
    /// Adds the fills to `groups`, which has the grains of the `tables`. Returns any warnings.
    pub fn place(
        &self,
        tables: &[(usize, Origin)],
        fills: Vec<Filling>,
        groups: &mut [Spool<Seed>],
    ) -> Result<Vec<String>> {
        let mut mixtures = self.mixtures(fills);
        let bands = self.cut(groups, &mut mixtures);
        let mut fringe = Vec::new();
        for (number, given) in self.deal(tables, groups, &bands).into_iter().enumerate() {
            let band = bands[number];
            let mut taken = self.check_given(tables, given)?;
            fringe.drain(..).for_each(|seed| self.occupy(&mut taken, seed));
            let next = bands.get(number + 1).map(|band| band.surroundings(self.largest));
            for mixture in &mut mixtures {
                let placed = self.fill(mixture, (number, band), &mut taken)?;
                mixture.sample.extend(placed.iter().step_by(bands.len()).map(|it| it.1.centre));
                for (index, seed) in placed {
                    if too_far(seed.centre, self.largest) {
                        return Err(self
                            .document
                            .error(&format!("grains.{index}.region"), TOO_FAR));
                    }
                    fringe.extend(next.filter(|next| next.contains(seed.centre)).map(|_| seed));
                    groups[index].push(seed);
                }
            }
        }
        groups.iter().try_for_each(Spool::check)?;
        let regions: Vec<_> = mixtures.iter().map(|mixture| mixture.region).collect();
        let crowded = |(at, it): (usize, &Mixture)| {
            crowding(
                it.region,
                &self.walls_for(&it.fills),
                &regions[..at],
                it.fills[0].index,
                &it.sample,
            )
        };
        Ok(mixtures.iter().enumerate().filter_map(crowded).collect())
    }

    fn walls_for(&self, fills: &[Filling]) -> Vec<Placed> {
        stopping(
            self.walls,
            fills.iter().map(|it| self.passes[usize::from(it.template.like.material)]),
        )
    }

    /// The largest go first, since small grains fit between large ones and not the other way round.
    fn mixtures(&self, mut fills: Vec<Filling>) -> Vec<Mixture> {
        let largest = |fill: &Filling| fill.template.at(self.catalogue, 1.0).radius;
        fills.sort_by(|a, b| largest(b).total_cmp(&largest(a)));
        let region_of = |fill: &Filling| self.keys.grains[fill.index].region;
        let mut mixtures = Vec::new();
        while let Some(region) = fills.first().and_then(region_of) {
            let fills = fills.extract_if(.., |fill| region_of(fill) == Some(region)).collect();
            mixtures.push(Mixture { region, fills, shares: vec![0.0, 1.0], sample: Vec::new() });
        }
        mixtures
    }

    /// Cuts the bands, and shares each mixture among them.
    fn cut(&self, given: &[Spool<Seed>], mixtures: &mut [Mixture]) -> Vec<Band> {
        let count_of =
            |it: &Mixture| it.fills.iter().map(|fill| fill.count as usize).sum::<usize>();
        let total =
            given.iter().map(Spool::count).chain(mixtures.iter().map(count_of)).sum::<usize>();
        let count = total.div_ceil(self.slice.max(LEAST_BAND));
        if count < 2 {
            return vec![Band::ALL];
        }
        let stride = total.div_ceil(SAMPLED);
        let mut sample: Vec<_> =
            given.iter().flat_map(Spool::iter).step_by(stride).map(|seed| seed.centre).collect();
        let free_points = |mixture: &Mixture| {
            let typical = self.catalogue.inner(&mixture.fills[0].template.at(self.catalogue, 0.5));
            let radius = if self.keys.run.plane.is_some() { 0.0 } else { typical };
            Space::new(Placed::new(&mixture.region.into()), &self.walls_for(&mixture.fills))
                .free_points(radius)
        };
        for mixture in &*mixtures {
            sample.extend(free_points(mixture).iter().cycle().take(count_of(mixture) / stride));
        }
        let bands = Band::cut(sample, count, self.largest);
        for mixture in mixtures {
            let points = free_points(mixture);
            let within = |band: &Band| points.iter().filter(|&&it| band.contains(it)).count();
            let mut counts: Vec<_> = bands.iter().map(within).collect();
            let least = counts.iter().copied().max().unwrap_or(0).min(LEAST_POINTS);
            counts.iter_mut().filter(|count| **count < least).for_each(|count| *count = 0);
            let all = counts.iter().sum::<usize>().max(1) as f64;
            let below = |edge: usize| counts[..edge].iter().sum::<usize>() as f64 / all;
            mixture.shares = (0..bands.len()).map(below).chain([1.0]).collect();
        }
        bands
    }

    /// The given grains in and round each band.
    fn deal(
        &self,
        tables: &[(usize, Origin)],
        groups: &[Spool<Seed>],
        bands: &[Band],
    ) -> Vec<Spool<Given>> {
        let batch = if bands.len() > 1 { self.slice / bands.len() } else { usize::MAX };
        let mut dealt: Vec<_> = bands.iter().map(|_| Spool::new(batch)).collect();
        let wide: Vec<_> = bands.iter().map(|band| band.surroundings(self.largest)).collect();
        for (table, (index, _)) in tables.iter().enumerate() {
            for (row, seed) in groups[*index].iter().enumerate() {
                let first = wide.partition_point(|band| band.ends[1] <= seed.centre[band.axis]);
                let near = (first..wide.len()).take_while(|&band| wide[band].contains(seed.centre));
                near.for_each(|band| dealt[band].push((table, row, seed)));
            }
        }
        dealt
    }

    fn occupy(&self, taken: &mut Occupancy, seed: Seed) {
        if self.catalogue.kind(&seed) == Kind::Sphere {
            taken.insert(seed.centre, seed.radius);
        } else {
            taken.insert_shape(seed);
        }
    }

    /// Refuses a given grain whose centre is inside a wall, body or grain. Lesser overlap is eased out
    /// during the run. Returns the space that the grains occupy.
    fn check_given(&self, tables: &[(usize, Origin)], given: Spool<Given>) -> Result<Occupancy> {
        let (catalogue, (names, walls)) = (self.catalogue, self.obstacles);
        let mut rows = given.into_vec()?;
        rows.sort_unstable_by(|a, b| {
            b.2.radius.total_cmp(&a.2.radius).then((a.0, a.1).cmp(&(b.0, b.1)))
        });
        let mut taken = Occupancy::default();
        for &(table, row, seed @ Seed { centre, radius, .. }) in &rows {
            let table = &tables[table].1;
            if too_far(centre, self.largest) {
                return Err(table.error(row, format!("this grain {TOO_FAR}")));
            }
            let convex = catalogue.is_convex(&seed);
            let stops = |wall: &Placed| {
                !seed.is_fixed && wall.stops(self.passes[usize::from(seed.material)])
            };
            if let Some(wall) =
                walls.iter().position(|wall| stops(wall) && wall.contains(centre, radius, convex))
            {
                let name = &names[wall];
                let problem = format!(
                    "this grain's centre is inside the {name}; move it, or check a plane's normal"
                );
                return Err(table.error(row, problem));
            }
            if let Some(other) =
                taken.overlapping(centre, 0.0, |other| convex && catalogue.contains(other, centre))
            {
                let other = tables[rows[other].0].1.place(rows[other].1);
                let problem = format!(
                    "this grain's centre is inside the grain at {other}; check the radii and their units"
                );
                return Err(table.error(row, problem));
            }
            self.occupy(&mut taken, seed);
        }
        Ok(taken)
    }

    /// Fills are first placed one by one, so that small grains find the gaps between large ones.
    /// Failing that they are placed together, so that similar grains share a lattice.
    fn fill(
        &self,
        mixture: &Mixture,
        band: (usize, Band),
        taken: &mut Occupancy,
    ) -> Result<Vec<(usize, Seed)>> {
        if let [_] = mixture.fills[..] {
            return self.mix(mixture, &mixture.fills, band, taken);
        }
        let before = taken.count();
        let apart: Result<Vec<_>> =
            mixture.fills.chunks(1).map(|fills| self.mix(mixture, fills, band, taken)).collect();
        apart.map(|parts| parts.concat()).or_else(|_| {
            taken.truncate(before);
            self.mix(mixture, &mixture.fills, band, taken)
        })
    }

    /// Places a band's share of some fills together. Returns each seed with the index of its table.
    fn mix(
        &self,
        mixture: &Mixture,
        fills: &[Filling],
        (number, band): (usize, Band),
        taken: &mut Occupancy,
    ) -> Result<Vec<(usize, Seed)>> {
        let catalogue = self.catalogue;
        let plane = self.keys.run.plane;
        let shares = [mixture.shares[number], mixture.shares[number + 1]];
        let stream = fills[0].index as u64 | (number as u64) << 32;
        let walls = self.walls_for(fills);
        let mut fill = Fill::new(mixture.region, &walls, self.keys.run.seed.unwrap_or(1), stream)
            .within(band, shares[1] - shares[0]);
        let mut drawn = Vec::new();
        for &Filling { index, ref template, count, .. } in fills {
            let [first, end] = shares.map(|share| (share * count as f64).round() as u64);
            let stride = if band.is_all() { 1 } else { golden_stride(count) };
            for rank in (first..end).map(|place| place * stride % count) {
                // One grain from each equal slice of a distribution follows its curve closely.
                let share = if template.sizes.is_some() {
                    (rank as f64 + 0.5) / count as f64
                } else {
                    fill.uniform()
                };
                drawn.push((index, template.at(catalogue, share)));
            }
        }
        if drawn.is_empty() {
            return Ok(drawn);
        }
        drawn.sort_by(|a, b| b.1.radius.total_cmp(&a.1.radius));
        let (tables, mut seeds): (Vec<_>, Vec<_>) = drawn.into_iter().unzip();
        let is_round = fills.iter().all(|it| catalogue.kind(&it.template.like) == Kind::Sphere);
        let placed = if is_round && !taken.has_shapes() && plane.is_none() {
            let centres =
                fill.place(&seeds.iter().map(|seed| seed.radius).collect::<Vec<_>>(), taken);
            centres.map(|centres| {
                seeds.iter_mut().zip(centres).for_each(|(seed, centre)| seed.centre = centre)
            })
        } else {
            let keeps: Vec<_> =
                tables.iter().map(|&index| self.keys.grains[index].orientation.is_some()).collect();
            fill.scatter(catalogue, &mut seeds, &keeps, plane, taken)
        };
        placed.map_err(|room| {
            let count: u64 = fills.iter().map(|fill| fill.count).sum();
            let room = room as u64 * count / seeds.len() as u64;
            let problem = format!("makes {count} grains in all, but the region has room for about {room}; lower it, or enlarge the region");
            self.document.error(&fills[0].path, problem)
        })?;
        Ok(tables.into_iter().zip(seeds).collect())
    }
}

/// A stride that visits each of `count` places once, and spreads any run of visits evenly.
fn golden_stride(count: u64) -> u64 {
    let is_coprime = |&stride: &u64| {
        let (mut a, mut b) = (count, stride);
        while b > 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    ((count as f64 / std::f64::consts::GOLDEN_RATIO) as u64..).find(is_coprime).unwrap_or(1)
}
