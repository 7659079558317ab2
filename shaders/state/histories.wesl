// The contact histories of the accepted state, in no particular order. A pair that has one is
// called known. These buffers mirror those of `broadphase/pairs.wesl`.

import package::host::buffers::{
    KNOWN_ALLOWANCES_BUFFER, KNOWN_FIRSTS_BUFFER, KNOWN_HISTORIES_BUFFER, KNOWN_PAIRS_BUFFER,
    KNOWN_ROLLING_HISTORIES_BUFFER,
};

@group(0) @binding(KNOWN_PAIRS_BUFFER) var<storage, read_write> known_pairs: array<vec2<u32>>;
@group(0) @binding(KNOWN_HISTORIES_BUFFER) var<storage, read_write> known_histories: array<vec4<f32>>;
@group(0) @binding(KNOWN_ALLOWANCES_BUFFER) var<storage, read_write> known_allowances: array<f32>;
@group(0) @binding(KNOWN_ROLLING_HISTORIES_BUFFER) var<storage, read_write> known_rolling_histories: array<vec4<f32>>;
@group(0) @binding(KNOWN_FIRSTS_BUFFER) var<storage, read_write> known_firsts: array<u32>;
