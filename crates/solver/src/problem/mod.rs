//! The contact problem as plain data, and how to fill it.

pub(crate) mod couple;
pub(crate) mod sparse;

use crate::body::{self, Body};
use crate::constraint::Term;
use crate::{Contact, Couple, NodalMass, NodalPort, NotPositiveDefinite, Port, Row, Side, assign};
use nalgebra::{Matrix3, SVector, Vector3};
use rayon::prelude::*;
use sparse::SparseBlock;
use std::ops::Range;
use std::sync::Arc;
use stiction_dynamics as dynamics;
use stiction_dynamics::{Inertia, Motion, Topology};

/// Below this share of its mean inverse mass, a contact cannot move along its normal.
const IMMOBILE: f64 = 1e-12;

#[derive(Clone)]
pub(crate) enum Kind {
    /// Its place among the problem's bodies. Its entries in the pools of matrices are unused.
    Body(usize),
    Tree(Arc<Topology>),
    Sparse(Arc<SparseBlock>),
}

/// One diagonal block of A, and its share of the problem's pools.
#[derive(Clone)]
pub(crate) struct Subsystem {
    pub kind: Kind,
    pub dofs: Range<usize>,
    pub ports: Range<usize>,
    pub entries: Range<usize>,
}

/// Where a subsystem lies in its problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle {
    first_dof: usize,
    first_port: usize,
}

impl Handle {
    /// The port of a tree's link, or a general block's port of that index.
    #[inline]
    pub fn port(&self, index: usize) -> Port {
        Port(self.first_port + index)
    }

    /// The place of one of its degrees of freedom among the problem's.
    #[inline]
    pub fn dof(&self, index: usize) -> usize {
        self.first_dof + index
    }
}

/// A tree's equation A (v − `velocities`) = `impulses` + Jᵀλ, with A = `mass_scale` · M + `diagonal`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TreeTerms<'a> {
    /// Each link's inertia, in world axes about the tree's reference point.
    pub inertias: &'a [Inertia],
    /// The velocities before the step.
    pub velocities: &'a [f64],
    /// The impulses of all forces other than the constraints'.
    pub impulses: &'a [f64],
    /// The factor on the mass matrix M.
    pub mass_scale: f64,
    /// Added to A's diagonal: implicit damping and rotor inertia. Empty stands for zeros.
    pub diagonal: &'a [f64],
}

impl<'a> TreeTerms<'a> {
    /// With A = M.
    pub fn new(inertias: &'a [Inertia], velocities: &'a [f64], impulses: &'a [f64]) -> Self {
        Self { inertias, velocities, impulses, mass_scale: 1.0, diagonal: &[] }
    }
}

/// A guess before a solve, and the answer after it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// One for each degree of freedom. The best guess is the last step's answer.
    pub velocities: Vec<f64>,
    /// Three for each contact, then one for each row, then three for each couple.
    pub impulses: Vec<f64>,
    /// Whether these impulses needed no correction when they were last solved for.
    pub settled: bool,
}

impl Solution {
    /// The guess that no constraint acts.
    pub fn cold(problem: &Problem) -> Self {
        Self { velocities: problem.free.clone(), impulses: vec![0.0; problem.components()], settled: false }
    }
}

/// Subsystems and the constraints between them. [`clear`](Self::clear) keeps its memory.
#[derive(Clone, Default)]
pub struct Problem {
    pub(crate) subsystems: Vec<Subsystem>,
    pub(crate) bodies: Vec<Body>,
    pub(crate) contacts: Vec<Contact>,
    pub(crate) rows: Vec<Row>,
    pub(crate) terms: Vec<Term>,
    pub(crate) couples: Vec<Couple>,
    /// The inverse mass of each side of each contact: trace(J A⁻¹ Jᵀ) / 3.
    pub(crate) contact_mobilities: Vec<[f64; 2]>,
    pub(crate) row_mobilities: Vec<[f64; 2]>,
    /// A⁻¹ b: the velocity if no constraint acted.
    pub(crate) free: Vec<f64>,
    pub(crate) axes: Vec<Motion>,
    pub(crate) diagonal: Vec<f64>,
    /// The subsystem of each degree of freedom.
    pub(crate) dof_owners: Vec<usize>,
    /// The subsystem and the inertia of each port. Empty until the first subsystem adds the ground's.
    pub(crate) port_owners: Vec<usize>,
    pub(crate) inertias: Vec<Inertia>,
    /// The trees' blocks of A, and their factors, as tree matrices.
    pub(crate) matrices: Vec<f64>,
    pub(crate) factors: Vec<f64>,
    /// The diagonal of each tree's `mass_scale` · M, at its degrees of freedom.
    own_diagonal: Vec<f64>,
    composites: Vec<Inertia>,
    point_columns: Vec<Vector3<f64>>,
    row_columns: Vec<SVector<f64, 1>>,
}

