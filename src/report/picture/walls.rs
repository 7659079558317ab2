//! Draws walls as tinted glass, with a line along their rims, creases and outlines.

use glam::{DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::camera::Camera;
use super::canvas::{Band, Canvas, SAMPLES, Sample, covered};
use crate::io::results::Facet;

/// The share by which a pane tints what lies behind it, face on and edge on. However many panes there
/// are, and in whatever order, they bring it no further than their own colour.
const TINTS: [f32; 2] = [0.09, 0.3];
const GLASS: Vec3 = Vec3::new(0.5, 0.58, 0.7);
const OUTLINE: Vec3 = Vec3::new(0.42, 0.47, 0.56);
/// The colour of whatever moves.
pub const MOVING: Vec3 = Vec3::new(0.9, 0.36, 0.05);
/// Two facets meet in a crease if the cosine of the angle between them is below this.
const CREASE: f64 = 0.85;

/// How a pane changes the samples that it covers.
#[derive(Clone, Copy)]
pub enum Finish {
    /// It tints what lies behind it by this share.
    Glass(f32),
    /// It hides what lies behind it.
    Opaque,
    /// It shows through whatever lies in front of it.
    Showing,
}

pub struct Pane {
    /// The corners are sorted from the top of the picture down.
    corners: [Vec3; 3],
    colour: Vec3,
    finish: Finish,
}

/// Draws the walls that stand still, and then the `moving` ones, whose outlines show through the grains.
pub fn draw(canvas: &mut Canvas, camera: &Camera, [still, moving]: [&[Facet]; 2]) {
    let out = camera.towards_eye();
    let glass = |facet: &Facet, colour: Vec3| {
        let facing = (facet.normal().dot(out).abs() as f32).sqrt();
        let tint = TINTS[1] + (TINTS[0] - TINTS[1]) * facing;
        Pane::new(facet.corners.map(|it| camera.project(it)), colour, Finish::Glass(tint))
    };
    let mut panes: Vec<_> = still.par_iter().map(|it| glass(it, GLASS)).collect();
    panes.par_extend(moving.par_iter().map(|it| glass(it, MOVING.lerp(Vec3::ONE, 0.35))));
    let outlines = |facets, colour, finish| {
        lines(facets, out).into_iter().flat_map(move |it| stroke(camera, it, 1.0, colour, finish))
    };
    panes.extend(outlines(still, OUTLINE, Finish::Glass(0.9)));
    panes.extend(outlines(moving, MOVING, Finish::Showing));
    canvas.paint(&panes, Pane::heights, Pane::paint);
}

/// A line of so many pixels' width.
pub fn stroke(
    camera: &Camera,
    ends: [DVec3; 2],
    width: f32,
    colour: Vec3,
    finish: Finish,
) -> [Pane; 2] {
    let [from, to] = ends.map(|it| camera.project(it));
    let side =
        (to - from).xy().normalize_or_zero().perp().extend(0.0) * 0.5 * width * SAMPLES as f32;
    let [a, b, c, d] = [from - side, from + side, to + side, to - side];
    [[a, b, c], [a, c, d]].map(|corners| Pane::new(corners, colour, finish))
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
    pub fn new(mut corners: [Vec3; 3], colour: Vec3, finish: Finish) -> Self {
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        Self { corners, colour, finish }
    }

    pub fn heights(&self) -> [f32; 2] {
        [self.corners[0].y, self.corners[2].y]
    }

    /// Two panes work out the edge that they share in the same way, so they leave no seam.
    pub fn paint(&self, band: &mut Band) {
        let [top, middle, bottom] = self.corners;
        for row in covered(self.heights(), band.rows.clone()) {
            let y = row as f32 + 0.5;
            let on = |from: Vec3, to: Vec3| from + (to - from) * ((y - from.y) / (to.y - from.y));
            let short = if y < middle.y { on(top, middle) } else { on(middle, bottom) };
            let long = on(top, bottom);
            let (left, right) = if short.x < long.x { (short, long) } else { (long, short) };
            let slope = (right.z - left.z) / (right.x - left.x);
            for (x, sample) in band.span(row, [left.x, right.x]) {
                let depth = left.z + slope * (x - left.x);
                match self.finish {
                    Finish::Showing => sample.colour = self.colour.into(),
                    Finish::Glass(tint) if depth > sample.depth => {
                        sample.colour = Vec3::from(sample.colour).lerp(self.colour, tint).into();
                    }
                    Finish::Opaque if depth > sample.depth => {
                        *sample = Sample { depth, colour: self.colour.into() }
                    }
                    _ => {}
                }
            }
        }
    }
}
