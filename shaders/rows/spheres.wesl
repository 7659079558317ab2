// The solver's rows in a scene of spheres: at most one for each pair, stored by colour.
// `shapes.wesl` has the same functions for shapes.

import package::base::params::is_tiled;
import package::base::status::status;
import package::broadphase::spans::spans;
import package::host::buffers::{ROW_PAIRS_BUFFER, ROW_SEATS_BUFFER};
import package::host::constants::NO_ROW;
import package::physics::contact::spheres::{impulse_response, update, with_response};
import package::physics::dynamics::motion::Ends;
import package::rows::laws::bounce_of;
import package::rows::slots::row_normals;

// Each row's pair.
@group(0) @binding(ROW_PAIRS_BUFFER) var<storage, read_write> row_pairs: array<u32>;
// What a tile's sweep needs of a row's coupling: its softness, and its pair's word of `pair_seats`.
struct RowSeats {
    softness: f32,
    seating: u32,
}

@group(0) @binding(ROW_SEATS_BUFFER) var<storage, read_write> row_seats: array<RowSeats>;

// Whether an index holds a row. Unused entries follow the rows of each colour, or of each tile.
fn is_row(row: u32) -> bool {
    if is_tiled() {
        return row < status.pairs && row_pairs[row] != NO_ROW;
    }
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
    apply_along(row_normals[row].xyz, impulse, ends);
}

fn apply_along(normal: vec3<f32>, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let by = impulse_response(impulse, normal);
    *ends = Ends(with_response((*ends).a, by, 1.0), with_response((*ends).b, by, -1.0));
}

fn update_row(row: u32, normal: vec4<f32>, softness: f32, mu: f32, impulse: vec3<f32>, damping: f32, ends: ptr<function, Ends>) -> vec3<f32> {
    let solved = update(normal, softness, mu, bounce_of(row), impulse, (*ends).a, (*ends).b, damping);
    apply_along(normal.xyz, solved - impulse, ends);
    return solved;
}

// The word of `pair_seats` for an entry of a tile.
fn seating_at(place: u32) -> u32 {
    return row_seats[place].seating;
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
