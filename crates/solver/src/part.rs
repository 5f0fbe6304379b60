//! A part of a problem as a problem of its own: a heap's grains, its core, or all but the untouched nodes of flexible bodies.
//!
//! To the grains, the core is ground that moves. To the core, the granular impulses are given forces.

use crate::constraint::Term;
use crate::heap::Heap;
use crate::problem::{Kind, Subsystem};
use crate::residual::Evaluation;
use crate::{Contact, Couple, Port, Problem, Row, Side, Solution, add_scaled, assign, refill};

#[derive(Default)]
pub(crate) struct Part {
    pub problem: Problem,
    pub solution: Solution,
    /// The whole problem's place of each of its degrees of freedom, and of each of its components.
    dofs: Vec<usize>,
    components: Vec<usize>,
    /// Its own for each of the whole problem's ports, degrees of freedom and contacts. A port that it lacks is the ground.
    ports: Vec<Port>,
    dof_places: Vec<usize>,
    contact_places: Vec<usize>,
    /// The whole problem's impulses, without its own.
    others: Vec<f64>,
}

impl Problem {
    /// Whether a solver would be quicker on some flexible body's touched nodes alone.
    #[inline]
    pub(crate) fn condenses(&self) -> bool {
        self.subsystems.iter().any(|own| matches!(&own.kind, Kind::Sparse(block) if block.condensed.is_some()))
    }
}

impl Part {
    fn clear(&mut self, whole: &Problem) {
        self.problem.clear();
        self.dofs.clear();
        self.components.clear();
        refill(&mut self.ports, whole.port_owners.len(), Port::GROUND);
        self.dof_places.resize(whole.dofs(), 0);
    }

    /// Takes one of the whole problem's subsystems as a block of this `kind`, on these of its degrees of freedom.
    fn adopt(&mut self, whole: &Problem, own: &Subsystem, mut kind: Kind, dofs: impl Iterator<Item = usize>) {
        let problem = &mut self.problem;
        let first = self.dofs.len();
        self.dofs.extend(dofs);
        match &mut kind {
            Kind::Body(index) => {
                problem.bodies.push(whole.bodies[*index]);
                *index = problem.bodies.len() - 1;
            }
            Kind::Tree(_) => {
                let start = problem.entries();
                for (pool, from) in [(&mut problem.matrices, &whole.matrices), (&mut problem.factors, &whole.factors)] {
                    pool.resize(start, 0.0);
                    pool.extend_from_slice(&from[own.entries.clone()]);
                }
            }
            Kind::Sparse(_) => {}
        }
        problem.register(kind, self.dofs.len() - first, own.ports.len(), own.entries.len());
        own.ports.clone().zip(problem.inertias.len()..).for_each(|(port, place)| self.ports[port] = Port(place));
        problem.inertias.extend_from_slice(&whole.inertias[own.ports.clone()]);
        for (&dof, place) in self.dofs[first..].iter().zip(first..) {
            self.dof_places[dof] = place;
            problem.free.push(whole.free[dof]);
            problem.axes.push(whole.axes[dof]);
            problem.diagonal.push(whole.diagonal[dof]);
        }
    }

    /// Takes all, with each flexible body condensed that is worth it.
    pub fn condense(&mut self, whole: &Problem, guess: &Solution) {
        self.clear(whole);
        for own in &whole.subsystems {
            if let Kind::Sparse(block) = &own.kind
                && let Some((touched, block)) = &block.condensed
            {
                let dofs =
                    touched.nodes.iter().flat_map(|node| (0..3).map(move |axis| own.dofs.start + 3 * node + axis));
                self.adopt(whole, own, Kind::Sparse(block.clone()), dofs);
            } else {
                self.adopt(whole, own, own.kind.clone(), own.dofs.clone());
            }
        }
        self.cut_contacts(whole, |_| true);
        self.cut_rows(whole, |_| true);
        self.cut_couples(whole, |_| true);
        self.guess(guess);
        self.solution.settled = guess.settled;
    }

    /// After that: hands in its solution, with the motion that the forces on the touched nodes give all the others.
    pub fn expand(&mut self, whole: &Problem, solution: &mut Solution) {
        self.hand_in(solution);
        solution.settled = self.solution.settled;
        for (own, part) in whole.subsystems.iter().zip(&self.problem.subsystems) {
            if let (Kind::Sparse(block), Kind::Sparse(condensed)) = (&own.kind, &part.kind)
                && block.condensed.is_some()
            {
                assign(&mut self.others, &self.solution.velocities[part.dofs.clone()]);
                add_scaled(&mut self.others, -1.0, &self.problem.free[part.dofs.clone()]);
                let mut forces = vec![0.0; part.dofs.len()];
                condensed.multiply(&self.others, &mut forces);
                solution.velocities[own.dofs.clone()].fill(0.0);
                self.dofs[part.dofs.clone()]
                    .iter()
                    .zip(forces)
                    .for_each(|(&dof, force)| solution.velocities[dof] = force);
                let velocities = &mut solution.velocities[own.dofs.clone()];
                block.solve(velocities);
                add_scaled(velocities, 1.0, &whole.free[own.dofs.clone()]);
            }
        }
        // A body's factor is large, and is not to outlive its step here.
        self.problem.clear();
    }