impl Problem {
    /// Removes everything.
    pub fn clear(&mut self) {
        self.subsystems.clear();
        self.bodies.clear();
        self.clear_constraints();
        self.own_diagonal.clear();
        self.free.clear();
        self.axes.clear();
        self.diagonal.clear();
        self.dof_owners.clear();
        self.port_owners.clear();
        self.inertias.clear();
        self.matrices.clear();
        self.factors.clear();
    }

    /// Removes the constraints, and keeps the subsystems.
    pub fn clear_constraints(&mut self) {
        self.contacts.clear();
        self.rows.clear();
        self.terms.clear();
        self.couples.clear();
        self.contact_mobilities.clear();
        self.row_mobilities.clear();
    }

    /// The number of velocities.
    #[inline]
    pub fn dofs(&self) -> usize {
        self.free.len()
    }

    /// The length of a pool of matrices with room for every subsystem. Its own pools end with its last tree.
    #[inline]
    pub(crate) fn entries(&self) -> usize {
        self.subsystems.last().map_or(0, |last| last.entries.end)
    }

    /// The number of impulses: three for each contact and each couple, and one for each row.
    #[inline]
    pub fn components(&self) -> usize {
        self.first_couple() + 3 * self.couples.len()
    }

    /// Where the couples' impulses start.
    #[inline(always)]
    pub fn first_couple(&self) -> usize {
        3 * self.contacts.len() + self.rows.len()
    }

    /// The contacts, in the order of their impulses.
    #[inline]
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// Changes a contact's bias.
    pub fn set_bias(&mut self, contact: usize, bias: Vector3<f64>) {
        self.contacts[contact].bias = bias;
    }

    /// The rows, in the order of their impulses.
    #[inline]
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// x ← A⁻¹ x, within one subsystem.
    pub fn solve_block(&self, handle: Handle, x: &mut [f64]) {
        self.solve_subsystem(&self.subsystems[self.dof_owners[handle.first_dof]], x);
    }

    /// product ← A x, within one subsystem.
    pub fn multiply_block(&self, handle: Handle, x: &[f64], product: &mut [f64]) {
        self.multiply_subsystem(&self.subsystems[self.dof_owners[handle.first_dof]], x, product);
    }

    /// The same for a floating subsystem, but right only in its base's rows, or if x moves no joint.
    pub fn multiply_base(&self, handle: Handle, x: &[f64], product: &mut [f64]) {
        match &self.subsystems[self.dof_owners[handle.first_dof]] {
            Subsystem { kind: Kind::Tree(topology), entries, .. } => {
                dynamics::multiply_base(topology, &self.matrices[entries.clone()], x, product)
            }
            other => self.multiply_subsystem(other, x, product),
        }
    }

    /// Adds a kinematic tree. `axes` are its joints' twists about its reference point.
    ///
    /// # Panics
    /// If a slice does not have the tree's size.
    pub fn add_tree(
        &mut self,
        topology: &Arc<Topology>,
        axes: &[Motion],
        terms: &TreeTerms<'_>,
    ) -> Result<Handle, NotPositiveDefinite> {
        let dofs = topology.dofs();
        assert!(axes.len() == dofs && terms.velocities.len() == dofs && terms.impulses.len() == dofs, "wrong length");
        assert!(terms.inertias.len() == topology.links() && [0, dofs].contains(&terms.diagonal.len()), "wrong length");
        let start = self.entries();
        self.factors.resize(start, 0.0);
        self.composites.clear();
        self.composites.extend(terms.inertias.iter().map(|&inertia| inertia * terms.mass_scale));
        self.matrices.resize(start + topology.entries(), 0.0);
        let matrix = &mut self.matrices[start..];
        dynamics::composite_matrix(topology, axes, &mut self.composites, matrix);
        self.own_diagonal.resize(self.free.len(), 0.0);
        self.own_diagonal.extend((0..dofs).map(|dof| matrix[topology.row(dof).end - 1]));
        for (dof, extra) in terms.diagonal.iter().enumerate() {
            matrix[topology.row(dof).end - 1] += extra;
        }
        self.factors.extend_from_slice(matrix);
        if let Err(error) = dynamics::factorize(topology, &mut self.factors[start..]) {
            self.matrices.truncate(start);
            self.factors.truncate(start);
            return Err(error);
        }

        let handle = self.register(Kind::Tree(topology.clone()), dofs, topology.links(), topology.entries());
        self.inertias.extend(terms.inertias.iter().map(|&inertia| inertia * terms.mass_scale));
        self.axes.extend_from_slice(axes);
        self.diagonal.extend_from_slice(terms.diagonal);
        self.diagonal.resize(self.axes.len(), 0.0);
        self.free.extend_from_slice(terms.impulses);
        let free = &mut self.free[handle.first_dof..];
        dynamics::solve(topology, &self.factors[start..], free);
        crate::add_scaled(free, 1.0, terms.velocities);
        Ok(handle)
    }

