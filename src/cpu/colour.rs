//! Colours pairs so that no two of a colour share a slot.

use super::buckets::Buckets;
use crate::physics::growth::scrambled;

/// The order in which pairs choose their colour, highest first. It is a bijection of `a ^ b`, so
/// no two pairs of one grain tie, and it is never zero.
pub fn priority(a: u32, b: u32) -> u32 {
    scrambled(a ^ b)
}

/// Gives each pair in turn the lowest colour that is free at both ends. Returns the pairs' numbers
/// by colour, and sets `ends` to where each colour's pairs end.
pub fn greedily(pairs: &[[u32; 2]], slots: usize, ends: &mut Vec<u32>) -> Vec<u32> {
    let mut taken = vec![0_u64; if pairs.is_empty() { 0 } else { slots }];
    let choose = |&[a, b]: &[u32; 2]| {
        let colour = (taken[a as usize] | taken[b as usize]).trailing_ones();
        taken[a as usize] |= 1 << colour;
        taken[b as usize] |= 1 << colour;
        colour
    };
    let colours: Vec<u32> = pairs.iter().map(choose).collect();
    let count = colours.iter().max().map_or(0, |&last| last as usize + 1);
    let mut groups = Buckets::default();
    groups.fill(count, colours.iter().copied());
    ends.clear();
    ends.extend((1..=count).map(|colour| groups.start(colour) as u32));
    groups.members
}
