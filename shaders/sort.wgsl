// Copies the accepted grains into the order of their buckets, leaving out those that sinks took.
// Their order within a bucket is left to chance; no result depends on it.

@group(0) @binding(3) var<storage, read> old_places: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read> old_regions: array<vec4<i32>>;
@group(0) @binding(5) var<storage, read> old_motions: array<Motion>;
@group(0) @binding(6) var<storage, read> old_orientations: array<vec4<f32>>;
@group(0) @binding(7) var<storage, read> old_tags: array<u32>;
@group(0) @binding(8) var<storage, read_write> buckets: array<atomic<u32>>;
// Each old grain's bucket and its rank there.
@group(0) @binding(9) var<storage, read_write> bins: array<vec2<u32>>;
@group(0) @binding(10) var<storage, read_write> unsorted_reaches: array<vec4<u32>>;
@group(0) @binding(11) var<storage, read_write> places: array<vec4<u32>>;
@group(0) @binding(12) var<storage, read_write> regions: array<vec4<i32>>;
@group(0) @binding(13) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(14) var<storage, read_write> orientations: array<vec4<f32>>;
@group(0) @binding(15) var<storage, read_write> tags: array<u32>;
// Laid out as a place is.
@group(0) @binding(16) var<storage, read_write> reaches: array<vec4<u32>>;
@group(0) @binding(17) var<storage, read_write> origins: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn bin(thread: Thread) {
    let old = item_of(thread);
    if old >= params.old_grains || is_sunk(old_tags[old]) {
        return;
    }
    let place = old_places[old];
    let ball = reach_of(old);
    let centre = moved(point_of(place, old_regions[old]), quanta(ball.xyz));
    let level = level_for(ball.w);
    let key = bucket(level, centre);
    bins[old] = vec2(key, atomicAdd(&buckets[key], 1u));
    unsorted_reaches[old] = vec4(centre.low, bitcast<u32>(ball.w));
    if (atomicLoad(&status.levels) & (1u << level)) == 0u {
        atomicOr(&status.levels, 1u << level);
    }
}

@compute @workgroup_size(WORKGROUP)
fn reorder(thread: Thread) {
    let old = item_of(thread);
    if old >= params.old_grains || is_sunk(old_tags[old]) {
        return;
    }
    let grain = atomicLoad(&buckets[bins[old].x]) + bins[old].y;
    places[grain] = old_places[old];
    regions[grain] = old_regions[old];
    motions[grain] = old_motions[old];
    orientations[grain] = old_orientations[old];
    tags[grain] = old_tags[old];
    reaches[grain] = unsorted_reaches[old];
    origins[grain] = old;
}
