// A pass over the tiles of one phase, in one dispatch. A workgroup takes a tile's rows in batches.
// Each lane reads its row once, and then waits for its colour's turn, so that a turn touches only
// workgroup memory. `call.index` is twice the phase, plus one to extrapolate first.

import package::base::ids::is_surface;
import package::base::params::params;
import package::base::threads::call;
import package::broadphase::tiles::{FIRST_VISIT, Tile, colour_in, seats_in, tile_members, tiles};
import package::host::constants::{GRID_WIDTH, NO_ROW, SEATS, WIDE_WORKGROUP};
import package::host::variant::HAS_SHAPES;
import package::physics::dynamics::motion::{Ends, Motion};
import package::rows::slots::{motion_at, slots_of};
import package::rows::spheres::row_seats;
import package::solver::sweep::{RowStart, extrapolated, solve_from, solve_rows, start_of};
import package::solver::warm_start::apply_rows;
import package::state::grains::motions;
@if(shapes) import package::rows::shapes::{first_row, seating_at};
@else import package::rows::spheres::{first_row, seating_at};

var<workgroup> seated: array<Motion, SEATS>;

@compute @workgroup_size(WIDE_WORKGROUP)
fn sweep_tiles(@builtin(workgroup_id) place: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    pass_over_tile(place.y * GRID_WIDTH + place.x, lane, true);
}

// Applies the rows' starting impulses.
@compute @workgroup_size(WIDE_WORKGROUP)
fn apply_tiles(@builtin(workgroup_id) place: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    pass_over_tile(place.y * GRID_WIDTH + place.x, lane, false);
}

fn pass_over_tile(group: u32, lane: u32, solves: bool) {
    let phase = params.phases[call.index / 2u];
    if group >= phase.tiles {
        return;
    }
    let tile = tiles[phase.first + group];
    for (var member = lane; member < tile.members; member += WIDE_WORKGROUP) {
        let word = tile_members[tile.first_member + member];
        let slot = word & ~FIRST_VISIT;
        var motion = motions[slot];
        if solves && call.index % 2u == 1u && word != slot {
            motion = extrapolated(slot, motion);
        }
        put_back(member, slot, motion);
    }
    end_turn(tile);
    for (var done = 0u; done < tile.rows; done += WIDE_WORKGROUP) {
        pass_over_batch(tile, done, lane, solves);
    }
    for (var member = lane; member < min(tile.members, SEATS); member += WIDE_WORKGROUP) {
        motions[tile_members[tile.first_member + member] & ~FIRST_VISIT] = seated[member];
    }
}

// The entry that a pass takes after `done` others. `call.flag` marks the backward pass.
fn entry_after(tile: Tile, done: u32) -> u32 {
    return tile.first_pair + select(done, tile.rows - 1u - done, call.flag != 0u);
}

fn pass_over_batch(tile: Tile, done: u32, lane: u32, solves: bool) {
    let size = min(tile.rows - done, WIDE_WORKGROUP);
    let first = colour_in(seating_at(entry_after(tile, done)));
    let last = colour_in(seating_at(entry_after(tile, done + size - 1u)));
    var row = NO_ROW;
    var seating = 0u;
    if lane < size {
        row = first_row(entry_after(tile, done + lane));
        seating = seating_at(entry_after(tile, done + lane));
    }
    let seats = seats_in(seating);
    var slots = vec2(0u);
    var start = RowStart();
    if row != NO_ROW && any(seats >= vec2(SEATS)) {
        slots = slots_of(row);
    }
    if row != NO_ROW && solves && !HAS_SHAPES {
        start = start_of(row, row_seats[row].softness);
    }
    for (var turn = 0u; turn <= max(first, last) - min(first, last); turn++) {
        if row != NO_ROW && colour_in(seating) == select(first + turn, first - turn, call.flag != 0u) {
            var ends = Ends(fetch(seats.x, slots.x), fetch(seats.y, slots.y));
            if !solves {
                apply_rows(row, &ends);
            } else if HAS_SHAPES {
                solve_rows(row, &ends);
            } else {
                solve_from(row, start, &ends);
            }
            put_back(seats.x, slots.x, ends.a);
            put_back(seats.y, slots.y, ends.b);
        }
        end_turn(tile);
    }
}

fn end_turn(tile: Tile) {
    workgroupBarrier();
    if tile.members > SEATS {
        storageBarrier();
    }
}

fn fetch(seat: u32, slot: u32) -> Motion {
    if seat < SEATS {
        return seated[seat];
    }
    return motion_at(slot);
}

fn put_back(seat: u32, slot: u32, motion: Motion) {
    if seat < SEATS {
        seated[seat] = motion;
    } else if !is_surface(slot) {
        motions[slot] = motion;
    }
}
