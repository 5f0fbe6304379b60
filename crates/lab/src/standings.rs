//! A race's table and curves.

use crate::findings::{Cell, Table};
use crate::race::Run;
use crate::statistics::{median, profiles, quantile};
use crate::{Findings, Race};
use serde_json::{Value, json};
use stiction_record::{Axis, Chart, Series};
use stiction_solver::{Law, Measure};

/// Points on a curve, at most.
const SAMPLES: usize = 120;
/// A diverging solver is drawn no higher than this many times the worst start, which keeps the others legible.
const CEILING: f64 = 1e3;

/// Numbers from `first` to `last`, evenly spaced on a logarithmic axis.
fn spaced(first: f64, last: f64) -> impl Iterator<Item = f64> {
    (0..SAMPLES).map(move |index| first * (last / first).powf(index as f64 / (SAMPLES - 1) as f64))
}

impl Race {
    /// The measure's name, and its words for a reader.
    fn measure_names(&self) -> (&'static str, String) {
        let (name, words) = match self.rules.measure {
            Measure::Lee => ("lee", "Lee's residual"),
            Measure::Fclib => ("fclib", "FCLIB error"),
            _ => ("residual", "residual (m/s)"),
        };
        (name, if self.rules.law == Law::Convex { format!("convex {words}") } else { words.into() })
    }

    /// By solver, then by case: the µs to the tolerance, or infinity.
    pub(crate) fn times(&self) -> Vec<Vec<f64>> {
        let time = |run: &Run| run.reaching(self.rules.tolerance).map_or(f64::INFINITY, |point| point.time);
        self.runs.iter().map(|runs| runs.iter().map(time).collect()).collect()
    }

    /// Each solver's median over the cases, with the quartiles as a band.
    fn curves(&self, places: impl Fn(&[Run]) -> Vec<f64>, value: impl Fn(&Run, f64) -> f64) -> Vec<Series> {
        let curve = |runs: &[Run], name: String| {
            let (places, at) =
                (places(runs), |place: f64, share: f64| quantile(runs.iter().map(|run| value(run, place)), share));
            let mut series = Series::new(name, places.iter().map(|&place| [place, at(place, 0.5)]).collect());
            if runs.len() > 1 {
                series.band = places.iter().map(|&place| [place, at(place, 0.25), at(place, 0.75)]).collect();
            }
            series
        };
        self.runs.iter().zip(&self.solvers).map(|(runs, solver)| curve(runs, solver.name())).collect()
    }

    /// The error against time and against iteration, and time against iteration. A run that has ended keeps its last value.
    pub(crate) fn charts(&self, name: &str, subject: &str) -> [Chart; 3] {
        let worst_start = self.runs.iter().flatten().fold(0.0, |worst: f64, run| worst.max(run.points[0].error));
        let drawn = |error: f64| {
            error.clamp(self.rules.tolerance.min(self.rules.floor), (CEILING * worst_start).max(self.rules.tolerance))
        };
        let iterations = |runs: &[Run]| {
            let last = quantile(runs.iter().map(|run| run.last().iteration as f64), 0.75).max(1.0);
            let mut places: Vec<f64> = spaced(1.0, last).map(f64::round).collect();
            places.dedup();
            places
        };
        let times = |runs: &[Run]| {
            let first = median(runs.iter().filter_map(|run| run.points.get(1)).map(|point| point.time));
            let last = quantile(runs.iter().map(|run| run.last().time), 0.75);
            if first.is_nan() { Vec::new() } else { spaced(first, last.max(first) * (1.0 + 1e-9)).collect() }
        };
        let error = self.measure_names().1;
        let time = "time (µs)";
        let iteration = "iteration";
        [
            ("residual-time", [time, &error], self.curves(times, |run, time| drawn(run.at(time).error))),
            (
                "residual-iteration",
                [iteration, &error],
                self.curves(iterations, |run, count| drawn(run.after(count as usize).error)),
            ),
            (
                "time-iteration",
                [iteration, time],
                self.curves(iterations, |run, count| run.after(count as usize).time.max(0.01)),
            ),
        ]
        .map(|(kind, [x, y], series)| {
            let over =
                if self.cases.len() > 1 { format!("median of {} cases", self.cases.len()) } else { "one case".into() };
            let title = format!("{subject}{y} against {x}, {over}");
            let mut chart = Chart::new(format!("{name}{kind}"), title, Axis::logarithmic(x), Axis::logarithmic(y));
            chart.series = series;
            chart
        })
    }

