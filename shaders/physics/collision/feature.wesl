// Feature ids on a mesh. One ball can touch several facets, so its id also packs the facet's
// normal, in eight bits for each axis.

import package::host::constants::{ALIKE, MOST_MEMBERS};

fn normal_in(feature: u32) -> vec3<f32> {
    return normalize(vec3<f32>((vec3(feature / MOST_MEMBERS) >> vec3(0u, 8u, 16u)) & vec3(255u)) - 128.0);
}

fn with_normal(feature: u32, normal: vec3<f32>) -> u32 {
    let code = vec3<u32>(normal * 127.0 + 128.5);
    return feature % MOST_MEMBERS + MOST_MEMBERS * (code.x | (code.y << 8u) | (code.z << 16u));
}

fn face_alike(a: u32, b: u32) -> bool {
    return a % MOST_MEMBERS == b % MOST_MEMBERS && dot(normal_in(a), normal_in(b)) > ALIKE;
}
