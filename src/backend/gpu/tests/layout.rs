//! Tests that the host's structs are laid out as those of the parsed shaders are.

use crate::backend::gpu::shaders::layout::{Phase, Tile};
use std::mem::offset_of;

use encase::ShaderType;
use glam::{IVec3, Mat3, UVec2, UVec3, Vec3, Vec4};
use wgpu::naga::TypeInner;

use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::{
    Body, COLLIDER_BYTES, Call, Convergence, ConvergenceMonitor, Coupling, FACTOR_BYTES, Fluid,
    Form, Gauge, JACOBIAN_BYTES, JOINT_ROWS_BYTES, Joint, JointStatus, LAW_ROW_BYTES, Level,
    ManifoldPoint, Material, Medium, Motion, Params, Part, Refinement, SolverOptions, Span, Status,
    Surface, Zone,
};
use crate::backend::gpu::shaders::linker::link;

/// The size of a struct in the shaders, and the name and offset of each member.
fn shader_layout(name: &str) -> (usize, Vec<(String, usize)>) {
    let linked: Vec<_> = Kernel::family(true).map(|kernel| link(kernel, true).unwrap()).collect();
    let mut types = linked.iter().flat_map(|it| it.module.types.iter());
    let found = types.find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
    let TypeInner::Struct { members, span } = &found.1.inner else { panic!("{name} is no struct") };
    (
        *span as usize,
        members.iter().map(|it| (it.name.clone().unwrap(), it.offset as usize)).collect(),
    )
}

#[test]
fn storage_structs_are_laid_out_as_the_shaders_have_them() {
    macro_rules! check {
        ($name:ident { $($field:ident),* }) => {
            let fields = vec![$((stringify!($field).to_owned(), offset_of!($name, $field))),*];
            assert_eq!((size_of::<$name>(), fields), shader_layout(stringify!($name)));
        };
    }
    check!(Call { index, flag, beta });
    check!(Span { start, rows, first_pair, pairs });
    check!(Tile { first_pair, pairs, rows, first_member, members, padding });
    check!(Coupling { first, second, softness });
    check!(Motion { velocity, inverse_mass, spin, share });
    check!(Surface {
        anchor_low,
        kind,
        anchor_high,
        material,
        vector,
        wall,
        segment,
        turn,
        velocity,
        path,
        spin,
        angle,
        belt,
        ignored,
        from_pivot,
        temperature
    });
    check!(Material { bulk, group, passes, heat_capacity, heating });
    check!(Zone { anchor_low, kind, anchor_high, number, near, far });
    check!(Gauge { zone, direction, level, counts, kind, wall, first_triangle, first, stride });
    check!(Body {
        low,
        room,
        high,
        inverse_mass,
        orientation,
        velocity,
        inner_radius,
        angular_velocity,
        swing,
        inverse_inertia,
        form,
        outer_radius,
        parts,
        ignores_grains,
        inverse_mechanism_mass
    });
    check!(Part { offset, form, turn, radius, inner, padding });
    check!(Joint {
        anchor_low,
        kind,
        anchor_high,
        has_motor,
        arms,
        turns,
        spring,
        softness,
        ends,
        blocks,
        limits,
        width,
        length,
        strength,
        catch_up,
        aims
    });
    check!(JointStatus { impulse, position, angular_impulse, error, effort, work, padding });
    assert_eq!(
        [JOINT_ROWS_BYTES, FACTOR_BYTES],
        ["JointRows", "Block"].map(|name| shader_layout(name).0 as u64)
    );
    check!(Form { size, kind, gyration, inner, force, outer, growth, core, members });
    check!(ManifoldPoint { at, radius, history, feature, next, gap, approach });
    check!(Refinement {
        round,
        is_over,
        rows,
        most_rows,
        step_iterations,
        iterations,
        rounds,
        most_rounds,
        capped,
        ran_short
    });
    assert_eq!(
        ["Collider", "Jacobian", "LawRow"].map(|name| shader_layout(name).0 as u64),
        [COLLIDER_BYTES, JACOBIAN_BYTES, LAW_ROW_BYTES[1]]
    );
    check!(Convergence {
        iteration,
        residual,
        violation,
        complementarity,
        objective,
        change,
        damping
    });
    check!(ConvergenceMonitor {
        accepted,
        improved,
        probing,
        done,
        beta,
        lipschitz,
        theta,
        trials,
        first_residual,
        latest,
        best
    });
    check!(Status {
        pairs,
        padded_pairs,
        colours,
        crowded_colours,
        nearly_crowded_colours,
        overflowed,
        uncoloured,
        stopped,
        steps,
        rows,
        excess,
        final_excess,
        monitored,
        iterations,
        unconverged,
        diverged,
        monitor,
        constraints,
        divisions,
        refinement,
        manifold_points,
        overlaps,
        sub_bodies,
        split_grains,
        crowded_bodies,
        members,
        bids,
        levels,
        is_exhausted,
        wall_ends,
        caught,
        listed_body_pairs,
        known,
        ghosts,
        highest,
        by_colour
    });
}

