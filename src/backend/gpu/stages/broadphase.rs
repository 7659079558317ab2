//! The broadphase opens an epoch. It sorts the grains, lists the pairs that could touch, colours
//! them, and gives each its history and its slots.

use super::narrowphase::pose_parts;
use super::prefix_sum::scan;
use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::{Count, Scheduled};
use crate::backend::gpu::epoch::{Epoch, Extent};
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::launch::{
    EACH_CANDIDATE, EACH_GRAIN, EACH_PAIR, EACH_PAIR_IF_SPLIT, EACH_TILE, EACH_UNCOLOURED,
};
use crate::backend::gpu::shaders::layout::{
    COLOURS, Call, DEALT_PAIR_BYTES, SCAN_BLOCK, Span, Tile,
};
use crate::backend::gpu::transfer::packing::grain_buffers;
use crate::model::{BodyCollider, Method, Model};
use crate::physics::collision::grid::Grid;

/// After every so many rounds of colouring, the device checks whether the rest have any work.
const ROUNDS_PER_CHECK: u32 = 8;

/// The stage writes these buffers besides its own.
#[cfg_attr(not(test), expect(dead_code))]
pub const WRITES: &[Buffer] = &[
    Buffer::SortedWords,
    Buffer::KnownPairs,
    Buffer::KnownHistories,
    Buffer::KnownAllowances,
    Buffer::KnownRollingHistories,
    Buffer::KnownFirsts,
    Buffer::Predictions,
    Buffer::Colliders,
];

pub fn buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let grains = capacity.grains;
    let owners = capacity.owners(model);
    let pairs = capacity.padded_pairs();
    let buckets = u64::from(Grid::buckets_for(grains as usize)) + 1;
    let by_block = u64::from(model.solver.method == Method::BlockJacobi);
    let tiled = capacity.phases.min(1);
    let shaped = u64::from(model.has_shapes());
    vec![
        (Buffer::Buckets, Role::Counter, 4 * buckets),
        (
            Buffer::BlockTotals,
            Role::Work,
            4 * buckets.max(capacity.ids).max(capacity.tiles + 1).div_ceil(SCAN_BLOCK.into()),
        ),
        (Buffer::Bins, Role::Work, 8 * grains),
        (Buffer::UnsortedSweptSpheres, Role::Work, 16 * grains),
        (Buffer::SweptSpheres, Role::Work, 16 * grains),
        (Buffer::Origins, Role::Work, 4 * grains),
        (Buffer::PairStarts, Role::Counter, 4 * (grains + 1)),
        (Buffer::Candidates, Role::Work, 8 * pairs),
        (Buffer::Degrees, Role::Counter, 4 * owners),
        (Buffer::CandidateColours, Role::Counter, 4 * pairs),
        (Buffer::Bids, Role::Counter, 12 * grains),
        (Buffer::Taken, Role::Counter, 8 * grains),
        (Buffer::Spans, Role::Work, (size_of::<Span>() * COLOURS) as u64),
        (
            Buffer::Heads,
            Role::Counter,
            4 * (grains + (BodyCollider::PER_BODY * model.bodies.len()) as u64),
        ),
        (Buffer::Links, Role::Work, 4 * capacity.known),
        // Arranging leaves gaps between the colours, which must read as no pair.
        (Buffer::Pairs, Role::Counter, 8 * (pairs + capacity.sub_bodies)),
        (Buffer::Histories, Role::Work, 16 * pairs),
        (Buffer::PairConstants, Role::Work, 8 * pairs * (1 + u64::from(model.has_moduli()))),
        (Buffer::RollingHistories, Role::Work, 16 * pairs * u64::from(!model.laws.is_empty())),
        (Buffer::Firsts, Role::Work, 4 * pairs * shaped),
        (Buffer::Seeds, Role::Work, 16 * pairs * shaped),
        (Buffer::SplitGrains, Role::Work, 4 * grains),
        (Buffer::SubBodySpans, Role::Work, 8 * owners),
        (Buffer::SubBodyCounts, Role::Counter, 4 * owners),
        (Buffer::SubBodyPartners, Role::Work, 4 * capacity.sub_bodies),
        (Buffer::Foreign, Role::Counter, 4 * grains * by_block),
        (Buffer::CrowdedBodies, Role::Work, 8 * u64::from(capacity.crowded_bodies)),
        (Buffer::GrainTiles, Role::Work, 4 * grains * capacity.phases),
        (Buffer::TileStarts, Role::Counter, 4 * (capacity.tiles + 1)),
        (Buffer::DealtPairs, Role::Work, DEALT_PAIR_BYTES * pairs * tiled),
        (Buffer::Visits, Role::Counter, 4 * grains * tiled),
        (Buffer::MemberNumbers, Role::Work, 4 * grains * tiled),
        (Buffer::Tiles, Role::Work, size_of::<Tile>() as u64 * capacity.tiles),
        (Buffer::TileMembers, Role::Work, 4 * grains * capacity.phases),
        (Buffer::PairSeats, Role::Work, 4 * pairs * tiled),
    ]
}

