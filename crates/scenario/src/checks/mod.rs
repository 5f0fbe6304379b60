//! `[[check]]` tables: a scenario's success in measurable terms.

mod failures;
mod progress;

pub use failures::Failures;

use crate::document::Scope;
use crate::expression::{Expression, Names, check_terms};
use crate::quantity::{Directory, Moment, Quantity};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use stiction::{Model, Simulation, StepReport};

/// A claim about a run. It needs a `min`, a `max` or both. With no time, it is judged at the last step.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CheckTable {
    /// What it claims.
    name: String,
    /// An expression over the run's quantities, such as "cube.z" or "abs(arm.elbow.q)".
    value: String,
    /// The least that passes.
    min: Option<f64>,
    /// The most that passes.
    max: Option<f64>,
    /// The one time at which it is judged, in seconds.
    at: Option<f64>,
    /// The start of a span throughout which it must hold, in seconds.
    from: Option<f64>,
    /// The end of that span, in seconds.
    to: Option<f64>,
    /// The name of an item with a `count`. In `value`, `it` then stands for each copy.
    each: Option<String>,
    /// With `each`: the share of the copies that must pass; 1 by default.
    share: Option<f64>,
}

/// How a check came out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CheckResult {
    /// What it claims.
    pub name: String,
    /// Whether that held.
    pub passed: bool,
    /// The value that came nearest to a bound, or furthest beyond one. With `share`, the share that passed.
    pub value: f64,
}

#[derive(Clone, Debug)]
struct Subject {
    expression: Expression<Quantity>,
    /// The worst value so far.
    worst: Option<f64>,
}

#[derive(Clone, Debug)]
struct Check {
    name: String,
    bounds: [f64; 2],
    steps: RangeInclusive<u64>,
    /// The steps whose values its `at`s hold. It is not judged before the last of them.
    moments: BTreeSet<u64>,
    accumulates: bool,
    share: Option<f64>,
    subjects: Vec<Subject>,
    observed: bool,
}

/// A scenario's checks, and what they have seen of a run.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    list: Vec<Check>,
    /// In all their expressions.
    terms: usize,
}

struct CheckNames<'a> {
    scope: Scope,
    directory: &'a Directory<'a>,
    /// What `it` stands for.
    subject: &'a str,
}

impl Names<Quantity> for CheckNames<'_> {
    fn variable(&self, name: &str) -> Result<Expression<Quantity>, String> {
        if let Some(value) = self.scope.lookup(name) {
            return Ok(Expression::Number(value));
        }
        let own = name
            .strip_prefix("it.")
            .filter(|_| !self.subject.is_empty())
            .map(|rest| format!("{}.{rest}", self.subject));
        Quantity::named(own.as_deref().unwrap_or(name), self.directory, self.scope.names())
            .map(Expression::Variable)
            .map_err(|cause| cause.to_string())
    }

    fn draw(&self) -> f64 {
        self.scope.random()
    }

    fn copies(&self, item: &str) -> Result<Vec<String>, String> {
        copies(self.directory, item).map_err(|cause| format!("a sum is over an item with a `count`: {cause}"))
    }
}

fn copies(Directory { model, owners, .. }: &Directory<'_>, item: &str) -> Result<Vec<String>, stiction::Error> {
    model.body(&format!("{item}0"))?;
    let names = (0..).map(|index| format!("{item}{index}")).take_while(|name| owners.contains(name.as_str()));
    Some(names.collect::<Vec<_>>())
        .filter(|names| !names.is_empty())
        .ok_or_else(|| stiction::Error::new(format!("\"{item}0\" is a link, and not a copy")))
}

/// The step that ends nearest to a time.
fn step_at(model: &Model, time: f64) -> u64 {
    (time / model.step()).round() as u64
}

impl CheckTable {
    fn steps(&self, model: &Model, last: u64) -> Result<RangeInclusive<u64>, String> {
        let index = |time: f64| step_at(model, time);
        if let Some(time) = [self.at, self.from, self.to].into_iter().flatten().find(|&time| time < 0.0) {
            return Err(format!("a time must be zero or more, not {time}"));
        }
        match (self.at, self.from, self.to) {
            (None, None, None) => Ok(last..=last),
            (Some(time), None, None) => Ok(index(time)..=index(time)),
            (Some(_), _, _) => Err("it has both `at` and `from` or `to`".into()),
            (None, Some(from), Some(to)) if to < from => Err(format!("`to` is {to}, which is before `from`, {from}")),
            (None, from, to) => Ok(from.map_or(0, index)..=to.map_or(u64::MAX, index)),
        }
    }
}

/// How far a value lies outside its bounds; negative inside them.
fn excess([lower, upper]: [f64; 2], value: f64) -> f64 {
    if value.is_nan() { f64::INFINITY } else { (lower - value).max(value - upper) }
}

