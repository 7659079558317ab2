//! Makes a dense random packing of spheres, by pushing overlapping ones apart until none are left.

use glam::DVec3;

use super::occupancy::Occupancy;
use super::space::Space;

/// Spheres are pushed apart as if they were this much larger, so that overlaps end in finite time.
const SWELLING: f64 = 1.004;
/// Each push goes this much further than it must, which spreads room through a crowd sooner.
const OVER_RELAXATION: f64 = 1.8;
/// Pairs are listed up to this gap, in largest radii, and each list serves so many passes.
const SKIN: f64 = 0.35;
const PASSES: usize = 16;
/// The packing has jammed if its overlap does not halve within this many lists.
const PATIENCE: usize = 8;
/// Wedged spheres are moved elsewhere at most this many times.
const RESCUES: usize = 4;

#[derive(Clone, Copy)]
struct Sphere {
    centre: DVec3,
    radius: f64,
    /// Its index among the given spheres.
    number: u32,
}

/// Moves the `centres` until the spheres are clear of each other, the walls and the grains already
/// `taken`. Returns false if they jam first. The first radius is the largest.
pub fn relax(space: &Space, taken: &Occupancy, radii: &[f64], centres: &mut [DVec3]) -> bool {
    let sphere = |(number, (&centre, &radius))| Sphere { centre, radius, number };
    let mut spheres: Vec<_> = (0..).zip(centres.iter().zip(radii)).map(sphere).collect();
    let skin = SKIN * radii[0];
    let mut overlaps = Vec::new();
    let mut rescues = 0;
    loop {
        let pairs = list_pairs(space, &mut spheres, radii[0], skin);
        let is_at_edge = |&at: &usize| {
            let Sphere { centre, radius, .. } = spheres[at];
            !space.is_free(centre, radius + skin, taken)
        };
        let at_edge: Vec<_> = (0..spheres.len()).filter(is_at_edge).collect();
        let depth = |&[a, b]: &[u32; 2]| {
            let [a, b] = [spheres[a as usize], spheres[b as usize]];
            (a.radius + b.radius - a.centre.distance(b.centre)).max(0.0)
        };
        let is_out = |&&at: &&usize| !space.is_free(spheres[at].centre, spheres[at].radius, taken);
        let wedged: Vec<_> = at_edge.iter().filter(is_out).copied().collect();
        let outside = wedged.len() as f64 * (SWELLING - 1.0) * radii[0];
        let overlap = pairs.iter().map(depth).sum::<f64>() + outside;
        if overlap == 0.0 {
            spheres.iter().for_each(|it| centres[it.number as usize] = it.centre);
            return true;
        }
        overlaps.push(overlap);
        if overlaps.iter().rev().nth(PATIENCE).is_some_and(|earlier| 0.5 * earlier < overlap) {
            if outside < 0.5 * overlap || rescues == RESCUES {
                return false;
            }
            // The packing has room, but a few spheres are caught in holes among walls and placed grains.
            rescues += 1;
            for (turn, &at) in wedged.iter().enumerate() {
                let beside =
                    spheres[(at + spheres.len() * (turn + 1) / (wedged.len() + 1)) % spheres.len()];
                spheres[at].centre = beside.centre + DVec3::splat(0.1 * beside.radius);
            }
            overlaps.clear();
            continue;
        }
        for _ in 0..PASSES {
            pairs.iter().for_each(|&pair| push_apart(&mut spheres, pair));
            for Sphere { centre, radius, number } in
                spheres.iter_mut().take_while(|_| !space.band.is_all())
            {
                space.band.confine(centre, *radius, *number);
            }
            at_edge.iter().for_each(|&at| push_inside(space, taken, &mut spheres[at]));
        }
    }
}

/// Sorts the spheres by the cells of a hashed grid, and lists those within `skin` of each other.
fn list_pairs(space: &Space, spheres: &mut [Sphere], largest: f64, skin: f64) -> Vec<[u32; 2]> {
    let cell = 2.0 * largest + skin;
    let mask = spheres.len().next_power_of_two().max(64) - 1;
    let counts = (space.size / cell).as_u64vec3() + 3;
    let row = counts.x as usize;
    let plane = row * counts.y as usize;
    let bucket = |sphere: &Sphere| {
        let at = ((sphere.centre - space.min) / cell + 1.0).as_u64vec3();
        (at.x as usize + row * at.y as usize + plane * at.z as usize) & mask
    };
    spheres.sort_by_cached_key(|sphere| bucket(sphere) as u32);
    let mut starts = vec![0_u32; mask + 2];
    spheres.iter().for_each(|sphere| starts[bucket(sphere) + 1] += 1);
    (0..=mask).for_each(|at| starts[at + 1] += starts[at]);
    let rows = [row, plane - row, plane, plane + row];
    let ahead: Vec<_> = rows.iter().flat_map(|&it| it - 1..=it + 1).chain([0, 1]).collect();
    let mut pairs = Vec::new();
    for (first, a) in (0..).zip(&*spheres) {
        let own = bucket(a);
        for step in &ahead {
            let other = (own + step) & mask;
            for second in if other == own { first + 1 } else { starts[other] }..starts[other + 1] {
                let b = &spheres[second as usize];
                if a.centre.distance_squared(b.centre) < (a.radius + b.radius + skin).powi(2) {
                    pairs.push([first, second]);
                }
            }
        }
    }
    pairs
}

#[inline]
fn push_apart(spheres: &mut [Sphere], pair: [u32; 2]) {
    let [a, b] = pair.map(|at| spheres[at as usize]);
    let apart = a.centre - b.centre;
    let wanted = SWELLING * (a.radius + b.radius);
    if apart.length_squared() < wanted * wanted {
        let distance = apart.length().max(f64::MIN_POSITIVE);
        let push =
            apart / distance * (OVER_RELAXATION * (wanted - distance) / (a.radius + b.radius));
        spheres[pair[0] as usize].centre += push * b.radius;
        spheres[pair[1] as usize].centre -= push * a.radius;
    }
}

/// Pushes a sphere off one grain that has been placed, and off the nearest wall.
fn push_inside(space: &Space, taken: &Occupancy, Sphere { centre, radius, .. }: &mut Sphere) {
    let wanted = SWELLING * *radius;
    if let Some(index) = taken.overlapping(*centre, wanted, |_| true) {
        let (other, its_radius) = taken.sphere(index);
        *centre = other + (*centre - other).normalize_or(DVec3::Z) * (wanted + its_radius);
    }
    let clearance = space.clearance(*centre, *radius);
    if clearance < wanted {
        let rise = |axis| space.clearance(*centre + axis * 1e-4 * *radius, *radius) - clearance;
        *centre += DVec3::from(DVec3::AXES.map(rise)).normalize_or_zero() * (wanted - clearance);
    }
}
