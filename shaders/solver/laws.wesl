// Prepares the law rows, for restitution, cohesion, and rolling and spinning resistance.

import package::base::params::params;
import package::broadphase::pairs::{ends_of, pair_at, rolling_histories};
import package::host::variant::IS_FORCED;
import package::physics::contact::laws::{AngularMobility, LawParameters, law_row_of, parameters_of};
import package::rows::ends::{inverse_mass_of_pair, radii_of_pair};
import package::rows::laws::law_rows;
import package::rows::slots::{couplings, ends_at, row_normals, slots_of};
import package::solver::free_motions::gain_at;
import package::state::materials::{laws, pairing};
@if(shapes) import package::rows::shapes::{mobility_of, row_velocity};
@else import package::rows::spheres::{mobility_of, row_velocity};

fn law_parameters_at(pair: u32) -> LawParameters {
    return parameters_of(laws[pairing(ends_of(pair))], radii_of_pair(pair_at(pair)), rolling_histories[pair]);
}

// The slots must hold their unconstrained motions when this is called.
fn prepare_law_row(row: u32, pair: u32, law_parameters: LawParameters, angular_mobility: AngularMobility) {
    let ends = ends_at(slots_of(row));
    let normal = row_normals[row];
    let opening = dot(row_velocity(row, ends), normal.xyz);
    let inverse_mass = inverse_mass_of_pair(pair_at(pair));
    let mobility = mobility_of(row, ends, inverse_mass);
    var fall = select(params.gravity * params.seconds, vec3(0.0), ends.b.inverse_mass > 0.0);
    if IS_FORCED {
        fall = gain_at(ends_of(pair).x) - gain_at(ends_of(pair).y);
    }
    let law_row = law_row_of(law_parameters, normal, couplings[row].softness, opening, inverse_mass, mobility, ends, fall, angular_mobility);
    row_normals[row] = vec4(normal.xyz, normal.w - law_row.lift);
    law_rows[row] = law_row;
}
