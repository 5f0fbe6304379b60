//! [Loop closures and springs](crate::step::rows::Connections) on the tape.

use super::free_motion::resistance;
use super::island::Row;
use super::linkage::Linkage;
use super::screw::Screw;
use super::{Draft, View};
use crate::model::connection::ConnectionData;
use crate::step::rows::sides;
use crate::step::tolerances::{RECOVERY_SPEED, RECOVERY_SPIN};
use crate::{ConnectionKind, Vector};
use stiction_tape::{Frame, Scalar, Triple};

/// As a [`Strain`](crate::model::connection::Strain).
#[derive(Clone, Copy, Default)]
struct Strain {
    errors: Screw,
    directions: [Triple; 3],
    point: Triple,
}

impl Strain {
    fn new<'a>(connection: &ConnectionData, linkage: impl Fn(usize) -> &'a Linkage) -> Self {
        let [first, second]: [Frame; 2] = [0, 1].map(|side| {
            let mount = &connection.frames[side];
            connection.bodies[side].map_or(mount.offset.into(), |_| linkage(mount.mechanism).frame(mount))
        });
        let relative = second.sees(&first);
        let mut directions = [0, 1, 2].map(|axis| second.rotation.apply(Vector::ith(axis, 1.0)));
        let mut errors = Screw { linear: relative.position, angular: Triple::default() };
        match connection.kind {
            ConnectionKind::Spring { length: Some(length) } if length > 0.0 => {
                let is_apart = relative.position.value != Vector::zeros();
                directions[0] =
                    if is_apart { second.rotation.apply(relative.position.normalize()) } else { directions[2] };
                errors.linear = Triple::from(Vector::x()) * (relative.position.norm() - length);
            }
            ConnectionKind::Spring { .. } | ConnectionKind::Point => {}
            ConnectionKind::Hinge { .. } => {
                errors.angular = Triple::from(Vector::z()).cross(relative.rotation.apply(Vector::z()))
            }
            ConnectionKind::Weld => errors.angular = relative.rotation.vector(),
        }
        Self { errors, directions, point: first.position }
    }

    /// A row's unit wrench on the first body, about the origin of a tree.
    fn wrench(&self, row: usize, linkage: &Linkage) -> Screw {
        let direction = self.directions[row % 3];
        if row < 3 {
            Screw::wrench(direction, self.point - linkage.origin(), Triple::default())
        } else {
            Screw::torque(direction)
        }
    }
}

/// One connection.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    strain: Strain,
    resistances: [Scalar; 2],
    /// The bends that the rows have, with the values that the step has for them; and those of the latest motion.
    guessed: [Scalar; 6],
    measured: [Scalar; 6],
}

impl Draft {
    pub(super) fn begin_connections(&mut self, view: View<'_>) {
        let View { model, interval, free, solve, .. } = view;
        self.connections.resize(model.connections.len(), Link::default());
        for (index, connection) in model.connections.iter().enumerate().filter(|(_, own)| interval.has(own.owner)) {
            let strain = Strain::new(connection, |mechanism| &self.now[mechanism]);
            let rows = solve.connections.strains[index].rows;
            let bend = |row: usize| {
                (self.before.bends[6 * index + row] * interval.share().powi(2))
                    .at(solve.connections.states[index].bends[row])
            };
            let mut link = Link { strain, guessed: std::array::from_fn(bend), ..Link::default() };
            link.measured = link.guessed;
            let mobility = |row: usize| -> Scalar {
                let yielding = sides(model, index).filter(|side| model.mechanisms[side.1.mechanism].yields);
                let along =
                    |own: &Linkage, link: usize| self.mobility(own.index, own.terms(link, strain.wrench(row, own)));
                yielding.map(|(_, mount, _)| along(&self.now[mount.mechanism], mount.link)).sum()
            };
            for kind in (0..rows.div_ceil(3)).filter(|_| connection.is_soft()) {
                let mass =
                    || (3 * kind..rows.min(3 * kind + 3)).map(mobility).fold(Scalar::default(), Scalar::max).recip();
                let gains = [connection.stiffness[kind].into(), connection.damping[kind].into()];
                link.resistances[kind] = resistance(gains, [interval.length, free.kicks[connection.owner]], mass);
            }
            self.connections[index] = link;
        }
    }

