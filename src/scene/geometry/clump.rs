//! The volume and the inertia of a union of spheres, in which overlap counts once.

use glam::{DMat3, DQuat, DVec3, DVec4, Vec4Swizzles};

/// The integration columns across a sphere's diameter. The volume is good to about 1 in 10,000.
const COLUMNS: usize = 160;

pub struct Mass {
    pub volume: f64,
    pub centre: DVec3,
    /// The rotation from the principal axes to the axes that the spheres were given in.
    pub frame: DQuat,
    /// The mean square of each principal coordinate.
    pub spread: DVec3,
}

/// Integrates the mass properties. Each sphere adds what earlier ones have not covered, exactly
/// along each of its columns.
pub fn weigh(spheres: &[DVec4]) -> Mass {
    let mut spheres = spheres.to_vec();
    spheres.sort_by(|a, b| b.w.total_cmp(&a.w));
    let origin = spheres[0].xyz();
    let mut volume = 0.0;
    let mut first = DVec3::ZERO;
    let mut second = DMat3::ZERO;
    let mut covered = Vec::new();
    for (index, sphere) in spheres.iter().enumerate() {
        let pitch = 2.0 * sphere.w / COLUMNS as f64;
        for cell in 0..COLUMNS * COLUMNS {
            let across = |count: usize| (count as f64 + 0.5) * pitch - sphere.w;
            let foot = (sphere.xyz() - origin
                + DVec3::new(across(cell % COLUMNS), across(cell / COLUMNS), 0.0))
            .with_z(0.0);
            let chord = |sphere: &DVec4| {
                let centre = sphere.xyz() - origin;
                let half =
                    (sphere.w * sphere.w - (centre - foot).truncate().length_squared()).sqrt();
                (half > 0.0).then_some([centre.z - half, centre.z + half])
            };
            let Some([mut low, top]) = chord(sphere) else { continue };
            covered.clear();
            covered.extend(spheres[..index].iter().filter_map(chord).chain([[top; 2]]));
            covered.sort_by(|a, b| a[0].total_cmp(&b[0]));
            for &[start, end] in &covered {
                let length = start.min(top) - low;
                if length > 0.0 {
                    let part = length * pitch * pitch;
                    let middle = foot.with_z(low + 0.5 * length);
                    let own = DMat3::from_diagonal(DVec3::Z * length * length / 12.0);
                    volume += part;
                    first += middle * part;
                    second += (outer_product(middle) + own) * part;
                }
                low = low.max(end);
            }
        }
    }
    let centre = first / volume;
    let (frame, spread) = principal_axes(second / volume - outer_product(centre));
    Mass { volume, centre: origin + centre, frame, spread }
}

pub fn outer_product(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// Diagonalises `moments` by Jacobi rotations. An off-diagonal term within the integration error is
/// left alone, so that a symmetric clump keeps its own axes.
pub fn principal_axes(moments: DMat3) -> (DQuat, DVec3) {
    let within =
        |frame: DQuat| DMat3::from_quat(frame.inverse()) * moments * DMat3::from_quat(frame);
    let mut frame = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(30) {
        let i = (axis + 1) % 3;
        let j = (axis + 2) % 3;
        let it = within(frame).to_cols_array_2d();
        if it[i][j].abs() > 1e-5 * (it[i][i] + it[j][j]) {
            let angle = 0.5 * (2.0 * it[i][j] / (it[i][i] - it[j][j])).atan();
            frame *= DQuat::from_axis_angle(DVec3::AXES[axis], angle);
        }
    }
    (frame, within(frame).diagonal())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn overlapping_volume_counts_once() {
        let way = DVec3::new(2.0, -1.0, 2.0) / 3.0;
        let ends = [DVec3::ONE, DVec3::ONE + way];
        let mass = weigh(&[ends[0].extend(1.0), ends[1].extend(1.0), ends[0].extend(0.5)]);
        // Each half is a unit sphere cut at half its radius.
        let volume = 9.0 * PI / 4.0;
        let along = 21.0 / 40.0;
        let across = 17.0 / 80.0;
        assert!((mass.volume / volume - 1.0).abs() < 2e-4, "{}", mass.volume);
        assert!(mass.centre.distance(DVec3::ONE + 0.5 * way) < 2e-4);
        let longest = mass.spread.max_position();
        assert!((mass.frame * DVec3::AXES[longest]).cross(way).length() < 1e-3);
        for axis in 0..3 {
            let want = if axis == longest { along } else { across };
            assert!((mass.spread[axis] / want - 1.0).abs() < 1e-3, "{}", mass.spread);
        }
    }
}
