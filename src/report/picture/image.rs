//! A finished picture, and drawing text on it.

use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub const INK: [u8; 3] = [40, 44, 52];
const TYPE: RasterHeight = RasterHeight::Size20;
pub const LETTER: [usize; 2] = [get_raster_width(FontWeight::Regular, TYPE), TYPE.val()];

pub struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    fn blend(&mut self, [x, y]: [usize; 2], colour: [u8; 3], cover: u8) {
        if x < self.width && y < self.height {
            let pixel = &mut self.pixels[y * self.width + x];
            let cover = u16::from(cover);
            for (old, new) in pixel.iter_mut().zip(colour) {
                *old = ((u16::from(*old) * (255 - cover) + u16::from(new) * cover) / 255) as u8;
            }
        }
    }

    pub fn fill(&mut self, columns: Range<usize>, rows: Range<usize>, colour: [u8; 3]) {
        for y in rows {
            columns.clone().for_each(|x| self.blend([x, y], colour, u8::MAX));
        }
    }

    /// Writes text from its upper left corner. A letter that the font lacks becomes a question
    /// mark.
    pub fn write(&mut self, corner: [usize; 2], text: &str) {
        self.write_in(INK, corner, text);
    }

    /// Writes a name on a white ground, above and beside a point.
    pub fn label(&mut self, [x, y]: [usize; 2], text: &str, ink: [u8; 3]) {
        let width = text.chars().count() * LETTER[0];
        let [left, top] =
            [(x + 4).min(self.width.saturating_sub(width)), y.saturating_sub(LETTER[1] + 2)];
        self.fill(left..left + width, top..top + LETTER[1], [u8::MAX; 3]);
        self.write_in(ink, [left, top], text);
    }

    fn write_in(&mut self, ink: [u8; 3], [left, top]: [usize; 2], text: &str) {
        let raster = |letter| get_raster(letter, FontWeight::Regular, TYPE);
        let glyphs = text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?')));
        for (place, glyph) in glyphs.enumerate() {
            for (y, row) in glyph.rows().enumerate() {
                for (x, &cover) in row.iter().enumerate() {
                    self.blend([left + place * LETTER[0] + x, top + y], ink, cover);
                }
            }
        }
    }
}
