// What sorting leaves for the later stages.

import package::host::buffers::{BUCKETS_BUFFER, ORIGINS_BUFFER, SWEPT_SPHERES_BUFFER};

@group(0) @binding(BUCKETS_BUFFER) var<storage, read_write> bucket_counters: array<atomic<u32>>;
// Laid out as a place is.
@group(0) @binding(SWEPT_SPHERES_BUFFER) var<storage, read_write> swept_spheres: array<vec4<u32>>;
@group(0) @binding(ORIGINS_BUFFER) var<storage, read_write> origins: array<u32>;
@group(0) @binding(BUCKETS_BUFFER) var<storage, read_write> buckets: array<u32>;
