// Keeps of an accepted epoch's pairs only those that remember something, in any order. The lists
// that the next epoch makes can then take the place of its own.

@group(0) @binding(4) var<storage, read> histories: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read> terms: array<vec2<f32>>;
@group(0) @binding(6) var<storage, read> holds: array<vec4<f32>>;
@group(0) @binding(7) var<storage, read> firsts: array<u32>;
@group(0) @binding(8) var<storage, read_write> known_pairs: array<vec2<u32>>;
@group(0) @binding(9) var<storage, read_write> known_histories: array<vec4<f32>>;
@group(0) @binding(10) var<storage, read_write> known_allowances: array<f32>;
@group(0) @binding(11) var<storage, read_write> known_holds: array<vec4<f32>>;
@group(0) @binding(12) var<storage, read_write> known_firsts: array<u32>;

var<workgroup> kept: atomic<u32>;
var<workgroup> end: u32;

// It counts down from the number that `count_contacts` found.
@compute @workgroup_size(WORKGROUP)
fn memorise(thread: Thread) {
    let item = item_of(thread);
    var rank = 0u;
    if item < status.padded_pairs && matters(pair_at(item), histories[item], terms[item]) {
        rank = atomicAdd(&kept, 1u) + 1u;
    }
    workgroupBarrier();
    if thread.lane == 0u && atomicLoad(&kept) > 0u {
        end = atomicSub(&status.known, atomicLoad(&kept));
    }
    workgroupBarrier();
    if rank == 0u {
        return;
    }
    let known = end - rank;
    known_pairs[known] = ends_of(item);
    known_histories[known] = histories[item];
    known_allowances[known] = terms[item].x;
    if HAS_LAWS {
        known_holds[known] = holds[item];
    }
    if HAS_SHAPES {
        known_firsts[known] = firsts[item];
    }
}
