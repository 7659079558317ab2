//! Moves the contact histories of migrating grains to or from the device, and leaves the rest there.

use std::collections::HashMap;

use bytemuck::pod_collect_to_vec;

use super::edits::{choose, fetch_words, no_room, search};
use super::packing::{CONTACTS, GRAINS, KnownPair};
use super::state::{packed_histories, widened};
use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::epoch::Extent;
use crate::backend::gpu::shaders::buffer::{Binding, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::{ManifoldPoint, NO_ROW};
use crate::model::{Grain, Model, RollingHistory, State};

const POINT_WORDS: u32 = size_of::<ManifoldPoint>() as u32 / 4;

/// The histories whose first end has one of these ids. `keep_histories` must have run first.
pub fn fetch(gpu: &mut Recorder, model: &Model, extent: Extent, ids: &[u32]) -> Result<State> {
    let count = search(gpu, Kernel::FindHistories, ids, [extent.known; 2])?;
    let mut known = vec![KnownPair::default(); count as usize];
    for packed in CONTACTS.iter().filter(|packed| (packed.is_used)(model)) {
        packed.unpack(
            &fetch_words(gpu, packed.buffer.current(), packed.words(model), count)?,
            &mut known,
        );
    }
    let turning = known.iter().filter(|pair| pair.rolling_history != RollingHistory::default());
    let mut histories = State {
        contacts: known.iter().map(|pair| pair.contact.map(|it| it.map(f64::from))).collect(),
        rolling_histories: turning
            .map(|it| it.contact.map(|_| it.rolling_history.map(f64::from)))
            .collect(),
        ..State::default()
    };
    // Each turn fetches the next point of every manifold that has one.
    let mut open: Vec<_> =
        known.iter().filter(|_| model.has_shapes()).map(|it| (it.contact, it.first)).collect();
    loop {
        open.retain(|&(_, row)| row < extent.manifold_points);
        if open.is_empty() {
            break;
        }
        choose(gpu, &open.iter().map(|it| it.1).collect::<Vec<_>>())?;
        let words =
            fetch_words(gpu, Buffer::ManifoldPoints.accepted(), POINT_WORDS, open.len() as u32)?;
        for ((contact, row), point) in
            open.iter_mut().zip(pod_collect_to_vec::<_, ManifoldPoint>(&words))
        {
            histories
                .manifold_points
                .extend((point.history[3] > 0.0).then(|| contact.map(|_| widened(&point))));
            *row = point.next;
        }
    }
    let places = histories.ids_in_histories();
    let grains = identify(gpu, model, &places)?;
    let present = places.into_iter().zip(grains).filter(|(_, grain)| grain.sink.is_none());
    let ids: HashMap<_, _> = present.map(|(place, grain)| (place as usize, grain.id)).collect();
    Ok(histories.with_histories_renumbered(|place| ids.get(&place).copied()))
}

/// The grains at `places`, with only their ids and their tags.
fn identify(gpu: &mut Recorder, model: &Model, places: &[u32]) -> Result<Vec<Grain<f32>>> {
    choose(gpu, places)?;
    let mut grains = vec![Grain::default(); places.len()];
    for packed in
        GRAINS.iter().filter(|it| matches!(it.buffer, Buffer::PositionsHigh | Buffer::Tags))
    {
        let words =
            fetch_words(gpu, packed.buffer.accepted(), packed.words(model), places.len() as u32)?;
        packed.unpack(&words, &mut grains);
    }
    Ok(grains)
}

/// Adds sorted histories to those of the accepted state. `capacity` must allow for them.
pub fn append(
    gpu: &mut Recorder,
    model: &Model,
    capacity: &Capacity,
    extent: &mut Extent,
    histories: State,
) -> Result<()> {
    let ids = histories.ids_in_histories();
    choose(gpu, &vec![NO_ROW; ids.len()])?;
    search(gpu, Kernel::FindIds, &ids, [extent.grains, ids.len() as u32])?;
    let places: Vec<u32> = gpu.download(Buffer::Found, ids.len() as u32)?;
    let place =
        |id: usize| Some(places[ids.binary_search(&(id as u32)).ok()?]).filter(|&it| it != NO_ROW);
    let histories = histories.with_histories_renumbered(place);
    let (known, points) =
        packed_histories(&histories, histories.contacts.iter().copied(), extent.manifold_points);
    for packed in CONTACTS.iter().filter(|packed| (packed.is_used)(model)) {
        let words = packed.pack(known.iter().copied());
        let counts = [extent.known.into(), capacity.known];
        write_after(gpu, packed.buffer.current(), packed.words(model), counts, &words)?;
    }
    if !points.is_empty() {
        let counts = [extent.manifold_points.into(), capacity.rows];
        write_after(
            gpu,
            Buffer::ManifoldPoints.accepted(),
            POINT_WORDS,
            counts,
            bytemuck::cast_slice(&points),
        )?;
    }
    extent.known += known.len() as u32;
    extent.manifold_points += points.len() as u32;
    gpu.submit()
}

/// Gives a buffer `room` for records of `width` words, and writes `words` after the `kept` ones.
fn write_after(
    gpu: &mut Recorder,
    binding: Binding,
    width: u32,
    [kept, room]: [u64; 2],
    words: &[u32],
) -> Result<()> {
    let bytes = |records: u64| 4 * u64::from(width) * records;
    if !gpu.extend(binding, bytes(kept), bytes(room))? {
        return Err(no_room());
    }
    gpu.write_at(binding, bytes(kept), words);
    Ok(())
}
