// Readies the rows for restitution, cohesion and resistance.

@group(0) @binding(8) var<storage, read> laws: array<vec4<f32>>;
@group(0) @binding(9) var<storage, read> holds: array<vec4<f32>>;

fn radii_of_pair(pair: u32) -> vec2<f32> {
    var radii = vec2(inner_at(pair_at(pair).grain), FAR);
    if !is_wall(pair_at(pair).partner) {
        radii.y = inner_at(pair_at(pair).partner);
    }
    return radii;
}

fn terms_at(pair: u32) -> Terms {
    return terms_of(laws[pairing(ends_of(pair))], radii_of_pair(pair), holds[pair]);
}

// The motions must be those without any impulse.
fn enrich_row(row: u32, terms: Terms, axles: Axles) {
    let ends = ends_at(row_slots[row]);
    let normal = row_normals[row];
    let extra = extra_of(terms, normal, dot(row_velocity(row, ends), normal.xyz), ends, axles);
    row_normals[row] = vec4(normal.xyz, normal.w - extra.lift);
    extras[row] = extra;
}
