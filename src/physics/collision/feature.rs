//! Feature ids on a mesh. One ball can touch several facets, so its id also packs the facet's
//! normal, in eight bits for each axis.

use crate::model::{Shapes, V3};
use crate::physics::number::Real;

/// Facets make one constraint if the cosine between their normals exceeds this.
pub const ALIKE: f64 = 0.995;

pub fn with_normal<R: Real>(feature: u32, normal: V3<R>) -> u32 {
    let V3 { x, y, z } = normal.map(|x| (x.get() * 127.0 + 128.5) as u32);
    feature % Shapes::MOST_MEMBERS + Shapes::MOST_MEMBERS * (x | y << 8 | z << 16)
}

pub fn normal_in<R: Real>(feature: u32) -> V3<R> {
    let code = feature / Shapes::MOST_MEMBERS;
    V3::new(0, 8, 16).map(|shift| R::of(f64::from(code >> shift & 255) - 128.0)).unit()
}

pub fn face_alike<R: Real>(a: u32, b: u32) -> bool {
    a % Shapes::MOST_MEMBERS == b % Shapes::MOST_MEMBERS
        && normal_in::<R>(a).dot(normal_in(b)) > R::of(ALIKE)
}
