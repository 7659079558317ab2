// Sorts the accepted grains by their bucket in the spatial hash, leaving out those that sinks have
// removed. The order within a bucket is arbitrary, and no result depends on it.

import package::base::params::params;
import package::base::point::{moved, point_of, quanta};
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::order::{bucket_counters, origins, swept_spheres};
import package::host::buffers::{
    BINS_BUFFER, SORTED_WORDS_BUFFER, UNSORTED_SWEPT_SPHERES_BUFFER, UNSORTED_WORDS_BUFFER,
};
import package::host::constants::WORKGROUP;
import package::physics::collision::grid::{bucket, level_for};
import package::state::grains::{is_removed, old_positions_high, old_positions_low, old_tags};
@if(shapes) import package::broadphase::sort_shapes::swept_sphere_of;
@else import package::broadphase::sort_spheres::swept_sphere_of;

// Each accepted grain's bucket, and its rank within the bucket.
@group(0) @binding(BINS_BUFFER) var<storage, read_write> bins: array<vec2<u32>>;
@group(0) @binding(UNSORTED_SWEPT_SPHERES_BUFFER) var<storage, read_write> unsorted_swept_spheres: array<vec4<u32>>;
// The host binds each grain buffer in turn to these two names.
@group(0) @binding(UNSORTED_WORDS_BUFFER) var<storage, read_write> unsorted_words: array<u32>;
@group(0) @binding(SORTED_WORDS_BUFFER) var<storage, read_write> sorted_words: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn bin_grains(thread: Thread) {
    let old = item_of(thread);
    if old >= params.old_grains || is_removed(old_tags[old]) {
        return;
    }
    let place = old_positions_low[old];
    let ball = swept_sphere_of(old);
    let centre = moved(point_of(place, old_positions_high[old]), quanta(ball.xyz));
    let level = level_for(ball.w);
    let key = bucket(level, centre);
    bins[old] = vec2(key, atomicAdd(&bucket_counters[key], 1u));
    unsorted_swept_spheres[old] = vec4(centre.low, bitcast<u32>(ball.w));
    if (atomicLoad(&status.levels) & (1u << level)) == 0u {
        atomicOr(&status.levels, 1u << level);
    }
}

@compute @workgroup_size(WORKGROUP)
fn rank_grains(thread: Thread) {
    let old = item_of(thread);
    if old >= params.old_grains || is_removed(old_tags[old]) {
        return;
    }
    let grain = atomicLoad(&bucket_counters[bins[old].x]) + bins[old].y;
    swept_spheres[grain] = unsorted_swept_spheres[old];
    origins[grain] = old;
}

// Copies a buffer of `call.index` words per grain into the new order, with a thread for each word.
@compute @workgroup_size(WORKGROUP)
fn sort_words(thread: Thread) {
    let word = item_of(thread);
    let grain = word / call.index;
    if grain < params.grains {
        sorted_words[word] = unsorted_words[origins[grain] * call.index + word % call.index];
    }
}
