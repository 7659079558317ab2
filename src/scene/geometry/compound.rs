//! The mass properties of a body of several parts, in which overlap counts once.

use std::collections::HashMap;

use glam::{DMat3, DVec3};

use super::catalogue::Catalogue;
use super::clump::{Mass, outer_product, principal_axes};
use crate::insertion::seed::Seed;
use crate::model::Kind;
use crate::physics::dynamics::rotation::quaternion;

/// The sample points that measure a part's overlap with the others, to about 0.1% of its volume.
const SAMPLES: u32 = 50_000;
/// These strides give a low-discrepancy sequence, which covers a cube evenly.
const STRIDES: DVec3 =
    DVec3::new(0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_97);

/// The zeroth, first and second moments of a volume about `origin`.
#[derive(Clone, Copy)]
pub struct Moments {
    origin: DVec3,
    pub volume: f64,
    first: DVec3,
    second: DMat3,
}

impl Moments {
    /// Rounding error grows with the distance from `origin`, so that should lie near the body.
    pub fn about(origin: DVec3) -> Self {
        Self { origin, volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO }
    }

    /// `spread` is the mean outer product about `centre`.
    fn add(&mut self, volume: f64, centre: DVec3, spread: DMat3) {
        let arm = centre - self.origin;
        self.volume += volume;
        self.first += arm * volume;
        self.second += (outer_product(arm) + spread) * volume;
    }

    /// Adds the moments of a triangle or a tetrahedron.
    fn add_simplex(&mut self, volume: f64, corners: &[DVec3]) {
        let count = corners.len() as f64;
        let centre = corners.iter().sum::<DVec3>() / count;
        let squares: DMat3 = corners.iter().map(|&corner| outer_product(corner - centre)).sum();
        self.add(volume, centre, squares / (count * (count + 1.0)));
    }

    /// Adds the volume that a mesh encloses, if it is closed.
    pub fn add_enclosed(&mut self, triangles: &[[DVec3; 3]]) {
        let origin = self.origin;
        let cone = |corners: &[DVec3; 3]| {
            let [a, b, c] = corners.map(|corner| corner - origin);
            a.dot(b.cross(c)) / 6.0
        };
        let outward = triangles.iter().map(cone).sum::<f64>().signum();
        for corners @ &[a, b, c] in if is_closed(triangles) { triangles } else { &[] } {
            self.add_simplex(outward * cone(corners), &[origin, a, b, c]);
        }
    }

    /// Adds a mesh as a shell of unit thickness.
    pub fn add_shell(&mut self, triangles: &[[DVec3; 3]]) {
        for corners @ &[a, b, c] in triangles {
            self.add_simplex(0.5 * (b - a).cross(c - a).length(), corners);
        }
    }

    /// Each solid adds its own exact moments, less the part that earlier solids cover.
    pub fn add_solids(&mut self, catalogue: &Catalogue, solids: &[Seed]) {
        for (index, seed) in solids.iter().enumerate() {
            let form = &catalogue.forms[seed.form as usize];
            let turn = DMat3::from_quat(quaternion(seed.orientation));
            let squares = (DVec3::from(form.gyration) * form.scale(seed.radius))
                .map(|radius| radius * radius);
            let spread = DMat3::from_diagonal(0.5 * squares.element_sum() - squares);
            self.add(
                catalogue.volume(seed.form, seed.radius),
                seed.centre,
                turn * spread * turn.transpose(),
            );

            let is_near =
                |other: &&Seed| other.centre.distance(seed.centre) < other.radius + seed.radius;
            let earlier: Vec<_> =
                solids[..index].iter().filter(is_near).map(|it| inside(catalogue, it)).collect();
            let is_own = inside(catalogue, seed);
            let half = catalogue.half_size(seed);
            for number in (0..SAMPLES).take_while(|_| !earlier.is_empty()) {
                let point = seed.centre
                    + turn * (half * (2.0 * (0.5 + STRIDES * f64::from(number)).fract() - 1.0));
                if earlier.iter().any(|contains| contains(point)) && is_own(point) {
                    self.add(
                        -8.0 * half.element_product() / f64::from(SAMPLES),
                        point,
                        DMat3::ZERO,
                    );
                }
            }
        }
    }

    /// The mass properties. `centre` and `inertia`, if given, override those of the shape.
    /// `inertia` is about the centre, per unit mass.
    pub fn mass(&self, centre: Option<DVec3>, inertia: Option<DMat3>) -> Mass {
        let own = self.first / self.volume;
        let spread = inertia.map_or(self.second / self.volume - outer_product(own), spread_of);
        let (frame, spread) = principal_axes(spread);
        Mass { volume: self.volume, centre: centre.unwrap_or(self.origin + own), frame, spread }
    }
}

fn spread_of(inertia: DMat3) -> DMat3 {
    DMat3::IDENTITY * (0.5 * inertia.diagonal().element_sum()) - inertia
}

/// The inertia tensor from xx, yy, zz and optionally xy, xz, yz. `None` if no body could have it.
pub fn inertia_of(entries: &[f64]) -> Option<DMat3> {
    let inertia = match *entries {
        [x, y, z] => DMat3::from_diagonal(DVec3::new(x, y, z)),
        [x, y, z, xy, xz, yz] => DMat3::from_cols_array(&[x, xy, xz, xy, y, yz, xz, yz, z]),
        _ => return None,
    };
    let moments = principal_axes(inertia).1;
    // Rounded moments of a flat body may break the triangle inequality slightly.
    let is_possible = moments.max_element() <= 0.505 * moments.element_sum();
    (is_possible && moments.min_element() > 1e-9 * moments.max_element()).then_some(inertia)
}

fn inside(catalogue: &Catalogue, seed: &Seed) -> impl Fn(DVec3) -> bool {
    let solid = catalogue.solid(seed, seed.centre, seed.radius);
    let Seed { centre, radius, .. } = *seed;
    let members = if solid.kind == Kind::Clump { solid.members[1] } else { 1 };
    move |point| {
        let point = (point - centre) / radius;
        point.length_squared() < 1.0
            && (0..members)
                .any(|member| solid.distance(&catalogue.members, member, point.into()).0 < 0.0)
    }
}

/// Whether each edge is traversed equally often in both directions.
fn is_closed(triangles: &[[DVec3; 3]]) -> bool {
    let mut balance = HashMap::new();
    for corners in
        triangles.iter().map(|it| it.map(|corner| (corner + 0.0).to_array().map(f64::to_bits)))
    {
        for (from, to) in (0..3).map(|side| (corners[side], corners[(side + 1) % 3])) {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&runs| runs == 0)
}
