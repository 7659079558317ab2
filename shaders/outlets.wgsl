// What leaves the grains in a step: impulses on the walls, and the catch of the sinks.

// The low and the high word of each sink's height, and its number; the highest first.
@group(0) @binding(34) var<storage, read> sinks: array<vec4<u32>>;
@group(0) @binding(35) var<storage, read_write> tags: array<u32>;

// `impulse` is the one on the grain.
fn load_wall(partner: u32, impulse: vec3<f32>) {
    let first = wall_sums(surfaces[partner - SURFACE].wall);
    for (var axis = 0u; axis < 3u; axis++) {
        add_term(term(first + axis, -impulse[axis]));
    }
}

fn mark_sunk(grain: u32, position: Point) {
    for (var sink = 0u; sink < params.sinks; sink++) {
        let high = bitcast<i32>(sinks[sink].y);
        let below = position.high.z < high || (position.high.z == high && position.low.z < sinks[sink].x);
        if below && !is_sunk(tags[grain]) {
            tags[grain] |= (sinks[sink].z + 1u) << 16u;
        }
    }
}