impl Checks {
    pub(crate) fn add(
        &mut self,
        table: CheckTable,
        scope: &Scope,
        directory: &Directory<'_>,
        last_step: u64,
    ) -> Result<(), String> {
        let model = directory.model;
        let bounds = [table.min.unwrap_or(f64::NEG_INFINITY), table.max.unwrap_or(f64::INFINITY)];
        if table.min.or(table.max).is_none() || bounds[0] > bounds[1] {
            return Err(format!(
                "it needs a `min`, a `max` or both, in that order, not {} to {}",
                bounds[0], bounds[1]
            ));
        }
        if let Some(share) = table.share.filter(|share| table.each.is_none() || !(0.0..=1.0).contains(share)) {
            return Err(format!("`share` goes with `each` and is from 0 to 1, not {share}"));
        }
        let names: Vec<String> = match &table.each {
            None => vec![String::new()],
            Some(item) => {
                copies(directory, item).map_err(|cause| format!("`each` names an item with a `count`: {cause}"))?
            }
        };
        let subject = |(index, subject): (usize, &String)| {
            let expression = Expression::parse(
                &table.value,
                &CheckNames { scope: scope.instance(&table.name, index), directory, subject },
            )?;
            if index == 0 {
                self.terms += expression.terms() * names.len();
                check_terms(self.terms)?;
            }
            let measures = !expression.is_constant();
            if measures {
                Ok(Subject { expression, worst: None })
            } else {
                Err(format!("`value` \"{}\" measures nothing", table.value))
            }
        };
        let mut subjects: Vec<_> = names.iter().enumerate().map(subject).collect::<Result<_, String>>()?;
        let span = table.steps(model, last_step)?;
        let mut moments = BTreeSet::new();
        let mut accumulates = false;
        for Subject { expression, .. } in &mut subjects {
            expression.for_each_held(&mut |_, held| moments.extend(held.time.map(|time| step_at(model, time))));
            expression.for_each_variable(&mut |quantity| accumulates |= matches!(quantity, Quantity::Turns(..)));
        }
        let first = *span.start().max(moments.last().unwrap_or(&0));
        self.list.push(Check {
            steps: first..=*span.end(),
            moments,
            accumulates,
            name: table.name,
            bounds,
            share: table.share,
            subjects,
            observed: false,
        });
        Ok(())
    }

    /// Call this at time zero, with a default report, and then after every step.
    pub fn observe(&mut self, simulation: &Simulation, report: &StepReport) {
        let step = simulation.state().steps();
        let moment = Moment::new(simulation, report);
        let measure = |quantity: &Quantity| quantity.measure(&moment);
        for check in self.list.iter_mut().filter(|check| check.accumulates && step > 0) {
            for subject in &mut check.subjects {
                subject.expression.for_each_variable(&mut |quantity| quantity.accumulate(simulation));
            }
        }
        for check in self.list.iter_mut().filter(|check| check.moments.contains(&step)) {
            for subject in &mut check.subjects {
                subject.expression.for_each_held(&mut |formula, held| {
                    if held.time.is_some_and(|time| step_at(simulation.model(), time) == step) {
                        held.value = Some(formula.evaluate(&measure));
                    }
                });
            }
        }
        for check in self.list.iter_mut().filter(|check| check.steps.contains(&step)) {
            check.observed = true;
            for subject in &mut check.subjects {
                let value = subject.expression.evaluate(&measure);
                if subject.worst.is_none_or(|worst| excess(check.bounds, value) > excess(check.bounds, worst)) {
                    subject.worst = Some(value);
                }
            }
        }
    }

    /// The checks whose time has come.
    pub fn results(&self) -> impl Iterator<Item = CheckResult> {
        self.list.iter().filter(|check| check.observed).map(|check| {
            let values = || check.subjects.iter().filter_map(|subject| subject.worst);
            let worst = values()
                .max_by(|&a, &b| excess(check.bounds, a).total_cmp(&excess(check.bounds, b)))
                .unwrap_or(f64::NAN);
            let share = values().filter(|&value| excess(check.bounds, value) <= 0.0).count() as f64
                / check.subjects.len() as f64;
            let value = if check.share.is_some() { share } else { worst };
            CheckResult { name: check.name.clone(), passed: share >= check.share.unwrap_or(1.0), value }
        })
    }

    /// Call this if the run stops early, after `step`. A check whose span is not over may have failed, but has not passed.
    #[doc(hidden)]
    pub fn cut_short(&mut self, step: u64) {
        let passed: Vec<bool> = self.results().map(|result| result.passed).collect();
        for (check, passed) in self.list.iter_mut().filter(|check| check.observed).zip(passed) {
            check.observed = !passed || *check.steps.end() <= step;
        }
    }

    /// The names of the checks whose time has not come.
    pub fn unreached(&self) -> impl Iterator<Item = &str> {
        self.list.iter().filter(|check| !check.observed).map(|check| check.name.as_str())
    }
}
