//! The `stiction` command: arguments in, calls out, no physics.

mod checkpoint;
mod compare;
mod experiment;
mod inspect;
mod list;
mod measurements;
mod outputs;
mod presentation;
mod reading;
mod recording;
mod run;
mod saving;
mod solve;
mod summary;

use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::io::Write;

/// Why a command could not do its work. All such causes lie in its input or its outputs.
type Failure = Box<dyn std::error::Error>;

const DONE: u8 = 0;
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
/// More warnings than this are counted, not shown.
const SHOWN_WARNINGS: usize = 60;

/// Simulates robots in contact under the exact Signorini-Coulomb law.
#[derive(Parser)]
#[command(
    name = "stiction",
    version,
    after_help = "Exit status: 0 done; 1 a check failed, the run diverged or `solve` missed its tolerance; 2 bad input."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scenario or a robot, record it, and print a summary
    Run(run::Run),
    /// Show the built-in scenarios, robots, solvers and experiments
    List(list::List),
    /// Show a robot's tree, masses, limits and warnings
    Inspect(inspect::Inspect),
    /// Race solvers on the steps of a scenario, or on FCLIB files
    Compare(compare::Compare),
    /// Repeat an experiment from one of the solvers' papers
    Experiment(experiment::Experiment),
    /// Solve one frictional contact problem from an FCLIB file
    Solve(solve::Solve),
}

/// Runs the command on `arguments`, the first of which is its own name, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command: Command::Run(run) }) => run.execute(),
        Ok(Arguments { command: Command::List(list) }) => list.execute().map(|()| DONE),
        Ok(Arguments { command: Command::Inspect(inspect) }) => inspect.execute().map(|()| DONE),
        Ok(Arguments { command: Command::Compare(compare) }) => compare.execute(),
        Ok(Arguments { command: Command::Experiment(experiment) }) => experiment.execute(),
        Ok(Arguments { command: Command::Solve(solve) }) => solve.execute(),
        Err(usage) => usage.print().map(|()| if usage.use_stderr() { BAD_INPUT } else { DONE }).map_err(Into::into),
    };
    outcome.unwrap_or_else(|failure| {
        tell("error", &failure.to_string());
        BAD_INPUT
    })
}

/// Writes a result to standard output. A reader that has gone away, as `head` does, is no error.
fn print(text: &str) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {cause}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a message to standard error, if that can be done.
fn tell(kind: &str, text: &str) {
    writeln!(std::io::stderr(), "{kind}: {text}").ok();
}

fn warn_all(warnings: &[String]) {
    warnings.iter().take(SHOWN_WARNINGS).for_each(|warning| tell("warning", warning));
    if warnings.len() > SHOWN_WARNINGS {
        tell(
            "warning",
            &format!("and {} more; `stiction inspect` lists all of a robot's", warnings.len() - SHOWN_WARNINGS),
        );
    }
}
