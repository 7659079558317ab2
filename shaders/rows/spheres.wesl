// The solver's rows in a scene of spheres: at most one for each pair, stored by colour.
// `shapes.wesl` has the same functions for shapes.

import package::base::status::status;
import package::broadphase::spans::{Span, spans};
import package::host::buffers::{PAIR_ROWS_BUFFER, ROW_PAIRS_BUFFER};
import package::host::constants::NO_ROW;
import package::physics::contact::spheres::{impulse_response, update, with_response};
import package::physics::dynamics::motion::Ends;
import package::rows::laws::bounce_of;
import package::rows::slots::{couplings, row_normals};

// Each row's pair.
@group(0) @binding(ROW_PAIRS_BUFFER) var<storage, read_write> row_pairs: array<u32>;
// Each pair's row, for block Jacobi. If the pair has no row in this step the entry is stale, and
// `row_pairs` does not point back to the pair.
@group(0) @binding(PAIR_ROWS_BUFFER) var<storage, read_write> pair_rows: array<u32>;

// Whether an index holds a row. Unused entries lie between one colour's rows and the next's.
fn is_row(row: u32) -> bool {
    var colour = 0u;
    while colour + 1u < status.colours && spans[colour + 1u].start <= row {
        colour++;
    }
    return row - spans[colour].start < spans[colour].rows;
}

fn first_row(place: u32) -> u32 {
    return place;
}

fn next_row(row: u32) -> u32 {
    return NO_ROW;
}

fn row_velocity(row: u32, ends: Ends) -> vec3<f32> {
    return ends.a.velocity - ends.b.velocity + cross(row_normals[row].xyz, ends.a.spin + ends.b.spin);
}

fn apply_row(row: u32, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let by = impulse_response(impulse, row_normals[row].xyz);
    *ends = Ends(with_response((*ends).a, by, 1.0), with_response((*ends).b, by, -1.0));
}

fn update_row(row: u32, mu: f32, impulse: vec3<f32>, damping: f32, ends: ptr<function, Ends>) -> vec3<f32> {
    let solved = update(row_normals[row], couplings[row].softness, mu, bounce_of(row), impulse, (*ends).a, (*ends).b, damping);
    apply_row(row, solved - impulse, ends);
    return solved;
}

fn listed_row(pair: u32, span: Span) -> u32 {
    let row = pair_rows[pair];
    if row - span.start >= span.rows || row_pairs[row] != pair {
        return NO_ROW;
    }
    return row;
}

fn mobility_of(row: u32, ends: Ends, inverse_mass: f32) -> f32 {
    return inverse_mass;
}

// The pair and the first row for one thread of a dispatch over the pairs.
fn source_of(item: u32) -> vec2<u32> {
    if is_row(item) {
        return vec2(row_pairs[item], item);
    }
    return vec2(0u, NO_ROW);
}
