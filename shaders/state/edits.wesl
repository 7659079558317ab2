// Finds grains of the accepted state, and writes to them, for sources and for edits by the user.

import package::base::ids::is_grain;
import package::base::threads::{Thread, call, item_of};
import package::host::buffers::{
    EDITED_WORDS_BUFFER, FOUND_BUFFER, FOUND_COUNT_BUFFER, STAGED_WORDS_BUFFER, WANTED_BUFFER,
};
import package::host::constants::{NO_ROW, WORKGROUP};
import package::host::variant::{COLUMN_COUNT, HALO_COPY_COLUMN};
import package::state::columns::old_columns;
import package::state::grains::{is_removed, old_positions_high, old_positions_low, old_tags};
import package::state::histories::known_pairs;

// What is wanted: the least and the greatest whole units of a box, or a sorted list of ids.
@group(0) @binding(WANTED_BUFFER) var<storage, read_write> wanted: array<u32>;
// The index in the accepted state of each grain that was found.
@group(0) @binding(FOUND_BUFFER) var<storage, read_write> found: array<u32>;
@group(0) @binding(FOUND_COUNT_BUFFER) var<storage, read_write> found_count: atomic<u32>;
// The found grains' words of one buffer, on their way to or from the host.
@group(0) @binding(STAGED_WORDS_BUFFER) var<storage, read_write> staged_words: array<u32>;
// The host binds each buffer of the accepted state in turn to this name.
@group(0) @binding(EDITED_WORDS_BUFFER) var<storage, read_write> edited_words: array<u32>;

fn is_within(grain: u32) -> bool {
    let units = bitcast<vec3<i32>>(old_positions_low[grain].xyz >> vec3(24u)) | (old_positions_high[grain].xyz << vec3(8u));
    let least = bitcast<vec3<i32>>(vec3(wanted[0], wanted[1], wanted[2]));
    let most = bitcast<vec3<i32>>(vec3(wanted[3], wanted[4], wanted[5]));
    return all(units >= least) && all(units <= most);
}

// The index among the `call.flag` wanted ids of a grain's, or `NO_ROW`.
fn index_of(grain: u32) -> u32 {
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
    return select(NO_ROW, low, wanted[low] == id && !is_removed(old_tags[grain]));
}

// In the kernels that find, `call.index` is the number of items to look through.
@compute @workgroup_size(WORKGROUP)
fn find_within(thread: Thread) {
    let grain = item_of(thread);
    if grain < call.index && !is_removed(old_tags[grain]) && is_within(grain) {
        found[atomicAdd(&found_count, 1u)] = grain;
    }
}

// Finds the grains outside the box, and those in the halo.
@compute @workgroup_size(WORKGROUP)
fn find_rim(thread: Thread) {
    let grain = item_of(thread);
    if grain >= call.index || is_removed(old_tags[grain]) || HALO_COPY_COLUMN >= COLUMN_COUNT {
        return;
    }
    if !is_within(grain) || old_columns[grain * COLUMN_COUNT + min(HALO_COPY_COLUMN, COLUMN_COUNT)] != 0.0 {
        found[atomicAdd(&found_count, 1u)] = grain;
    }
}

// An id that no grain has leaves its entry as it was.
@compute @workgroup_size(WORKGROUP)
fn find_ids(thread: Thread) {
    let grain = item_of(thread);
    if grain < call.index && index_of(grain) != NO_ROW {
        found[index_of(grain)] = grain;
        atomicAdd(&found_count, 1u);
    }
}

// Finds the known pairs whose first end has a wanted id.
@compute @workgroup_size(WORKGROUP)
fn find_histories(thread: Thread) {
    let known = item_of(thread);
    if known < call.index && is_grain(known_pairs[known].x) && index_of(known_pairs[known].x) != NO_ROW {
        found[atomicAdd(&found_count, 1u)] = known;
    }
}

// These two copy `call.index` words for each of the `call.flag` entries in `found`, with a thread for
// each word.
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
