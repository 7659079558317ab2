//! Moves some grains of the accepted state to or from the device, and leaves the rest there.

use super::packing::{GRAINS, grain_buffers};
use crate::backend::Selection;
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::Count;
use crate::backend::gpu::shaders::buffer::{Binding, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::Call;
use crate::model::{Column, Columns, Grain, Model, State};
use crate::physics::collision::grid::Bounds;
use crate::{Error, Result};

/// Downloads the selected grains. `grains` is the number that the accepted state holds.
pub fn fetch(
    gpu: &mut Recorder,
    model: &Model,
    grains: u32,
    selection: Selection,
) -> Result<State> {
    let count = find(gpu, grains, selection)?;
    let mut part = vec![Grain::default(); count as usize];
    for packed in GRAINS.iter().filter(|packed| (packed.is_used)(model)) {
        packed.unpack(
            &fetch_words(gpu, packed.buffer.accepted(), packed.words(model), count)?,
            &mut part,
        );
    }
    let columns = fetch_columns(gpu, model, count)?;
    let grains = part.into_iter().map(|grain| grain.map(f64::from)).collect();
    Ok(State { grains, columns, ..State::default() }.sorted())
}

fn fetch_columns(gpu: &mut Recorder, model: &Model, count: u32) -> Result<Columns<f64>> {
    let used = Column::used_by(model);
    let words = fetch_words(gpu, Buffer::Columns.accepted(), used.len() as u32, count)?;
    Ok(Columns {
        used,
        values: words.into_iter().map(|word| f32::from_bits(word).into()).collect(),
    })
}

fn words_of(columns: &Columns<f64>) -> Vec<u32> {
    columns.values.iter().map(|&value| (value as f32).to_bits()).collect()
}

/// Edits the columns of the grains with these ids. Returns whether all are present.
pub fn edit_columns(
    gpu: &mut Recorder,
    model: &Model,
    grains: u32,
    ids: &[u32],
    edit: &mut dyn FnMut(&mut Columns<f64>),
) -> Result<bool> {
    let count = find(gpu, grains, Selection::Ids(ids))?;
    if count > 0 {
        let mut columns = fetch_columns(gpu, model, count)?;
        edit(&mut columns);
        store_words(gpu, Buffer::Columns, &words_of(&columns), count)?;
    }
    Ok(count as usize == ids.len())
}

/// Overwrites the grains that have the ids of those in `part`.
pub fn store(gpu: &mut Recorder, model: &Model, grains: u32, part: &State) -> Result<()> {
    let ids: Vec<_> = part.grains.iter().map(|grain| grain.id).collect();
    let count = find(gpu, grains, Selection::Ids(&ids))?;
    packed(model, part).try_for_each(|(buffer, words)| store_words(gpu, buffer, &words, count))
}

/// Writes `part` after the `grains` that the accepted state holds.
pub fn append(gpu: &mut Recorder, model: &Model, grains: u32, part: &State) -> Result<()> {
    for (buffer, width) in grain_buffers(model) {
        let bytes = |grains: usize| 4 * u64::from(width) * grains as u64;
        let needed = bytes(grains as usize + part.grains.len());
        if !gpu.extend(buffer.accepted(), bytes(grains as usize), needed)? {
            return Err(no_room());
        }
    }
    for (buffer, words) in packed(model, part) {
        let width = (words.len() / part.grains.len()) as u64;
        gpu.write_at(buffer.accepted(), 4 * width * u64::from(grains), &words);
    }
    gpu.submit()
}

/// The words of `part` for each buffer that has any.
fn packed(model: &Model, part: &State) -> impl Iterator<Item = (Buffer, Vec<u32>)> {
    let narrowed = || part.grains.iter().map(|grain| grain.map(|x| x as f32));
    let used = GRAINS.iter().filter(|packed| (packed.is_used)(model));
    let all = used.map(move |packed| (packed.buffer, packed.pack(narrowed())));
    all.chain([(Buffer::Columns, words_of(&part.columns))]).filter(|(_, words)| !words.is_empty())
}

/// Lists the selected grains in `Buffer::Found`, and returns their number. Of a list of ids, it is
/// zero unless all are present.
fn find(gpu: &mut Recorder, grains: u32, selection: Selection) -> Result<u32> {
    let corners =
        |bounds: Bounds| bytemuck::cast_slice(&[bounds.min, bounds.max].concat()).to_vec();
    match selection {
        Selection::Within(bounds) => search(gpu, Kernel::FindWithin, &corners(bounds), [grains; 2]),
        Selection::Rim(interior) => search(gpu, Kernel::FindRim, &corners(interior), [grains; 2]),
        Selection::Ids(ids) => {
            let count = search(gpu, Kernel::FindIds, ids, [grains, ids.len() as u32])?;
            Ok(if count as usize == ids.len() { count } else { 0 })
        }
    }
}

/// Lets a kernel look through so many `items` for what is `wanted`, and list at `most` so many in
/// `Buffer::Found`. Returns the number that it found.
pub(super) fn search(
    gpu: &mut Recorder,
    kernel: Kernel,
    wanted: &[u32],
    [items, most]: [u32; 2],
) -> Result<u32> {
    if most == 0 {
        return Ok(0);
    }
    provide(gpu, Buffer::Wanted, wanted.len())?;
    provide(gpu, Buffer::Found, most as usize)?;
    provide(gpu, Buffer::FoundCount, 1)?;
    gpu.write(Buffer::Wanted, wanted);
    gpu.write(Buffer::FoundCount, &[0_u32]);
    let call = Call { flag: wanted.len() as u32, ..Call::index(items) };
    gpu.dispatch_with(kernel, Count(items), call, &[])?;
    gpu.submit()?;
    Ok(gpu.download::<u32>(Buffer::FoundCount, 1)?[0])
}

/// Puts these indices in `Buffer::Found`.
pub(super) fn choose(gpu: &mut Recorder, indices: &[u32]) -> Result<()> {
    provide(gpu, Buffer::Found, indices.len())?;
    gpu.write(Buffer::Found, indices);
    Ok(())
}

/// Downloads the records of `width` words at the first `count` indices in `Buffer::Found`.
pub(super) fn fetch_words(
    gpu: &mut Recorder,
    source: Binding,
    width: u32,
    count: u32,
) -> Result<Vec<u32>> {
    if width * count == 0 {
        return Ok(Vec::new());
    }
    provide(gpu, Buffer::StagedWords, (width * count) as usize)?;
    copy(gpu, Kernel::FetchFound, source, width, count)?;
    gpu.download(Buffer::StagedWords, width * count)
}

fn store_words(gpu: &mut Recorder, buffer: Buffer, words: &[u32], count: u32) -> Result<()> {
    if count == 0 || words.is_empty() {
        return Ok(());
    }
    provide(gpu, Buffer::StagedWords, words.len())?;
    gpu.write(Buffer::StagedWords, words);
    copy(gpu, Kernel::StoreFound, buffer.accepted(), words.len() as u32 / count, count)
}

fn copy(
    gpu: &mut Recorder,
    kernel: Kernel,
    binding: Binding,
    width: u32,
    count: u32,
) -> Result<()> {
    let edited = [(Buffer::EditedWords, binding)];
    let call = Call { flag: count, ..Call::index(width) };
    gpu.dispatch_with(kernel, Count(width * count), call, &edited)?;
    gpu.submit()
}

/// Sizes are rounded up, since replacing a buffer costs every kernel its bind groups.
fn provide(gpu: &mut Recorder, buffer: Buffer, words: usize) -> Result<()> {
    let bytes = 4 * words as u64;
    let is_provided =
        gpu.buffers.has_room(buffer, bytes) || gpu.provide(buffer, 4 * (words + words / 2) as u64);
    if is_provided { Ok(()) } else { Err(no_room()) }
}

pub(super) fn no_room() -> Error {
    Error::device("the GPU has no room for more grains; use fewer, or the cpu back end")
}
