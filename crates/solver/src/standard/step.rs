//! A simulation step as a global problem, which has rigid contacts and nothing else.

use super::{GlobalProblem, InvalidProblem};
use crate::{Problem, Row, Solution, Sparse, add_scaled};
use std::fmt;

/// An answer to a standard problem.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StandardSolution {
    /// r, three for each contact.
    pub reactions: Vec<f64>,
    /// u, three for each contact.
    pub gaps: Vec<f64>,
    /// v; empty for a local problem.
    pub velocities: Vec<f64>,
}

/// A step in the global form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedStep {
    /// The step's own velocities and contacts come first, in front of those that stand for rows and compliance.
    pub problem: GlobalProblem,
    /// The step's own answer, in that problem's terms.
    pub solution: StandardSolution,
    /// What became of all that was not a rigid contact.
    pub summary: RowSummary,
}

/// How many constraints were rewritten in each way. It displays as one sentence, or as nothing if none was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowSummary {
    /// Compliant rows without bounds, which are part of M and f.
    pub folded: usize,
    /// Rows with one bound, each a contact without friction.
    pub one_sided: usize,
    /// Rigid rows without bounds, each two opposed contacts without friction.
    pub bilateral: usize,
    /// Compliant components of contacts and of one-sided rows, each with an extra velocity of mass 1/R.
    pub extra_dofs: usize,
    /// Rows with two bounds that were at one of them: a constant impulse in f.
    pub frozen_at_bound: usize,
    /// Rows with two bounds that were between them. They also count as `folded` or `bilateral`.
    pub frozen_inside: usize,
    /// Couples of rolling and torsional friction, each a constant impulse in f.
    pub frozen_couples: usize,
}

impl fmt::Display for RowSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fates = [
            (self.frozen_at_bound, "row", "with two bounds stayed at one, as a constant in f"),
            (self.frozen_inside, "row", "with two bounds lost both, being between them"),
            (self.frozen_couples, "couple", "of rolling and torsional friction went into f as solved"),
            (self.folded, "compliant row", "went into M and f"),
            (self.bilateral, "rigid bilateral row", "became two opposed frictionless contacts apiece"),
            (self.one_sided, "one-sided row", "became a frictionless contact apiece"),
            (self.extra_dofs, "compliant component", "got an extra velocity of mass 1/R"),
        ];
        let clause = |(count, noun, fate)| format!("{count} {noun}{} {fate}", if count == 1 { "" } else { "s" });
        let clauses: Vec<String> = fates.into_iter().filter(|fate| fate.0 > 0).map(clause).collect();
        if clauses.is_empty() { Ok(()) } else { write!(formatter, "{}.", clauses.join("; ")) }
    }
}

/// The parts of the global problem and of its solution, as they grow.
#[derive(Default)]
struct Parts {
    mass: Vec<(usize, usize, f64)>,
    directions: Vec<(usize, usize, f64)>,
    momentum: Vec<f64>,
    biases: Vec<f64>,
    frictions: Vec<f64>,
    solution: StandardSolution,
    summary: RowSummary,
}

/// A row of J, as (velocity, coefficient).
type Terms = [(usize, f64)];

impl Parts {
    /// Adds the component u = `sign` J v + `bias` + `compliance` r.
    fn add_component(&mut self, terms: &Terms, sign: f64, bias: f64, compliance: f64, reaction: f64) {
        let column = self.biases.len();
        self.directions.extend(terms.iter().map(|&(dof, value)| (dof, column, sign * value)));
        self.biases.push(bias);
        self.solution.reactions.push(reaction);
        if compliance > 0.0 {
            // A mass 1/R that only this reaction pushes moves at R r.
            let dof = self.momentum.len();
            self.mass.push((dof, dof, 1.0 / compliance));
            self.directions.push((dof, column, 1.0));
            self.momentum.push(0.0);
            self.solution.velocities.push(compliance * reaction);
            self.summary.extra_dofs += 1;
        }
    }

    fn add_constant(&mut self, terms: &Terms, impulse: f64) {
        terms.iter().for_each(|&(dof, value)| self.momentum[dof] += value * impulse);
    }

    /// Adds the contact whose normal reaction is `sign` (λ − `bound`). Its tangents move nothing.
    fn add_one_sided(&mut self, terms: &Terms, row: &Row, sign: f64, bound: f64, impulse: f64) {
        self.add_constant(terms, bound);
        let bias = sign * (row.bias + row.compliance * bound);
        let reaction = (sign * (impulse - bound)).max(0.0);
        self.add_component(terms, sign, bias, row.compliance, reaction);
        (0..2).for_each(|_| self.add_component(&[], 1.0, 0.0, 0.0, 0.0));
        self.frictions.push(0.0);
    }

