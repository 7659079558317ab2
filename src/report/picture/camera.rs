//! The camera is a parallel projection, so that one scale bar holds for the whole picture.

use std::str::FromStr;

use glam::{DMat3, DVec3, Mat3, Vec3};

use super::canvas::SAMPLES;
use crate::io::results::Bounds;

/// The direction of the eye, in degrees. The azimuth runs round z from -y towards x, and the
/// elevation is above the horizon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub azimuth: f64,
    pub elevation: f64,
}

impl View {
    pub const FRONT: Self = Self { azimuth: 0.0, elevation: 0.0 };
    pub const SIDE: Self = Self { azimuth: 90.0, elevation: 0.0 };
    pub const TOP: Self = Self { azimuth: 0.0, elevation: 90.0 };

    pub fn towards_eye(self) -> DVec3 {
        let (sine, cosine) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        DVec3::new(sine * level, -cosine * level, up)
    }

    /// The rotation from the world's axes to the picture's: right, down, and towards the eye.
    fn axes(self) -> DMat3 {
        let (sine, cosine) = self.azimuth.to_radians().sin_cos();
        let out = self.towards_eye();
        let right = DVec3::new(cosine, sine, 0.0);
        DMat3::from_cols(right, right.cross(out), out).transpose()
    }
}

impl FromStr for View {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let degrees = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        match text {
            "front" => Some(Self::FRONT),
            "side" => Some(Self::SIDE),
            "top" => Some(Self::TOP),
            _ => text.split_once(',').and_then(|(azimuth, elevation)| {
                Some(Self { azimuth: degrees(azimuth)?, elevation: degrees(elevation)? })
            }),
        }
        .ok_or("write front, side, top, or two angles in degrees such as 30,20")
    }
}

/// The margins, in pixels, round the part of the picture that the scene may fill.
pub struct Margins {
    pub sides: f64,
    pub top_and_bottom: f64,
    pub legend: f64,
}

/// Projects the world onto the canvas. Its unit is the sample, of which a pixel has several.
pub struct Camera {
    axes: DMat3,
    /// The point of the world that lies at `middle` in the picture.
    target: DVec3,
    middle: DVec3,
    pub samples_per_metre: f64,
    size: [u16; 2],
}

impl Camera {
    pub fn fitted(view: View, points: &[DVec3], size: [u16; 2], margins: Margins) -> Self {
        let axes = view.axes();
        let [width, height] = size.map(f64::from);
        let seen = Bounds::of(points.iter().map(|&it| axes * it)).some().unwrap_or(Bounds::UNIT);
        let free = width - margins.legend.min(0.4 * width);
        let across = (free - 2.0 * margins.sides) / seen.size().x;
        let scale = across.min((height - 2.0 * margins.top_and_bottom) / seen.size().y);
        // The scene stands in the middle of the picture, unless the legend is then in its way.
        let x = (0.5 * width).min(free - margins.sides - 0.5 * scale * seen.size().x);
        Self {
            axes,
            target: axes.transpose() * seen.centre(),
            middle: DVec3::new(x, 0.5 * height, 0.0) * SAMPLES as f64,
            samples_per_metre: scale * SAMPLES as f64,
            size,
        }
    }

    pub fn samples(&self) -> [usize; 2] {
        self.size.map(|pixels| usize::from(pixels) * SAMPLES)
    }

    pub fn pixels_per_metre(&self) -> f64 {
        self.samples_per_metre / SAMPLES as f64
    }

    pub fn project(&self, point: DVec3) -> Vec3 {
        (self.axes * (point - self.target) * self.samples_per_metre + self.middle).as_vec3()
    }

    pub fn towards_eye(&self) -> DVec3 {
        self.axes.row(2)
    }

    pub fn axes(&self) -> Mat3 {
        self.axes.as_mat3()
    }
}
