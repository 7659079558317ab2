// Points each pair at the chain that it had in the accepted state.

@group(0) @binding(17) var<storage, read> known_firsts: array<u32>;
@group(0) @binding(18) var<storage, read_write> firsts: array<u32>;
@group(0) @binding(19) var<storage, read_write> seeds: array<vec4<f32>>;

@compute @workgroup_size(WORKGROUP)
fn recall_chains(thread: Thread) {
    let item = item_of(thread);
    if item >= status.padded_pairs {
        return;
    }
    let ends = ends_of(item);
    firsts[item] = NO_ROW;
    seeds[item] = vec4(0.0);
    if ends.x != ends.y && old_pair_of(ends) != 0u {
        firsts[item] = known_firsts[old_pair_of(ends) - 1u];
    }
}