    /// Takes the grains and the granular contacts, or the core and its own constraints, with their share of `guess`.
    pub fn cut(&mut self, whole: &Problem, heap: &Heap, is_grains: bool, guess: &Solution) {
        self.clear(whole);
        for (_, own) in whole.subsystems.iter().enumerate().filter(|(index, _)| heap.is_grain(*index) == is_grains) {
            self.adopt(whole, own, own.kind.clone(), own.dofs.clone());
        }
        self.cut_contacts(whole, |ports| heap.is_granular(whole, ports) == is_grains);
        self.cut_rows(whole, |row| !is_grains && !heap.is_granular_row(whole, row));
        self.cut_couples(whole, |ports| heap.is_granular(whole, ports) == is_grains);
        self.guess(guess);
    }

    /// Starts from its share of the whole problem's solution.
    pub fn guess(&mut self, guess: &Solution) {
        self.solution.settled = false;
        self.solution.velocities.clear();
        self.solution.velocities.extend(self.dofs.iter().map(|&dof| guess.velocities[dof]));
        self.solution.impulses.clear();
        self.solution.impulses.extend(self.components.iter().map(|&component| guess.impulses[component]));
    }

    /// Its own ports for a constraint's, and the inverse masses that are left.
    fn sides(&self, ports: [Port; 2], mobilities: [f64; 2]) -> ([Port; 2], [f64; 2]) {
        let ports = ports.map(|port| self.ports[port.0]);
        (ports, [0, 1].map(|side| if ports[side] == Port::GROUND { 0.0 } else { mobilities[side] }))
    }

    fn cut_contacts(&mut self, whole: &Problem, is_own: impl Fn([Port; 2]) -> bool) {
        self.contact_places.resize(whole.contacts.len(), 0);
        for (index, contact) in whole.contacts.iter().enumerate().filter(|(_, contact)| is_own(contact.ports)) {
            let (ports, mobilities) = self.sides(contact.ports, whole.contact_mobilities[index]);
            self.contact_places[index] = self.problem.contacts.len();
            self.problem.contacts.push(Contact { ports, ..*contact });
            self.problem.contact_mobilities.push(mobilities);
            self.components.extend(3 * index..3 * index + 3);
        }
    }

    fn cut_rows(&mut self, whole: &Problem, is_own: impl Fn(&Row) -> bool) {
        for (index, row) in whole.rows.iter().enumerate().filter(|(_, row)| is_own(row)) {
            let sides = row.sides.map(|side| match side {
                Side::Ground => side,
                Side::Joint(dof, coefficient) => Side::Joint(self.dof_places[dof], coefficient),
                Side::Wrench(port, wrench) => Side::Wrench(self.ports[port.0], wrench),
                Side::Sum(start, end) => {
                    let terms = &mut self.problem.terms;
                    terms.extend(
                        whole.terms[start..end].iter().map(|term| Term { dof: self.dof_places[term.dof], ..*term }),
                    );
                    Side::Sum(terms.len() - (end - start), terms.len())
                }
            });
            self.problem.rows.push(Row { sides, ..*row });
            self.problem.row_mobilities.push(whole.row_mobilities[index]);
            self.components.push(3 * whole.contacts.len() + index);
        }
    }

    fn cut_couples(&mut self, whole: &Problem, is_own: impl Fn([Port; 2]) -> bool) {
        for (index, couple) in whole.couples.iter().enumerate().filter(|(_, couple)| is_own(couple.ports)) {
            let (ports, mobilities) = self.sides(couple.ports, couple.mobilities);
            let first = self.contact_places[couple.contacts.start];
            let contacts = first..first + couple.contacts.len();
            self.problem.couples.push(Couple { contacts, ports, mobilities, ..*couple });
            self.components.extend((0..3).map(|axis| whole.first_couple() + 3 * index + axis));
        }
    }

    /// For the core: makes the granular ones of `impulses` its given forces.
    pub fn bear(&mut self, whole: &Problem, impulses: &[f64], evaluation: &mut Evaluation) {
        assign(&mut self.others, impulses);
        self.components.iter().for_each(|&component| self.others[component] = 0.0);
        evaluation.move_by(whole, &self.others);
        self.problem.free.iter_mut().zip(&self.dofs).for_each(|(free, &dof)| *free = evaluation.velocities[dof]);
    }

    /// For the grains: makes the core's share of `velocities` the ground's.
    pub fn ride(&mut self, whole: &Problem, velocities: &[f64], evaluation: &mut Evaluation) {
        assign(&mut evaluation.velocities, velocities);
        self.dofs.iter().for_each(|&dof| evaluation.velocities[dof] = 0.0);
        evaluation.rates.resize(whole.components(), 0.0);
        whole.apply_jacobian(&evaluation.velocities, &mut evaluation.ports, &mut evaluation.rates);
        let rate = |first: usize| nalgebra::Vector3::from_column_slice(&evaluation.rates[first..first + 3]);
        let mut firsts = self.components.iter().step_by(3);
        for (contact, &first) in self.problem.contacts.iter_mut().zip(&mut firsts) {
            contact.bias = whole.contacts[first / 3].bias + rate(first);
        }
        for (couple, &first) in self.problem.couples.iter_mut().zip(firsts) {
            couple.bias = whole.couples[(first - whole.first_couple()) / 3].bias + rate(first);
        }
    }

    /// Writes its solution into the whole problem's.
    pub fn hand_in(&self, whole: &mut Solution) {
        self.dofs.iter().zip(&self.solution.velocities).for_each(|(&dof, &own)| whole.velocities[dof] = own);
        self.components.iter().zip(&self.solution.impulses).for_each(|(&place, &own)| whole.impulses[place] = own);
    }
}
