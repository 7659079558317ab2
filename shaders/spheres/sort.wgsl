// What sorting needs to know of spheres.

@group(0) @binding(18) var<storage, read_write> probes: array<vec4<f32>>;

fn reach_of(old: u32) -> vec4<f32> {
    return reach(old_motions[old].velocity, radius_of(old_places[old]));
}

@compute @workgroup_size(WORKGROUP)
fn first_probes(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        probes[grain] = probe(motions[grain].velocity, radius_of(places[grain]));
    }
}
