// The tiles of an epoch. A tile is a set of pairs that one workgroup sweeps, with the motions of its
// members in workgroup memory. A member is a grain whose slot those pairs share, and its seat is its
// index there. A tile may have more members than seats, and the rest then stay in storage.

import package::host::buffers::{PAIR_SEATS_BUFFER, TILES_BUFFER, TILE_MEMBERS_BUFFER};
import package::host::constants::SEATS;

// A tile's pairs are consecutive, and sorted by colour. So are its rows, which start at the index
// of its first pair. In a scene with shapes, `rows` counts the pairs, each of which leads to its rows.
struct Tile {
    first_pair: u32,
    pairs: u32,
    rows: u32,
    first_member: u32,
    members: u32,
    padding: u32,
}

// The seats of a contested end that has none, and of an end with a slot of its own.
const UNSEATED = SEATS;
const ALONE = SEATS + 1u;
// Marks a member that no earlier phase has, in `tile_members`.
const FIRST_VISIT = 0x80000000u;

@group(0) @binding(TILES_BUFFER) var<storage, read_write> tiles: array<Tile>;
// The slot of each member.
@group(0) @binding(TILE_MEMBERS_BUFFER) var<storage, read_write> tile_members: array<u32>;
// For each pair: the seats of its ends in ten bits each, and then its colour.
@group(0) @binding(PAIR_SEATS_BUFFER) var<storage, read_write> pair_seats: array<u32>;

fn seating_of(seats: vec2<u32>, colour: u32) -> u32 {
    return seats.x | (seats.y << 10u) | (colour << 20u);
}

fn seats_in(seating: u32) -> vec2<u32> {
    return vec2(seating, seating >> 10u) & vec2(1023u);
}

fn colour_in(seating: u32) -> u32 {
    return seating >> 20u;
}
