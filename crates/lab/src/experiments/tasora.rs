//! Tests 1.A and 1.B of Tasora et al.: a sphere of 10 tonnes in a stack of light ones, at rest or pulled upwards.

use super::{Setup, scenario, solvers};
use crate::{Case, Error, Findings, Race, Rules, Sampling, Status};
use stiction_solver::Law;

const SOLVERS: [&str; 11] = [
    "jacobi",
    "psor",
    "spg",
    "admm",
    "admm:update=balanced-printed",
    "admm:update=normalized",
    "admm:update=spectral",
    "admm:precondition=off",
    "fadmm",
    "fadmm:precondition=off",
    "canal",
];

pub(super) fn run(_: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    let rules = Rules { law: Law::Convex, tolerance: 1e-6, floor: 1e-12, ..Rules::default() };
    let sampling = Sampling { times: vec![0.0], strength: 0.0, ..Sampling::default() };
    let mut findings = Findings::default();
    for (name, pull) in [("1a", 0), ("1b", 2)] {
        let cases = Case::sample(&scenario("sphere-stack", &[format!("pull={pull}")])?, &sampling)?;
        let race = Race::run(&cases, &solvers(&SOLVERS)?, &rules, status);
        let subject = format!("test {}: ", name.to_uppercase());
        let [against_time, against_iteration, _] = race.charts(&format!("stack-{name}-"), &subject);
        findings.charts.extend([against_iteration, against_time]);
        findings.tables.push(race.table().about(&subject));
    }
    Ok(findings)
}
