// What the stages that work on rows share.

@group(0) @binding(4) var<storage, read> row_slots: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read> row_normals: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> motions: array<Motion>;

// The rows of each colour stop short of where the next begins.
fn is_row(row: u32) -> bool {
    let colour = colour_at(row);
    return row - spans[colour].start < spans[colour].rows;
}

fn motion_at(slot: u32) -> Motion {
    if is_surface(slot) {
        return Motion();
    }
    return motions[slot];
}

fn store_kicked(slots: vec2<u32>, a: Motion, b: Motion, by: Motion) {
    motions[slots.x] = kicked(a, by, 1.0);
    if !is_surface(slots.y) {
        motions[slots.y] = kicked(b, by, -1.0);
    }
}
