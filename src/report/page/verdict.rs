//! Judges whether a run can be trusted, and says so in plain words.

use maud::{Markup, html};

use crate::io::results::Outcome;
use crate::report::numbers::short;
use crate::report::read::Run;
use crate::simulation::{IN_FLOW, IN_IMPACT, MassBalance};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Good,
    Unfinished,
    Doubtful,
    Bad,
}

impl Grade {
    fn class(self) -> &'static str {
        ["good", "open", "doubtful", "bad"][self as usize]
    }

    fn headline(self) -> &'static str {
        ["Passed its checks", "Unfinished", "Read the warnings", "Do not trust this run"]
            [self as usize]
    }
}

pub struct Verdict {
    findings: Vec<(Grade, String)>,
}

impl Verdict {
    pub fn of(run: &Run) -> Self {
        let warnings = match run.warnings.len() {
            0 => (Grade::Good, "There were no warnings.".into()),
            1 => (Grade::Doubtful, "There was a warning:".into()),
            count => (Grade::Doubtful, format!("There were {count} warnings:")),
        };
        let always = [progress(run), tolerance(run), energy(run), balance(run)];
        Self { findings: always.into_iter().chain(heat(run)).chain([warnings]).collect() }
    }

    fn grade(&self) -> Grade {
        self.findings.iter().map(|finding| finding.0).max().unwrap_or(Grade::Good)
    }

    pub fn in_brief(&self) -> Markup {
        html! { strong class=(self.grade().class()) { (self.grade().headline()) } }
    }

    pub fn in_full(&self, run: &Run) -> Markup {
        html! {
            section class={ "verdict " (self.grade().class()) } {
                (self.in_brief())
                ul { @for (grade, words) in &self.findings { li class=(grade.class()) { (words) } } }
                @for warning in &run.warnings { p.warning { (warning) } }
                p { "These check the solver. They do not check that the scene's materials are those of your plant." }
            }
        }
    }
}

fn progress(run: &Run) -> (Grade, String) {
    let far = format!("{} s of {}", short(run.time()), short(run.setup.duration));
    let Some(ending) = &run.ending else {
        return (Grade::Unfinished, format!("It has reached {far}, and is running or was killed."));
    };
    match ending.outcome {
        Outcome::Done => (Grade::Good, "It ran to its end.".into()),
        Outcome::Interrupted => (Grade::Unfinished, format!("It was interrupted after {far}.")),
        Outcome::Failed => {
            let error = ending.error.as_deref().unwrap_or_default();
            (Grade::Bad, format!("It failed after {far}: {error}"))
        }
    }
}

pub fn worst_overlap(run: &Run) -> f64 {
    let of_all_steps = run.ending.as_ref().map_or(0.0, |ending| ending.max_overlap);
    run.series.column("max_overlap").iter().copied().fold(of_all_steps, f64::max)
}

fn tolerance(run: &Run) -> (Grade, String) {
    let allowed = run.setup.overlap;
    let worst = worst_overlap(run);
    let all = short(worst);
    let ending = run.ending.as_ref();
    let Some(checks) = ending.and_then(|ending| ending.checks) else {
        // A run warns as soon as it breaks its tolerance.
        let so_far = (run.warnings.is_empty() || worst <= allowed).then_some(true);
        let (grade, how) = match ending.map(|ending| ending.tolerance_held).or(so_far) {
            Some(true) => (Grade::Good, "raised no warning"),
            Some(false) => (Grade::Bad, "was broken"),
            None => (Grade::Doubtful, "may have been broken"),
        };
        return (
            grade,
            format!("The tolerance of {allowed} diameters {how}. The worst overlap was {all}."),
        );
    };
    let (grade, how) = match ending.is_some_and(|ending| ending.tolerance_held) {
        true => (Grade::Good, "held"),
        false if !checks.solver_overlap_held => (Grade::Bad, "was broken"),
        false if checks.deepest_nip > 0.0 => {
            (Grade::Doubtful, "was broken where grains were nipped")
        }
        false => (Grade::Doubtful, "was broken by overlap that the scene started with"),
    };
    let mut words = format!(
        "The tolerance of {allowed} diameters {how}. The solver's worst overlap was {}.",
        short(checks.solver_overlap)
    );
    if checks.share_above_tolerance > 0.0 {
        words += &format!(
            " The worst single contact was above the tolerance for up to {:.0}% of the time; it may reach {IN_FLOW} \
             tolerances in a flow and {IN_IMPACT} in an impact.",
            (100.0 * checks.share_above_tolerance).ceil()
        );
    }
    if worst > 1.01 * checks.solver_overlap {
        words += &format!(
            " With nips, Hertz's law and what the scene started with, the worst was {all}."
        );
    }
    (grade, words)
}

