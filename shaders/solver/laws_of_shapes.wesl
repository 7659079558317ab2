// The rows of a chain share their pair's torque by their loads, and its pull evenly.

import package::base::ids::{is_wall, owner_of};
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::pairs::{firsts, histories, pair_at};
import package::host::constants::{CLING, NO_ROW, TINY, WORKGROUP};
import package::physics::contact::jacobian::wall_turning;
import package::physics::contact::laws::{Axles, Terms};
import package::rows::shapes::{next_row, row_velocity, touches};
import package::rows::slots::{ends_at, slots_of};
import package::solver::laws::{enrich_row, terms_at};
import package::state::shapes::movers;

// With `call.flag`, only the rows that a round of ReLCP has just added, which have neither.
@compute @workgroup_size(WORKGROUP)
fn prepare_shape_laws(thread: Thread) {
    let pair = item_of(thread);
    if pair >= status.padded_pairs || firsts[pair] == NO_ROW {
        return;
    }
    var axles = Axles(movers[owner_of(pair_at(pair).grain)].turning, wall_turning(), vec3(0.0));
    if !is_wall(pair_at(pair).partner) {
        axles.second = movers[owner_of(pair_at(pair).partner)].turning;
    }
    var clinging = 0.0;
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        clinging += f32(touches[row].gap < CLING * params.least_radius);
    }
    let whole = terms_at(pair);
    let cohesion = whole.cohesion * f32(call.flag == 0u) / max(clinging, 1.0);
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        if call.flag == 0u || row >= status.refinement.rows {
            let torque = whole.hold.xyz * (touches[row].history.w / max(histories[pair].w, TINY));
            axles.slip = row_velocity(row, ends_at(slots_of(row)));
            enrich_row(row, pair, Terms(vec4(torque, touches[row].approach), whole.restitution, whole.arms, cohesion), axles);
        }
    }
}
