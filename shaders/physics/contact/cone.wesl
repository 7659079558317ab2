// The exact solution of one contact between spheres.

import package::host::constants::TINY;

// Brings the impulse that would stop a contact dead into the friction cone. Returns its
// tangential part and then its normal part. To the relaxed law, tangential impulses have `weight`.
fn project(normal: f32, tangential: vec3<f32>, mu: f32, relaxed: bool, weight: f32) -> vec4<f32> {
    let slip = length(tangential);
    var pressure = max(normal, 0.0);
    if relaxed {
        let lean = mu * weight;
        pressure = max(pressure, (lean * slip + normal) / (lean * mu + 1.0));
    }
    return vec4(tangential * min(mu * pressure / max(slip, TINY), 1.0), pressure);
}
