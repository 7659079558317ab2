// What sorting needs to know of shapes.

@group(0) @binding(18) var<storage, read> old_form_numbers: array<u32>;
@group(0) @binding(19) var<storage, read_write> form_numbers: array<u32>;

fn old_grain(old: u32) -> Grain {
    return grain_from(old_places[old], old_regions[old], old_orientations[old], old_motions[old], old_form_numbers[old]);
}

fn reach_of(old: u32) -> vec4<f32> {
    return shaped_reach(old_grain(old));
}

// For the search: each grain in the middle of its reach, with its room for a stray.
@compute @workgroup_size(WORKGROUP)
fn first_probes(thread: Thread) {
    let place = item_of(thread);
    if place >= params.grains {
        return;
    }
    var grain = old_grain(origins[place]);
    form_numbers[place] = grain.form;
    grain.position = moved(grain.position, bitcast<vec3<i32>>(reaches[place].xyz - grain.position.low));
    movers[place].solid = solid_of(grain);
    movers[place].stray = radius_of(reaches[place]) - grain.radius;
}
