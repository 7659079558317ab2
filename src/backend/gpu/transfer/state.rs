//! Uploads a state, and downloads one.

use std::collections::HashMap;

use super::convert::widen;
use super::packing::{self, CONTACTS, Cursor, GRAINS, KnownPair, Packed, grain_buffers};
use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::epoch::Extent;
use crate::backend::gpu::shaders::buffer::{Binding, Buffer};
use crate::backend::gpu::shaders::layout::{self, CAUGHT_WORDS, NO_ROW};
use crate::backend::status::Caught;
use crate::model::{
    Ball, Body, ColliderId, Column, Columns, Contact, Grain, History, ManifoldPoint, Model,
    RollingHistory, State,
};

pub fn buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let of_grains = |(buffer, words): (Buffer, u32)| {
        // The solver's slots follow the grains' own motions.
        let count = if buffer == Buffer::Motions { capacity.slots(model) } else { capacity.grains };
        (buffer, Role::State, 4 * u64::from(words) * count)
    };
    let of_contacts = |packed: &Packed<_>| {
        (packed.buffer, Role::Known, 4 * u64::from(packed.words(model)) * capacity.known)
    };
    let manifold_points = (
        Buffer::ManifoldPoints,
        Role::State,
        size_of::<layout::ManifoldPoint>() as u64 * capacity.manifold_points(model),
    );
    grain_buffers(model)
        .map(of_grains)
        .chain(CONTACTS.iter().map(of_contacts))
        .chain([manifold_points])
        .collect()
}

/// Uploads `state` as the working state.
pub fn upload(gpu: &Recorder, model: &Model, state: &State) -> Extent {
    packing::upload(gpu, model, &GRAINS, state.grains.iter().map(|grain| grain.map(|x| x as f32)));
    gpu.upload(Buffer::Columns, state.columns.values.iter().map(|&value| value as f32));
    let (known, points) = packed_histories(state, state.by_place(&state.contacts), 0);
    gpu.write(Buffer::ManifoldPoints, &points);
    packing::upload(gpu, model, &CONTACTS, known.iter().copied());
    let grains = state.grains.len() as u32;
    Extent {
        grains,
        survivors: grains,
        pairs: 0,
        known: known.len() as u32,
        manifold_points: state.manifold_points.len() as u32,
    }
}

/// The histories of `state` as the device keeps them, with its manifold points from `first_row` on.
/// `by_place` has its contacts with the grains' indices.
pub(super) fn packed_histories(
    state: &State,
    by_place: impl Iterator<Item = Contact<History<f64>>>,
    first_row: u32,
) -> (Vec<KnownPair>, Vec<layout::ManifoldPoint>) {
    let (firsts, points) = linked(&state.manifold_points, first_row);
    let rolling_histories: HashMap<_, _> =
        state.rolling_histories.iter().map(|it| ((it.grain, it.partner), it.history)).collect();
    let known = |(by_id, by_place): (&Contact<_>, Contact<History<f64>>)| {
        let key = (by_id.grain, by_id.partner);
        KnownPair {
            contact: by_place.map(|history| history.map(|x| x as f32)),
            rolling_history: rolling_histories
                .get(&key)
                .map(|rolling_history| rolling_history.map(|x| x as f32))
                .unwrap_or_default(),
            first: firsts.get(&key).copied().unwrap_or(NO_ROW),
        }
    };
    (state.contacts.iter().zip(by_place).map(known).collect(), points)
}

/// The first row of each pair's manifold, and the points, each linked to the next of its manifold.
fn linked(
    manifold_points: &[Contact<ManifoldPoint<f64>>],
    first_row: u32,
) -> (HashMap<(u32, ColliderId), u32>, Vec<layout::ManifoldPoint>) {
    // In reverse order, each point finds its successor in the manifold already in `firsts`.
    let mut firsts = HashMap::new();
    let linked = manifold_points.iter().enumerate().rev().map(|(row, it)| {
        let ManifoldPoint { ball, friction_force: force, load, approach } =
            it.history.map(|x| x as f32);
        layout::ManifoldPoint {
            at: ball.at.to_array(),
            radius: ball.radius,
            history: [force.x, force.y, force.z, load],
            feature: ball.feature,
            next: firsts.insert((it.grain, it.partner), first_row + row as u32).unwrap_or(NO_ROW),
            gap: 0.0,
            approach,
        }
    });
    let mut points: Vec<_> = linked.collect();
    points.reverse();
    (firsts, points)
}

