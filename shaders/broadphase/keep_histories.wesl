// Copies the histories of an accepted epoch's pairs to the `known_` buffers, in any order, so that
// the next epoch can overwrite the pair lists. Pairs without a history are dropped.

import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::pairs::{
    ends_of, firsts, histories, matters, pair_at, pair_constants, rolling_histories,
};
import package::host::constants::WORKGROUP;
import package::host::variant::{HAS_LAWS, HAS_SHAPES};
import package::state::histories::{
    known_allowances, known_firsts, known_histories, known_pairs, known_rolling_histories,
};

var<workgroup> kept_pairs: atomic<u32>;
var<workgroup> known_end: u32;

// Fills the buffers from the end, counting down from the total that `count_contacts` found.
@compute @workgroup_size(WORKGROUP)
fn keep_histories(thread: Thread) {
    let item = item_of(thread);
    var rank = 0u;
    if item < status.padded_pairs && matters(pair_at(item), histories[item], pair_constants[item]) {
        rank = atomicAdd(&kept_pairs, 1u) + 1u;
    }
    workgroupBarrier();
    if thread.lane == 0u && atomicLoad(&kept_pairs) > 0u {
        known_end = atomicSub(&status.known, atomicLoad(&kept_pairs));
    }
    workgroupBarrier();
    if rank == 0u {
        return;
    }
    let known = known_end - rank;
    known_pairs[known] = ends_of(item);
    known_histories[known] = histories[item];
    known_allowances[known] = pair_constants[item].x;
    if HAS_LAWS {
        known_rolling_histories[known] = rolling_histories[item];
    }
    if HAS_SHAPES {
        known_firsts[known] = firsts[item];
    }
}