    /// Gives a tree other terms, with the same inertias. Its factor is kept unless the diagonal has changed. There must be no constraints.
    ///
    /// # Panics
    /// If the subsystem is no tree, or a slice does not have its size.
    pub fn revise_tree(&mut self, handle: Handle, terms: &TreeTerms<'_>) -> Result<(), NotPositiveDefinite> {
        let Subsystem { kind: Kind::Tree(topology), dofs, entries, .. } =
            &self.subsystems[self.dof_owners[handle.first_dof]]
        else {
            panic!("only a tree can be revised")
        };
        let (matrix, factor) = (&mut self.matrices[entries.clone()], &mut self.factors[entries.clone()]);
        if self.diagonal[dofs.clone()] != *terms.diagonal {
            self.diagonal[dofs.clone()].copy_from_slice(terms.diagonal);
            for (dof, (own, extra)) in self.own_diagonal[dofs.clone()].iter().zip(terms.diagonal).enumerate() {
                matrix[topology.row(dof).end - 1] = own + extra;
            }
            factor.copy_from_slice(matrix);
            dynamics::factorize(topology, factor)?;
        }
        let free = &mut self.free[dofs.clone()];
        free.copy_from_slice(terms.impulses);
        dynamics::solve(topology, factor, free);
        crate::add_scaled(free, 1.0, terms.velocities);
        Ok(())
    }

    /// Adds a free body, whose reference point is its centre of mass. All is in world axes, and
    /// `velocity` and `impulse` have their linear parts first.
    #[inline]
    pub fn add_body(
        &mut self,
        mass: f64,
        inertia: Matrix3<f64>,
        velocity: [f64; 6],
        impulse: [f64; 6],
    ) -> Result<Handle, NotPositiveDefinite> {
        let body = Body::new(mass, inertia)?;
        let handle = self.register(Kind::Body(self.bodies.len()), 6, 1, 21);
        let mut free = impulse;
        body.solve(&mut free);
        self.free.extend_from_slice(&(Motion::from_slice(&free) + Motion::from_slice(&velocity)).to_array());
        self.inertias.push(Inertia::new(mass, Vector3::zeros(), inertia));
        self.axes.extend_from_slice(&*body::AXES);
        self.diagonal.extend_from_slice(&[0.0; 6]);
        self.bodies.push(body);
        Ok(handle)
    }

    /// Adds a general block A v = `momentum` + Jᵀλ. `lower` lists A's lower triangle as (row, column,
    /// value); repeated entries add up. Each port is three sparse rows: its linear velocity is the
    /// sum of the listed vectors, each times its degree of freedom. Arms have no effect on it.
    ///
    /// # Panics
    /// If an index is out of range or above the diagonal.
    pub fn add_sparse(
        &mut self,
        lower: &[(usize, usize, f64)],
        momentum: &[f64],
        ports: &[Vec<(usize, Vector3<f64>)>],
    ) -> Result<Handle, NotPositiveDefinite> {
        let block = SparseBlock::new(momentum.len(), lower, ports)?;
        let mut velocities = momentum.to_vec();
        block.solve(&mut velocities);
        Ok(self.add_block(block, &velocities))
    }

