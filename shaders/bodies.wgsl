// Lists the pairs of the bodies' markers.

@group(0) @binding(3) var<storage, read> marker_pairs: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read_write> found: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read_write> degrees: array<atomic<u32>>;

// Counts those that could touch; with `call.flag`, lists them after the pairs that the search found.
@compute @workgroup_size(WORKGROUP)
fn list_markers(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= params.marker_pairs || !could_touch(marker_pairs[item]) {
        return;
    }
    if call.flag == 0u {
        atomicAdd(&status.markers, 1u);
        return;
    }
    let ends = marker_pairs[item];
    found[status.pairs - atomicSub(&status.markers, 1u)] = ends;
    atomicAdd(&degrees[owner_of(ends.x)], 1u);
    if is_body(ends.y) {
        atomicAdd(&degrees[owner_of(ends.y)], 1u);
    } else if HAS_WALL_SLOTS {
        atomicAdd(&status.copies, 1u);
    }
}
