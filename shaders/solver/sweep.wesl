// Projected Gauss-Seidel sweeps with momentum, colour by colour.

import package::base::ids::first_sub_body;
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::sharing::is_ordinary;
import package::broadphase::spans::spans;
import package::host::buffers::BEFORE_BUFFER;
import package::host::constants::{NO_ROW, WIDE_WORKGROUP, WORKGROUP};
import package::host::variant::{HAS_RESISTANCE, HAS_SHAPES};
import package::physics::dynamics::motion::{Ends, Motion};
import package::rows::colours::row_for;
import package::rows::laws::resist;
import package::rows::slots::{
    couplings, ends_at, latest_impulses, older_impulses, row_normals, slots_of, store_ends,
};
import package::solver::sparse::sparse_colours;
import package::state::grains::motions;
@if(shapes) import package::rows::shapes::{is_row, next_row, update_row};
@else import package::rows::spheres::{is_row, next_row, update_row};

// Each slot's velocity and spin after the previous sweep, before extrapolation.
@group(0) @binding(BEFORE_BUFFER) var<storage, read_write> before: array<array<f32, 6>>;

// What the update of a row reads of the row itself.
struct RowStart {
    impulse: vec3<f32>,
    mu: f32,
    normal: vec4<f32>,
    softness: f32,
}

// Velocities are extrapolated after a sweep, and impulses to match as the next sweep reads them.
// `call.flag` marks the backward pass, which continues from the forward pass's result.
fn start_of(row: u32, softness: f32) -> RowStart {
    var latest: vec4<f32>;
    if call.flag == 0u {
        latest = latest_impulses[row];
    } else {
        latest = older_impulses[row];
    }
    var impulse = latest.xyz;
    if call.beta != 0.0 {
        impulse += (impulse - older_impulses[row].xyz) * call.beta;
    }
    return RowStart(impulse, latest.w, row_normals[row], softness);
}

fn solve_from(row: u32, start: RowStart, ends: ptr<function, Ends>) {
    var damping = 1.0;
    if params.rules.safeguard != 0u {
        damping = status.monitor.latest.damping;
    }
    let solved = update_row(row, start.normal, start.softness, start.mu, start.impulse, damping, ends);
    older_impulses[row] = vec4(solved, start.mu);
    if HAS_RESISTANCE {
        resist(row, solved, ends);
    }
}

fn solve_row(row: u32, ends: ptr<function, Ends>) {
    solve_from(row, start_of(row, couplings[row].softness), ends);
}

// Solves the rows of one pair, in reverse order if `call.flag` is set.
fn solve_rows(first: u32, ends: ptr<function, Ends>) {
    if !HAS_SHAPES {
        solve_row(first, ends);
        return;
    }
    var row = select(first, row_before(first, NO_ROW), call.flag != 0u);
    while row != NO_ROW {
        solve_row(row, ends);
        if call.flag == 0u {
            row = next_row(row);
        } else {
            row = row_before(first, row);
        }
    }
}

fn row_before(first: u32, later: u32) -> u32 {
    var found = NO_ROW;
    for (var row = first; row != later && call.flag != 0u; row = next_row(row)) {
        found = row;
    }
    return found;
}

// Sweeps the colour `call.index`.
@compute @workgroup_size(WORKGROUP)
fn sweep(thread: Thread) {
    sweep_pair(row_for(call.index, item_of(thread)));
}

@compute @workgroup_size(WIDE_WORKGROUP)
fn sweep_sparse(@builtin(local_invocation_index) lane: u32) {
    let colours = sparse_colours();
    for (var turn = colours.x; turn < colours.y; turn++) {
        let colour = select(turn, colours.x + colours.y - 1u - turn, call.flag != 0u);
        for (var item = lane; item < spans[colour].rows; item += WIDE_WORKGROUP) {
            sweep_pair(row_for(colour, item));
        }
        storageBarrier();
    }
}

fn sweep_pair(row: u32) {
    if row != NO_ROW {
        var ends = ends_at(slots_of(row));
        solve_rows(row, &ends);
        store_ends(slots_of(row), ends);
    }
}

// Copies the solved impulses to the buffer from which the step's next solve takes its first guess.
@compute @workgroup_size(WORKGROUP)
fn hand_over(thread: Thread) {
    if is_row(item_of(thread)) {
        older_impulses[item_of(thread)] = latest_impulses[item_of(thread)];
    }
}

// With `call.flag`, this leaves out the members of tiles, which the tiles extrapolate.
@compute @workgroup_size(WORKGROUP)
fn extrapolate(thread: Thread) {
    let slot = item_of(thread);
    if slot >= first_sub_body() + atomicLoad(&status.sub_bodies) || (call.flag != 0u && slot < params.grains && is_ordinary(slot)) {
        return;
    }
    let motion = extrapolated(slot, motions[slot]);
    if call.beta != 0.0 {
        motions[slot] = motion;
    }
}

// Carries a slot's motion on by `call.beta` times its change in the last sweep.
fn extrapolated(slot: u32, now: Motion) -> Motion {
    var motion = now;
    if call.beta != 0.0 {
        let then = before[slot];
        motion.velocity += (now.velocity - vec3(then[0], then[1], then[2])) * call.beta;
        motion.spin += (now.spin - vec3(then[3], then[4], then[5])) * call.beta;
    }
    before[slot] = array(now.velocity.x, now.velocity.y, now.velocity.z, now.spin.x, now.spin.y, now.spin.z);
    return motion;
}