    /// The rate of a connection's row, for some of its sides.
    fn connection_rate(
        &self,
        View { model, .. }: View<'_>,
        index: usize,
        row: usize,
        velocities: &[Scalar],
        counts: impl Fn(usize) -> bool,
    ) -> Scalar {
        let rate = |(_, mount, sign): (usize, &crate::model::Mount, f64)| {
            let own = &self.now[mount.mechanism];
            let twist = own.twist(mount.link, |dof| velocities[own.mechanism().dofs.start + dof]);
            twist.dot(self.connections[index].strain.wrench(row, own)) * sign
        };
        sides(model, index).filter(|side| counts(side.1.mechanism)).map(rate).sum()
    }

    pub(super) fn connection_row(&self, view: View<'_>, index: usize, row: usize) -> Row {
        let View { model, state, free, .. } = view;
        let length = view.interval.length;
        let (connection, link) = (&model.connections[index], &self.connections[index]);
        let kick = free.kicks[connection.owner];
        let kind = row / 3;
        let mut terms = Vec::new();
        for (_, mount, sign) in sides(model, index).filter(|side| model.mechanisms[side.1.mechanism].yields) {
            let own = &self.now[mount.mechanism];
            let first = own.mechanism().dofs.start;
            terms.extend(
                own.terms(mount.link, link.strain.wrench(row, own).scaled(sign))
                    .map(|(dof, factor)| (first + dof, factor)),
            );
        }
        let moved = self.connection_rate(view, index, row, &self.before.velocities, |mechanism| {
            !model.mechanisms[mechanism].yields
        });
        let stiffness = connection.stiffness[kind];
        let error = link.strain.errors.parts()[row];
        let bend = link.guessed[row] / length;

        let (bias, resistance) = if connection.is_soft() {
            let own = link.resistances[kind];
            let inertial = connection.inertia[kind] / kick;
            let implicit =
                (own.recip() * (length * stiffness)).min(1.0) * f64::from(own.value > connection.damping[kind]);
            let rate = if inertial > 0.0 {
                self.connection_rate(view, index, row, &self.before.velocities, |_| true)
            } else {
                Scalar::default()
            };
            (bend * implicit + (error * stiffness).add_scaled(rate, -inertial) / (own + inertial), own + inertial)
        } else {
            let load =
                Vector::from_column_slice(&state.connections[index].impulses[3 * kind..][..3]).norm() / model.step;
            let most = length * [RECOVERY_SPEED, RECOVERY_SPIN][kind] + load / stiffness;
            let size = [link.strain.errors.linear, link.strain.errors.angular][kind].norm();
            let error = if size.value > most { error * most / size } else { error };
            (bend + error / length, (length * stiffness).into())
        };
        Row { compliance: (resistance * kick).recip(), ..Row::new(terms, bias + moved) }
    }

    /// The bends of the latest pass's motion.
    pub(super) fn measure_connections(&mut self, view: View<'_>) {
        let View { model, interval, solve, .. } = view;
        for (index, connection) in model.connections.iter().enumerate().filter(|(_, own)| solve.solved[own.owner]) {
            let end =
                Strain::new(connection, |mechanism| self.moved[mechanism].end.as_ref().unwrap_or(&self.now[mechanism]));
            let changes = end.errors.add_scaled(self.connections[index].strain.errors, -1.0).parts();
            for (row, change) in changes.into_iter().enumerate().take(solve.connections.strains[index].rows) {
                let bend = change
                    .add_scaled(self.connection_rate(view, index, row, &self.velocities, |_| true), -interval.length);
                self.connections[index].measured[row] = bend;
                self.after.bends[6 * index + row] = bend * interval.share().powi(-2);
            }
        }
    }

    /// Takes up the bends that the last pass has refined.
    pub(super) fn follow_connections(&mut self, View { solve, .. }: View<'_>) {
        for (link, state) in self.connections.iter_mut().zip(&solve.connections.states) {
            if link.guessed.map(|bend| bend.value) != state.bends {
                link.guessed = std::array::from_fn(|row| link.measured[row].at(state.bends[row]));
            }
        }
    }
}
