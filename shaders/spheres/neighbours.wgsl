// Two spheres could meet whenever their reaches do.

fn could_meet(first: u32, second: u32) -> bool {
    return true;
}

fn list_solids(grain: u32, body: u32, centre: Point, limit: f32) {
    if distance_from(body, centre).w < limit {
        list(grain, body);
    }
}
