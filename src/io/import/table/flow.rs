//! Reads a fluid's velocities at the nodes of an even grid, from a delimited table in any order.

use std::path::Path;

use glam::DVec3;

use super::columns::{Columns, Heading, SPIN, VELOCITY};
use super::delimited::Layout;
use super::head_of;
use crate::io::import::lines::Lines;
use crate::{Error, Result};

const MOST_GIB: u64 = 2;
const MOST_NODES: usize = 1 << 23;
/// A node may miss its place by this share of the spacing, since tables round their numbers.
const SLACK: f64 = 0.02;
const RESAMPLE: &str = "resample the flow on an even grid along x, y and z";

/// In SI units.
pub struct FlowGrid {
    pub corner: DVec3,
    /// The nodes per metre. It is zero along an axis with one node, along which the flow does not vary.
    pub per_metre: DVec3,
    pub nodes: [u32; 3],
    /// They run fastest along x, and slowest along z.
    pub velocities: Vec<DVec3>,
}

/// A node's position, its velocity and its line.
type Row = (DVec3, DVec3, u64);

impl FlowGrid {
    pub fn read(path: &Path) -> Result<Self> {
        let layout = Layout::of(&head_of(path)?);
        let lines = &mut Lines::open(path, MOST_GIB)?;
        let (line, mut names) = layout.header();
        for name in &mut names {
            // A column such as `r` or `d` is no size of a grain here.
            *name = if Heading::of(name).is_some_and(|it| it.column >= SPIN) { "" } else { name };
        }
        let has = |column| {
            names.iter().any(|name| Heading::of(name).is_some_and(|it| it.column == column))
        };
        if let Some(column) = (0..SPIN).find(|&column| !has(column)) {
            let name = ["x", "y", "z", "vx", "vy", "vz"][column];
            return Err(lines.error_at(
                line,
                format!("the column `{name}` is missing; head the table x,y,z,vx,vy,vz"),
            ));
        }
        let (columns, _) =
            Columns::find(&names, true, None).map_err(|it| lines.error_at(line, it))?;
        let mut rows = Vec::new();
        layout.each_row(lines, &names, &columns, |values, _, line| {
            let values = values.map(Option::unwrap_or_default);
            rows.push((DVec3::from_slice(&values), DVec3::from_slice(&values[VELOCITY..]), line));
            (rows.len() <= MOST_NODES)
                .then_some(())
                .ok_or(format!("a grid may have {MOST_NODES} nodes; use a coarser one"))
        })?;
        Self::of(&rows, lines)
    }

    fn of(rows: &[Row], lines: &Lines) -> Result<Self> {
        let file = lines.path.display();
        if rows.is_empty() {
            return Err(Error::input(format!("{file} has no nodes; add rows under the header")));
        }
        let axes = [0, 1, 2].map(|axis| levels(rows.iter().map(|row| row.0[axis]).collect()));
        let corner = DVec3::from(axes.map(|it| it.0));
        let per_metre = DVec3::from(axes.map(|it| it.1));
        let [x, y, z] = axes.map(|it| it.2);
        if let Some(row) = rows.iter().find(|row| {
            let along = (row.0 - corner) * per_metre;
            (along - along.round()).abs().max_element() > SLACK
        }) {
            return Err(lines.error_at(
                row.2,
                format!("this node lies off the even grid of {x} by {y} by {z} nodes; {RESAMPLE}"),
            ));
        }
        if (x as f64) * (y as f64) * (z as f64) > rows.len() as f64 {
            let count = rows.len();
            return Err(Error::input(format!(
                "{file} has {count} rows for a grid of {x} by {y} by {z} nodes; add the rest, or {RESAMPLE}"
            )));
        }
        let mut velocities = vec![DVec3::NAN; x * y * z];
        for &(position, velocity, line) in rows {
            let node = ((position - corner) * per_metre).round().as_usizevec3();
            if !std::mem::replace(&mut velocities[node.x + x * (node.y + y * node.z)], velocity)
                .is_nan()
            {
                return Err(lines.error_at(line, "this node is given twice; keep one row for each"));
            }
        }
        Ok(Self { corner, per_metre, nodes: [x, y, z].map(|count| count as u32), velocities })
    }
}

/// The lowest of the coordinates, their levels per metre, and the number of levels.
fn levels(mut coordinates: Vec<f64>) -> (f64, f64, usize) {
    coordinates.sort_by(f64::total_cmp);
    let [low, high] = [coordinates[0], coordinates[coordinates.len() - 1]];
    let gaps = coordinates.windows(2).map(|ends| ends[1] - ends[0]);
    // Levels that differ by less than a nanometre are one.
    let least = (2.0 * SLACK * gaps.clone().fold(0.0, f64::max)).max(1e-9);
    let spans = gaps.filter(|&gap| gap > least).count();
    (low, if spans > 0 { spans as f64 / (high - low) } else { 0.0 }, spans + 1)
}
