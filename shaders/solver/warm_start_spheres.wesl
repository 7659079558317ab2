// The warm start of spheres, in two dispatches however many colours there are: each slot collects
// the impulses of its rows.
//
// Each slot has a linked list of row ends. An end is twice the row plus the side, and a link is the
// end plus one.

import package::base::ids::{first_sub_body, is_surface};
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::host::buffers::{LAST_ENDS_BUFFER, ODD_IMPULSES_BUFFER};
import package::host::constants::{SPLIT_DEGREE, WORKGROUP};
import package::physics::contact::row::mass_share;
import package::physics::dynamics::motion::Ends;
import package::rows::slots::slots_of;
import package::rows::spheres::is_row;
import package::solver::warm_start::apply_guess;
import package::state::grains::motions;

struct RowLinks {
    next: vec2<u32>,
    share: f32,
}

// The head of each slot's list. `collect_impulses` leaves the lists empty for the next step.
@group(0) @binding(LAST_ENDS_BUFFER) var<storage, read_write> last_ends: array<atomic<u32>>;
// The links borrow the buffer of odd impulses, which is unused until the first sweep.
@group(0) @binding(ODD_IMPULSES_BUFFER) var<storage, read_write> row_links: array<RowLinks>;

@compute @workgroup_size(WORKGROUP)
fn link_rows(thread: Thread) {
    let row = item_of(thread);
    if !is_row(row) {
        return;
    }
    let slots = slots_of(row);
    var next = vec2(atomicExchange(&last_ends[slots.x], 2u * row + 1u), 0u);
    var inverse_mass = motions[slots.x].inverse_mass;
    if !is_surface(slots.y) {
        next.y = atomicExchange(&last_ends[slots.y], 2u * row + 2u);
        inverse_mass += motions[slots.y].inverse_mass;
    }
    row_links[row] = RowLinks(next, mass_share(inverse_mass));
}

@compute @workgroup_size(WORKGROUP)
fn collect_impulses(thread: Thread) {
    let slot = item_of(thread);
    if slot >= first_sub_body() + atomicLoad(&status.sub_bodies) {
        return;
    }
    // The list's order depends on thread timing. Sorting puts it in the order of the colours.
    var sorted: array<u32, SPLIT_DEGREE>;
    var count = 0u;
    for (var link = atomicExchange(&last_ends[slot], 0u); link != 0u; count++) {
        let end = link - 1u;
        var at = count;
        for (; at > 0u && sorted[at - 1u] > end; at--) {
            sorted[at] = sorted[at - 1u];
        }
        sorted[at] = end;
        let next = row_links[end / 2u].next;
        link = select(next.x, next.y, end % 2u == 1u);
    }
    var own = motions[slot];
    for (var at = 0u; at < count; at++) {
        var ends = Ends(own, own);
        apply_guess(sorted[at] / 2u, row_links[sorted[at] / 2u].share, &ends);
        own = ends.a;
        if sorted[at] % 2u == 1u {
            own = ends.b;
        }
    }
    motions[slot] = own;
}
