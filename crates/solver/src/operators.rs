//! Products with A, A⁻¹, J and Jᵀ. No Jacobian is formed: J v passes through the links' twists, and
//! Jᵀλ through their wrenches (the body split of Lee et al., section VI).

use crate::constraint::Term;
use crate::problem::{Kind, Subsystem};
use crate::{Contact, Port, Problem, Side};
use nalgebra::Vector3;
use stiction_dynamics::{self as dynamics, Force, Motion};

/// The degrees of freedom that move a port, counted within its subsystem.
#[derive(Clone, Copy)]
pub(crate) struct Chain<'a> {
    pub dofs: &'a [usize],
    axes: &'a [Motion],
    /// A tree has one axis for each degree of freedom; a sparse port lists its own.
    shared_axes: bool,
}

impl<'a> Chain<'a> {
    /// Each degree of freedom with the twist that it gives the port.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, &'a Motion)> {
        let with_axis = move |(index, &dof)| (dof, &self.axes[if self.shared_axes { dof } else { index }]);
        self.dofs.iter().enumerate().map(with_axis)
    }
}

/// A twist and a wrench for each port.
#[derive(Default)]
pub(crate) struct PortBuffers {
    pub twists: Vec<Motion>,
    wrenches: Vec<Force>,
}

impl Problem {
    /// `None` for the ground.
    #[inline(always)]
    pub(crate) fn chain(&self, port: Port) -> Option<(&Subsystem, Chain<'_>)> {
        if port == Port::GROUND {
            return None;
        }
        let subsystem = &self.subsystems[self.port_owners[port.0]];
        let index = port.0 - subsystem.ports.start;
        let chain = match &subsystem.kind {
            Kind::Body(_) => {
                Chain { dofs: &[0, 1, 2, 3, 4, 5], axes: &self.axes[subsystem.dofs.clone()], shared_axes: true }
            }
            Kind::Tree(topology) => {
                Chain { dofs: topology.chain(index), axes: &self.axes[subsystem.dofs.clone()], shared_axes: true }
            }
            Kind::Sparse(block) => {
                Chain { dofs: &block.ports[index].0, axes: &block.ports[index].1, shared_axes: false }
            }
        };
        Some((subsystem, chain))
    }

    /// Calls `visit` with each degree of freedom that moves `port`, and the twist that it gives.
    #[inline(always)]
    pub(crate) fn for_each_axis(&self, port: Port, mut visit: impl FnMut(usize, &Motion)) {
        if let Some((subsystem, chain)) = self.chain(port) {
            chain.iter().for_each(|(dof, axis)| visit(subsystem.dofs.start + dof, axis));
        }
    }

    /// Calls `visit` with the column and the value of each entry of J on one side of a row.
    #[inline(always)]
    pub(crate) fn for_each_coefficient(&self, side: &Side, mut visit: impl FnMut(usize, f64)) {
        match *side {
            Side::Ground => {}
            Side::Joint(dof, coefficient) => visit(dof, coefficient),
            Side::Wrench(port, wrench) => self.for_each_axis(port, |dof, axis| visit(dof, axis.dot(&wrench))),
            Side::Sum(start, end) => self.terms[start..end].iter().for_each(|term| visit(term.dof, term.coefficient)),
        }
    }

