// A search that keeps only the least separation.

var<private> deepest: Found;

fn offer(found: Found) {
    if found.gap < deepest.gap {
        deepest = found;
    }
}

// Whether the separation is below `limit`; then `deepest` has it.
fn find_deepest(seed: vec3<f32>, limit: f32) -> bool {
    deepest.gap = limit;
    _ = search_meeting(seed, limit);
    return deepest.gap < limit;
}
