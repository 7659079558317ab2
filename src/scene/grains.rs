//! Makes the grains of every `[[grains]]` table, and checks that they can start where they are.

use glam::DVec3;

use super::document::Document;
use super::fill::Fill;
use super::keys::{Grains, Keys, Shape};
use super::occupancy::Occupancy;
use super::seed::{Seed, normalised};
use super::shapes::{Catalogue, Traits, UNIT_SPHERE};
use super::table::Table;
use super::walls::Placed;
use crate::Result;
use crate::model::{Kind, Units};

/// Beyond this the largest grain has too many neighbours for one step to list.
const WIDEST_SIZE_RATIO: f64 = 50.0;

impl Grains {
    pub fn traits(&self) -> Traits {
        Traits { beads: self.beads, force: self.force, growth: self.growth }
    }
}

/// Gives seeds their forms. A run of shapes that differ only in scale shares one.
pub struct Former<'a> {
    pub catalogue: &'a mut Catalogue,
    pub traits: Traits,
    pub last: Option<(Shape, u32)>,
}

impl Former<'_> {
    /// `orientation` is of the shape's own axes.
    pub fn seed(&mut self, shape: &Shape, orientation: [f64; 4]) -> Seed {
        let (shape, radius) = match *shape {
            Shape::Sphere { radius } => (&UNIT_SPHERE, Some(radius)),
            _ => (shape, None),
        };
        let known =
            self.last.as_ref().and_then(|(last, form)| Some((*form, shape.scale_from(last)?)));
        let (form, scale) = known
            .filter(|known| known.1 == 1.0 || self.traits.growth.is_none())
            .unwrap_or_else(|| {
                (self.last.insert((shape.clone(), self.catalogue.add(shape, &self.traits))).1, 1.0)
            });
        Seed {
            orientation: self.catalogue.looks[form as usize].principal(orientation),
            radius: radius.unwrap_or(self.catalogue.forms[form as usize].outer * scale),
            form,
            ..Seed::default()
        }
    }
}

/// The seeds of each `[[grains]]` table, in order. `obstacles` are what to call each, and where it is.
pub fn make(
    document: &Document,
    keys: &Keys,
    catalogue: &mut Catalogue,
    obstacles: &(Vec<String>, Vec<Placed>),
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<Seed>>> {
    let mut groups = vec![Vec::new(); keys.grains.len()];
    let (mut tables, mut fills) = (Vec::new(), Vec::new());
    for (index, grains) in keys.grains.iter().enumerate() {
        let mut former = Former { catalogue, traits: grains.traits(), last: None };
        if let Some(file) = &grains.file {
            let path = document.scene.folder.join(file);
            let (table, seeds) = Table::read(&path, grains.shape.as_ref(), &mut former, warnings)?;
            tables.push((index, table));
            groups[index] = seeds;
        } else if let Some(shape) = &grains.shape {
            let like = former.seed(shape, normalised(grains.orientation));
            let velocity = grains.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into());
            let like = Seed { velocity, ..like };
            let spread = grains.spread.unwrap_or(0.0);
            fills.push((
                index,
                like,
                [-spread, spread].map(|by| resized(catalogue, &like, like.radius * (1.0 + by))),
            ));
        }
    }
    let all = groups.iter().flatten().chain(fills.iter().flat_map(|fill| &fill.2));
    let (smallest, largest) = all.fold((f64::MAX, 0.0_f64), |(low, high), seed| {
        (low.min(catalogue.inner(seed)), high.max(full_grown(catalogue, seed)))
    });
    if largest > WIDEST_SIZE_RATIO * smallest {
        let problem = format!(
            "has radii from {smallest} to {largest} m, counting half the least width and half the full-grown \
             length of a shape; keep their ratio to {WIDEST_SIZE_RATIO}"
        );
        return Err(document.error("grains", problem));
    }

    let mut taken = check_tables(&tables, &groups, catalogue, obstacles, largest)?;
    // The largest first, since small grains fit between large ones and not the other way round.
    fills.sort_by(|a, b| b.2[1].radius.total_cmp(&a.2[1].radius));
    for (index, like, _) in fills {
        let grains = &keys.grains[index];
        let (Some(count), Some(region)) = (grains.count, grains.region) else { continue };
        let mut fill = Fill::new(region, &obstacles.1, keys.run.seed.unwrap_or(1), index);
        let radii = fill.radii(count as usize, like.radius, grains.spread.unwrap_or(0.0));
        let mut seeds: Vec<_> =
            radii.iter().map(|&radius| resized(catalogue, &like, radius)).collect();
        let is_round = catalogue.kind(&like) == Kind::Sphere && !taken.has_shapes();
        let placed = if is_round && keys.run.plane.is_none() {
            let centres = fill.place(&radii, &mut taken);
            centres.map(|centres| {
                seeds.iter_mut().zip(centres).for_each(|(seed, centre)| seed.centre = centre)
            })
        } else {
            fill.scatter(
                catalogue,
                &mut seeds,
                (grains.orientation.is_some(), keys.run.plane),
                &mut taken,
            )
        };
        placed.map_err(|room| {
            let problem = format!("is {count}, but the region has room for about {room}; lower it, or enlarge the region");
            document.error(&format!("grains.{index}.count"), problem)
        })?;
        if seeds.iter().any(|seed| too_far(seed.centre, largest)) {
            return Err(document.error(&format!("grains.{index}.region"), TOO_FAR));
        }
        groups[index] = seeds;
    }
    Ok(groups)
}