    fn add_unbounded(&mut self, terms: &Terms, row: &Row, impulse: f64) {
        if row.compliance > 0.0 {
            // λ = −(J v + e)/R.
            for &(dof, value) in terms {
                self.mass.extend(terms.iter().map(|&(other, factor)| (dof, other, value * factor / row.compliance)));
            }
            self.add_constant(terms, -row.bias / row.compliance);
            self.summary.folded += 1;
        } else {
            self.add_one_sided(terms, row, 1.0, 0.0, impulse);
            self.add_one_sided(terms, row, -1.0, 0.0, impulse);
            self.summary.bilateral += 1;
        }
    }

    fn add_row(&mut self, terms: &Terms, row: &Row, mobility: f64, impulse: f64) {
        match (row.lower.is_finite(), row.upper.is_finite()) {
            (false, false) => self.add_unbounded(terms, row, impulse),
            (true, true) => {
                // The law's own map finds the mode, even if the impulse stopped a little short of its bound.
                let rate: f64 = terms.iter().map(|&(dof, value)| value * self.solution.velocities[dof]).sum();
                let trial = impulse - (rate + row.bias + row.compliance * impulse) / (mobility + row.compliance);
                if row.lower < trial && trial < row.upper {
                    self.add_unbounded(terms, row, impulse);
                    self.summary.frozen_inside += 1;
                } else {
                    self.add_constant(terms, row.clamp(trial));
                    self.summary.frozen_at_bound += 1;
                }
            }
            (from_below, _) => {
                let (sign, bound) = if from_below { (1.0, row.lower) } else { (-1.0, row.upper) };
                self.add_one_sided(terms, row, sign, bound, impulse);
                self.summary.one_sided += 1;
            }
        }
    }
}

impl GlobalProblem {
    /// Rewrites a step's `problem` so that the velocities of its `solution` solve it. `dof_order[i]` is the place that
    /// the problem's velocity i takes. A row with two finite bounds keeps the mode that it had, and a couple its impulse.
    ///
    /// It fails if the step holds numbers that are not finite, as a diverged one may.
    ///
    /// # Panics
    /// If `solution` does not have the problem's sizes, or `dof_order` is not a permutation of its velocities.
    #[doc(hidden)]
    pub fn from_step(problem: &Problem, solution: &Solution, dof_order: &[usize]) -> Result<SavedStep, InvalidProblem> {
        assert_eq!(solution.velocities.len(), problem.dofs(), "wrong number of velocities");
        assert_eq!(solution.impulses.len(), problem.components(), "wrong number of impulses");
        let mut sources: Vec<usize> = (0..dof_order.len()).collect();
        sources.sort_by_key(|&dof| dof_order[dof]);
        assert!(sources.iter().map(|&dof| dof_order[dof]).eq(0..problem.dofs()), "the order is not a permutation");
        let reordered = |values: &[f64]| sources.iter().map(|&dof| values[dof]).collect();

        let (mass, jacobian) = (problem.mass_matrix(), problem.jacobian());
        let mut parts = Parts {
            mass: mass.entries().map(|(row, column, value)| (dof_order[row], dof_order[column], value)).collect(),
            momentum: reordered(&problem.momentum()),
            solution: StandardSolution { velocities: reordered(&solution.velocities), ..Default::default() },
            ..Default::default()
        };
        let terms = |component: usize| -> Vec<(usize, f64)> {
            let (dofs, values) = jacobian.row(component);
            dofs.iter().zip(values).map(|(&dof, &value)| (dof_order[dof], value)).collect()
        };
        for (index, contact) in problem.contacts.iter().enumerate() {
            for (axis, component) in (3 * index..3 * index + 3).enumerate() {
                let bias = contact.bias[axis];
                let compliance = contact.compliances()[axis];
                parts.add_component(&terms(component), 1.0, bias, compliance, solution.impulses[component]);
            }
            parts.frictions.push(contact.friction);
        }
        let rows = problem.rows.iter().zip(&problem.row_mobilities);
        for (component, (row, [first, second])) in (3 * problem.contacts.len()..).zip(rows) {
            parts.add_row(&terms(component), row, first + second, solution.impulses[component]);
        }
        for component in problem.first_couple()..problem.components() {
            parts.add_constant(&terms(component), solution.impulses[component]);
        }
        parts.summary.frozen_couples = problem.couples.len();

        let Parts { mass, directions, momentum, biases, frictions, mut solution, summary } = parts;
        let (dofs, components) = (momentum.len(), biases.len());
        let directions = Sparse::new(dofs, components, directions);
        solution.gaps = vec![0.0; components];
        directions.transposed().multiply(&solution.velocities, &mut solution.gaps);
        add_scaled(&mut solution.gaps, 1.0, &biases);
        let problem = Self::new(Sparse::new(dofs, dofs, mass), directions, momentum, biases, frictions)?;
        Ok(SavedStep { problem, solution, summary })
    }
}
