// The materials, and the contact law of each pair of them.

import package::base::ids::{body_of, is_body_collider, is_grain, surface_of};
import package::base::params::params;
import package::host::buffers::{FRICTIONS_BUFFER, LAWS_BUFFER, MATERIAL_PROPERTIES_BUFFER};
import package::state::grains::{material_of, tags};
import package::state::solids::surfaces;

// For each pair of materials: the friction coefficient, the modulus, the damping and the conduction.
@group(0) @binding(FRICTIONS_BUFFER) var<storage, read_write> frictions: array<vec4<f32>>;
// For each pair of materials: restitution, rolling and spinning resistance, and cohesion.
@group(0) @binding(LAWS_BUFFER) var<storage, read_write> laws: array<vec4<f32>>;

// The fields are those of `Material` in `src/model/material.rs`. The group is `NO_ROW` if it has none.
struct Material {
    bulk: f32,
    group: u32,
    passes: u32,
    heat_capacity: f32,
    heating: f32,
}

@group(0) @binding(MATERIAL_PROPERTIES_BUFFER) var<storage, read_write> material_properties: array<Material>;

fn material_at(end: u32) -> u32 {
    if is_grain(end) {
        return material_of(tags[end]);
    }
    return surfaces[select(surface_of(end), params.walls + body_of(end), is_body_collider(end))].material;
}

// The index of a pair's two materials in `frictions` and `laws`.
fn pairing(ends: vec2<u32>) -> u32 {
    return material_at(ends.x) * params.materials + material_at(ends.y);
}