#[test]
fn the_uniform_is_laid_out_as_the_shaders_have_it() {
    let first_set_word =
        |params: &Params| params.bytes().iter().position(|&byte| byte != 0).unwrap() / 4 * 4;
    macro_rules! offsets {
        ($($($field:ident).+ $([$index:literal].$inner:ident)? = $value:expr),*) => {
            vec![$({
                let mut params = Params::default();
                params.$($field).+$([$index].$inner)? = $value;
                ([$(stringify!($field)),+ $(, stringify!($inner))?].last().unwrap().to_string(), first_set_word(&params))
            }),*]
        };
    }
    let mut fields = offsets!(
        gravity = Vec3::X,
        seconds = 1.0,
        fall = Vec3::X,
        epoch_seconds = 1.0,
        warm_rate = 1.0,
        warm_start_factor = 1.0,
        easing = 1.0,
        easing_stress = 1.0,
        overlap_limit = 1.0,
        compliance = 1.0,
        relaxation = 1.0,
        can_yield = 1.0,
        yield_force = 1.0,
        nipped = 1.0,
        leeway = 1.0,
        lookahead = 1.0,
        stabilisation_factor = 1.0,
        recovery = 1.0,
        weight = 1.0,
        skin = 1.0,
        margin = 1.0,
        excess_limit = 1.0,
        first_allowance = 1.0,
        least_radius = 1.0,
        old_grains = 1,
        known = 1,
        grains = 1,
        pair_capacity = 1,
        sub_body_capacity = 1,
        colour_budget = 1,
        sparse_pairs = 1,
        walls = 1,
        bodies = 1,
        body_pairs = 1,
        sinks = 1,
        materials = 1,
        buckets = 1,
        finest = 1,
        fall_per_gravity = 1.0,
        slack = 1.0,
        next_id = 1,
        row_capacity = 1,
        most_rounds = 1,
        round_budget = 1,
        bounce_speed = 1.0,
        gauges = 1,
        lists_removed = 1,
        first_triangle = 1,
        most_parts = 1,
        joints = 1,
        islands = 1,
        phase_count = 1,
        tiles = 1,
        merges = 1,
        crowded_budget = 1,
        crowded_beyond = 1,
        named_walls = 1,
        heat_seconds = 1.0,
        heat_steps = 1,
        period_start = [1; 3].into(),
        period_size = [1; 3].into()
    );
    let medium = offsets!(
        medium.freedom = Vec3::X,
        medium.drag = 1.0,
        medium.anchor_low = UVec3::X,
        medium.seed = 1,
        medium.anchor_high = IVec3::X,
        medium.pull = Vec3::X,
        medium.gradient = Mat3::IDENTITY
    );
    let fluid = offsets!(
        fluid.velocity = Vec3::X,
        fluid.density = 1.0,
        fluid.anchor_low = UVec3::X,
        fluid.viscosity = 1.0,
        fluid.anchor_high = IVec3::X,
        fluid.temperature = 1.0,
        fluid.per_cell = Vec3::X,
        fluid.conductivity = 1.0,
        fluid.cells = UVec3::X,
        fluid.prandtl_root = 1.0,
        fluid.corner = Vec3::X,
        fluid.slots = 1,
        fluid.per_node = Vec3::X,
        fluid.nodes = UVec3::X
    );
    let rules = offsets!(
        rules.rates = Vec4::X,
        rules.relaxed = 1,
        rules.apgd = 1,
        rules.safeguard = 1,
        rules.cold = 1,
        rules.may_diverge = 1,
        rules.by_trace = 1,
        rules.most_iterations = UVec2::X,
        rules.most_trials = UVec2::X,
        rules.tolerance = 1.0,
        rules.per_speed = 1.0,
        rules.harmless = 1.0,
        rules.probe = 1.0,
        rules.split_degree = 1,
        rules.blocks = 1,
        rules.split_groups = 1
    );
    let level =
        offsets!(levels[0].strides = UVec3::X, levels[0].origin = 1, levels[0].rows = UVec2::X);
    let phase = offsets!(
        phases[0].corner = UVec3::X,
        phases[0].first = 1,
        phases[0].sides = UVec3::X,
        phases[0].tiles = 1,
        phases[0].counts = UVec3::X
    );
    for (field, name, size, members) in [
        ("medium", "Medium", Medium::min_size(), medium),
        ("fluid", "Fluid", Fluid::min_size(), fluid),
        ("rules", "SolverOptions", SolverOptions::min_size(), rules),
        ("levels", "Level", Level::min_size(), level),
        ("phases", "Phase", Phase::min_size(), phase),
    ] {
        let start = members[0].1;
        fields.push((field.into(), start));
        let members = members.into_iter().map(|(name, offset)| (name, offset - start)).collect();
        assert_eq!((size.get() as usize, members), shader_layout(name));
    }
    assert_eq!((Params::min_size().get() as usize, fields), shader_layout("Params"));
}
