//! Lacey's index of how well groups are mixed.

/// The index by mass: zero if no cell holds two groups, and one for a random mixture. For each cell
/// and then each of its `groups`, `readings` has the mass and the sum of the grains' squared masses.
pub fn lacey_index(readings: &[f64], groups: usize) -> f64 {
    let cells = || readings.as_chunks::<2>().0.chunks(groups);
    let sum = |cell: &[[f64; 2]], part: usize| cell.iter().map(|it| it[part]).sum::<f64>();
    let total: f64 = cells().map(|cell| sum(cell, 0)).sum();
    // The variances of the groups' shares among the cells: as found, if segregated, and if random.
    let [mut found, mut segregated, mut random] = [0.0; 3];
    for group in 0..groups {
        let share = cells().map(|cell| cell[group][0]).sum::<f64>() / total;
        segregated += share * (1.0 - share);
        for cell in cells().filter(|cell| sum(cell, 0) > 0.0) {
            let mass = sum(cell, 0);
            let [own, own_squares] = cell[group];
            let squares =
                (1.0 - share).powi(2) * own_squares + share.powi(2) * (sum(cell, 1) - own_squares);
            found += (own - share * mass).powi(2) / (mass * total);
            random += squares / (mass * total);
        }
    }
    if segregated - random > 1e-6 { (segregated - found) / (segregated - random) } else { 0.0 }
}
