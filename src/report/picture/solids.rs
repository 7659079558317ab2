//! Draws grains and body parts, by casting an exact ray through each sample.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::camera::Camera;
use super::canvas::{Band, Canvas, covered};
use super::framing::quantile;
use crate::io::results::{Figure, Solid};

/// The least radius drawn, in samples. A smaller solid might fall between the samples.
const LEAST_RADIUS: f32 = 0.8;
/// The direction of the light, which comes from the upper left.
const LIGHT: Vec3 = Vec3::new(-0.36, -0.56, 0.746);
/// The direction halfway between the light and the eye, for highlights.
const GLINT: Vec3 = Vec3::new(-0.193, -0.3, 0.934);
const MOST_MARCHES: usize = 256;

/// A solid as projected onto the canvas.
struct Sprite<'a> {
    solid: &'a Solid,
    colour: [f32; 3],
    centre: Vec3,
    /// The samples per metre at which the solid is drawn.
    scale: f32,
    /// The solid's half extent along each axis of the picture, in samples.
    reach: Vec3,
}

/// Draws the solids, and returns their median radius in samples.
pub fn draw<'a>(
    canvas: &mut Canvas,
    camera: &Camera,
    solids: impl Iterator<Item = (&'a Solid, Vec3)>,
) -> f32 {
    let axes = camera.axes();
    let sprite = |(solid, colour): (&'a Solid, Vec3)| {
        let scale = (camera.samples_per_metre as f32).max(LEAST_RADIUS / solid.radius());
        let block = own_axes(solid, axes).abs() * Vec3::from(solid.semi_axes);
        let reach = block.min(Vec3::splat(solid.radius())) * scale;
        Sprite {
            solid,
            colour: colour.into(),
            centre: camera.project(solid.position),
            scale,
            reach,
        }
    };
    let mut sprites: Vec<_> = solids.map(sprite).collect();
    // Drawing the nearest first lets the depth test reject most of a bed before any ray is cast.
    sprites.par_sort_by(|a, b| b.centre.z.total_cmp(&a.centre.z));
    canvas.paint(&sprites, |it| it.extent(1), |sprite, band| sprite.paint(band, axes));
    let radii = sprites.iter().step_by(1 + sprites.len() / 1000).map(|it| it.reach.x.into());
    quantile(radii.collect(), 0.5).unwrap_or(0.0) as f32
}

/// The rotation from the solid's axes to the picture's.
fn own_axes(solid: &Solid, camera: Mat3) -> Mat3 {
    camera * Mat3::from_quat(solid.turn().normalize().as_quat())
}

impl Sprite<'_> {
    fn extent(&self, axis: usize) -> [f32; 2] {
        [self.centre[axis] - self.reach[axis], self.centre[axis] + self.reach[axis]]
    }

    fn paint(&self, band: &mut Band, camera: Mat3) {
        let axes = own_axes(self.solid, camera);
        let half = Vec3::from(self.solid.semi_axes) * self.scale;
        let inwards = axes.transpose();
        let front = self.centre.z + self.reach.z;
        for row in covered(self.extent(1), band.rows.clone()) {
            for (x, sample) in band.span(row, self.extent(0)).filter(|it| it.1.depth < front) {
                let across = Vec3::new(x, row as f32 + 0.5, self.centre.z) - self.centre;
                let ray =
                    Ray { origin: inwards * across, way: inwards.z_axis, reach: self.reach.z };
                let Some((height, normal)) = ray.hit(self.solid.figure, half) else { continue };
                if self.centre.z + height > sample.depth {
                    sample.depth = self.centre.z + height;
                    sample.colour = lit(self.colour.into(), (axes * normal).normalize_or(Vec3::Z));
                }
            }
        }
    }
}

fn lit(colour: Vec3, normal: Vec3) -> [f32; 3] {
    let facing = normal.dot(LIGHT).max(0.0);
    let glint = normal.dot(GLINT).max(0.0).powi(32);
    (colour * (0.42 + 0.12 * normal.z + 0.54 * facing) + 0.18 * glint).min(Vec3::ONE).into()
}

/// A ray towards the eye, in a solid's own axes. The solid lies within `reach` of the ray's origin.
struct Ray {
    origin: Vec3,
    way: Vec3,
    reach: f32,
}

impl Ray {
    /// The distance along the ray to the surface nearest the eye, and the outward normal there.
    fn hit(&self, figure: Figure, half: Vec3) -> Option<(f32, Vec3)> {
        match figure {
            Figure::Sphere | Figure::Ellipsoid => self.hit_ellipsoid(half),
            Figure::Box => self.hit_box(half),
            Figure::Capsule => {
                let end = (half.z - half.x).max(0.0);
                self.hit_tube(half.x, |point| Vec3::Z * point.z.min(end).max(-end))
            }
            Figure::Torus => self.hit_tube(half.z, |point| {
                (point.xy().normalize_or(Vec2::X) * (half.x - half.z)).extend(0.0)
            }),
        }
    }

    fn hit_ellipsoid(&self, half: Vec3) -> Option<(f32, Vec3)> {
        let (origin, way) = (self.origin / half, self.way / half);
        let nearest = -origin.dot(way) / way.length_squared();
        let inside = 1.0 - (origin + way * nearest).length_squared();
        (inside >= 0.0).then(|| {
            let along = nearest + (inside / way.length_squared()).sqrt();
            (along, (origin + way * along) / half)
        })
    }

    fn hit_box(&self, half: Vec3) -> Option<(f32, Vec3)> {
        let corner = half.copysign(self.way);
        let [enters, leaves] = [-corner, corner].map(|corner| (corner - self.origin) / self.way);
        (enters.max_element() <= leaves.min_element())
            .then(|| (leaves.min_element(), Vec3::AXES[leaves.min_position()] * corner))
    }

    /// Intersects a tube of `radius` round a curve, in steps as long as the distance to its
    /// surface.
    fn hit_tube(
        &self,
        radius: f32,
        nearest_on_curve: impl Fn(Vec3) -> Vec3,
    ) -> Option<(f32, Vec3)> {
        let mut along = self.reach;
        for _ in 0..MOST_MARCHES {
            let point = self.origin + self.way * along;
            let away = point - nearest_on_curve(point);
            let left = away.length() - radius;
            if left < 0.1 {
                return Some((along, away));
            }
            along -= left;
            if along < -self.reach {
                break;
            }
        }
        None
    }
}
