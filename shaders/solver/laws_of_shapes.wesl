// Prepares the law rows of shapes. A manifold's rows share their pair's resisting torque in
// proportion to their loads, and its cohesion equally.

import package::base::ids::{is_wall, owner_of};
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::pairs::{firsts, histories, pair_at};
import package::host::constants::{COHESION_RANGE, NO_ROW, TINY, WORKGROUP};
import package::physics::contact::jacobian::wall_inertia_frame;
import package::physics::contact::laws::{AngularMobility, LawParameters};
import package::rows::shapes::{manifold_points, next_row, row_velocity};
import package::rows::slots::{ends_at, slots_of};
import package::solver::laws::{law_parameters_at, prepare_law_row};
import package::state::shapes::colliders;

// With `call.flag`, prepares only the rows that ReLCP has just added, which get no torque and no
// cohesion.
@compute @workgroup_size(WORKGROUP)
fn prepare_shape_laws(thread: Thread) {
    let pair = item_of(thread);
    if pair >= status.padded_pairs || firsts[pair] == NO_ROW {
        return;
    }
    var angular_mobility = AngularMobility(colliders[owner_of(pair_at(pair).grain)].inertia_frame, wall_inertia_frame(), vec3(0.0));
    if !is_wall(pair_at(pair).partner) {
        angular_mobility.second = colliders[owner_of(pair_at(pair).partner)].inertia_frame;
    }
    var cohering = 0.0;
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        cohering += f32(manifold_points[row].gap < COHESION_RANGE * params.least_radius);
    }
    let whole = law_parameters_at(pair);
    let cohesion = whole.cohesion * f32(call.flag == 0u) / max(cohering, 1.0);
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        if call.flag == 0u || row >= status.refinement.rows {
            let torque = whole.rolling_history.xyz * (manifold_points[row].history.w / max(histories[pair].w, TINY));
            angular_mobility.slip = row_velocity(row, ends_at(slots_of(row)));
            prepare_law_row(row, pair, LawParameters(vec4(torque, manifold_points[row].approach), whole.restitution, whole.arms, cohesion), angular_mobility);
        }
    }
}
