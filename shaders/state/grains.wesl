// The buffers of the grains. An epoch reads the accepted state, whose names begin with `old_`, and
// writes a working state.

import package::host::buffers::{
    ACCEPTED, FORM_NUMBERS_BUFFER, MOTIONS_BUFFER, ORIENTATIONS_BUFFER, POSITIONS_HIGH_BUFFER,
    POSITIONS_LOW_BUFFER, TAGS_BUFFER,
};
import package::host::constants::{FIXED_BELOW, FIXING};
import package::host::variant::HAS_FIXED_GRAINS;
import package::physics::dynamics::motion::Motion;

// The low words of each position, and the radius.
@group(0) @binding(POSITIONS_LOW_BUFFER) var<storage, read_write> positions_low: array<vec4<u32>>;
// The high words of each position, and the id.
@group(0) @binding(POSITIONS_HIGH_BUFFER) var<storage, read_write> positions_high: array<vec4<i32>>;
// The motion of each slot. It is coherent because lanes read each other's writes after a barrier.
@group(0) @binding(MOTIONS_BUFFER) @coherent var<storage, read_write> motions: array<Motion>;
@group(0) @binding(ORIENTATIONS_BUFFER) var<storage, read_write> orientations: array<vec4<f32>>;
@group(0) @binding(TAGS_BUFFER) var<storage, read_write> tags: array<u32>;
// The index of each grain's form. Only a scene with shapes has this buffer.
@group(0) @binding(FORM_NUMBERS_BUFFER) var<storage, read_write> form_numbers: array<u32>;
@group(0) @binding(ACCEPTED + POSITIONS_LOW_BUFFER) var<storage, read_write> old_positions_low: array<vec4<u32>>;
@group(0) @binding(ACCEPTED + POSITIONS_HIGH_BUFFER) var<storage, read_write> old_positions_high: array<vec4<i32>>;
@group(0) @binding(ACCEPTED + MOTIONS_BUFFER) var<storage, read_write> old_motions: array<Motion>;
@group(0) @binding(ACCEPTED + ORIENTATIONS_BUFFER) var<storage, read_write> old_orientations: array<vec4<f32>>;
@group(0) @binding(ACCEPTED + TAGS_BUFFER) var<storage, read_write> old_tags: array<u32>;
@group(0) @binding(ACCEPTED + FORM_NUMBERS_BUFFER) var<storage, read_write> old_form_numbers: array<u32>;

// A tag's low 16 bits are the grain's material. The high bits are zero, or one more than the number
// of the sink that removed the grain.
fn material_of(tag: u32) -> u32 {
    return tag & 0xffffu;
}

fn is_removed(tag: u32) -> bool {
    return tag > 0xffffu;
}

fn is_fixed(inverse_mass: f32) -> bool {
    return HAS_FIXED_GRAINS && inverse_mass < FIXED_BELOW;
}

// The true mass of a grain with this inverse mass.
fn grain_mass(inverse_mass: f32) -> f32 {
    return select(1.0, FIXING, is_fixed(inverse_mass)) / inverse_mass;
}
