//! The `stiction` command: arguments in, calls out, no physics.
//!
//! The command is what this crate promises. It has no stable Rust API: use `stiction` and `stiction-scenario`.

mod budget;
mod checkpoint;
mod compare;
mod examples;
mod experiment;
mod hints;
mod inspect;
mod list;
mod losses;
mod measurements;
mod outputs;
mod pictures;
mod presentation;
mod reading;
mod recording;
mod run;
mod saving;
mod signals;
mod solve;
mod step_times;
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
#[command(name = "stiction", version, after_help = examples::STICTION)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scenario or a robot, record it, and print a summary
    #[command(after_help = examples::RUN)]
    Run(Box<run::Run>),
    /// Show the built-in scenarios, robots, solvers and experiments
    #[command(after_help = examples::LIST)]
    List(list::List),
    /// Show a robot's tree, masses, limits and warnings
    #[command(after_help = examples::INSPECT)]
    Inspect(inspect::Inspect),
    /// Race solvers on the steps of a scenario, or on FCLIB files
    #[command(after_help = examples::COMPARE)]
    Compare(compare::Compare),
    /// Repeat an experiment from one of the solvers' papers
    #[command(after_help = examples::EXPERIMENT)]
    Experiment(experiment::Experiment),
    /// Solve one frictional contact problem from an FCLIB file
    #[command(after_help = examples::SOLVE)]
    Solve(solve::Solve),
    /// Print the JSON Schema of scenario files, for an editor or a validator
    #[command(after_help = examples::SCHEMA)]
    Schema,
}

/// Runs the command on `arguments`, the first of which is its own name, and returns its exit status.
///
/// It takes over the process's signals for good, so call it only as a program's whole work.
#[doc(hidden)]
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    signals::survive_file_size_limit();
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command: Command::Run(run) }) => run.execute(),
        Ok(Arguments { command: Command::List(list) }) => list.execute().map(|()| DONE),
        Ok(Arguments { command: Command::Inspect(inspect) }) => inspect.execute().map(|()| DONE),
        Ok(Arguments { command: Command::Compare(compare) }) => compare.execute(),
        Ok(Arguments { command: Command::Experiment(experiment) }) => experiment.execute(),
        Ok(Arguments { command: Command::Solve(solve) }) => solve.execute(),
        Ok(Arguments { command: Command::Schema }) => print(&stiction_scenario::schema()).map(|()| DONE),
        Err(usage) => usage.print().map(|()| if usage.use_stderr() { BAD_INPUT } else { DONE }).map_err(Into::into),
    };
    outcome.unwrap_or_else(|failure| {
        tell("error", &failure.to_string());
        BAD_INPUT
    })
}

/// Parses a command line without running it, for the manual's tests.
#[doc(hidden)]
pub fn check_arguments<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
    Arguments::try_parse_from(arguments).map(drop).map_err(|usage| usage.to_string())
}

/// Spells out the control characters that a name may hold, which a terminal would obey. JSON reads them back.
fn printable(text: &str) -> String {
    let is_plain = |letter: char| !letter.is_control() || matches!(letter, '\n' | '\t');
    let spelled = |letter| if is_plain(letter) { String::from(letter) } else { format!("\\u{:04x}", letter as u32) };
    text.chars().map(spelled).collect()
}

/// Writes a result to standard output, in one piece, so that a short one is all there before `head` leaves.
fn print(text: &str) -> Result<(), Failure> {
    let written = std::io::stdout().write_all((printable(text.trim_end()) + "\n").as_bytes());
    Ok(written.map_err(|cause| format!("standard output: cannot write the result: {cause}"))?)
}

/// Writes a message to standard error, if that can be done.
fn tell(kind: &str, text: &str) {
    writeln!(std::io::stderr(), "{kind}: {}", printable(&hints::with_hint(text))).ok();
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
