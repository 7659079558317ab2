//! Warns of a fill that earlier fills have crowded out of a part of its region.

use glam::DVec3;

use crate::insertion::space::shares_within;
use crate::scene::description::Region;
use crate::scene::geometry::walls::Placed;

/// A warning, if the grains of `earlier` regions have crowded a fill out of the part that they share.
pub fn crowding(
    region: Region,
    walls: &[Placed],
    earlier: &[Region],
    table: usize,
    centres: &[DVec3],
) -> Option<String> {
    // Chance alone spreads fewer grains too unevenly to judge.
    const LEAST_GRAINS: usize = 100;
    const MOST_SHORTFALL: f64 = 0.2;
    if earlier.is_empty() || centres.len() < LEAST_GRAINS {
        return None;
    }
    let [room, grains] = shares_within(region, walls, earlier, centres);
    (room - grains > MOST_SHORTFALL).then(|| {
        format!(
            "`grains.{table}` shares {:.0}% of its region with other fills, but only {:.0}% of its grains found room \
             there; give the fills one region to mix them, or regions that do not overlap",
            100.0 * room, 100.0 * grains
        )
    })
}
