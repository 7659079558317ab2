//! Cuts a face into triangles.

use earcut::Earcut;
use glam::DVec3;

use super::vertices::{Point, Triangle};

/// The time to cut a non-convex face can grow with the square of its number of corners.
pub const MOST_CORNERS: usize = 10_000;

pub fn check(corners: usize) -> Result<(), String> {
    match corners {
        ..3 => Err(format!(
            "a face needs three vertices, and this has {corners}; if the file was cut short, export it again"
        )),
        3..=MOST_CORNERS => Ok(()),
        _ => Err(format!("a face may have {MOST_CORNERS} vertices; export this one as triangles")),
    }
}

/// Adds triangles that are wound as the face is. Its corners must pass [`check`].
pub fn cut(corners: &[Point], triangles: &mut Vec<Triangle>) {
    let corner = |index: usize| DVec3::from(corners[index]) - DVec3::from(corners[0]);
    let area = |[a, b, c]: [usize; 3]| (corner(b) - corner(a)).cross(corner(c) - corner(a));
    let fan = || (2..corners.len()).map(|last| [0, last - 1, last]);
    let normal = fan().map(area).sum::<DVec3>().normalize_or_zero();
    if fan().all(|triangle| area(triangle).dot(normal) >= 0.0) {
        triangles.extend(fan().map(|triangle| triangle.map(|index| corners[index])));
        return;
    }
    // Projecting by dropping a coordinate rounds nothing, so collinear corners stay collinear.
    let across = normal.abs().max_position();
    let flat = corners.iter().map(|point| [point[(across + 1) % 3], point[(across + 2) % 3]]);
    let mut indices = Vec::<usize>::new();
    Earcut::new().earcut(flat, &[], &mut indices);
    triangles.extend(indices.as_chunks().0.iter().map(|&[a, b, c]| {
        let wound = if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
        wound.map(|index| corners[index])
    }));
}
