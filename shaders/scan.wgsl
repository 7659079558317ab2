// Turns the first `call.index` of `values` into the sums of those before each, in three dispatches.

@group(0) @binding(3) var<storage, read_write> values: array<u32>;
@group(0) @binding(4) var<storage, read_write> block_totals: array<u32>;

const RUN = SCAN_BLOCK / WORKGROUP;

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
        own += values[index];
    }
    var total = before_lane(thread.lane, own);
    for (var index = first; index < end; index++) {
        let value = values[index];
        values[index] = total;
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
        values[index] += block_totals[index / SCAN_BLOCK];
    }
}
