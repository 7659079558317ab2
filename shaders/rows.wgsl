// What the warm start and the sweeps share. `call.index` is the colour.

@group(0) @binding(3) var<storage, read> spans: array<Span>;
@group(0) @binding(4) var<storage, read> row_slots: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read> row_normals: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read_write> motions: array<Motion>;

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