    /// Adds a general block A (v − `velocities`) = Jᵀλ whose unknowns are those of points, as a flexible body's are.
    /// Its ports take contacts and unit forces, and arms have no effect on them. With `parallel`, it uses the current rayon pool.
    ///
    /// # Panics
    /// If `velocities` does not have the block's size.
    pub fn add_nodal(
        &mut self,
        mass: &Arc<NodalMass>,
        velocities: &[f64],
        ports: &[NodalPort],
        parallel: bool,
    ) -> Handle {
        assert_eq!(velocities.len(), mass.matrix.size(), "wrong length");
        self.add_block(SparseBlock::of_nodes(mass.clone(), ports, parallel), velocities)
    }

    fn add_block(&mut self, block: SparseBlock, velocities: &[f64]) -> Handle {
        let ports = block.ports.len();
        let handle = self.register(Kind::Sparse(block.into()), velocities.len(), ports, 0);
        self.inertias.resize(self.port_owners.len(), Inertia::ZERO);
        self.free.extend_from_slice(velocities);
        self.axes.resize(self.free.len(), Motion::ZERO);
        self.diagonal.resize(self.free.len(), 0.0);
        handle
    }

    #[inline(always)]
    pub(crate) fn register(&mut self, kind: Kind, dofs: usize, ports: usize, entries: usize) -> Handle {
        if self.subsystems.is_empty() {
            assign(&mut self.port_owners, &[usize::MAX]);
            assign(&mut self.inertias, &[Inertia::ZERO]);
        }
        let first_dof = self.dof_owners.len();
        let first_port = self.port_owners.len();
        let first_entry = self.entries();
        self.dof_owners.resize(first_dof + dofs, self.subsystems.len());
        self.port_owners.resize(first_port + ports, self.subsystems.len());
        self.subsystems.push(Subsystem {
            kind,
            dofs: first_dof..first_dof + dofs,
            ports: first_port..first_port + ports,
            entries: first_entry..first_entry + entries,
        });
        Handle { first_dof, first_port }
    }

    /// Adds a contact and returns its index; or drops it, if neither side can move along its normal.
    #[inline(always)]
    pub fn add_contact(&mut self, contact: Contact) -> Option<usize> {
        let mut mobilities = [0.0; 2];
        let mut along_normal = 0.0;
        for (side, mobility) in mobilities.iter_mut().enumerate() {
            let port = contact.ports[side];
            let arm = &contact.arms[side];
            if port == Port::GROUND {
                continue;
            } else if let Kind::Body(index) = self.subsystems[self.port_owners[port.0]].kind {
                *mobility = self.bodies[index].mobility(arm);
                along_normal += *mobility;
                continue;
            }
            let diagonal = self.point_mobility(port, *arm, contact.frame);
            *mobility = (diagonal.x + diagonal.y + diagonal.z) * (1.0 / 3.0);
            along_normal += diagonal.x;
        }
        (along_normal > IMMOBILE * (mobilities[0] + mobilities[1])).then(|| {
            self.contacts.push(contact);
            self.contact_mobilities.push(mobilities);
            self.contacts.len() - 1
        })
    }

    /// The diagonal of J A⁻¹ Jᵀ for a point, along the axes of `frame`.
    fn point_mobility(&mut self, port: Port, arm: Vector3<f64>, frame: Matrix3<f64>) -> Vector3<f64> {
        let mut columns = std::mem::take(&mut self.point_columns);
        let diagonal = self.port_mobility(port, &mut columns, |axis| frame.tr_mul(&axis.at(&arm)));
        self.point_columns = columns;
        diagonal
    }

    /// A third of the trace of a port's inverse inertia.
    pub(crate) fn turning_mobility(&mut self, port: Port) -> f64 {
        if let Some((Subsystem { kind: Kind::Body(index), .. }, _)) = self.chain(port) {
            return self.bodies[*index].inverse_inertia.trace() / 3.0;
        }
        let mut columns = std::mem::take(&mut self.point_columns);
        let diagonal = self.port_mobility(port, &mut columns, |axis| axis.angular);
        self.point_columns = columns;
        diagonal.mean()
    }

    /// Adds contacts that each have a free body on one side, and another or the ground on the other, on the
    /// threads of the current rayon pool. None is dropped.
    ///
    /// # Panics
    /// If the problem has a contact already, or a subsystem that is no free body.
    pub fn add_body_contacts(&mut self, contacts: impl IndexedParallelIterator<Item = Contact>) {
        assert!(
            self.contacts.is_empty() && self.has_only_bodies(),
            "only a heap's first contacts can be added at once"
        );
        let mobility =
            |port: Port, arm: &Vector3<f64>| port.0.checked_sub(1).map_or(0.0, |body| self.bodies[body].mobility(arm));
        let with_mobilities = |contact: Contact| {
            (contact, [mobility(contact.ports[0], &contact.arms[0]), mobility(contact.ports[1], &contact.arms[1])])
        };
        contacts
            .with_min_len(crate::CONTACTS_PER_TASK)
            .map(with_mobilities)
            .unzip_into_vecs(&mut self.contacts, &mut self.contact_mobilities);
    }

