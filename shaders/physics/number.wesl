// Small arithmetic helpers that WGSL lacks.

fn highest_of(parts: vec3<f32>) -> f32 {
    return max(parts.x, max(parts.y, parts.z));
}

fn sign_of(value: f32) -> f32 {
    return select(1.0, -1.0, value < 0.0);
}

fn across(vector: vec3<f32>, unit: vec3<f32>) -> vec3<f32> {
    return vector - unit * dot(vector, unit);
}

// Comparisons cannot be trusted to find NaN under fast math.
fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
}