fn energy(run: &Run) -> (Grade, String) {
    let ending = run.ending.as_ref();
    let (Some(checks), Some(balance)) =
        (ending.and_then(|it| it.checks), ending.and_then(|it| it.energy_balance.as_ref()))
    else {
        return (Grade::Good, "There is no summary of the energy balance to check.".into());
    };
    let term = |name: &str| balance.get(name).copied().flatten().unwrap_or(f64::INFINITY);
    let put_in = ["initial", "fed", "fields", "walls", "motors", "cohesion"].map(term).iter().sum();
    let [put_in, dissipated, gained] = [put_in, term("dissipated"), term("gained")].map(short);
    let account = format!(
        "of {put_in} J put in, {dissipated} J were dissipated, and over no span did they add more than {gained} J"
    );
    match checks.energy_held {
        None => (
            Grade::Good,
            "The energy was not checked, as the work of drag and growth is not measured.".into(),
        ),
        Some(true) => (Grade::Good, format!("Contacts added no energy to speak of: {account}.")),
        Some(false) => (Grade::Bad, format!("Contacts added energy: {account}.")),
    }
}

fn heat(run: &Run) -> Option<(Grade, String)> {
    let it = run.ending.as_ref()?.heat_balance?;
    let [gained, walls, fluid, generated, carried] =
        [it.stored - it.initial, it.walls, it.fluid, it.generated, it.fed - it.removed].map(short);
    let account = format!(
        "the grains gained {gained} J: {walls} from walls, {fluid} from the fluid, {generated} made within, and {carried} with what came and went"
    );
    Some(match it.closes() {
        true => (Grade::Good, format!("The heat balances, as {account}.")),
        false => (Grade::Bad, format!("The heat does not balance, as {account}.")),
    })
}

/// Checks the mass balance from the series, independently of the run's own check.
fn balance(run: &Run) -> (Grade, String) {
    let ends = |column: &[f64]| [column.first(), column.last()].map(|it| *it.unwrap_or(&0.0));
    let moved = |names: &[String]| {
        let each = names.iter().map(|name| ends(run.series.column(&format!("{name}_mass"))));
        each.map(|[first, last]| last - first).sum::<f64>()
    };
    let [initial, present] = ends(run.series.column("mass"));
    let (fed, removed) = (moved(&run.setup.sources), moved(&run.setup.sinks));
    let missing = initial + fed - removed - present;
    let [a, b, c, d] = [initial, fed, removed, present].map(short);
    let account = format!("{a} kg at the start and {b} kg fed; {c} kg removed and {d} kg present");
    if run.series.column("mass").is_empty() {
        (Grade::Unfinished, "There is no sample yet to balance the mass by.".into())
    } else if initial + fed == 0.0 {
        (Grade::Good, "There were no grains to account for.".into())
    } else if run.setup.grows {
        (Grade::Good, format!("The cells grew by {} kg: {account}.", short(-missing)))
    } else if missing.abs() <= 2.0 * MassBalance::ROUNDING * (initial + fed) {
        (Grade::Good, format!("The mass balances: {account}."))
    } else {
        (Grade::Bad, format!("The mass does not balance: {account}."))
    }
}
