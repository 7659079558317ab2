// The results of sorting the grains, which later stages read.

import package::host::buffers::{BUCKETS_BUFFER, ORIGINS_BUFFER, SWEPT_SPHERES_BUFFER};

@group(0) @binding(BUCKETS_BUFFER) var<storage, read_write> bucket_counters: array<atomic<u32>>;
// Each grain's swept sphere: the low words of its centre (xyz) and the bits of its radius (w).
@group(0) @binding(SWEPT_SPHERES_BUFFER) var<storage, read_write> swept_spheres: array<vec4<u32>>;
// Each sorted grain's index in the accepted state.
@group(0) @binding(ORIGINS_BUFFER) var<storage, read_write> origins: array<u32>;
// The index of the first sorted grain in each bucket of the spatial hash.
@group(0) @binding(BUCKETS_BUFFER) var<storage, read_write> buckets: array<u32>;
