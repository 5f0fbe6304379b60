//! Figures 7 and 9 of Lee et al.: 100 cold-started steps under random wrenches.

use super::{Setup, scenario, solvers};
use crate::case::shake;
use crate::findings::{Cell, Table};
use crate::race::Run;
use crate::statistics::{median, quantile};
use crate::{Case, Error, Findings, Race, Rules, Sampling, Status};
use fastrand::Rng;
use stiction::Simulation;
use stiction_solver::Measure;

/// The paper's limit on the contacts between two parts.
const CONTACT_CAP: &str = "contact_cap=120";
/// Steps under one random wrench, which tilt the nut into its clearance.
const TILTING_STEPS: usize = 24;

/// An M48×5 nut with μ = 0.3, at ten places on its bolt, each under ten wrenches.
fn nut_cases(setup: &Setup) -> Result<Vec<Case>, Error> {
    let mut rng = Rng::with_seed(setup.seed);
    let mut cases = Vec::new();
    for place in 0..if setup.quick { 1 } else { 10 } {
        let still = ["body.nut.velocity=[0,0,0]", "body.nut.angular_velocity=[0,0,0]", "friction=0.3", CONTACT_CAP]
            .map(String::from);
        let turns = 5.0 + 1.9 * f64::from(place);
        let placed =
            [format!("height={}", 0.005 * turns), format!("body.nut.rpy=[0,0,{}]", std::f64::consts::TAU * turns)];
        let mut simulation = Simulation::new(scenario("nut-spin", &[&still[..], &placed].concat())?.model);
        let nut = simulation.model().body("nut").map_err(Error::of)?;
        shake(&mut simulation, 1.0, &mut rng)?;
        (0..TILTING_STEPS).try_for_each(|_| simulation.step().map(|_| ())).map_err(Error::of)?;
        simulation.set_load(nut, stiction::Force::ZERO).map_err(Error::of)?;
        let tilted = simulation.state().clone();
        for wrench in 0..10 {
            simulation.restore(&tilted).map_err(Error::of)?;
            shake(&mut simulation, 1.0, &mut rng)?;
            cases.extend(Case::of_next_step(&mut simulation, format!("place {place}, wrench {wrench}"), false)?);
        }
    }
    Ok(cases)
}

/// Two bowls and a plate of 0.1 kg under a pot of 5 kg, at rest.
pub(super) fn dish_cases(setup: &Setup) -> Result<Vec<Case>, Error> {
    let wrenches = if setup.quick { 10 } else { 100 };
    let sampling = Sampling { states: 1, wrenches, seed: setup.seed, ..Sampling::default() };
    Case::sample(&scenario("dish-stack", &[CONTACT_CAP.into()])?, &sampling)
}

pub(super) fn nut(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    race(&nut_cases(setup)?, "nut", status)
}

pub(super) fn dishes(setup: &Setup, status: &mut Status<'_>) -> Result<Findings, Error> {
    race(&dish_cases(setup)?, "dishes", status)
}

fn race(cases: &[Case], name: &str, status: &mut Status<'_>) -> Result<Findings, Error> {
    let solvers = solvers(&["canal", "subadmm", "pgs", "canal-published", "subadmm-published"])?;
    let rules = Rules { measure: Measure::Lee, floor: 1e-12, max_iterations: [2000, 30], ..Rules::default() };
    let race = Race::run(cases, &solvers, &rules, status);
    // Where Gauss-Seidel is after 1,000 sweeps, and when it first got there.
    let marks: Vec<_> =
        race.runs[2].iter().filter_map(|run| run.reaching(run.after(1000).error.max(rules.floor))).collect();
    let row = |(runs, solver): (&Vec<Run>, &stiction::SolverSettings)| {
        let after = |count: usize| runs.iter().map(move |run| run.after(count).error);
        let leads = runs.iter().zip(&marks).map(|(run, mark)| {
            run.reaching(mark.error.max(rules.floor))
                .map_or(0.0, |point| if point.time == mark.time { 1.0 } else { mark.time / point.time })
        });
        vec![
            solver.name().into(),
            Cell::error(median(after(10))),
            Cell::error(quantile(after(10), 1.0)),
            Cell::error(median(after(100))),
            Cell::error(median(after(1000))),
            Cell::number(median(runs.iter().map(|run| run.last().time / run.last().iteration as f64))),
            Cell::number(median(leads)),
        ]
    };
    let columns = [
        ("solver", "name"),
        ("after 10", "after_10"),
        ("its worst", "worst_after_10"),
        ("after 100", "after_100"),
        ("after 1,000", "after_1000"),
        ("µs an iteration", "iteration_us"),
        ("lead on PGS", "lead"),
    ];
    let title =
        "Lee's residual by iteration, and how many times sooner a solver reaches PGS's residual after 1,000. Medians.";
    let table = Table::new(title, &columns, race.runs.iter().zip(&solvers).map(row));
    let charts = race.charts(&format!("{name}-"), &format!("{name}: ")).into();
    Ok(Findings { tables: vec![table, race.table()], charts, ..Findings::default() })
}
