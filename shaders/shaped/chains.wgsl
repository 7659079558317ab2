// Among shapes, a pair has a chain of touches, and each touch has the row of its number. Touches are
// stored as they come; only the order within a chain has a say in a result.

struct Touch {
    at: vec3<f32>,
    radius: f32,
    // The friction force and the mean load.
    history: vec4<f32>,
    feature: u32,
    next: u32,
    // While the pair is searched, the gap; then the one that the row foresees without motion.
    gap: f32,
    padding: u32,
}

@group(0) @binding(45) var<storage, read_write> firsts: array<u32>;
@group(0) @binding(46) var<storage, read_write> touches: array<Touch>;
@group(0) @binding(47) var<storage, read_write> levers: array<Lever>;

fn is_row(row: u32) -> bool {
    return row < status.refinement.rows;
}

fn first_row(pair: u32) -> u32 {
    return firsts[pair];
}

fn next_row(row: u32) -> u32 {
    return touches[row].next;
}

fn ball_of(touch: Touch) -> Ball {
    return Ball(touch.at, touch.radius, touch.feature);
}

// How fast the solve has a row's gap grow.
fn opening_of(row: u32, ends: Ends) -> f32 {
    return speeds_of(levers[row], row_frame(row_normals[row].xyz), ends).x;
}

fn row_velocity(row: u32, ends: Ends) -> vec3<f32> {
    let frame = row_frame(row_normals[row].xyz);
    return frame * speeds_of(levers[row], frame, ends);
}

fn apply_row(row: u32, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let frame = row_frame(row_normals[row].xyz);
    push(levers[row], frame, impulse * frame, ends);
}

fn update_row(row: u32, mu: f32, impulse: vec3<f32>, damping: f32, ends: ptr<function, Ends>) -> vec3<f32> {
    return update_levered(levers[row], row_normals[row], mu, impulse, damping, ends);
}
