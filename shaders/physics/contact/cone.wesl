// Projection onto the friction cone, which solves one contact between spheres exactly.

import package::host::constants::TINY;

// Projects the sticking impulse onto the friction cone. Returns the tangential part, with the
// normal part in `w`. In the relaxed law's metric, tangential impulses have `weight`.
fn project(normal: f32, tangential: vec3<f32>, mu: f32, relaxed: bool, weight: f32) -> vec4<f32> {
    let slip = length(tangential);
    var pressure = max(normal, 0.0);
    if relaxed {
        let lean = mu * weight;
        pressure = max(pressure, (lean * slip + normal) / (lean * mu + 1.0));
    }
    return vec4(tangential * min(mu * pressure / max(slip, TINY), 1.0), pressure);
}
