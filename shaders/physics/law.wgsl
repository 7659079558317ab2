// Restitution, cohesion, and resistance to rolling and spinning. A hold is a torque, followed by
// the speed at which the gap closed in the last step.

struct Terms {
    hold: vec4<f32>,
    restitution: f32,
    arms: vec2<f32>,
    cohesion: f32,
}

// What a row has for these laws through a step.
struct Extra {
    lift: f32,
    most: f32,
    pull: f32,
    approach: f32,
    // The results of the last sweep and of the one before, each with one of the arms.
    twist: vec3<f32>,
    rolling: f32,
    older: vec3<f32>,
    spinning: f32,
    axles: Axles,
}

@group(0) @binding(48) var<storage, read_write> extras: array<Extra>;

// `law` holds the restitution, the two resistances and the cohesion.
fn terms_of(law: vec4<f32>, radii: vec2<f32>, hold: vec4<f32>) -> Terms {
    let reduced = 1.0 / (1.0 / radii.x + 1.0 / radii.y);
    return Terms(hold, law.x, law.yz * reduced, law.w * reduced);
}

// `row` is the normal and the bias, and `opening` the rate at which the gap would grow without any impulse.
fn extra_of(terms: Terms, row: vec4<f32>, opening: f32, ends: Ends, axles: Axles) -> Extra {
    let allowed = row.w;
    let owed = terms.hold.w;
    let lift = select(0.0, max(terms.restitution * owed + allowed, 0.0), owed > 0.0);
    let most = (terms.restitution * owed + owed) / max(ends.a.inverse_mass, ends.b.inverse_mass);
    let pull = select(0.0, terms.cohesion * params.seconds, allowed * params.seconds < CLING * params.least_radius);
    let gained = select(-dot(params.gravity * params.seconds, row.xyz), 0.0, ends.b.inverse_mass > 0.0);
    let early = max(allowed, 0.0) / max(-opening, params.bounce_speed) - 0.5;
    let speed = max(gained * (early - 0.5 / max(terms.restitution, LEAST_RESTITUTION)) - opening, 0.0);
    let strikes = owed == 0.0 && terms.restitution > 0.0 && opening < -max(allowed, params.bounce_speed);
    let twist = terms.hold.xyz * (params.seconds * params.warmth);
    return Extra(lift, most, pull, select(0.0, speed, strikes), twist, terms.arms.x, twist, terms.arms.y, axles);
}

fn bounce_of(row: u32) -> vec2<f32> {
    if HAS_LAWS {
        return vec2(extras[row].lift, extras[row].most);
    }
    return vec2(0.0);
}

// What a row gives its first end, cohesion included.
fn net_impulse(row: u32, impulse: vec3<f32>) -> vec3<f32> {
    if HAS_LAWS {
        return impulse - row_normals[row].xyz * extras[row].pull;
    }
    return impulse;
}

fn twist_of(row: u32) -> vec3<f32> {
    if HAS_RESISTANCE {
        return extras[row].twist;
    }
    return vec3(0.0);
}

fn held(row: u32, torque: vec3<f32>, impulse: vec3<f32>, weight: f32) -> vec4<f32> {
    let hold = vec4(torque + (twist_of(row) / params.seconds - torque) * weight, extras[row].approach);
    return select(hold, vec4(0.0), dot(impulse, row_normals[row].xyz) / params.seconds < TINY);
}

// Follows the update that gave the row `impulse`. With `call.flag`, it goes on from this sweep's result.
fn resist(row: u32, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let it = extras[row];
    let twist = it.twist + (it.twist - it.older) * call.beta;
    if call.flag == 0u {
        extras[row].older = it.twist;
    }
    let normal = row_normals[row].xyz;
    let answer = turning_between(it.axles, *ends);
    let aim = twist - answer.xyz / max(answer.w, TINY);
    let pressure = max(dot(impulse, normal), 0.0);
    let rolling = across(aim, normal);
    let kept = min(it.rolling * pressure / max(length(rolling), TINY), 1.0);
    let solved = rolling * kept + normal * clamp(dot(aim, normal), -it.spinning * pressure, it.spinning * pressure);
    apply_twist(it.axles, solved - twist, ends);
    extras[row].twist = solved;
}
