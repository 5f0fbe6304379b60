//! Sections 7 and 8 of Acary, Kanno and Molina: which penalty, update and step make the best ADMM.

use super::{Setup, solvers};
use crate::{Case, Error, Findings, Race, Rules, Status};
use std::time::Duration;
use stiction_solver::{Law, Measure};

pub(super) const NAME: &str = "acary-profiles";

pub(super) fn run(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    let cases: Vec<Case> =
        setup.files.iter().map(Case::read).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    let iterations = if setup.quick { 50 } else { 5000 };
    let budget = Duration::from_millis(500);
    // Their profiles hold De Saxcé's term fixed.
    let mut rules = Rules {
        measure: Measure::Fclib,
        law: Law::Convex,
        tolerance: 1e-6,
        max_iterations: [iterations; 2],
        budget,
        ..Rules::default()
    };
    let mut findings = Findings::default();
    for penalty in ["ghadimi", "di-cairano", "acary", "normal"] {
        let names = ["constant", "he", "wohlberg", "spectral"].map(|update| {
            ["plain", "relaxed", "restarted"]
                .map(|steps| format!("acary-convex:penalty={penalty}:update={update}:steps={steps}"))
        });
        let race = Race::run(&cases, &solvers(names.as_flattened())?, &rules, status);
        let subject = format!("penalty {penalty}: ");
        let mut chart = race.profile(&format!("acary-{penalty}"), &subject);
        for series in &mut chart.series {
            series.name = series.name.splitn(3, ':').last().unwrap_or_default().into();
        }
        findings.charts.push(chart);
        findings.tables.push(race.table().about(&subject));
    }
    rules.law = Law::Exact;
    let race =
        Race::run(&cases, &solvers(&["acary:slip=internal", "acary:slip=external", "pgs", "auto"])?, &rules, status);
    findings.charts.push(race.profile("acary-exact", "exact law: "));
    findings.tables.push(race.table().about("exact law: "));
    Ok(findings)
}
