//! An island's contacts and couples on the tape.
//!
//! A contact's mode goes by its velocity, since a box may rest on two of its four corners. Its frame turns with its normal
//! by the least rotation, the *tilt*. Where it slips along t, its friction −μ λₙ t follows its load and turns with the slip,
//! so across t it is a line with the compliance ‖wₜ‖/(μ λₙ). A couple is the same for the angular velocity.

use super::free_motion::resistance;
use super::island::Equations;
use super::screw::Screw;
use super::{Draft, ROUNDING, View};
use crate::model::Collider;
use crate::step::island::Island;
use crate::step::island::separate::push;
use crate::step::rows::siblings;
use crate::step::tolerances::{EXCUSED, RECOVERY};
use crate::{Motion, Vector};
use stiction_collision::Tracing;
use stiction_tape::{DerivativeFlags, Grip, Scalar, Triple};

/// Overlaps within this (m) of the deepest are as deep.
const AS_DEEP: f64 = 1e-9;

/// A contact that is closed.
struct Closed<'a> {
    /// Among the island's.
    place: usize,
    colliders: [&'a Collider; 2],
    /// w and λ, in its frame.
    rate: Vector,
    impulse: Vector,
    /// Each degree of freedom that moves it, and what a unit of that gives its point's velocity and its spin.
    columns: Vec<(usize, Motion)>,
    /// Whether it has a load, and about its inverse mass along its normal.
    is_loaded: bool,
    mobility: f64,
    /// The torque of the rolling and the spinning that slip, for each unit of its load.
    drag: Vector,
}

impl Closed<'_> {
    fn links(&self) -> [[usize; 2]; 2] {
        self.colliders.map(|own| if own.yields { [own.mount.mechanism, own.mount.link] } else { [usize::MAX; 2] })
    }

    /// The entries of a line that holds the velocity along `held`, and pushes along `pushed`.
    fn line(&self, held: Motion, pushed: Motion) -> impl Iterator<Item = (usize, f64, f64)> {
        let along = |column: &Motion, row: &Motion| column.linear.dot(&row.linear) + column.angular.dot(&row.angular);
        self.columns.iter().map(move |(dof, column)| (*dof, along(column, &held), along(column, &pushed)))
    }
}

fn sliding(direction: Vector) -> Motion {
    Motion::new(direction, Vector::zeros())
}

/// The contacts of an island that are closed, with each one's load.
fn closed<'a>(view: View<'a>, island: &Island, equations: &Equations<'_>) -> Vec<Closed<'a>> {
    let View { model, frames, solve, .. } = view;
    let mut list = Vec::new();
    for (place, (row, &impulse)) in
        island.problem.contacts().iter().zip(island.solution.impulses.as_chunks::<3>().0).enumerate()
    {
        let colliders = view.collisions.contacts()[island.contacts[place]].colliders().map(|own| &model.colliders[own]);
        let sides = || [(0, 1.0), (1, -1.0)].into_iter().filter(|&(side, _)| colliders[side].yields);
        let velocity = |(side, sign): (usize, f64)| {
            model.link_twist(&frames.now, &solve.velocities, &colliders[side].mount).at(&row.arms[side]) * sign
        };
        let impulse = Vector::from(impulse);
        let rate = row.frame.tr_mul(&sides().map(velocity).sum::<Vector>())
            + row.bias
            + Vector::x() * (row.compliance[0] * impulse.x);
        if rate.x > equations.slack {
            continue;
        }
        let mut columns = Vec::new();
        for (side, sign) in sides() {
            let mount = &colliders[side].mount;
            let mechanism = &model.mechanisms[mount.mechanism];
            let axes = frames.now[mount.mechanism].axes();
            let first = equations.place(mechanism.dofs.start);
            let column =
                |&dof: &usize| (first + dof, Motion::new(axes[dof].at(&row.arms[side]), axes[dof].angular) * sign);
            columns.extend(mechanism.tree.topology().chain(mount.link).iter().map(column));
        }
        let mobility = equations
            .system
            .mobility(columns.iter().map(|(dof, column)| (*dof, column.linear.dot(&row.frame.column(0)))));
        let is_loaded = impulse.x * (mobility + row.compliance[0]) > equations.slack;
        list.push(Closed { place, colliders, rate, impulse, columns, is_loaded, mobility, drag: Vector::zeros() });
    }
    list
}

