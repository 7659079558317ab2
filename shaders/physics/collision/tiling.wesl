// Alternating tilings of space, which let a workgroup sweep all the colours of a tile.

import package::base::params::Phase;
import package::base::point::Point;
import package::host::constants::TILE_SHIFT;

fn tile_of(phase: Phase, point: Point) -> u32 {
    let coarse = (point.low >> vec3(TILE_SHIFT)) | (bitcast<vec3<u32>>(point.high) << vec3(32u - TILE_SHIFT));
    let cell = (coarse - phase.corner) / phase.sides % phase.counts;
    return (cell.z * phase.counts.y + cell.y) * phase.counts.x + cell.x;
}
