//! Two problems as one.

use crate::constraint::Term;
use crate::problem::{Kind, Subsystem};
use crate::{Contact, Couple, Port, Problem, Row, Side};
use std::ops::Range;

impl Problem {
    /// Adds all of `other`. Its degrees of freedom, contacts, rows and couples each follow this one's.
    pub fn append(&mut self, other: &Self) {
        // Both have the ground as their first port, unless they are empty.
        let ground = usize::from(!self.port_owners.is_empty());
        let dofs = self.dofs();
        let ports = self.port_owners.len() - ground;
        let subsystems = self.subsystems.len();
        let entries = self.entries();
        let bodies = self.bodies.len();
        let shift = |range: &Range<usize>, by: usize| range.start + by..range.end + by;
        self.subsystems.extend(other.subsystems.iter().map(|subsystem| Subsystem {
            kind: if let Kind::Body(index) = subsystem.kind {
                Kind::Body(bodies + index)
            } else {
                subsystem.kind.clone()
            },
            dofs: shift(&subsystem.dofs, dofs),
            ports: shift(&subsystem.ports, ports),
            entries: shift(&subsystem.entries, entries),
        }));
        let port = |port: Port| if port == Port::GROUND { port } else { Port(port.0 + ports) };
        let terms = self.terms.len();
        self.terms.extend(other.terms.iter().map(|term| Term { dof: term.dof + dofs, ..*term }));
        let side = |side: Side| match side {
            Side::Ground => side,
            Side::Joint(dof, coefficient) => Side::Joint(dof + dofs, coefficient),
            Side::Wrench(own, wrench) => Side::Wrench(port(own), wrench),
            Side::Sum(start, end) => Side::Sum(start + terms, end + terms),
        };
        let contacts = self.contacts.len();
        self.couples.extend(other.couples.iter().map(|couple| Couple {
            contacts: shift(&couple.contacts, contacts),
            ports: couple.ports.map(port),
            ..*couple
        }));
        self.contacts
            .extend(other.contacts.iter().map(|contact| Contact { ports: contact.ports.map(port), ..*contact }));
        self.rows.extend(other.rows.iter().map(|row| Row { sides: row.sides.map(side), ..*row }));
        self.dof_owners.extend(other.dof_owners.iter().map(|owner| owner + subsystems));
        self.port_owners.extend(other.port_owners.iter().skip(ground).map(|owner| owner.saturating_add(subsystems)));
        self.inertias.extend(other.inertias.iter().skip(ground));
        self.bodies.extend(&other.bodies);
        self.contact_mobilities.extend(&other.contact_mobilities);
        self.row_mobilities.extend(&other.row_mobilities);
        self.free.extend(&other.free);
        self.axes.extend(&other.axes);
        self.diagonal.extend(&other.diagonal);
        self.matrices.resize(entries, 0.0);
        self.factors.resize(entries, 0.0);
        self.matrices.extend(&other.matrices);
        self.factors.extend(&other.factors);
    }
}