impl Draft {
    /// The twist of a collider's link, with the solved velocities held still.
    fn collider_twist(&self, View { solve, .. }: View<'_>, collider: &Collider) -> Screw {
        let own = &self.now[collider.mount.mechanism];
        let first = own.mechanism().dofs.start;
        match (collider.moves, collider.yields) {
            (false, _) => Screw::default(),
            (true, true) => own.twist(collider.mount.link, |dof| solve.velocities[first + dof].into()),
            (true, false) => own.twist(collider.mount.link, |dof| self.before.velocities[first + dof]),
        }
    }

    /// Adds a wrench on the first side, at each side's arm, and its opposite on the second.
    fn push(&self, contact: &Closed<'_>, wrench: Screw, arms: [Triple; 2], equations: &mut Equations<'_>) {
        for (side, collider) in contact.colliders.iter().enumerate().filter(|(_, collider)| collider.yields) {
            let own = &self.now[collider.mount.mechanism];
            let wrench = if side == 0 { wrench } else { wrench.scaled(-1.0) };
            let first = equations.place(own.mechanism().dofs.start);
            own.apply(
                collider.mount.link,
                Screw::wrench(wrench.linear, arms[side], wrench.angular),
                &mut equations.residuals[first..],
            );
        }
    }

    /// The change of μ with the two bodies' own coefficients.
    fn friction(&self, View { model, state, .. }: View<'_>, colliders: [&Collider; 2]) -> Scalar {
        let slopes = model.friction_slopes(state, colliders);
        [0, 1].map(|side| self.causes.frictions.scalar(colliders[side].body.0, 0.0) * slopes[side]).into_iter().sum()
    }

    /// A contact's bias along its normal, apart from the ground's velocity; and its compliance.
    fn normal_terms(
        &self,
        view: View<'_>,
        (island, index): (&Island, usize),
        gap: Scalar,
        tracing: &mut Tracing<'_>,
    ) -> [Scalar; 2] {
        let View { model, state, free, .. } = view;
        let contacts = view.collisions.contacts();
        let length = view.interval.length;
        let colliders = contacts[index].colliders();
        let overlap = tracing.overlap(&contacts[index]);
        let bias = (gap + overlap) / length;
        let Some(gains) = model.contact_law(state, colliders.map(|own| &model.colliders[own])).spring else {
            if island.finding.is_eased {
                return [bias + (-bias).clamp([0.0, EXCUSED / length]), Scalar::default()];
            }
            // The push that undoes an overlap is all of it, a share of it, or a set speed.
            let push = if island.shove.is_empty() { push(overlap.value, length, island.finding.is_exact) } else { 0.0 };
            let share = [1.0, RECOVERY].into_iter().find(|share| push == share * overlap.value / length);
            return [bias - overlap.map(push, share.unwrap_or(0.0) / length), Scalar::default()];
        };

        let overlaps = Vec::from_iter(siblings(contacts, index).map(|own| tracing.overlap(own)));
        let sum = overlaps.iter().copied().sum::<Scalar>();
        let most = overlaps.iter().fold(0.0, |most, own| own.value.max(most));
        let deepest = Vec::from_iter(overlaps.iter().copied().filter(|own| own.value > most - AS_DEEP));
        let flags = DerivativeFlags::MODE_CHANGE.when(self.options.literal && deepest.len() > 1);
        let mean = (deepest.iter().copied().sum::<Scalar>() / deepest.len() as f64).at(most).flagged(flags);
        let share = if sum.value > 0.0 { mean / sum } else { (1.0 / overlaps.len() as f64).into() };
        let gains = gains.map(|gain| share * gain);
        let kick = free.kicks[model.moved_by(colliders)[0]];
        let resistance = resistance(gains, [length, kick], Scalar::default);
        [bias - gains[0] * overlap / resistance, (resistance * kick).recip()]
    }

