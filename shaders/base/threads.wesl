// Which item a thread works on, and the arguments of its dispatch.

import package::host::constants::{GRID_WIDTH, WORKGROUP};

// The arguments of one dispatch. Each kernel says what they mean to it.
struct Call {
    index: u32,
    flag: u32,
    beta: f32,
}

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

var<immediate> call: Call;

// Dispatches are two-dimensional, since one dimension holds only 65,535 workgroups.
fn group_of(thread: Thread) -> u32 {
    return thread.group.y * GRID_WIDTH + thread.group.x;
}

fn item_of(thread: Thread) -> u32 {
    return group_of(thread) * WORKGROUP + thread.lane;
}
