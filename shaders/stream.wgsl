// Copies the first `call.index` words of one buffer to another, to measure the memory's bandwidth.

@group(0) @binding(3) var<storage, read> source: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> copy: array<vec4<u32>>;

@compute @workgroup_size(WORKGROUP)
fn stream(thread: Thread) {
    if item_of(thread) < call.index {
        copy[item_of(thread)] = source[item_of(thread)];
    }
}
