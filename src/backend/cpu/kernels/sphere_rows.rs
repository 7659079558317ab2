//! Measures each listed pair of spheres, and makes a row for those that the step could close.

use crate::backend::cpu::data::records::{
    Fields, NEVER_CLOSES, PairRecord, RowBlock, RowSource, splat_period, splat_step, store_vector,
};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::backend::cpu::storage::push;
use crate::backend::status::Extremes;
use crate::physics::collision::lookahead;
use crate::physics::contact::{self, PredictedSphere, Step, spring};
use crate::physics::{Number, Real};

#[inline(always)]
pub fn make_rows<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    predictions: &[Record<L::Real>],
    step: &Step<f64>,
) {
    let step = splat_step(lanes, step);
    let mut worst = [lanes.splat(0.0); 5];
    tile.rows.clear();
    tile.sources.clear();
    tile.row_colours.clear();
    tile.latest = 0;
    let mut start = 0;
    for colour in 0..tile.colours.len() {
        let end = tile.colours[colour] as usize;
        let kept = keep_closing(lanes, tile, predictions, &step, start..end);
        for first in (0..kept).step_by(BLOCK) {
            let count = (kept - first).min(BLOCK);
            let left = &tile.kept[first..kept];
            let pairs = left
                .first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|lane| *left.get(lane).unwrap_or(&left[0])));
            let source = RowSource { pairs, count: count as u32 };
            let block = make_block(lanes, tile, predictions, &step, &source, &mut worst);
            push(&mut tile.rows, block);
            push(&mut tile.sources, source);
        }
        tile.row_colours.push(tile.rows.len() as u32);
        start = end;
    }
    tile.extremes = Extremes {
        overlap: lanes.largest(worst[0]),
        excess: lanes.largest(worst[1]),
        impact: lanes.largest(worst[2]),
        nip: lanes.largest(worst[3]),
        allowance: lanes.largest(worst[4]),
        ..Extremes::default()
    };
}

/// Puts the pairs that need a row in `tile.kept`, and counts them.
#[inline(always)]
fn keep_closing<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    predictions: &[Record<L::Real>],
    step: &Step<L::Value>,
    pairs: std::ops::Range<usize>,
) -> usize {
    if tile.kept.len() < pairs.len() {
        tile.kept.resize(pairs.len(), 0);
    }
    // Plain slices, so that a store does not make the loop read the tile's fields again.
    let ends = [&tile.ends[0][..], &tile.ends[1][..]];
    let pair_records = &tile.pair_records[..pairs.end];
    let kept = &mut tile.kept[..];
    let mut count = 0;
    let period = splat_period(lanes, tile.period);
    for first in pairs.step_by(L::WIDTH) {
        let a =
            PredictedSphere::from_fields(lanes.gather(predictions, &ends[0][first..][..L::WIDTH]));
        let b =
            PredictedSphere::from_fields(lanes.gather(predictions, &ends[1][first..][..L::WIDTH]));
        let clearance = contact::clearance(&a, &b, &contact::gap(&a, &b, period), step);
        let closing = lanes.below(clearance, lanes.splat(0.0));
        let mut keep = |pair_records: &[Record<L::Real>]| {
            for (lane, pair_record) in pair_records.iter().enumerate() {
                kept[count] = (first + lane) as u32;
                let remembered = PairRecord::from_fields(pair_record.0).history.matters();
                count += (closing >> lane & 1) as usize | usize::from(remembered);
            }
        };
        // A full group has a known length, which unrolls the loop.
        match pair_records.get(first..first + L::WIDTH) {
            Some(group) => keep(group),
            None => keep(&pair_records[first..]),
        }
    }
    count
}

/// Makes one block of rows. `worst` gathers the largest overlap, excess, impact, nip and allowance.
#[inline(always)]
fn make_block<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    predictions: &[Record<L::Real>],
    step: &Step<L::Value>,
    source: &RowSource,
    worst: &mut [L::Value; 5],
) -> RowBlock<L::Real> {
    let zero = lanes.splat(0.0);
    let mut block = RowBlock::default();
    for (lane, &pair) in source.pairs.iter().enumerate() {
        block.slots[0][lane] = tile.ends[0][pair as usize];
        block.slots[1][lane] = tile.ends[1][pair as usize];
    }
    for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
        let a = PredictedSphere::from_fields(lanes.gather(predictions, &block.slots[0][at..]));
        let b = PredictedSphere::from_fields(lanes.gather(predictions, &block.slots[1][at..]));
        let mut pair_record =
            PairRecord::from_fields(lanes.gather(&tile.pair_records, &source.pairs[at..]));
        let gap = contact::gap(&a, &b, splat_period(lanes, tile.period));
        let properties = pair_record.properties(tile.hertz(lanes, &source.pairs, at));
        let per_width = zero.like(1.0) / pair_record.width;
        let mut ease = zero;
        if lanes.below(zero, pair_record.history.allowance) != 0 {
            ease = spring::ease(pair_record.history.load, a.radius, step);
            pair_record.history.allowance =
                spring::remaining_allowance(&pair_record.history, gap.width, &properties, step);
            lanes.scatter(pair_record.fields(), &mut tile.pair_records, &source.pairs[at..]);
            worst[4] = worst[4].max(pair_record.history.allowance * per_width);
        }
        // A surface's predicted sphere already includes the lookahead.
        let velocity = a.velocity - b.velocity;
        let ahead = step.lookahead - step.lookahead * properties.on_surface;
        let (normal, width) = lookahead::between_spheres(
            (gap.normal, gap.width),
            a.radius + b.radius,
            velocity * ahead,
        );
        let opening = velocity.dot(normal);
        let law = spring::spring([width, opening], &pair_record.history, ease, &properties, step);
        store_vector(lanes, normal, &mut block.normal, at);
        lanes.store(law.bias, &mut block.bias[at..]);
        lanes.store(law.softness, &mut block.softness[at..]);
        lanes.store(pair_record.friction, &mut block.friction[at..]);
        let impulse = contact::first_guess(&pair_record.history, normal, step);
        store_vector(lanes, impulse, &mut block.impulses[0], at);

        let impact = opening.mul_add(step.seconds, width).if_below(zero, opening, zero);
        worst[0] = worst[0].max(-(width * per_width));
        worst[1] = worst[1].max(law.excess);
        worst[2] = worst[2].max(-(impact * per_width));
        worst[3] = worst[3].max(law.nip);
    }
    for lane in source.count as usize..BLOCK {
        block.bias[lane] = L::Real::of(NEVER_CLOSES);
        block.softness[lane] = L::Real::ZERO;
        block.impulses[0].iter_mut().for_each(|axis| axis[lane] = L::Real::ZERO);
    }
    block
}
