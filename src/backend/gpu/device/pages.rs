//! An array that is too large for one binding lies in several buffers, its pages.

use std::ops::Range;

use wgpu::BufferUsages;

use super::open::Device;

pub struct Pages {
    pub buffers: Vec<wgpu::Buffer>,
}

impl Pages {
    /// Zeroed pages of at most `page` bytes each, or none if the memory has run out.
    pub fn new(
        device: &Device,
        label: &str,
        [size, page]: [u64; 2],
        usage: BufferUsages,
    ) -> Option<Self> {
        let starts = (0..size.div_ceil(page)).map(|index| index * page);
        let buffers = starts.map(|start| device.allocate(label, page.min(size - start), usage));
        Some(Self { buffers: buffers.collect::<Option<_>>()? })
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(wgpu::Buffer::size).sum()
    }

    /// The buffer of an array that is never paged.
    pub fn whole(&self) -> &wgpu::Buffer {
        &self.buffers[0]
    }

    /// Each page that holds some of these bytes, its offset in the array, and its part of them.
    pub fn over(
        &self,
        bytes: Range<u64>,
    ) -> impl Iterator<Item = (&wgpu::Buffer, u64, Range<u64>)> {
        let page = self.whole().size();
        let all = self.buffers.iter().zip((0..).map(move |index| index * page));
        all.map(move |(buffer, start)| {
            let inside = |byte: u64| byte.saturating_sub(start).min(buffer.size());
            (buffer, start, inside(bytes.start)..inside(bytes.end))
        })
        .filter(|(.., part)| !part.is_empty())
    }
}
