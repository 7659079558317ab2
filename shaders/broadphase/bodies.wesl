// Lists the pairs that a body collider forms with a wall or another body.

import package::base::ids::{is_body, owner_of};
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::candidates::{candidates, degree_counters};
import package::host::buffers::BODY_PAIRS_BUFFER;
import package::host::constants::WORKGROUP;
import package::host::variant::HAS_WALL_SLOTS;
@if(shapes) import package::broadphase::search_shapes::could_touch;
@else import package::broadphase::search_spheres::could_touch;

@group(0) @binding(BODY_PAIRS_BUFFER) var<storage, read_write> body_pairs: array<vec2<u32>>;

// Counts the pairs that could touch. With `call.flag`, lists them after the grains' pairs.
@compute @workgroup_size(WORKGROUP)
fn find_body_pairs(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= params.body_pairs || !could_touch(body_pairs[item]) {
        return;
    }
    if call.flag == 0u {
        atomicAdd(&status.listed_body_pairs, 1u);
        return;
    }
    let ends = body_pairs[item];
    candidates[status.pairs - atomicSub(&status.listed_body_pairs, 1u)] = ends;
    atomicAdd(&degree_counters[owner_of(ends.x)], 1u);
    if is_body(ends.y) {
        atomicAdd(&degree_counters[owner_of(ends.y)], 1u);
    } else if HAS_WALL_SLOTS {
        atomicAdd(&status.sub_bodies, 1u);
    }
}
