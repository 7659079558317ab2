//! Makes the grains of every `[[grains]]` table, and checks that they can start where they are.

use glam::DVec3;

use super::document::Document;
use super::fill::Fill;
use super::keys::{GrainShape, Grains, Keys};
use super::occupancy::Occupancy;
use super::table::Table;
use super::walls::{Placed, obstacles};
use crate::Result;
use crate::model::Units;

/// Beyond this the largest grain has too many neighbours for one step to list.
const WIDEST_SIZE_RATIO: f64 = 50.0;

/// A grain as the user gave it, in SI units.
#[derive(Clone, Copy)]
pub struct Sphere {
    pub centre: DVec3,
    pub velocity: DVec3,
    pub angular_velocity: DVec3,
    pub orientation: [f64; 4],
    pub radius: f64,
}

/// The spheres of each `[[grains]]` table, in order.
pub fn make(
    document: &Document,
    keys: &Keys,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<Sphere>>> {
    let mut groups = vec![Vec::new(); keys.grains.len()];
    let mut tables = Vec::new();
    for (index, grains) in keys.grains.iter().enumerate() {
        if let Some(file) = &grains.file {
            let radius = grains.shape.map(|GrainShape::Sphere { radius }| radius);
            let (table, spheres) =
                Table::read(&document.scene.folder.join(file), radius, warnings)?;
            tables.push((index, table));
            groups[index] = spheres;
        }
    }
    let radii = groups.iter().flatten().map(|sphere| sphere.radius);
    let radii = radii
        .chain(keys.grains.iter().filter(|grains| grains.file.is_none()).flat_map(radius_range));
    let (smallest, largest) =
        radii.fold((f64::MAX, 0.0), |(low, high), r| (r.min(low), r.max(high)));
    if largest > WIDEST_SIZE_RATIO * smallest {
        let problem = format!(
            "has radii from {smallest} to {largest} m; keep their ratio to {WIDEST_SIZE_RATIO}"
        );
        return Err(document.error("grains", problem));
    }

    let (names, walls) = obstacles(keys);
    let mut taken = check_tables(&tables, &groups, &names, &walls, largest)?;
    // The largest first, since small grains fit between large ones and not the other way round.
    let mut fills: Vec<_> =
        keys.grains.iter().enumerate().filter(|(_, grains)| grains.file.is_none()).collect();
    fills.sort_by(|a, b| radius_range(b.1)[1].total_cmp(&radius_range(a.1)[1]));
    for (index, grains) in fills {
        let (Some(count), Some(region), Some(GrainShape::Sphere { radius })) =
            (grains.count, grains.region, grains.shape)
        else {
            continue;
        };
        let mut fill = Fill::new(region, &walls, keys.run.seed.unwrap_or(1), index);
        let radii = fill.radii(count as usize, radius, grains.spread.unwrap_or(0.0));
        let centres = fill.place(&radii, &mut taken).map_err(|room| {
            let problem = format!("is {count}, but the region has room for about {room}; lower it, or enlarge the region");
            document.error(&format!("grains.{index}.count"), problem)
        })?;
        if centres.iter().any(|&centre| too_far(centre, largest)) {
            return Err(document.error(&format!("grains.{index}.region"), TOO_FAR));
        }
        let velocity = grains.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into());
        let sphere = |(centre, radius)| Sphere {
            centre,
            velocity,
            angular_velocity: DVec3::ZERO,
            orientation: [1.0, 0.0, 0.0, 0.0],
            radius,
        };
        groups[index] = centres.into_iter().zip(radii).map(sphere).collect();
    }
    Ok(groups)
}

pub const TOO_FAR: &str =
    "lies over 250 million grain radii from the origin; move it closer, or check its units";

pub fn too_far(point: DVec3, largest_radius: f64) -> bool {
    point.abs().max_element() > Units::FARTHEST * largest_radius
}

fn radius_range(grains: &Grains) -> [f64; 2] {
    let radius = grains.shape.map_or(0.0, |GrainShape::Sphere { radius }| radius);
    [-1.0, 1.0].map(|sign| radius * (1.0 + sign * grains.spread.unwrap_or(0.0)))
}

/// Some overlap is eased out as the run goes. A centre inside another body is a mistake.
fn check_tables(
    tables: &[(usize, Table)],
    groups: &[Vec<Sphere>],
    names: &[String],
    walls: &[Placed],
    largest: f64,
) -> Result<Occupancy> {
    let rows = tables.iter().flat_map(|(index, table)| {
        groups[*index].iter().enumerate().map(move |(row, sphere)| (table, row, sphere))
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|a, b| b.2.radius.total_cmp(&a.2.radius));
    let mut taken = Occupancy::default();
    for &(table, row, &Sphere { centre, radius, .. }) in &rows {
        if too_far(centre, largest) {
            return Err(table.error(row, format!("this grain {TOO_FAR}")));
        }
        if let Some(wall) = walls.iter().position(|wall| wall.holds(centre, radius)) {
            let name = &names[wall];
            let problem = format!(
                "this grain's centre is inside the {name}; move it, or check a plane's normal"
            );
            return Err(table.error(row, problem));
        }
        if let Some(other) = taken.overlapping(centre, 0.0) {
            let other = rows[other].0.place(rows[other].1);
            let problem = format!(
                "this grain's centre is inside the grain at {other}; check the radii and their units"
            );
            return Err(table.error(row, problem));
        }
        taken.insert(centre, radius);
    }
    Ok(taken)
}