    /// The Dolan-Moré profiles of the time to the tolerance.
    pub(crate) fn profile(&self, name: &str, subject: &str) -> Chart {
        let title = format!("{subject}Dolan-Moré profile of the time to {:e}", self.rules.tolerance);
        let mut chart = Chart::new(
            name,
            title,
            Axis::logarithmic("times the fastest solver's time"),
            Axis::linear("share of cases solved"),
        );
        for (points, solver) in profiles(&self.times()).into_iter().zip(&self.solvers) {
            let mut series = Series::new(solver.name(), points);
            series.stepped = true;
            chart.series.push(series);
        }
        chart
    }

    pub(crate) fn table(&self) -> Table {
        let contacts = median(self.cases.iter().map(|case| case.1 as f64));
        let tolerance = self.rules.tolerance;
        let times = self.times();
        let measure = self.measure_names().1;
        let wins = profiles(&times);
        let row = |index: usize| {
            let (runs, solver) = (&self.runs[index], &self.solvers[index]);
            let iterations =
                runs.iter().map(|run| run.reaching(tolerance).map_or(f64::INFINITY, |point| point.iteration as f64));
            vec![
                solver.name().into(),
                solver.method.law().name().into(),
                self.solved(index).into(),
                Cell::number((wins[index][0][1] * runs.len() as f64).round()),
                Cell::number(median(times[index].iter().copied())),
                Cell::number(median(iterations)),
                Cell::error(median(runs.iter().map(Run::lowest))),
                Cell::error(quantile(runs.iter().map(Run::lowest), 1.0)),
            ]
        };
        let columns = [
            ("solver", "name"),
            ("law", "law"),
            ("solved", "solved"),
            ("fastest", "fastest"),
            ("median µs", "time_us"),
            ("median iterations", "iterations"),
            ("median error", "error"),
            ("worst error", "worst_error"),
        ];
        let title = format!(
            "Cases: {}, with a median of {contacts} contacts. Solved: {measure} of {tolerance:e} or less.",
            self.cases.len()
        );
        Table::new(title, &columns, (0..self.solvers.len()).map(row))
    }

    /// The table, the curves, the profiles, and each run's result.
    pub fn findings(&self) -> Findings {
        let table = self.table();
        let tolerance = self.rules.tolerance;
        let result = |run: &Run| {
            let point = run.reaching(tolerance).unwrap_or(run.last());
            json!({ "solved": point.error <= tolerance, "iterations": point.iteration, "time_us": point.time, "error": run.lowest() })
        };
        let mut solvers = table.rows_json();
        for (solver, runs) in solvers.iter_mut().zip(&self.runs) {
            solver.insert("runs".into(), runs.iter().map(result).collect());
        }
        let cases = self.cases.iter().map(|(name, contacts)| json!({ "name": name, "contacts": contacts })).collect();
        let details: [(&str, Value); 5] = [
            ("measure", self.measure_names().0.into()),
            ("law", self.rules.law.name().into()),
            ("tolerance", tolerance.into()),
            ("cases", cases),
            ("solvers", solvers.into()),
        ];
        let charts = self.charts("", "").into_iter().chain([self.profile("profile", "")]).collect();
        Findings {
            tables: vec![table],
            charts,
            details: details.into_iter().map(|(key, value)| (key.into(), value)).collect(),
        }
    }
}
