// The drag and buoyancy of a fluid on a grain, and the crowding that strengthens the drag.

import package::base::params::params;
import package::base::point::{Point, offset};
import package::host::buffers::FLUID_GRID_BUFFER;
import package::host::constants::{DENSE, DENSEST, KEY_STRIDE, PI, TINY};
import package::physics::dynamics::push::Push;

// The superficial velocities at the nodes of the fluid's grid.
@group(0) @binding(FLUID_GRID_BUFFER) var<storage, read_write> fluid_grid: array<vec4<f32>>;

struct Node {
    key: u32,
    weight: f32,
}

// One of the eight nodes round a point. No key is zero.
fn fluid_node(point: Point, corner: u32) -> Node {
    let it = params.fluid;
    let along = offset(point, Point(it.anchor_low, it.anchor_high)) * it.per_cell;
    let upper = (vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u);
    let periods = vec3<f32>(max(it.cells, vec3(1u)));
    var cell = floor(along) + vec3<f32>(upper);
    cell = select(cell, cell - periods * floor((cell + 0.5) / periods), it.cells > vec3(0u));
    let words = bitcast<vec3<u32>>(vec3<i32>(cell));
    let weights = select(1.0 - fract(along), fract(along), upper == vec3(1u));
    let key = (words.z * KEY_STRIDE + words.y) * KEY_STRIDE + words.x;
    return Node(max(key ^ 0x80000000u, 1u), weights.x * weights.y * weights.z);
}

// The share of a cell that a volume fills.
fn fluid_share(volume: f32) -> f32 {
    return volume * params.fluid.per_cell.x * params.fluid.per_cell.y * params.fluid.per_cell.z;
}

// The share of a grain's surroundings that a wall at this distance leaves open.
fn openness(distance: f32) -> f32 {
    return 1.0 / (1.0 + exp(-2.95 * abs(distance) * params.fluid.per_cell.x));
}

// The superficial velocity at a point.
fn flow(point: Point) -> vec3<f32> {
    let it = params.fluid;
    let along = (offset(point, Point(it.anchor_low, it.anchor_high)) - it.corner) * it.per_node;
    let last = vec3<f32>(it.nodes) - 1.0;
    if any(along < vec3(0.0)) || any(along > last) {
        return it.velocity;
    }
    var sum = vec3(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let node = floor(along) + vec3<f32>((vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u));
        let weights = 1.0 - abs(along - node);
        let at = vec3<u32>(min(node, last));
        sum += fluid_grid[at.x + it.nodes.x * (at.y + it.nodes.y * at.z)].xyz * (weights.x * weights.y * weights.z);
    }
    return sum;
}

// The drag on a grain per unit of its superficial slip.
fn resistance(slip: f32, volume: f32, packing: f32) -> f32 {
    let diameter = diameter_of(volume);
    let voids = 1.0 - packing;
    let reynolds = max(params.fluid.density * slip * diameter / params.fluid.viscosity, TINY);
    let lone = max(1.0 + 0.15 * pow(reynolds, 0.687), 0.44 / 24.0 * reynolds);
    let suspended = lone * pow(voids, -4.65);
    let packed = (150.0 * packing + 1.75 * reynolds) / (18.0 * voids * voids * voids);
    let blend = clamp((packing - 0.15) / 0.1, 0.0, 1.0);
    return 3.0 * PI * params.fluid.viscosity * diameter * (suspended + (packed - suspended) * blend);
}

// The force and the torque on a grain, with `per_slip` cut to what a step can follow.
fn fluid_drag(slip: vec3<f32>, angular_velocity: vec3<f32>, volume: f32, mass: f32, per_slip: f32) -> Push {
    let diameter = diameter_of(volume);
    let turning = min(6.0 * params.fluid.viscosity * volume, 0.02 * mass * diameter * diameter / params.seconds);
    let buoyancy = params.gravity * (-params.fluid.density * volume);
    return Push(slip * min(per_slip, mass / params.seconds) + buoyancy, angular_velocity * -turning);
}

// The packing round a grain. `shown` is what the nodes show there, and `own` the grain's part in that.
// `open` is the share of the surroundings that walls leave open.
fn crowding_of(shown: f32, own: f32, open: f32) -> f32 {
    let others = max(shown - own, 0.0);
    let packing = others + min(own, 0.5 * others);
    return min(max(min(packing / open, DENSE), packing), DENSEST);
}

// The diameter of a sphere of this volume.
fn diameter_of(volume: f32) -> f32 {
    return pow(volume * (6.0 / PI), 1.0 / 3.0);
}