/// Downloads the accepted state. `keep_histories` must have run first.
pub fn download(gpu: &Recorder, model: &Model, extent: Extent, bodies: Vec<Body>) -> Result<State> {
    let known = packing::download(gpu, model, &CONTACTS, Buffer::current, extent.known)?;
    let used = Column::used_by(model);
    let values = gpu.download(Buffer::Columns.accepted(), extent.grains * used.len() as u32)?;
    let manifold_points =
        gpu.download(Buffer::ManifoldPoints.accepted(), extent.manifold_points)?;
    let loaded = manifolds(known.iter().map(|pair| pair.first), &manifold_points)
        .filter(|&(_, row)| manifold_points[row].history[3] > 0.0);
    let rolling_histories =
        known.iter().filter(|pair| pair.rolling_history != RollingHistory::default());
    Ok(State::from_places(
        bodies,
        download_grains(gpu, model, Buffer::accepted, extent.grains)?,
        Columns::<f32> { used, values }.map(f64::from),
        known.iter().map(|pair| pair.contact.map(|history| history.map(f64::from))),
        loaded.map(|(pair, row)| known[pair].contact.map(|_| widened(&manifold_points[row]))),
        rolling_histories.map(|pair| pair.contact.map(|_| pair.rolling_history.map(f64::from))),
    ))
}

pub fn download_grains(
    gpu: &Recorder,
    model: &Model,
    side: fn(Buffer) -> Binding,
    count: u32,
) -> Result<Vec<Grain<f64>>> {
    let grains = packing::download(gpu, model, &GRAINS, side, count)?;
    Ok(grains.into_iter().map(|grain| grain.map(f64::from)).collect())
}

/// The pair index and the row of each manifold point, manifold by manifold.
pub fn manifolds(
    firsts: impl Iterator<Item = u32>,
    manifold_points: &[layout::ManifoldPoint],
) -> impl Iterator<Item = (usize, usize)> {
    let within = |row: u32| Some(row as usize).filter(|&row| row < manifold_points.len());
    firsts.enumerate().flat_map(move |(pair, first)| {
        std::iter::successors(within(first), move |&row| within(manifold_points[row].next))
            .map(move |row| (pair, row))
    })
}

pub(super) fn widened(manifold_point: &layout::ManifoldPoint) -> ManifoldPoint<f64> {
    ManifoldPoint {
        ball: Ball {
            at: widen(&manifold_point.at),
            radius: manifold_point.radius.into(),
            feature: manifold_point.feature,
        },
        friction_force: widen(&manifold_point.history),
        load: manifold_point.history[3].into(),
        approach: manifold_point.approach.into(),
    }
}

/// Downloads the grains that sinks removed, as `list_caught` wrote them.
pub fn download_catch(gpu: &Recorder, model: &Model, count: u32) -> Result<Vec<Caught>> {
    let width = CAUGHT_WORDS + Column::used_by(model).len();
    let words: Vec<u32> = gpu.download(Buffer::Caught, count * width as u32)?;
    let caught = |words: &[u32]| {
        let mut grain = Grain::default();
        let mut cursor = Cursor::Unpacking(words.iter());
        cursor.word(&mut grain.id).tag(&mut grain).word(&mut grain.form);
        cursor.real(&mut grain.radius).real(&mut grain.inverse_mass);
        let columns =
            words[CAUGHT_WORDS..].iter().map(|&word| f32::from_bits(word).into()).collect();
        Caught { grain: grain.map(f64::from), columns }
    };
    Ok(words.chunks(width).map(caught).collect())
}
