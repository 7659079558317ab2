//! Groups joints into islands, and finds an elimination order that keeps each Cholesky factor
//! sparse.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{BodyProperties, Entry, FactorColumn, Island, Islands, Joint, JointKind};

/// The most block products in one island's factorisation: as many as 48 joints on one body need.
const MOST_TERMS: usize = 20_000;

/// A union-find over the bodies and the world, which comes last.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&self, member: usize) -> usize {
        if self.0[member] == member { member } else { self.root(self.0[member]) }
    }

    /// Merges the sets of both ends. Returns whether they were separate.
    fn join(&mut self, ends: [usize; 2]) -> bool {
        let [a, b] = ends.map(|end| self.root(end));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

/// If an island is too dense, the error is the index of one of its joints.
pub fn islands(joints: &[Joint], bodies: usize) -> Result<Islands, usize> {
    let (mut linked, mut held) = (Sets((0..=bodies).collect()), Sets((0..=bodies).collect()));
    let mut closes_loop = Vec::new();
    let mut islands = Islands::default();
    for joint in joints {
        let ends = joint.ends.map(|end| end.body.unwrap_or(bodies));
        let is_soft = joint.kind == JointKind::Span
            && joint.motor.is_none()
            && joint.limits.iter().all(|it| it.is_infinite());
        closes_loop.push(!is_soft && !held.join(ends));
        islands.links += usize::from(!ends.contains(&bodies) && linked.join(ends) && !is_soft);
    }
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    for (index, joint) in joints.iter().enumerate() {
        groups
            .entry(linked.root(joint.ends[0].body.or(joint.ends[1].body).unwrap_or(0)))
            .or_default()
            .push(index);
    }
    for members in groups.values() {
        let order = eliminate(joints, members).ok_or(members[0])?;
        add(&mut islands, &order, members.iter().any(|&joint| closes_loop[joint]));
    }
    Ok(islands)
}

/// Sets each jointed body's `inverse_mechanism_mass`. An impact on such a body can be resisted by its
/// whole mechanism, whose rotational inertia adds to its mass.
pub fn set_mechanism_masses(bodies: &mut [BodyProperties], joints: &[Joint], islands: &Islands) {
    for island in &islands.all {
        let ends =
            islands.columns[island.columns.clone()].iter().flat_map(|it| joints[it.joint].ends);
        let members: BTreeSet<_> = ends.filter_map(|end| end.body).collect();
        let mass: f64 = members.iter().map(|&body| bodies[body].inverse_mass.recip()).sum();
        members.iter().for_each(|&body| bodies[body].inverse_mechanism_mass = 0.5 / mass);
    }
}

/// A minimum-degree ordering: each joint in turn, with the later joints that it is then coupled to.
fn eliminate(joints: &[Joint], members: &[usize]) -> Option<Vec<(usize, BTreeSet<usize>)>> {
    let shares = |a: usize, b: usize| {
        a != b
            && joints[a].ends.iter().any(|end| {
                end.body.is_some() && joints[b].ends.iter().any(|it| it.body == end.body)
            })
    };
    let coupled = |&joint: &usize| {
        (joint, members.iter().copied().filter(|&other| shares(joint, other)).collect())
    };
    let mut graph: BTreeMap<usize, BTreeSet<usize>> = members.iter().map(coupled).collect();
    let mut order = Vec::new();
    let mut terms = 0;
    while let Some((&joint, _)) = graph.iter().min_by_key(|(_, others)| others.len()) {
        let others = graph.remove(&joint)?;
        terms += others.len() * (others.len() + 1) / 2;
        if terms > MOST_TERMS {
            return None;
        }
        for other in &others {
            let theirs = graph.get_mut(other)?;
            theirs.extend(others.iter().filter(|&it| it != other));
            theirs.remove(&joint);
        }
        order.push((joint, others));
    }
    Some(order)
}

fn add(islands: &mut Islands, order: &[(usize, BTreeSet<usize>)], is_redundant: bool) {
    let first = islands.columns.len();
    let places: BTreeMap<usize, usize> = order.iter().map(|it| it.0).zip(first..).collect();
    // For each row, the index of its block in each earlier column that has one.
    let mut made = vec![BTreeMap::new(); order.len()];
    for (column, (joint, others)) in (first..).zip(order) {
        let start = islands.blocks.len();
        let rows = others.iter().map(|other| places[other]).chain([column]);
        let earlier = std::mem::take(&mut made[column - first]);
        for row in rows.collect::<BTreeSet<usize>>() {
            let first_term = islands.terms.len();
            let own = if row == column { &earlier } else { &made[row - first] };
            islands
                .terms
                .extend(earlier.iter().filter_map(|(at, &right)| Some([*own.get(at)?, right])));
            made[row - first].insert(column, islands.blocks.len());
            islands.blocks.push(Entry { row, terms: first_term..islands.terms.len() });
        }
        islands.columns.push(FactorColumn {
            joint: *joint,
            island: islands.all.len(),
            blocks: start..islands.blocks.len(),
        });
    }
    islands.all.push(Island { columns: first..islands.columns.len(), is_redundant });
}
