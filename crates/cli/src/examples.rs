//! What ends each `--help`. All of it is parsed here, and `tests/help.rs` runs what is quick.

pub(crate) const STICTION: &str = "Examples:
  # See what is built in
  stiction list
  # Watch a robot arm stack two cubes
  stiction run panda-pick --view
  # See how your own robot was read
  stiction inspect my_robot.urdf
  # Read about one command
  stiction run --help

Exit status:
  0    done
  1    a check failed, the run diverged, or `solve` missed its tolerance
  2    bad input, or an output that cannot be written
  130  stopped by Ctrl-C";

pub(crate) const RUN: &str = "Examples:
  # Stream a built-in scenario to the viewer
  stiction run panda-pick --view
  # Change a parameter and the solver, and print only figures
  stiction run heavy-stack --set load=50 --solver canal --no-record --json
  # Record your own scenario with one value changed
  stiction run my_scene.toml --set body.cube.friction=0.1 --rrd slippery.rrd --frame-rate 30
  # Stand your robot on the ground, and keep its states
  stiction run my_robot.urdf --floating --duration 1 --csv states.csv
  # Keep the three hardest steps as FCLIB files
  stiction run my_scene.toml --save-hardest 3 --save-to problems --no-record
  # Keep a checkpoint, and then go on from it
  stiction run my_scene.toml --duration 1 --checkpoint run.checkpoint
  stiction run my_scene.toml --duration 2 --checkpoint run.checkpoint --resume run.checkpoint";

pub(crate) const LIST: &str = "Examples:
  # Each with a line about it
  stiction list
  # The names, for a script
  stiction list --json";

pub(crate) const INSPECT: &str = "Examples:
  # A built-in robot
  stiction inspect panda
  # Its mass matrix and gravity torques in one pose
  stiction inspect panda --joint panda_joint2=-0.785 panda_joint4=-2.356 --json
  # A xacro file with an argument, and a folder of packages
  stiction inspect my_robot.xacro --arg mass=2 --package-path src";

pub(crate) const COMPARE: &str = "Examples:
  # Three solvers on states of a scenario, with charts
  stiction compare heavy-stack --solver canal,subadmm,pgs --states 2 --wrenches 2 --svg figures
  # All solvers on one moment of your own
  stiction compare my_scene.toml --at 0.5 --wrenches 100 --view
  # Solvers of the convex relaxation on a folder of FCLIB files
  stiction compare problems --law convex --solver psor,admm:update=spectral --budget-ms 100";

pub(crate) const EXPERIMENT: &str = "Examples:
  # One figure of a paper, with its charts
  stiction experiment lee-dishes --svg figures
  # Only see that an experiment runs
  stiction experiment tasora-stacks --quick --no-record
  # Performance profiles on a folder of FCLIB files
  stiction experiment acary-profiles problems --json";

pub(crate) const SOLVE: &str = "Examples:
  # With the default solver
  stiction solve problem.hdf5
  # With one of the laboratory, and the solution as JSON
  stiction solve problem.hdf5 --solver acary:update=he --tolerance 1e-6 --budget-ms 500 --json";

pub(crate) const SCHEMA: &str = "Examples:
  # Save it beside a scenario whose first line is: #:schema ./scenario.schema.json
  stiction schema > scenario.schema.json";

#[cfg(test)]
mod tests {
    use crate::Arguments;
    use clap::error::ErrorKind;
    use clap::{CommandFactory, Parser};

    #[test]
    fn every_help_has_examples_that_the_parser_takes() {
        let top = Arguments::command();
        for command in top.get_subcommands().chain([&top]) {
            let help = command.clone().render_long_help().to_string();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  stiction ")).collect();
            assert!(!examples.is_empty(), "{help}");
            for example in examples {
                let words: Vec<_> = shlex::Shlex::new(example).take_while(|word| word != ">").collect();
                assert!(words.iter().any(|word| word == command.get_name()), "{example}");
                if let Err(refusal) = Arguments::try_parse_from(words) {
                    assert_eq!(refusal.kind(), ErrorKind::DisplayHelp, "{example}: {refusal}");
                }
            }
        }
    }
}
