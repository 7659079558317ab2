// Capsules that grow and divide.

import package::base::params::params;
import package::base::point::{moved, quanta};
import package::physics::collision::solid::{Form, Grain, form_of, grows};
import package::physics::dynamics::medium::pivots;
import package::physics::dynamics::rotation::axes_of;

// An integer hash. It is a bijection, and maps only zero to zero.
fn scrambled(word: u32) -> u32 {
    var bits = (word ^ (word >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// The increase of an outer radius in `seconds`.
fn grown(form: Form, radius: f32, seconds: f32) -> f32 {
    let x = form.growth.x * seconds;
    return radius * x * (1.0 + x * (0.5 + x / 6.0));
}

fn is_ripe(grain: Grain) -> bool {
    return grows(form_of(grain)) && grain.radius >= form_of(grain).growth.y;
}

// The capsule after growth or division to a new outer radius, at the same density.
fn grain_of_radius(grain: Grain, radius: f32) -> Grain {
    let caps = form_of(grain).inner / 3.0;
    var it = grain;
    it.radius = radius;
    it.inverse_mass *= (grain.radius - caps) / (radius - caps);
    return it;
}

// One half of a divided cell. `side` is 0 or 1.
fn daughter(mother: Grain, first_id: u32, side: u32) -> Grain {
    var it = grain_of_radius(mother, 0.5 * mother.radius);
    it.position = moved(mother.position, quanta(axes_of(mother.orientation)[2] * (it.radius * (2.0 * f32(side) - 1.0))));
    it.spin *= 0.5;
    it.id = first_id + side;
    return it;
}

// The random rotation that a daughter cell attempts in its first step. Contacts resist it, so it
// causes no overlap.
fn birth_turn(grain: Grain, is_newborn: bool) -> vec3<f32> {
    if !is_newborn {
        return vec3(0.0);
    }
    let bits = scrambled(scrambled(params.medium.seed) ^ grain.id);
    let draws = vec2<f32>(vec2(bits & 0xffffu, bits >> 16u)) / 32767.5 - 1.0;
    return (axes_of(grain.orientation) * vec3(draws, 0.0)) * pivots() * form_of(grain).growth.z;
}