/// Scaled as if to `radius`; but of a capsule that grows, only the length between the caps.
fn resized(catalogue: &Catalogue, like: &Seed, radius: f64) -> Seed {
    let form = &catalogue.forms[like.form as usize];
    let stretched = form.inner + form.size.z * radius / like.radius;
    Seed { radius: if form.grows() { stretched } else { radius }, ..*like }
}

/// The largest outer radius that it will have.
pub fn full_grown(catalogue: &Catalogue, seed: &Seed) -> f64 {
    seed.radius.max(catalogue.forms[seed.form as usize].growth.ripe)
}

pub const TOO_FAR: &str =
    "lies over 250 million grain radii from the origin; move it closer, or check its units";

pub fn too_far(point: DVec3, largest_radius: f64) -> bool {
    point.abs().max_element() > Units::FARTHEST * largest_radius
}

/// Some overlap is eased out as the run goes. A centre inside another body is a mistake.
fn check_tables(
    tables: &[(usize, Table)],
    groups: &[Vec<Seed>],
    catalogue: &Catalogue,
    (names, walls): &(Vec<String>, Vec<Placed>),
    largest: f64,
) -> Result<Occupancy> {
    let rows = tables.iter().flat_map(|(index, table)| {
        groups[*index].iter().enumerate().map(move |(row, seed)| (table, row, seed))
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|a, b| b.2.radius.total_cmp(&a.2.radius));
    let mut taken = Occupancy::default();
    for &(table, row, seed @ &Seed { centre, radius, .. }) in &rows {
        if too_far(centre, largest) {
            return Err(table.error(row, format!("this grain {TOO_FAR}")));
        }
        let convex = catalogue.is_convex(seed);
        if let Some(wall) = walls.iter().position(|wall| wall.holds(centre, radius, convex)) {
            let name = &names[wall];
            let problem = format!(
                "this grain's centre is inside the {name}; move it, or check a plane's normal"
            );
            return Err(table.error(row, problem));
        }
        if let Some(other) =
            taken.overlapping(centre, 0.0, |other| convex && catalogue.holds(other, centre))
        {
            let other = rows[other].0.place(rows[other].1);
            let problem = format!(
                "this grain's centre is inside the grain at {other}; check the radii and their units"
            );
            return Err(table.error(row, problem));
        }
        if catalogue.kind(seed) == Kind::Sphere {
            taken.insert(centre, radius);
        } else {
            taken.insert_shape(*seed);
        }
    }
    Ok(taken)
}
