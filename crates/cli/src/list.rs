//! `stiction list`.

use crate::{Failure, print};
use serde_json::json;
use stiction::Method;
use stiction_lab::Experiment;
use stiction_scenario::{builtin, load_robot};

#[derive(clap::Args)]
pub(crate) struct List {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn execute(&self) -> Result<(), Failure> {
        if self.json {
            let solvers: Vec<_> =
                Method::ALL.iter().map(|&method| json!({ "name": method.name(), "law": method.law().name()})).collect();
            let (scenarios, robots): (Vec<_>, Vec<_>) = (builtin::scenarios().collect(), builtin::robots().collect());
            let experiments: Vec<_> = Experiment::ALL.iter().map(Experiment::name).collect();
            return print(
                &json!({ "solvers": solvers, "scenarios": scenarios, "robots": robots, "experiments": experiments })
                    .to_string(),
            );
        }
        let names = builtin::scenarios().chain(builtin::robots()).chain(Method::ALL.iter().map(|method| method.name()));
        let width = 2 + names.chain(Experiment::ALL.iter().map(Experiment::name)).map(str::len).max().unwrap_or(0);
        let mut text = String::from("scenarios\n");
        for name in builtin::scenarios() {
            let summary = builtin::scenario(name).and_then(|text| text.lines().next()).unwrap_or_default();
            text += &format!("  {name:<width$}{}\n", summary.trim_start_matches("# "));
        }
        text += "robots\n";
        for name in builtin::robots() {
            let robot = load_robot(name, &Default::default())?;
            text += &format!("  {name:<width$}{} joints, {:.1} kg\n", robot.moving_joints().count(), robot.mass());
        }
        text += "solvers, of the exact law or of its convex relaxation\n";
        for method in Method::ALL {
            let options = if method.options().is_empty() {
                String::new()
            } else {
                format!(" (options: {})", method.options().join(", "))
            };
            text += &format!("  {:<width$}{:<7}{}{options}\n", method.name(), method.law().name(), method.summary());
        }
        text += "experiments\n";
        Experiment::ALL
            .iter()
            .for_each(|experiment| text += &format!("  {:<width$}{}\n", experiment.name(), experiment.summary()));
        print(&text)
    }
}
