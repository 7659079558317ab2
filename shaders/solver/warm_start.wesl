// The warm start: applies the rows' starting impulses to the slots' motions.

import package::base::ids::first_sub_body;
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::spans::spans;
import package::host::buffers::{UNCONSTRAINED_BUFFER, WHOLE_MASSES_BUFFER};
import package::host::constants::{NO_ROW, WIDE_WORKGROUP, WORKGROUP};
import package::host::variant::HAS_RESISTANCE;
import package::physics::contact::laws::mobility_apply;
import package::physics::contact::row::mass_share;
import package::physics::dynamics::motion::{Ends, Motion};
import package::rows::colours::row_for;
import package::rows::laws::{law_rows, net_impulse};
import package::rows::slots::{ends_at, latest_impulses, slots_of, store_ends};
import package::solver::sparse::sparse_colours;
import package::state::grains::motions;
@if(shapes) import package::rows::shapes::{apply_row, next_row};
@else import package::rows::spheres::{apply_row, next_row};

// Each slot's motion before any impulse is applied.
@group(0) @binding(UNCONSTRAINED_BUFFER) var<storage, read_write> unconstrained: array<Motion>;
// Each slot's inverse mass before mass splitting.
@group(0) @binding(WHOLE_MASSES_BUFFER) var<storage, read_write> whole_masses: array<f32>;

// Saves the unconstrained motions, or with `call.flag` restores them.
@compute @workgroup_size(WORKGROUP)
fn keep_unconstrained(thread: Thread) {
    let slot = item_of(thread);
    if slot >= first_sub_body() + atomicLoad(&status.sub_bodies) {
        return;
    }
    if call.flag == 0u {
        unconstrained[slot] = motions[slot];
    } else {
        motions[slot] = unconstrained[slot];
    }
}

@compute @workgroup_size(WORKGROUP)
fn keep_masses(thread: Thread) {
    let slot = item_of(thread);
    if slot < first_sub_body() + atomicLoad(&status.sub_bodies) {
        whole_masses[slot] = motions[slot].inverse_mass;
    }
}

// Applies the impulses of the colour `call.index`.
@compute @workgroup_size(WORKGROUP)
fn apply_impulses(thread: Thread) {
    apply_pair(row_for(call.index, item_of(thread)));
}

@compute @workgroup_size(WIDE_WORKGROUP)
fn apply_sparse(@builtin(local_invocation_index) lane: u32) {
    let colours = sparse_colours();
    for (var colour = colours.x; colour < colours.y; colour++) {
        for (var item = lane; item < spans[colour].rows; item += WIDE_WORKGROUP) {
            apply_pair(row_for(colour, item));
        }
        storageBarrier();
    }
}

fn apply_pair(first: u32) {
    if first != NO_ROW {
        var ends = ends_at(slots_of(first));
        apply_rows(first, &ends);
        store_ends(slots_of(first), ends);
    }
}

// Sub-bodies still have the whole mass here. The shares added up here divide it at the next merge.
fn apply_rows(first: u32, ends: ptr<function, Ends>) {
    let share = mass_share((*ends).a.inverse_mass + (*ends).b.inverse_mass);
    for (var row = first; row != NO_ROW; row = next_row(row)) {
        apply_guess(row, share, ends);
    }
}

fn apply_guess(row: u32, share: f32, ends: ptr<function, Ends>) {
    apply_row(row, net_impulse(row, latest_impulses[row].xyz), ends);
    if HAS_RESISTANCE {
        mobility_apply(law_rows[row].angular_mobility, law_rows[row].angular_impulse, ends);
    }
    (*ends).a.share += share * (*ends).a.inverse_mass;
    (*ends).b.share += share * (*ends).b.inverse_mass;
}
