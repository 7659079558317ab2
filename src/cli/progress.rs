//! Shows a progress bar on a terminal, and an occasional plain line anywhere else.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const BAR_LENGTH: u64 = 1000;
const FIRST_LINE_AFTER: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: Option<ProgressBar>,
    quiet: bool,
    duration: f64,
    /// The simulated time at which the run started or resumed.
    first: f64,
    start: Instant,
    next_line: Duration,
}

impl Progress {
    pub fn new(duration: f64, quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:28} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = (!quiet && std::io::stderr().is_terminal())
            .then(|| ProgressBar::new(BAR_LENGTH).with_style(style));
        let bar = bar.filter(|bar| !bar.is_hidden());
        Self {
            bar,
            quiet,
            duration,
            first: 0.0,
            start: Instant::now(),
            next_line: FIRST_LINE_AFTER,
        }
    }

    pub fn from(self, first: f64) -> Self {
        Self { first, ..self }
    }

    pub fn update(&mut self, time: f64, grains: u64) {
        let elapsed = self.start.elapsed();
        let done = time / self.duration;
        if self.quiet || time <= self.first || (self.bar.is_none() && elapsed < self.next_line) {
            return;
        }
        let left = Duration::try_from_secs_f64(
            elapsed.as_secs_f64() * (self.duration - time) / (time - self.first),
        )
        .unwrap_or_default();
        let line = format!(
            "{:3.0}%  t = {time:.3} s  {grains} grains  about {} left",
            100.0 * done,
            HumanDuration(left)
        );
        if let Some(bar) = &self.bar {
            bar.set_position((done * BAR_LENGTH as f64) as u64);
            bar.set_message(line);
        } else {
            // Lines come ever more rarely, so that the log of a long run stays short.
            self.next_line = elapsed + FIRST_LINE_AFTER.max(elapsed / 10);
            self.print(&line);
        }
    }

    pub fn say(&self, line: &str) {
        if !self.quiet {
            self.print(line);
        }
    }

    pub fn warn(&self, warning: &str) {
        self.print(&format!("warning: {warning}"));
    }

    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn print(&self, line: &str) {
        match &self.bar {
            Some(bar) => bar.println(line),
            // A closed log is no reason to lose the run.
            None => drop(writeln!(std::io::stderr(), "{line}")),
        }
    }
}