    /// Whether every subsystem was added by [`add_body`](Self::add_body).
    #[inline]
    pub fn has_only_bodies(&self) -> bool {
        self.bodies.len() == self.subsystems.len()
    }

    /// The side Σ c v over any number of one subsystem's degrees of freedom, each with a coefficient that is not zero. It
    /// serves one row.
    pub fn add_sum(&mut self, terms: impl ExactSizeIterator<Item = (usize, f64)>) -> Side {
        let mut terms = terms.peekable();
        if let (1, Some(&(dof, coefficient))) = (terms.len(), terms.peek()) {
            return Side::Joint(dof, coefficient);
        }
        let start = self.terms.len();
        let mut columns = std::mem::take(&mut self.row_columns);
        for (dof, coefficient) in terms {
            let mobility = coefficient * coefficient * self.dof_mobility(dof, &mut columns);
            self.terms.push(Term { dof, coefficient, mobility });
        }
        self.row_columns = columns;
        Side::Sum(start, self.terms.len())
    }

    /// Adds a row and returns its index; or drops it, if neither side can move.
    pub fn add_row(&mut self, row: Row) -> Option<usize> {
        let mut columns = std::mem::take(&mut self.row_columns);
        let mobilities = row.sides.map(|side| match side {
            Side::Ground => 0.0,
            Side::Joint(dof, coefficient) => coefficient * coefficient * self.dof_mobility(dof, &mut columns),
            Side::Wrench(port, wrench) => self.port_mobility(port, &mut columns, |axis| [axis.dot(&wrench)].into()).x,
            Side::Sum(start, end) => self.terms[start..end].iter().map(|term| term.mobility).sum(),
        });
        self.row_columns = columns;
        (mobilities[0] + mobilities[1] > 0.0).then(|| {
            self.rows.push(row);
            self.row_mobilities.push(mobilities);
            self.rows.len() - 1
        })
    }

    /// The diagonal of J A⁻¹ Jᵀ, for the rows J whose column at each axis of `port` is `column`.
    #[inline(always)]
    fn port_mobility<const N: usize>(
        &self,
        port: Port,
        columns: &mut Vec<SVector<f64, N>>,
        column: impl Fn(&Motion) -> SVector<f64, N>,
    ) -> SVector<f64, N> {
        let Some((subsystem, chain)) = self.chain(port) else { return SVector::zeros() };
        columns.clear();
        columns.extend(chain.iter().map(|(_, axis)| column(axis)));
        match &subsystem.kind {
            Kind::Tree(topology) => {
                dynamics::inverse_mass(topology, &self.factors[subsystem.entries.clone()], chain.dofs, columns)
            }
            Kind::Sparse(block) => match block.mobilities.get(port.0 - subsystem.ports.start) {
                Some(&known) => SVector::repeat(known),
                None => block.inverse_mass(chain.dofs, columns),
            },
            Kind::Body(index) => SVector::from_fn(|component, _| {
                let row: [f64; 6] = std::array::from_fn(|dof| columns[dof][component]);
                let mut response = row;
                self.bodies[*index].solve(&mut response);
                crate::dot(&row, &response)
            }),
        }
    }

    /// A diagonal entry of A⁻¹.
    fn dof_mobility(&self, dof: usize, columns: &mut Vec<SVector<f64, 1>>) -> f64 {
        let subsystem = &self.subsystems[self.dof_owners[dof]];
        let local = dof - subsystem.dofs.start;
        let one = SVector::from([1.0]);
        match &subsystem.kind {
            Kind::Tree(topology) => {
                let chain = topology.columns(local);
                crate::refill(columns, chain.len() - 1, SVector::zeros());
                columns.push(one);
                dynamics::inverse_mass(topology, &self.factors[subsystem.entries.clone()], chain, columns).x
            }
            Kind::Sparse(block) => block.inverse_mass(&[local], &[one]).x,
            Kind::Body(index) if local < 3 => self.bodies[*index].inverse_mass,
            Kind::Body(index) => self.bodies[*index].inverse_inertia[(local - 3, local - 3)],
        }
    }
}
