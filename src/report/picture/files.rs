//! Encodes pictures as PNG and JPEG, and an animation as GIF.

use std::io::Write;
use std::path::Path;

use color_quant::NeuQuant;

use super::image::Image;
use crate::io::files::write_whole;
use crate::{Error, Result};

const WHITE: [u8; 3] = [u8::MAX; 3];
const JPEG_QUALITY: u8 = 85;
/// About this many pixels train the quantiser that chooses a frame's 255 colours.
const TRAINING_PIXELS: usize = 30_000;
/// These durations are in hundredths of a second, as GIF counts them.
const LONGEST_FRAME: usize = 25;
const SHORTEST_FRAME: usize = 4;
const WHOLE_FILM: usize = 500;

pub fn write_png(path: &Path, image: &Image) -> Result<()> {
    write_whole(path, |file| encode_png(file, image))
}

pub fn encode_png(file: impl Write, image: &Image) -> std::io::Result<()> {
    let mut encoder = png::Encoder::new(file, image.width as u32, image.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.pixels.as_flattened())?;
    Ok(writer.finish()?)
}

pub fn jpeg(image: &Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let colours = jpeg_encoder::ColorType::Rgb;
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, JPEG_QUALITY);
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::F_1_1);
    encoder
        .encode(image.pixels.as_flattened(), image.width as u16, image.height as u16, colours)
        .map_err(|cause| Error::output(Path::new("a picture"), cause))?;
    Ok(bytes)
}

/// An animation that loops. Its frames are kept compressed until it is written.
#[derive(Default)]
pub struct Film {
    frames: Vec<gif::Frame<'static>>,
}

impl Film {
    pub fn add(&mut self, image: &Image) {
        let (palette, places) = quantised(&image.pixels);
        let (width, height) = (image.width as u16, image.height as u16);
        let mut frame = gif::Frame::from_palette_pixels(width, height, places, palette, None);
        frame.make_lzw_pre_encoded();
        self.frames.push(frame);
    }

    pub fn write(self, path: &Path) -> Result<()> {
        write_whole(path, |file| self.encode(file).map_err(std::io::Error::other))
    }

    fn encode(self, file: impl Write) -> std::result::Result<(), gif::EncodingError> {
        let Some(first) = self.frames.first() else { return Ok(()) };
        let delay = (WHOLE_FILM / self.frames.len()).clamp(SHORTEST_FRAME, LONGEST_FRAME) as u16;
        let mut encoder = gif::Encoder::new(file, first.width, first.height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for frame in self.frames {
            encoder.write_lzw_pre_encoded_frame(&gif::Frame { delay, ..frame })?;
        }
        encoder.into_inner().map(drop)
    }
}

/// Returns a palette, and each pixel's index in it. The last entry is the background's exact white.
fn quantised(pixels: &[[u8; 3]]) -> (Vec<u8>, Vec<u8>) {
    let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, u8::MAX];
    let drawn = || pixels.iter().filter(|&&pixel| pixel != WHITE);
    let lessons: Vec<_> =
        drawn().step_by(1 + drawn().count() / TRAINING_PIXELS).flat_map(opaque).collect();
    let network = NeuQuant::new(1, 255, &lessons);
    // The quantiser is slow, so colours that agree in six bits per channel share one look-up.
    let mut answers = vec![None; 1 << 18];
    let place = |pixel: &[u8; 3]| {
        let key = pixel.iter().fold(0, |key, part| key << 6 | usize::from(part >> 2));
        let nearest = || network.index_of(&opaque(&pixel.map(|part| part & !3 | 2))) as u8;
        if *pixel == WHITE { u8::MAX } else { *answers[key].get_or_insert_with(nearest) }
    };
    ([network.color_map_rgb(), WHITE.into()].concat(), pixels.iter().map(place).collect())
}
