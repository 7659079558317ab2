// Copies the first `call.index` items of one buffer to another, to measure memory bandwidth.

import package::base::threads::{Thread, call, item_of};
import package::host::buffers::{COPY_SOURCE_BUFFER, COPY_TARGET_BUFFER};
import package::host::constants::WORKGROUP;

@group(0) @binding(COPY_SOURCE_BUFFER) var<storage, read_write> copy_source: array<vec4<u32>>;
@group(0) @binding(COPY_TARGET_BUFFER) var<storage, read_write> copy_target: array<vec4<u32>>;

@compute @workgroup_size(WORKGROUP)
fn copy_words(thread: Thread) {
    if item_of(thread) < call.index {
        copy_target[item_of(thread)] = copy_source[item_of(thread)];
    }
}
