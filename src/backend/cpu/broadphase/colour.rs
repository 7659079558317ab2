//! Colours pairs so that no two of a colour share a slot.

use crate::backend::BID_STRIDE;
use crate::physics::dynamics::growth::scrambled;

/// The priority of a pair in choosing its colour; the highest chooses first. It is a bijection of
/// `a ^ b`, so no two pairs of one grain tie, and it is never zero.
pub fn priority(a: u32, b: u32) -> u32 {
    scrambled(a ^ b)
}

/// Gives each pair in turn the lowest colour that is free at both ends. Returns the pairs by
/// colour, and sets `ends` to where each colour's pairs end.
pub fn greedily(pairs: &[[u32; 2]], slots: usize, ends: &mut Vec<u32>) -> Vec<[u32; 2]> {
    let mut taken = vec![0_u64; if pairs.is_empty() { 0 } else { slots }];
    let mut next = [0; u64::BITS as usize];
    let choose = |&[a, b]: &[u32; 2]| {
        let colour = (taken[a as usize] | taken[b as usize]).trailing_ones();
        taken[a as usize] |= 1 << colour;
        taken[b as usize] |= 1 << colour;
        next[colour as usize] += 1;
        colour as u8
    };
    let colours: Vec<u8> = pairs.iter().map(choose).collect();
    ends.clear();
    for count in next.iter_mut().take_while(|count| **count > 0) {
        let start = ends.last().copied().unwrap_or(0);
        ends.push(start + std::mem::replace(count, start));
    }
    let mut sorted = vec![[0; 2]; pairs.len()];
    for (&pair, colour) in pairs.iter().zip(colours) {
        sorted[next[usize::from(colour)] as usize] = pair;
        next[usize::from(colour)] += 1;
    }
    sorted
}

/// Puts the pairs of one phase in the order in which a GPU's tiles colour them. In each round the
/// pairs bid afresh, and those that outbid all others at both ends go next. `key` gives the
/// exclusive or of the ids of a pair's ends.
pub fn in_order_of_bids(
    pairs: impl Iterator<Item = [u32; 2]>,
    slots: usize,
    key: impl Fn([u32; 2]) -> u32,
) -> Vec<[u32; 2]> {
    let mut waiting: Vec<_> = pairs.map(|pair| (pair, key(pair))).collect();
    let mut ordered = Vec::with_capacity(waiting.len());
    let mut best = vec![0; slots];
    for round in 0_u32.. {
        if waiting.is_empty() {
            break;
        }
        let bid = |key: u32| scrambled(key.wrapping_add(round.wrapping_mul(BID_STRIDE)));
        waiting.iter().flat_map(|it| it.0).for_each(|slot| best[slot as usize] = 0);
        for &(pair, key) in &waiting {
            pair.iter().for_each(|&slot| best[slot as usize] = bid(key).max(best[slot as usize]));
        }
        let has_won = |&mut (pair, key): &mut ([u32; 2], u32)| {
            pair.iter().all(|&slot| best[slot as usize] == bid(key))
        };
        ordered.extend(waiting.extract_if(.., has_won).map(|it| it.0));
    }
    ordered
}
