//! Measures each listed pair of spheres, and makes a row for those that the step could close.

use crate::backend::cpu::data::records::{
    Fields, NEVER_CLOSES, PairRecord, RowBlock, RowSource, load_vector, splat_period, splat_step,
    store_vector,
};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::access::prefetch;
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
    tile.sources.clear();
    tile.row_colours.clear();
    tile.latest = 0;
    let mut start = 0;
    let mut gaps = Vec::new();
    for colour in 0..tile.colours.len() {
        let end = tile.colours[colour] as usize;
        let kept = keep_closing(lanes, tile, predictions, &step, start..end);
        let known = tile.sources.len();
        for first in (0..kept).step_by(BLOCK) {
            let count = (kept - first).min(BLOCK);
            let left = &tile.kept[first..kept];
            let pairs = left
                .first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|lane| *left.get(lane).unwrap_or(&left[0])));
            push(&mut tile.sources, RowSource { pairs, count: count as u32 });
        }
        while tile.rows.len() < tile.sources.len() {
            push(&mut tile.rows, RowBlock::default());
        }
        // Each part is a long chain of divisions. In short loops, the processor overlaps several.
        gaps.resize(tile.sources.len() - known, Gaps::default());
        for (block, gaps) in (known..).zip(&mut gaps) {
            measure(lanes, tile, block, predictions, &step, gaps);
        }
        for (block, gaps) in (known..).zip(&gaps) {
            apply_law(lanes, tile, block, &step, gaps, &mut worst);
        }
        tile.row_colours.push(tile.sources.len() as u32);
        start = end;
    }
    // The blocks of the last step have been overwritten, which spares clearing them first.
    tile.rows.truncate(tile.sources.len());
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

/// The geometry of a block of rows.
#[derive(Clone, Copy, Default)]
struct Gaps<R> {
    /// The gap now, and that along the row's normal, which looks ahead.
    now: [R; BLOCK],
    ahead: [R; BLOCK],
    /// The rate at which the gap would grow without any impulse.
    opening: [R; BLOCK],
    /// The radius of the first end.
    radius: [R; BLOCK],
}

/// Finds the slots, the normals and the gaps of one block of rows.
#[inline(always)]
fn measure<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    index: usize,
    predictions: &[Record<L::Real>],
    step: &Step<L::Value>,
    gaps: &mut Gaps<L::Real>,
) {
    prefetch(&tile.rows, index + 4);
    let source = &tile.sources[index];
    let block = &mut tile.rows[index];
    let mut signed_inverse_masses = [L::Real::ZERO; BLOCK];
    for (lane, &pair) in source.pairs.iter().enumerate() {
        block.slots[0][lane] = tile.ends[0][pair as usize];
        block.slots[1][lane] = tile.ends[1][pair as usize];
        signed_inverse_masses[lane] =
            PairRecord::from_fields(tile.pair_records[pair as usize].0).signed_inverse_mass;
    }
    let zero = lanes.splat(0.0);
    for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
        let a = PredictedSphere::from_fields(lanes.gather(predictions, &block.slots[0][at..]));
        let b = PredictedSphere::from_fields(lanes.gather(predictions, &block.slots[1][at..]));
        let gap = contact::gap(&a, &b, splat_period(lanes, tile.period));
        let velocity = a.velocity - b.velocity;
        // A surface's predicted sphere already includes the lookahead.
        let ahead = lanes.load(&signed_inverse_masses[at..]).if_below(zero, zero, step.lookahead);
        let (normal, width) = lookahead::between_spheres(
            (gap.normal, gap.width),
            a.radius + b.radius,
            velocity * ahead,
        );
        store_vector(lanes, normal, &mut block.normal, at);
        lanes.store(gap.width, &mut gaps.now[at..]);
        lanes.store(width, &mut gaps.ahead[at..]);
        lanes.store(velocity.dot(normal), &mut gaps.opening[at..]);
        lanes.store(a.radius, &mut gaps.radius[at..]);
    }
}

/// Gives one block of rows its springs, friction and first guess. `worst` gathers the largest
/// overlap, excess, impact, nip and allowance.
#[inline(always)]
fn apply_law<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    index: usize,
    step: &Step<L::Value>,
    gaps: &Gaps<L::Real>,
    worst: &mut [L::Value; 5],
) {
    let zero = lanes.splat(0.0);
    let source = tile.sources[index];
    for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
        let mut pair_record =
            PairRecord::from_fields(lanes.gather(&tile.pair_records, &source.pairs[at..]));
        let properties = pair_record.properties(tile.hertz(lanes, &source.pairs, at));
        let per_width = zero.like(1.0) / pair_record.width;
        let mut ease = zero;
        if lanes.below(zero, pair_record.history.allowance) != 0 {
            let gap = lanes.load(&gaps.now[at..]);
            ease = spring::ease(pair_record.history.load, lanes.load(&gaps.radius[at..]), step);
            pair_record.history.allowance =
                spring::remaining_allowance(&pair_record.history, gap, &properties, step);
            lanes.scatter(pair_record.fields(), &mut tile.pair_records, &source.pairs[at..]);
            worst[4] = worst[4].max(pair_record.history.allowance * per_width);
        }
        let gap = lanes.load(&gaps.ahead[at..]);
        let opening = lanes.load(&gaps.opening[at..]);
        let law = spring::spring([gap, opening], &pair_record.history, ease, &properties, step);
        let block = &mut tile.rows[index];
        lanes.store(law.bias, &mut block.bias[at..]);
        lanes.store(law.softness, &mut block.softness[at..]);
        lanes.store(pair_record.friction, &mut block.friction[at..]);
        let normal = load_vector(lanes, &block.normal, at);
        let impulse = contact::first_guess(&pair_record.history, normal, step);
        store_vector(lanes, impulse, &mut block.impulses[0], at);

        let impact = opening.mul_add(step.seconds, gap).if_below(zero, opening, zero);
        worst[0] = worst[0].max(-(gap * per_width));
        worst[1] = worst[1].max(law.excess);
        worst[2] = worst[2].max(-(impact * per_width));
        worst[3] = worst[3].max(law.nip);
    }
    let block = &mut tile.rows[index];
    block.impulses[1] = Default::default();
    for lane in source.count as usize..BLOCK {
        block.bias[lane] = L::Real::of(NEVER_CLOSES);
        block.softness[lane] = L::Real::ZERO;
        block.impulses[0].iter_mut().for_each(|axis| axis[lane] = L::Real::ZERO);
    }
}