    /// Splits a vector of constraint components into the contacts' triples and the rest, which starts with the rows' scalars.
    #[inline(always)]
    pub(crate) fn split<'a>(&self, components: &'a [f64]) -> (&'a [[f64; 3]], &'a [f64]) {
        let (contacts, rows) = components.split_at(3 * self.contacts.len());
        (contacts.as_chunks().0, rows)
    }

    #[inline(always)]
    pub(crate) fn split_mut<'a>(&self, components: &'a mut [f64]) -> (&'a mut [[f64; 3]], &'a mut [f64]) {
        let (contacts, rows) = components.split_at_mut(3 * self.contacts.len());
        (contacts.as_chunks_mut().0, rows)
    }

    /// x ← A⁻¹ x within one subsystem.
    #[inline(always)]
    pub(crate) fn solve_subsystem(&self, subsystem: &Subsystem, x: &mut [f64]) {
        match &subsystem.kind {
            Kind::Tree(topology) => dynamics::solve(topology, &self.factors[subsystem.entries.clone()], x),
            Kind::Body(index) => self.bodies[*index].solve(x),
            Kind::Sparse(block) => block.solve(x),
        }
    }

    /// x ← A⁻¹ x.
    pub(crate) fn solve_mass(&self, x: &mut [f64]) {
        for subsystem in &self.subsystems {
            self.solve_subsystem(subsystem, &mut x[subsystem.dofs.clone()]);
        }
    }

    /// product ← A x within one subsystem.
    #[inline(always)]
    pub(crate) fn multiply_subsystem(&self, subsystem: &Subsystem, x: &[f64], product: &mut [f64]) {
        match &subsystem.kind {
            Kind::Tree(topology) => dynamics::multiply(topology, &self.matrices[subsystem.entries.clone()], x, product),
            Kind::Body(index) => self.bodies[*index].multiply(x, product),
            Kind::Sparse(block) => block.multiply(x, product),
        }
    }

    /// product ← A x.
    pub(crate) fn multiply_mass(&self, x: &[f64], product: &mut [f64]) {
        for subsystem in &self.subsystems {
            self.multiply_subsystem(subsystem, &x[subsystem.dofs.clone()], &mut product[subsystem.dofs.clone()]);
        }
    }

    /// The twist of every port.
    pub(crate) fn port_twists(&self, velocities: &[f64], twists: &mut Vec<Motion>) {
        // The first is the ground's, and is never written.
        twists.resize(self.port_owners.len().max(1), Motion::ZERO);
        for subsystem in &self.subsystems {
            let dofs = subsystem.dofs.clone();
            let twists = &mut twists[subsystem.ports.clone()];
            match &subsystem.kind {
                Kind::Tree(topology) => {
                    dynamics::link_twists(topology, &self.axes[dofs.clone()], &velocities[dofs], twists);
                }
                Kind::Body(_) => twists[0] = Motion::from_slice(&velocities[dofs]),
                Kind::Sparse(block) => block.twists(&velocities[dofs], twists),
            }
        }
    }

    /// rates ← J v.
    pub(crate) fn apply_jacobian(&self, velocities: &[f64], buffers: &mut PortBuffers, rates: &mut [f64]) {
        self.port_twists(velocities, &mut buffers.twists);
        let (contacts, rows) = self.split_mut(rates);
        contact_rates(&self.contacts, &buffers.twists, contacts);
        self.row_rates(velocities, &buffers.twists, rows);
    }

    /// Those of the rows and the couples.
    #[inline(always)]
    pub(crate) fn row_rates(&self, velocities: &[f64], twists: &[Motion], rates: &mut [f64]) {
        for (rate, row) in rates.iter_mut().zip(&self.rows) {
            *rate =
                row.sides[0].rate(&self.terms, velocities, twists) + row.sides[1].rate(&self.terms, velocities, twists);
        }
        for (couple, rate) in self.couples.iter().zip(rates[self.rows.len()..].as_chunks_mut().0) {
            *rate = couple.rate(twists).into();
        }
    }

    /// forces ← Jᵀλ.
    pub(crate) fn apply_transpose(&self, impulses: &[f64], buffers: &mut PortBuffers, forces: &mut [f64]) {
        let wrenches = &mut buffers.wrenches;
        let (contact_impulses, row_impulses) = self.split(impulses);
        crate::refill(wrenches, self.port_owners.len(), Force::ZERO);
        forces.fill(0.0);
        for (&impulse, contact) in contact_impulses.iter().zip(&self.contacts) {
            if impulse == [0.0; 3] {
                continue;
            }
            let force = contact.frame * Vector3::from(impulse);
            wrenches[contact.ports[0].0] += Force::at(force, &contact.arms[0]);
            if contact.ports[1] != Port::GROUND {
                wrenches[contact.ports[1].0] -= Force::at(force, &contact.arms[1]);
            }
        }
        for (&impulse, row) in row_impulses.iter().zip(&self.rows) {
            for side in &row.sides {
                match *side {
                    Side::Ground => {}
                    Side::Joint(dof, coefficient) => forces[dof] += coefficient * impulse,
                    Side::Wrench(port, wrench) => wrenches[port.0] += wrench * impulse,
                    Side::Sum(start, end) => {
                        self.terms[start..end].iter().for_each(|term| forces[term.dof] += term.coefficient * impulse);
                    }
                }
            }
        }
        for (couple, &impulse) in self.couples.iter().zip(self.of_couples(impulses)) {
            let torque = couple.torque(impulse);
            wrenches[couple.ports[0].0].angular += torque;
            wrenches[couple.ports[1].0].angular -= torque;
        }
        for subsystem in &self.subsystems {
            let dofs = subsystem.dofs.clone();
            let wrenches = &mut wrenches[subsystem.ports.clone()];
            match &subsystem.kind {
                Kind::Tree(topology) => {
                    dynamics::joint_forces(topology, &self.axes[dofs.clone()], wrenches, &mut forces[dofs]);
                }
                Kind::Body(_) => {
                    let sum = wrenches[0] + Force::from_slice(&forces[dofs.clone()]);
                    forces[dofs][..6].copy_from_slice(&sum.to_array());
                }
                Kind::Sparse(block) => block.add_forces(wrenches, &mut forces[dofs]),
            }
        }
    }
}

/// J v for as many of `contacts` as there are `rates`.
#[inline(always)]
pub(crate) fn contact_rates(contacts: &[Contact], twists: &[Motion], rates: &mut [[f64; 3]]) {
    for (rate, contact) in rates.iter_mut().zip(contacts) {
        let mut relative = twists[contact.ports[0].0].at(&contact.arms[0]);
        if contact.ports[1] != Port::GROUND {
            relative -= twists[contact.ports[1].0].at(&contact.arms[1]);
        }
        *rate = contact.frame.tr_mul(&relative).into();
    }
}

impl Side {
    /// This side's term of J v.
    #[inline(always)]
    pub(crate) fn rate(&self, terms: &[Term], velocities: &[f64], twists: &[Motion]) -> f64 {
        match self {
            Self::Ground => 0.0,
            Self::Joint(dof, coefficient) => coefficient * velocities[*dof],
            Self::Wrench(port, wrench) => twists[port.0].dot(wrench),
            Self::Sum(start, end) => {
                terms[*start..*end].iter().map(|term| term.coefficient * velocities[term.dof]).sum()
            }
        }
    }
}
