// What a grain or a contact adds to the readings of a gauge.

import package::base::fixed_point::fixed_words;
import package::base::params::params;
import package::base::point::{Point, offset};
import package::host::buffers::{GAUGES_BUFFER, READINGS_BUFFER};
import package::host::constants::{
    BANDS, CELLS, CELL_CONTACTS, FAR, FLOW, GROUPS, HEAP, MIXING, NO_ROW, PER_MOMENT, PER_WEAR,
    TRIANGLES, WEAR,
};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::{anchor_of, is_mesh, wall_nearest};
import package::physics::collision::zone::{Zone, from_anchor, zone_contains};
import package::physics::dynamics::motion::Motion;
import package::physics::number::across;
import package::state::grains::{grain_mass, is_fixed};
import package::state::materials::Material;

struct Gauge {
    zone: Zone,
    direction: vec3<f32>,
    level: f32,
    counts: vec3<u32>,
    kind: u32,
    wall: u32,
    first_triangle: u32,
    first: u32,
    stride: u32,
}

@group(0) @binding(GAUGES_BUFFER) var<storage, read_write> gauges: array<Gauge>;
// Each reading is a fixed-point number of two words, in units of 2^-32, so that the order of
// summation does not matter.
@group(0) @binding(READINGS_BUFFER) var<storage, read_write> readings: array<atomic<u32>>;

fn add_reading(index: u32, value: f32) {
    var words = fixed_words(value);
    if words.x != 0u {
        words.y += u32(atomicAdd(&readings[2u * index], words.x) > ~words.x);
    }
    if words.y != 0u {
        atomicAdd(&readings[2u * index + 1u], words.y);
    }
}

fn add_readings(first: u32, values: vec3<f32>) {
    for (var axis = 0u; axis < 3u; axis++) {
        add_reading(first + axis, values[axis]);
    }
}

// The index of the first reading of the cell that contains a point, or `NO_ROW`.
fn cell_of(gauge: Gauge, point: Point) -> u32 {
    if (gauge.kind != CELLS && gauge.kind != MIXING) || !zone_contains(gauge.zone, point) {
        return NO_ROW;
    }
    let cell = min(vec3<u32>(max(from_anchor(gauge.zone, point) * gauge.direction, vec3(0.0))), gauge.counts - 1u);
    return gauge.first + gauge.stride * (cell.x + gauge.counts.x * (cell.y + gauge.counts.y * cell.z));
}

// Adds a grain that is not fixed to a mixing or a heap gauge.
fn read_loose_grain(gauge: Gauge, position: Point, mass: f32, material: Material) {
    let cell = cell_of(gauge, position);
    if cell != NO_ROW && material.group != NO_ROW {
        add_reading(cell + 2u * material.group, mass);
        add_reading(cell + 2u * material.group + 1u, mass * mass);
    }
    let place = from_anchor(gauge.zone, position);
    let ring = gauge.level * select(abs(dot(place, gauge.direction)), length(place.xy), all(gauge.direction == vec3(0.0)));
    if gauge.kind == HEAP && place.z >= 0.0 && ring < f32(gauge.counts.x) {
        add_readings(gauge.first + gauge.stride * u32(ring), mass * vec3(1.0, material.bulk, place.z * PER_MOMENT));
    }
}

// Adds a grain's state at the end of an epoch.
fn read_grain(gauge: Gauge, position: Point, motion: Motion, material: Material) {
    let mass = grain_mass(motion.inverse_mass);
    let cell = cell_of(gauge, position);
    if gauge.kind == MIXING || gauge.kind == HEAP {
        if !is_fixed(motion.inverse_mass) {
            read_loose_grain(gauge, position, mass, material);
        }
    } else if cell != NO_ROW {
        add_readings(cell, vec3(1.0, mass * material.bulk, mass));
        add_readings(cell + 3u, motion.velocity * (mass * params.rules.per_speed));
    } else if gauge.kind == GROUPS && material.group != NO_ROW {
        let first = gauge.first + gauge.stride * material.group;
        add_reading(first, mass);
        add_readings(first + 1u, from_anchor(gauge.zone, position) * (mass * PER_MOMENT));
    }
}

// Counts a grain if its path through an epoch crossed a flow gauge's plane.
fn read_path(gauge: Gauge, start: Point, end: Point, mass: f32) {
    let ahead = vec2(dot(from_anchor(gauge.zone, start), gauge.direction), dot(from_anchor(gauge.zone, end), gauge.direction)) >= vec2(gauge.level);
    if gauge.kind == FLOW && ahead.x != ahead.y && zone_contains(gauge.zone, end) {
        add_reading(gauge.first, select(-1.0, 1.0, ahead.y));
        add_reading(gauge.first + 1u, select(-mass, mass, ahead.y));
    }
}

// Adds the stress from an impulse that acts at `arm` on the grain at `centre`. Pressure is
// positive.
fn read_end(gauge: Gauge, centre: Point, arm: vec3<f32>, impulse: vec3<f32>) {
    let cell = cell_of(gauge, centre);
    if cell != NO_ROW && gauge.kind == CELLS {
        add_reading(cell + CELL_CONTACTS, 1.0);
        add_readings(cell + CELL_CONTACTS + 1u, -arm * impulse);
        add_readings(cell + CELL_CONTACTS + 4u, -0.5 * (arm.xxy * impulse.yzz + arm.yzz * impulse.xxy));
    }
}

// `worn` is the contact's wear, times the square of `per_speed`.
fn read_wall(gauge: Gauge, wall: Surface, point: Point, normal: vec3<f32>, impulse: vec3<f32>, worn: vec2<f32>) {
    var index = NO_ROW;
    let along = dot(from_anchor(gauge.zone, point), gauge.direction);
    if gauge.kind == BANDS && along >= 0.0 {
        index = u32(along);
    } else if (gauge.kind == TRIANGLES || gauge.kind == WEAR) && is_mesh(wall) {
        index = wall_nearest(wall, offset(point, anchor_of(wall)), FAR).triangle - gauge.first_triangle;
    }
    if index < gauge.counts.x && gauge.kind == WEAR {
        add_reading(gauge.first + gauge.stride * index, worn.x * PER_WEAR);
        add_reading(gauge.first + gauge.stride * index + 1u, worn.y * PER_WEAR);
    } else if index < gauge.counts.x {
        add_reading(gauge.first + gauge.stride * index, dot(impulse, normal));
        add_readings(gauge.first + gauge.stride * index + 1u, -across(impulse, normal));
    }
}
