// What each end of a pair is made of.

@group(0) @binding(36) var<storage, read> tags: array<u32>;

fn material_at(end: u32) -> u32 {
    if is_grain(end) {
        return material_of(tags[end]);
    }
    return surfaces[select(surface_of(end), params.walls + body_of(end), is_marker(end))].material;
}

// Where a pair stands in the square tables.
fn pairing(ends: vec2<u32>) -> u32 {
    return material_at(ends.x) * params.materials + material_at(ends.y);
}
