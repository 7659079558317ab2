//! Writes `convergence.csv`, which has a row for each solver iteration of one step.

use std::io::Write;
use std::path::Path;

use crate::Result;
use crate::io::files::write_whole;
use crate::simulation::Iteration;

pub const FILE: &str = "convergence.csv";

pub fn write_convergence(folder: &Path, history: &[Iteration]) -> Result<()> {
    write_whole(&folder.join(FILE), |file| {
        writeln!(
            file,
            "iteration,residual,speed_violation,complementarity_error,objective,impulse_change,omega"
        )?;
        for Iteration {
            number,
            residual,
            speed_violation,
            complementarity_error,
            objective,
            impulse_change,
            omega,
        } in history
        {
            write!(file, "{number}")?;
            for value in
                [residual, speed_violation, complementarity_error, objective, impulse_change, omega]
            {
                write!(file, ",{value:?}")?;
            }
            writeln!(file)?;
        }
        Ok(())
    })
}