pub fn record(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    sort(gpu, epoch)?;
    find_pairs(gpu, epoch)?;
    colour(gpu, epoch)?;
    arrange(gpu, epoch)
}

/// Copies the accepted grains into spatial order, and gives each its swept sphere.
fn sort(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    let Extent { grains, survivors, .. } = epoch.accepted;
    gpu.dispatch(Kernel::BinGrains, Count(grains))?;
    scan(gpu, Buffer::Buckets, epoch.plan.grid.buckets + 1)?;
    gpu.dispatch(Kernel::RankGrains, Count(grains))?;
    for (buffer, words) in grain_buffers(epoch.model).filter(|it| it.1 > 0) {
        let aliases =
            [(Buffer::UnsortedWords, buffer.accepted()), (Buffer::SortedWords, buffer.current())];
        gpu.dispatch_with(
            Kernel::SortWords,
            Count(survivors * words),
            Call::index(words),
            &aliases,
        )?;
    }
    gpu.dispatch(epoch.kernel(Kernel::PredictSpheres, Kernel::PoseMidway), Count(survivors))?;
    pose_parts(gpu, epoch.model, false)
}

/// The pairs are found twice: once to count them, and once to write them.
fn find_pairs(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    let grains = epoch.accepted.survivors;
    let find_body_pairs = |gpu: &mut Recorder, writes| match epoch.model.body_pairs.len() as u32 {
        0 => Ok(()),
        pairs => gpu.dispatch_with(Kernel::FindBodyPairs, Count(pairs), Call::flag(writes), &[]),
    };
    gpu.dispatch(Kernel::FindPairs, Count(grains))?;
    find_body_pairs(gpu, false)?;
    scan(gpu, Buffer::PairStarts, grains + 1)?;
    gpu.dispatch(Kernel::AfterCounting, Count(1))?;
    gpu.dispatch_with(Kernel::FindPairs, Scheduled(EACH_GRAIN), Call::flag(true), &[])?;
    find_body_pairs(gpu, true)
}

fn colour(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    if epoch.is_tiled() {
        gpu.dispatch(Kernel::FindTiles, Count(epoch.accepted.survivors))?;
    }
    if epoch.model.solver.method == Method::BlockJacobi {
        gpu.dispatch(Kernel::CountForeign, Scheduled(EACH_CANDIDATE))?;
    }
    gpu.dispatch(Kernel::CountSubBodies, Scheduled(EACH_GRAIN))?;
    if epoch.is_tiled() {
        colour_tiles(gpu, &epoch.phases())?;
    } else {
        colour_in_rounds(gpu, epoch.capacity.rounds)?;
    }
    gpu.dispatch(Kernel::AfterColouring, Count(1))
}

fn colour_in_rounds(gpu: &mut Recorder, rounds: u32) -> Result<()> {
    for round in 1..=rounds {
        gpu.dispatch_with(
            Kernel::ColourRound,
            Scheduled(EACH_UNCOLOURED),
            Call::index(round),
            &[],
        )?;
        // The budget ends soon after the last epoch's colouring did.
        if round < rounds && (rounds - round).is_multiple_of(ROUNDS_PER_CHECK) {
            gpu.dispatch(Kernel::AfterRounds, Count(1))?;
        }
    }
    Ok(())
}

fn colour_tiles(gpu: &mut Recorder, phases: &[u32]) -> Result<()> {
    gpu.dispatch(Kernel::CountTilePairs, Scheduled(EACH_CANDIDATE))?;
    scan(gpu, Buffer::TileStarts, phases.iter().sum::<u32>() + 1)?;
    gpu.dispatch(Kernel::DealPairs, Scheduled(EACH_CANDIDATE))?;
    (0..phases.len()).try_for_each(|phase| {
        let call = Call::index(phase as u32);
        gpu.dispatch_with(Kernel::ColourTiles, Scheduled(EACH_TILE + phase), call, &[])
    })
}

/// Stores the pairs by colour, each with its history and its slots.
fn arrange(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    gpu.dispatch(Kernel::LinkHistories, Count(epoch.accepted.known))?;
    gpu.dispatch(Kernel::ArrangePairs, Scheduled(EACH_CANDIDATE))?;
    if epoch.model.has_shapes() {
        gpu.dispatch(Kernel::RecallManifolds, Scheduled(EACH_PAIR))?;
    } else {
        gpu.dispatch(Kernel::AfterArranging, Count(1))?;
    }
    if epoch.variant.has_laws {
        gpu.dispatch(Kernel::RecallRollingHistories, Scheduled(EACH_PAIR))?;
    }
    if epoch.merges() {
        gpu.dispatch(Kernel::ListSubBodies, Scheduled(EACH_PAIR_IF_SPLIT))?;
    }
    gpu.dispatch(Kernel::AssignSubBodies, Scheduled(EACH_PAIR_IF_SPLIT))
}