    fn add_contact(
        &self,
        view: View<'_>,
        island: &Island,
        (own, all): (&Closed<'_>, &[Closed<'_>]),
        tracing: &mut Tracing<'_>,
        equations: &mut Equations<'_>,
    ) {
        let index = island.contacts[own.place];
        let row = &island.problem.contacts()[own.place];
        let mut contact = tracing.contact(&view.collisions.contacts()[index]);
        let speed = own.rate.yz().norm();
        if !own.is_loaded && speed <= equations.slack {
            // Only its gap counts. Its place may well jump, as the lowest point of a level rim does.
            (contact.arms, contact.normal) = (contact.arms.map(|arm| arm.value.into()), contact.normal.value.into());
        }
        let normal: Vector = row.frame.column(0).into();
        let tilt = Triple::from(normal).cross(contact.normal).at(Vector::zeros());

        let mut arms = [Triple::default(); 2];
        let mut velocity = Triple::default();
        for (side, collider) in own.colliders.iter().enumerate().filter(|(_, collider)| collider.moves) {
            let offset =
                self.now[collider.mount.mechanism].local_frame(collider.mount.link, &collider.mount.offset).position;
            arms[side] = (offset + contact.arms[side]).at(row.arms[side]);
            let point = self.collider_twist(view, collider).at(arms[side]);
            velocity = if side == 0 { point } else { velocity - point };
        }
        let [bias, compliance] = self.normal_terms(view, (island, index), contact.gap, tracing);
        let opening = (contact.normal.dot(velocity) + bias).add_scaled(compliance, own.impulse.x);
        let slip = if island.finding.is_eased {
            velocity
        } else {
            velocity.add_scaled(contact.stray, view.interval.length.recip())
        };
        let slip = slip.add_cross(tilt, (-slip.value).into());
        let traced =
            Vector::new(opening.value, slip.value.dot(&row.frame.column(1)), slip.value.dot(&row.frame.column(2)));
        equations.system.flags.not_covered |= (traced - own.rate).amax() > ROUNDING;

        let slips = speed > equations.slack || row.friction == 0.0;
        let along = if speed > equations.slack {
            row.frame * Vector::new(0.0, own.rate.y, own.rate.z) / speed
        } else {
            Vector::zeros()
        };
        let impulse = Triple::from(row.frame * own.impulse);
        let mut force = impulse.add_cross(tilt, impulse);
        if slips {
            force = force.add_scaled((along * -own.impulse.x).into(), self.friction(view, own.colliders));
        }
        self.push(own, Screw { linear: force, angular: Triple::default() }, arms, equations);

        let pushed = Motion::new(normal - along * row.friction, own.drag);
        let grip = if own.is_loaded { Grip::Firm } else { Grip::Weak };
        equations.system.add_line(own.line(sliding(normal), pushed), row.compliance[0], (opening, own.impulse.x), grip);
        let slack = equations.slack;
        let mut hold = |direction: Vector, compliance: f64, grip: Grip| {
            equations.system.add_line(
                own.line(sliding(direction), sliding(direction)),
                compliance,
                (slip.dot(direction), 0.0),
                grip,
            );
        };
        if !slips {
            // At the edge of its cone it is about to slip, unless others hold it and have friction to spare between them.
            let friction = |own: &Closed<'_>| {
                island.problem.contacts()[own.place].frame * Vector::new(0.0, own.impulse.y, own.impulse.z)
            };
            let spare = |friction: Vector, load: f64| (row.friction * load - friction.norm()) * own.mobility > slack;
            let pulled = friction(own).try_normalize(0.0).unwrap_or(row.frame.column(1).into());
            let is_firm = spare(friction(own), own.impulse.x);
            hold(pulled, 0.0, if is_firm { Grip::Firm } else { Grip::Weak });
            hold(normal.cross(&pulled), 0.0, Grip::Firm);
            let pair = || all.iter().filter(|other| other.links() == own.links());
            equations.system.flags.mode_change |= !is_firm
                && pair().count() > 1
                && !spare(pair().map(friction).sum(), pair().map(|own| own.impulse.x).sum());
        } else if row.friction * own.impulse.x > 0.0 {
            hold(normal.cross(&along), speed / (row.friction * own.impulse.x), Grip::Firm);
        }
    }

    /// Adds the couples' lines and torques, and gives their contacts their drags.
    fn add_couples(
        &self,
        view: View<'_>,
        island: &Island,
        closed: &mut [Closed<'_>],
        tracing: &mut Tracing<'_>,
        equations: &mut Equations<'_>,
    ) {
        let problem = &island.problem;
        let impulses = &island.solution.impulses;
        for (couple, &impulse) in problem.couples().iter().zip(problem.of_couples(impulses)) {
            let Some(own) = closed.iter().find(|own| couple.contacts.contains(&own.place) && own.is_loaded) else {
                continue;
            };
            let contact = &view.collisions.contacts()[island.contacts[own.place]];
            let frame = problem.contacts()[own.place].frame;
            let load = couple.load(impulses.as_chunks().0);
            let tilt = Triple::from(contact.normal).cross(tracing.contact(contact).normal).at(Vector::zeros());
            let torque = Triple::from(couple.torque(impulse));
            self.push(own, Screw::torque(torque.add_cross(tilt, torque)), Default::default(), equations);
            let spin = self.collider_twist(view, own.colliders[0]).angular
                - self.collider_twist(view, own.colliders[1]).angular;
            let spin = spin.add_cross(tilt, (-spin.value).into());

            let lever = couple.torque([1.0, 0.0, 0.0]).norm();
            let lengths = view.model.contact_law(view.state, own.colliders).lengths;
            let mut drag = Vector::zeros();
            for (axes, length) in [0..1, 1..3].into_iter().zip(lengths).filter(|(_, length)| *length > 0.0) {
                let directions = || axes.clone().map(|axis| Vector::from(frame.column(axis)));
                let part =
                    |whole: &Vector| directions().map(|direction| direction * direction.dot(whole)).sum::<Vector>();
                let line = |direction: Vector| {
                    own.line(Motion::new(Vector::zeros(), direction), Motion::new(Vector::zeros(), direction))
                };
                let rate = part(&spin.value);
                let speed = part(&spin.value).norm();
                if speed * lever <= equations.slack {
                    let mobility =
                        equations.system.mobility(directions().flat_map(line).map(|entry| (entry.0, entry.1)));
                    let is_firm = (length * load - part(&torque.value).norm()) * mobility * lever > equations.slack;
                    let grip = if is_firm { Grip::Firm } else { Grip::Weak };
                    directions().for_each(|direction| {
                        _ = equations.system.add_line(line(direction), 0.0, (spin.dot(direction), 0.0), grip)
                    });
                    continue;
                }
                drag -= rate * (length / speed);
                if axes.len() == 2 {
                    let across = frame.column(0).cross(&rate) / speed;
                    equations.system.add_line(
                        line(across),
                        speed / (length * load),
                        (spin.dot(across), 0.0),
                        Grip::Firm,
                    );
                }
            }
            closed.iter_mut().filter(|own| couple.contacts.contains(&own.place)).for_each(|own| own.drag = drag);
        }
    }

    pub(super) fn add_contacts(
        &self,
        view: View<'_>,
        island: &Island,
        tracing: &mut Tracing<'_>,
        equations: &mut Equations<'_>,
    ) {
        let mut closed = closed(view, island, equations);
        self.add_couples(view, island, &mut closed, tracing, equations);
        for own in &closed {
            // Two links that touch with no load at all are just meeting, or just parting.
            if own.is_loaded || closed.iter().any(|other| other.is_loaded && other.links() == own.links()) {
                self.add_contact(view, island, (own, &closed), tracing, equations);
            } else {
                equations.system.flags.mode_change = true;
            }
        }
    }
}
