//! One sweep over the rows of spheres, colour by colour.

use crate::backend::cpu::data::records::{
    Fields, gather_spheres, load_vector, scatter_spheres, splat_rates, store_vector,
};
use crate::backend::cpu::data::sweep::Sweep;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::access::prefetch;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::model::{FrictionLaw, V3};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, contact};

/// The number of blocks that go through each part of the update together.
const BATCH: usize = 16;

/// How many blocks ahead of its use a block is prefetched.
const AHEAD: usize = 2 * BATCH;

#[inline(always)]
pub fn rows<L: Lanes, const HAS_LAWS: bool>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &mut [Record<L::Real>],
    law: FrictionLaw,
    is_scaled: bool,
    sweep: &Sweep,
) {
    let [latest, older, target] = sweep.impulses(tile.latest);
    let rates = splat_rates(lanes, &sweep.rates);
    let beta = lanes.splat(sweep.beta);
    let blends = sweep.rates.blend != 1.0;
    let [to_slots, from_slots] = tile.spin_scales(lanes);
    let mut work = [[beta; 8]; BATCH];
    let colours = tile.row_colours.len();
    for turn in 0..colours {
        let colour = if sweep.backwards { colours - 1 - turn } else { turn };
        let start = colour.checked_sub(1).map_or(0, |before| tile.row_colours[before]);
        let span = start as usize..tile.row_colours[colour] as usize;
        // One block's update is a long chain of dependent instructions. Short loops over several
        // blocks of a colour let the processor overlap the chains.
        let batches =
            tile.rows[span.clone()].chunks_mut(BATCH).zip(tile.sources[span.clone()].chunks(BATCH));
        for ((blocks, sources), first) in batches.zip(span.step_by(BATCH)) {
            for at in (0..BLOCK).step_by(L::WIDTH) {
                let count =
                    blocks.len() - usize::from(at >= sources[sources.len() - 1].lanes::<L>());
                let blocks = &mut blocks[..count];
                for (index, (block, work)) in blocks.iter().zip(&mut work).enumerate() {
                    prefetch(blocks, index + AHEAD);
                    *work = lanes.gather_relative(motions, block.ends(at));
                }
                for (index, (block, work)) in (first..).zip(blocks.iter_mut().zip(&mut work)) {
                    let impulse = load_vector(lanes, &block.impulses[latest], at);
                    let impulse = impulse
                        .plus(impulse - load_vector(lanes, &block.impulses[older], at), beta);
                    let row = block.row(lanes, at);
                    let mut relative = Motion::from_fields(*work);
                    if is_scaled {
                        relative = relative.with_spin_times(from_slots);
                    }
                    let bounce =
                        if HAS_LAWS { Some(tile.law_rows[index].bounce(lanes, at)) } else { None };
                    let mut solved = contact::update(law, &row, impulse, &relative, &rates, bounce);
                    if blends {
                        solved = impulse.plus(solved - impulse, rates.blend);
                    }
                    store_vector(lanes, solved, &mut block.impulses[target], at);
                    work[..3].copy_from_slice(&(solved - impulse).to_array());
                }
                for (block, work) in blocks.iter().zip(&work) {
                    let change = V3::new(work[0], work[1], work[2]);
                    let mut response =
                        contact::impulse_response(change, load_vector(lanes, &block.normal, at));
                    if is_scaled {
                        response = response.with_spin_times(to_slots);
                    }
                    lanes.scatter_response(response.fields(), motions, block.ends(at));
                }
                if HAS_LAWS && !tile.rolling.is_empty() {
                    let rolling = &mut tile.rolling[first..];
                    for (block, rolling) in blocks.iter().zip(rolling) {
                        let mut ends = gather_spheres(lanes, motions, block.ends(at), from_slots);
                        let normal = load_vector(lanes, &block.normal, at);
                        let impulse = load_vector(lanes, &block.impulses[target], at);
                        rolling.update(lanes, (at, false), (normal, impulse, sweep), &mut ends);
                        scatter_spheres(lanes, ends, motions, block.ends(at), to_slots);
                    }
                }
            }
        }
    }
    tile.latest = target;
}

/// Extrapolates the motions by the momentum `beta`, and saves their previous values in `before`.
/// Masses and shares are equal in both lists, so whole records can be extrapolated. `only` may list
/// the slots that need it, with the number of the first slot in `motions`.
#[inline(always)]
pub fn extrapolate<L: Lanes>(
    lanes: L,
    motions: &mut [Record<L::Real>],
    before: &mut [Record<L::Real>],
    only: Option<(&[u32], usize)>,
    beta: f64,
) {
    if let Some((slots, first)) = only {
        for at in slots.iter().map(|&slot| slot as usize - first) {
            if beta == 0.0 {
                before[at] = motions[at];
            } else {
                extrapolate_one(lanes, &mut motions[at], &mut before[at], lanes.splat(beta));
            }
        }
    } else if beta == 0.0 {
        before.copy_from_slice(motions);
    } else {
        for (motion, before) in motions.iter_mut().zip(before) {
            extrapolate_one(lanes, motion, before, lanes.splat(beta));
        }
    }
}

#[inline(always)]
fn extrapolate_one<L: Lanes>(
    lanes: L,
    motion: &mut Record<L::Real>,
    before: &mut Record<L::Real>,
    beta: L::Value,
) {
    for at in (0..8).step_by(L::WIDTH) {
        let now = lanes.load(&motion.0[at..]);
        let ahead = (now - lanes.load(&before.0[at..])).mul_add(beta, now);
        lanes.store(now, &mut before.0[at..]);
        lanes.store(ahead, &mut motion.0[at..]);
    }
}
