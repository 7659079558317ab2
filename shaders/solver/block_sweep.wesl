// A sweep of block Jacobi in one dispatch. A workgroup takes one block through all its colours,
// with the block's grains in workgroup memory. Unshared sub-bodies, and grains that get no seat
// there, stay in `motions`.

import package::base::ids::is_surface;
import package::base::params::params;
import package::base::threads::{Thread, item_of};
import package::broadphase::blocks::{block_pairs, block_sizes, block_slots, block_starts};
import package::broadphase::spans::{Span, spans};
import package::host::constants::{BLOCK_SEATS, COLOURS, GRID_WIDTH, NO_ROW, WORKGROUP};
import package::physics::dynamics::motion::{Ends, Motion};
import package::rows::slots::{motion_at, slots_of};
import package::rows::spheres::{pair_rows, row_pairs};
import package::solver::sweep::solve_rows;
import package::state::grains::motions;
@if(shapes) import package::rows::shapes::{is_row, listed_row};
@else import package::rows::spheres::{is_row, listed_row};

var<workgroup> seated: array<Motion, BLOCK_SEATS>;

@compute @workgroup_size(WORKGROUP)
fn sweep_blocks(@builtin(workgroup_id) place: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // This takes no `Thread`, so that the compiler can prove the branches uniform.
    let block = place.y * GRID_WIDTH + place.x;
    if block >= params.rules.blocks {
        return;
    }
    let first_key = block * COLOURS;
    let end = block_starts[first_key + COLOURS];
    if block_starts[first_key] == end {
        return;
    }
    let size = min(block_sizes[block], BLOCK_SEATS);
    for (var seat = lane; seat < size; seat += WORKGROUP) {
        seated[seat] = motions[block_slots[block * BLOCK_SEATS + seat]];
    }
    workgroupBarrier();
    for (var key = first_key; block_starts[key] < end; key++) {
        for (var item = block_starts[key] + lane; item < block_starts[key + 1u]; item += WORKGROUP) {
            solve_listed(block_pairs[item], spans[key - first_key]);
        }
        workgroupBarrier();
        storageBarrier();
    }
    for (var seat = lane; seat < size; seat += WORKGROUP) {
        motions[block_slots[block * BLOCK_SEATS + seat]] = seated[seat];
    }
}

fn solve_listed(listed: vec2<u32>, span: Span) {
    let row = listed_row(listed.x, span);
    if row == NO_ROW {
        return;
    }
    let slots = slots_of(row);
    let seats = vec2(listed.y & 0xffffu, listed.y >> 16u);
    var ends = Ends(fetch(seats.x, slots.x), fetch(seats.y, slots.y));
    solve_rows(row, &ends);
    put_back(seats.x, slots.x, ends.a);
    put_back(seats.y, slots.y, ends.b);
}

fn fetch(seat: u32, slot: u32) -> Motion {
    if seat < BLOCK_SEATS {
        return seated[seat];
    }
    return motion_at(slot);
}

fn put_back(seat: u32, slot: u32, motion: Motion) {
    if seat < BLOCK_SEATS {
        seated[seat] = motion;
    } else if !is_surface(slot) {
        motions[slot] = motion;
    }
}

@compute @workgroup_size(WORKGROUP)
fn locate_rows(thread: Thread) {
    let row = item_of(thread);
    if is_row(row) {
        pair_rows[row_pairs[row]] = row;
    }
}
