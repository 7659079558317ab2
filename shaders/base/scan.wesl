// An exclusive prefix sum of the first `call.index` words of `scan_values`, in three dispatches.

import package::base::threads::{Thread, call, group_of, item_of};
import package::host::buffers::{BLOCK_TOTALS_BUFFER, SCAN_VALUES_BUFFER};
import package::host::constants::{SCAN_BLOCK, WORKGROUP};

const RUN = SCAN_BLOCK / WORKGROUP;
@group(0) @binding(SCAN_VALUES_BUFFER) var<storage, read_write> scan_values: array<u32>;
@group(0) @binding(BLOCK_TOTALS_BUFFER) var<storage, read_write> block_totals: array<u32>;
var<workgroup> partial: array<u32, WORKGROUP>;

// The sum of `own` over the lanes before this one.
fn before_lane(lane: u32, own: u32) -> u32 {
    var total = own;
    for (var stride = 1u; stride < WORKGROUP; stride *= 2u) {
        partial[lane] = total;
        workgroupBarrier();
        if lane >= stride {
            total += partial[lane - stride];
        }
        workgroupBarrier();
    }
    return total - own;
}

@compute @workgroup_size(WORKGROUP)
fn scan_blocks(thread: Thread) {
    let first = item_of(thread) * RUN;
    let end = min(first + RUN, call.index);
    var own = 0u;
    for (var index = first; index < end; index++) {
        own += scan_values[index];
    }
    var total = before_lane(thread.lane, own);
    for (var index = first; index < end; index++) {
        let value = scan_values[index];
        scan_values[index] = total;
        total += value;
    }
    if thread.lane == WORKGROUP - 1u && group_of(thread) * SCAN_BLOCK < call.index {
        block_totals[group_of(thread)] = total;
    }
}

@compute @workgroup_size(WORKGROUP)
fn scan_totals(thread: Thread) {
    let blocks = (call.index + SCAN_BLOCK - 1u) / SCAN_BLOCK;
    let run = (blocks + WORKGROUP - 1u) / WORKGROUP;
    let end = min((thread.lane + 1u) * run, blocks);
    var own = 0u;
    for (var block = thread.lane * run; block < end; block++) {
        own += block_totals[block];
    }
    var total = before_lane(thread.lane, own);
    for (var block = thread.lane * run; block < end; block++) {
        let value = block_totals[block];
        block_totals[block] = total;
        total += value;
    }
}

@compute @workgroup_size(WORKGROUP)
fn add_totals(thread: Thread) {
    let index = item_of(thread);
    if index < call.index {
        scan_values[index] += block_totals[index / SCAN_BLOCK];
    }
}
