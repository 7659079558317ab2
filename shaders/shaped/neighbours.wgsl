// Drops the pairs of grains whose outer balls could meet, but whose surfaces could not.

fn could_meet(first: u32, second: u32) -> bool {
    meet_solid(movers[first].solid, movers[second].solid, true);
    let room = movers[first].stray + movers[second].stray;
    if is_couple() {
        return gap_along(couple(), first_normal(couple())) < room;
    }
    return find_deepest(vec3(0.0), room);
}
