//! The supersampled colour and depth buffer of a picture, painted in parallel by bands of rows.

use std::ops::Range;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::image::Image;

/// The number of samples along each side of a pixel.
pub const SAMPLES: usize = 2;
const BAND_ROWS: usize = 32;
/// The number of nearby points whose depth is probed to shade a sample.
const PROBES: usize = 16;

#[derive(Clone, Copy)]
pub struct Sample {
    /// The depth increases towards the eye.
    pub depth: f32,
    pub colour: [f32; 3],
}

pub struct Canvas {
    width: usize,
    height: usize,
    samples: Vec<Sample>,
}

pub struct Band<'a> {
    pub rows: Range<usize>,
    width: usize,
    samples: &'a mut [Sample],
}

/// The samples of `within` whose centres lie from `low` up to, but not at, `high`.
pub fn covered([low, high]: [f32; 2], within: Range<usize>) -> Range<usize> {
    let [low, high] =
        [low, high].map(|end| ((end - 0.5).ceil() as usize).clamp(within.start, within.end));
    low..high.max(low)
}

impl Band<'_> {
    /// The samples of a row between two x coordinates, each with the x of its centre.
    pub fn span(&mut self, row: usize, ends: [f32; 2]) -> impl Iterator<Item = (f32, &mut Sample)> {
        let columns = covered(ends, 0..self.width);
        let samples = &mut self.samples[(row - self.rows.start) * self.width..][columns.clone()];
        columns.map(|column| column as f32 + 0.5).zip(samples)
    }
}

impl Canvas {
    pub fn new([width, height]: [usize; 2]) -> Self {
        let blank = Sample { depth: f32::NEG_INFINITY, colour: [1.0; 3] };
        Self { width, height, samples: vec![blank; width * height] }
    }

    /// Paints the items in order, each into the bands that lie between its top and its bottom.
    pub fn paint<T: Sync>(
        &mut self,
        items: &[T],
        heights: impl Fn(&T) -> [f32; 2],
        paint: impl Fn(&T, &mut Band) + Sync,
    ) {
        let width = self.width;
        let height = self.height;
        let mut bins = vec![Vec::new(); height.div_ceil(BAND_ROWS)];
        for item in items {
            let rows = covered(heights(item), 0..height);
            if !rows.is_empty() {
                let crossed = &mut bins[rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS)];
                crossed.iter_mut().for_each(|bin| bin.push(item));
            }
        }
        let bands = self.samples.par_chunks_mut(width * BAND_ROWS).zip(bins).enumerate();
        bands.for_each(|(number, (samples, bin))| {
            let rows = number * BAND_ROWS..height.min((number + 1) * BAND_ROWS);
            let mut band = Band { rows, width, samples };
            bin.into_iter().for_each(|item| paint(item, &mut band));
        });
    }

    /// Darkens the hollows between solids (ambient occlusion). `grain` is the typical radius, in
    /// samples. Each pair of opposite probes cancels the slope of the surface itself.
    pub fn shade_hollows(&mut self, grain: f32) {
        let reach = (1.6 * grain).clamp(6.0, 0.03 * self.height.max(200) as f32);
        let probes: [[isize; 2]; PROBES / 2] = std::array::from_fn(|probe| {
            let away = reach * ((probe as f32 + 0.5) / (PROBES / 2) as f32).sqrt();
            (Vec2::from_angle(2.4 * probe as f32) * away).to_array().map(|by| by.round() as isize)
        });
        let width = self.width;
        let height = self.height;
        let depths: Vec<f32> = self.samples.iter().map(|sample| sample.depth).collect();
        self.samples.par_chunks_mut(width).enumerate().for_each(|(row, samples)| {
            for (column, sample) in
                samples.iter_mut().enumerate().filter(|it| it.1.depth.is_finite())
            {
                let rise = |[x, y]: [isize; 2]| {
                    let x = column.saturating_add_signed(x).min(width - 1);
                    let y = row.saturating_add_signed(y).min(height - 1);
                    ((depths[y * width + x] - sample.depth) / reach).clamp(-1.0, 1.0)
                };
                let hollow = |&[x, y]: &[isize; 2]| (rise([x, y]) + rise([-x, -y])).clamp(0.0, 1.0);
                let hidden = probes.iter().map(hollow).sum::<f32>() / probes.len() as f32;
                sample.colour = sample.colour.map(|part| part * (1.0 - 0.55 * hidden));
            }
        });
    }

    /// Averages the samples into pixels.
    pub fn resolved(&self) -> Image {
        let (width, height) = (self.width / SAMPLES, self.height / SAMPLES);
        let pixel = |at: usize| {
            let corner = (at / width * self.width + at % width) * SAMPLES;
            let own =
                (0..SAMPLES).flat_map(|row| &self.samples[corner + row * self.width..][..SAMPLES]);
            let sum: Vec3 = own.map(|sample| Vec3::from(sample.colour)).sum();
            bytes_of(sum / (SAMPLES * SAMPLES) as f32)
        };
        Image { width, height, pixels: (0..width * height).into_par_iter().map(pixel).collect() }
    }
}

pub fn bytes_of(colour: Vec3) -> [u8; 3] {
    colour.to_array().map(|part| (255.0 * part + 0.5) as u8)
}
