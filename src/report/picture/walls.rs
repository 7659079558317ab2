//! Draws walls as tinted glass, with a line along their rims, creases and outlines.

use glam::{DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::camera::Camera;
use super::canvas::{Band, Canvas, SAMPLES, covered};
use crate::io::results::Facet;

/// The share of the light that a pane absorbs face on and edge on, and that a line absorbs. Panes
/// only absorb, so their order does not matter.
const FACE_ON: Vec3 = Vec3::new(0.05, 0.04, 0.025);
const EDGE_ON: Vec3 = Vec3::new(0.17, 0.14, 0.10);
const LINE: Vec3 = Vec3::new(0.52, 0.48, 0.42);
/// Two facets meet in a crease if the cosine of the angle between them is below this.
const CREASE: f64 = 0.85;

struct Pane {
    /// The corners are sorted from the top of the picture down.
    corners: [Vec3; 3],
    /// The share of each colour channel that the pane transmits.
    passes: Vec3,
}

pub fn draw(canvas: &mut Canvas, camera: &Camera, facets: &[Facet]) {
    let out = camera.axes().transpose().z_axis.as_dvec3();
    let pane = |facet: &Facet| {
        let facing = facet.normal().dot(out).abs() as f32;
        Pane::new(facet.corners.map(|it| camera.project(it)), EDGE_ON.lerp(FACE_ON, facing.sqrt()))
    };
    let mut panes: Vec<_> = facets.par_iter().map(pane).collect();
    for [from, to] in lines(facets, out).into_iter().map(|ends| ends.map(|it| camera.project(it))) {
        let side = (to - from).xy().normalize_or_zero().perp().extend(0.0) * 0.5 * SAMPLES as f32;
        let [a, b, c, d] = [from - side, from + side, to + side, to - side];
        panes.extend([[a, b, c], [a, c, d]].map(|corners| Pane::new(corners, LINE)));
    }
    canvas.paint(&panes, Pane::heights, Pane::paint);
}

/// The edges that no second facet continues smoothly, as seen from `out`.
fn lines(facets: &[Facet], out: DVec3) -> Vec<[DVec3; 2]> {
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let edges_of = |facet: &Facet| {
        let corners = facet.corners;
        (0..3).map(move |side| {
            let mut ends = [corners[side], corners[(side + 1) % 3]];
            ends.sort_by_key(|&end| key(end));
            // This direction points across the edge into the facet, and is independent of winding.
            let inwards = (corners[(side + 2) % 3] - ends[0]).reject_from(ends[1] - ends[0]);
            (ends, inwards.normalize_or_zero().as_vec3())
        })
    };
    let mut edges: Vec<_> = facets.par_iter().flat_map_iter(edges_of).collect();
    edges.par_sort_unstable_by_key(|edge| edge.0.map(key));
    let is_drawn = |shared: &&[([DVec3; 2], Vec3)]| {
        let &[([from, to], first), (_, second)] = *shared else { return true };
        let first = first.as_dvec3();
        let second = second.as_dvec3();
        let side = (to - from).cross(out);
        -first.dot(second) < CREASE
            || first.dot(side) * second.dot(side) > 1e-12 * side.length_squared()
    };
    edges.chunk_by(|a, b| a.0 == b.0).filter(is_drawn).map(|shared| shared[0].0).collect()
}

impl Pane {
    fn new(mut corners: [Vec3; 3], absorbs: Vec3) -> Self {
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        Self { corners, passes: 1.0 - absorbs }
    }

    fn heights(&self) -> [f32; 2] {
        [self.corners[0].y, self.corners[2].y]
    }

    /// Two panes work out the edge that they share in the same way, so they leave no seam.
    fn paint(&self, band: &mut Band) {
        let [top, middle, bottom] = self.corners;
        for row in covered(self.heights(), band.rows.clone()) {
            let y = row as f32 + 0.5;
            let on = |from: Vec3, to: Vec3| from + (to - from) * ((y - from.y) / (to.y - from.y));
            let short = if y < middle.y { on(top, middle) } else { on(middle, bottom) };
            let long = on(top, bottom);
            let (left, right) = if short.x < long.x { (short, long) } else { (long, short) };
            let slope = (right.z - left.z) / (right.x - left.x);
            for (x, sample) in band.span(row, [left.x, right.x]) {
                if left.z + slope * (x - left.x) > sample.depth {
                    sample.colour = (Vec3::from(sample.colour) * self.passes).into();
                }
            }
        }
    }
}
