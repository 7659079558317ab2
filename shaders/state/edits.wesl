// Finds grains of the accepted state, and writes to them, for sources and for edits by the user.

import package::base::threads::{Thread, call, item_of};
import package::host::buffers::{
    EDITED_WORDS_BUFFER, FOUND_BUFFER, FOUND_COUNT_BUFFER, STAGED_WORDS_BUFFER, WANTED_BUFFER,
};
import package::host::constants::WORKGROUP;
import package::state::grains::{is_removed, old_positions_high, old_positions_low, old_tags};

// What is wanted: the least and the greatest whole units of a box, or a sorted list of ids.
@group(0) @binding(WANTED_BUFFER) var<storage, read_write> wanted: array<u32>;
// The index in the accepted state of each grain that was found.
@group(0) @binding(FOUND_BUFFER) var<storage, read_write> found: array<u32>;
@group(0) @binding(FOUND_COUNT_BUFFER) var<storage, read_write> found_count: atomic<u32>;
// The found grains' words of one buffer, on their way to or from the host.
@group(0) @binding(STAGED_WORDS_BUFFER) var<storage, read_write> staged_words: array<u32>;
// The host binds each buffer of the accepted state in turn to this name.
@group(0) @binding(EDITED_WORDS_BUFFER) var<storage, read_write> edited_words: array<u32>;

// `call.index` is the number of grains to look through. Here and below, `call.flag` is the number of
// entries in `found`.
@compute @workgroup_size(WORKGROUP)
fn find_within(thread: Thread) {
    let grain = item_of(thread);
    if grain >= call.index || is_removed(old_tags[grain]) {
        return;
    }
    let units = bitcast<vec3<i32>>(old_positions_low[grain].xyz >> vec3(24u)) | (old_positions_high[grain].xyz << vec3(8u));
    let least = bitcast<vec3<i32>>(vec3(wanted[0], wanted[1], wanted[2]));
    let most = bitcast<vec3<i32>>(vec3(wanted[3], wanted[4], wanted[5]));
    if all(units >= least) && all(units <= most) {
        let place = atomicAdd(&found_count, 1u);
        if place < call.flag {
            found[place] = grain;
        }
    }
}

// An id that no grain has leaves its entry as it was.
@compute @workgroup_size(WORKGROUP)
fn find_ids(thread: Thread) {
    let grain = item_of(thread);
    if grain >= call.index || is_removed(old_tags[grain]) {
        return;
    }
    let id = u32(old_positions_high[grain].w);
    var low = 0u;
    for (var high = call.flag; low + 1u < high;) {
        let middle = (low + high) / 2u;
        if wanted[middle] <= id {
            low = middle;
        } else {
            high = middle;
        }
    }
    if wanted[low] == id {
        found[low] = grain;
        atomicAdd(&found_count, 1u);
    }
}

// These two copy a buffer of `call.index` words per grain, with a thread for each word.
@compute @workgroup_size(WORKGROUP)
fn fetch_found(thread: Thread) {
    let word = item_of(thread);
    if word / call.index < call.flag {
        staged_words[word] = edited_words[found[word / call.index] * call.index + word % call.index];
    }
}

@compute @workgroup_size(WORKGROUP)
fn store_found(thread: Thread) {
    let word = item_of(thread);
    if word / call.index < call.flag {
        edited_words[found[word / call.index] * call.index + word % call.index] = staged_words[word];
    }
}
