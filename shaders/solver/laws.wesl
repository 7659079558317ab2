// Readies the rows for restitution, cohesion and resistance.

import package::broadphase::pairs::{ends_of, holds, pair_at};
import package::physics::contact::laws::{Axles, Terms, extra_of, terms_of};
import package::rows::ends::{inverse_mass_of_pair, radii_of_pair};
import package::rows::laws::extras;
import package::rows::slots::{couplings, ends_at, row_normals, slots_of};
import package::state::materials::{laws, pairing};
@if(shapes) import package::rows::shapes::{mobility_of, row_velocity};
@else import package::rows::spheres::{mobility_of, row_velocity};

fn terms_at(pair: u32) -> Terms {
    return terms_of(laws[pairing(ends_of(pair))], radii_of_pair(pair_at(pair)), holds[pair]);
}

// The motions must be those without any impulse.
fn enrich_row(row: u32, pair: u32, terms: Terms, axles: Axles) {
    let ends = ends_at(slots_of(row));
    let normal = row_normals[row];
    let opening = dot(row_velocity(row, ends), normal.xyz);
    let inverse_mass = inverse_mass_of_pair(pair_at(pair));
    let mobility = mobility_of(row, ends, inverse_mass);
    let extra = extra_of(terms, normal, couplings[row].softness, opening, inverse_mass, mobility, ends, axles);
    row_normals[row] = vec4(normal.xyz, normal.w - extra.lift);
    extras[row] = extra;
}
