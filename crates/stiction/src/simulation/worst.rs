//! The constraint that has the last step's residual. It is found afterwards, in the islands that the step has left.

use crate::model::transmission::Route;
use crate::state::JointRow;
use crate::step::island::Island;
use crate::step::rows::RowOwner;
use crate::{BodyId, Contact, Simulation, Vector};
use stiction_solver::Port;

/// The constraint whose law is violated most.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorstConstraint {
    /// Such as `the contact of "cube" and "ground"`.
    pub name: String,
    /// Where it acts, in the world.
    pub position: Vector,
    /// In m/s, or rad/s at a joint. Of a divided island, it is that of the last sub-step.
    pub residual: f64,
}

impl Simulation {
    /// That of the last step, if any is violated at all. A batch's member knows it only while it is being stepped.
    #[doc(hidden)]
    pub fn worst_constraint(&self) -> Option<WorstConstraint> {
        let solve = &self.scratch.trial.solve;
        let residual = |island: &Island| island.finding.report.residual;
        // In a batch, the shelf may hold another member's islands.
        let own = solve.findings.iter().enumerate().filter_map(|(first, finding)| {
            let island = solve.bench.shelf.get(first)?;
            (residual(island) == finding.report.residual && !island.finding.ran_away).then_some(island)
        });
        let island = own.max_by(|a, b| residual(a).total_cmp(&residual(b)))?;
        let index = island.problem.worst_constraint(&island.solution.impulses)?;
        let (name, position) = match index.checked_sub(island.problem.contacts().len()) {
            Some(row) => self.describe_row(*island.rows.get(row)?),
            None => {
                let contact = self.find_contact(island, index)?;
                let [first, second] = contact.bodies.map(|body| self.model.body_name(body));
                (format!("the contact of \"{first}\" and \"{second}\""), contact.position)
            }
        };
        Some(WorstConstraint { name, position, residual: residual(island) })
    }

    /// The step's contact that is most like one of an island's problem. Their lists have been sorted and merged since.
    fn find_contact(&self, island: &Island, index: usize) -> Option<Contact> {
        let row = &island.problem.contacts()[index];
        let handle = |body: BodyId| {
            let mechanism = self.model.bodies[body.0].mount.mechanism;
            island.handles.iter().find(|own| own.0 == mechanism).map(|own| own.1)
        };
        let port = |body: BodyId| match handle(body) {
            Some(handle) if self.model.body_yields(body) => handle.port(self.model.bodies[body.0].mount.link),
            _ => Port::GROUND,
        };
        let is_on_skin = |contact: &Contact| self.model.flexible(contact.bodies[0]).is_some();
        let unlikeness = |contact: &Contact| {
            let turn = (contact.normal - row.frame.column(0)).norm();
            if index >= island.contacts.len() {
                let is_own = is_on_skin(contact) && handle(contact.bodies[0]).is_some();
                return is_own.then(|| turn + (contact.force * self.model.step - island.impulses[index]).norm());
            }
            let side = usize::from(row.ports[0] == Port::GROUND);
            let origin = self.kinematics()[self.model.bodies[contact.bodies[side].0].mount.mechanism].origin();
            let is_own = !is_on_skin(contact) && contact.bodies.map(port) == row.ports;
            is_own.then(|| turn + (contact.position - origin - row.arms[side]).norm())
        };
        let candidates = self.contacts().filter_map(|contact| Some((unlikeness(&contact)?, contact)));
        candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, contact)| contact)
    }

    fn place_of_joint(&self, index: usize) -> Vector {
        let mechanism = self.model.joints[index].mechanism;
        let link = 1 + index - self.model.mechanisms[mechanism].joints.start;
        self.kinematics()[mechanism].poses()[link].translation.vector
    }

    fn describe_row(&self, owner: RowOwner) -> (String, Vector) {
        match owner {
            RowOwner::Limiter(index) => self.describe_row(RowOwner::Joint(index, JointRow::Drive)),
            RowOwner::Joint(index, row) => {
                let kind = match row {
                    JointRow::Lower => "lower limit",
                    JointRow::Upper => "upper limit",
                    JointRow::Coupling => "coupling",
                    JointRow::Friction => "friction",
                    JointRow::Drive => "motor",
                };
                (format!("the {kind} of \"{}\"", self.model.joints[index].name), self.place_of_joint(index))
            }
            RowOwner::Transmission(index, _) => {
                let own = &self.model.transmissions[index];
                let kind = if index < self.model.actuators { "actuator" } else { "tendon" };
                (
                    format!("the {kind} \"{}\"", own.name),
                    match own.route {
                        Route::Joints(ref joints) => self.place_of_joint(joints[0].0),
                        Route::Angle(joint) => self.place_of_joint(joint),
                        Route::Site { site, .. } => self.pose(site).translation.vector,
                    },
                )
            }
            RowOwner::Task(index, _) => {
                let task = &self.model.tasks[index];
                let position = self.mount_pose(&task.frame).translation.vector;
                (format!("the Cartesian controller of \"{}\"", task.name), position)
            }
            RowOwner::Connection(index, _) => {
                let connection = &self.model.connections[index];
                let kind = if connection.is_spring() {
                    "spring"
                } else if connection.node.is_some() {
                    "pin"
                } else {
                    "closure"
                };
                (format!("the {kind} \"{}\"", connection.name), connection.strain(self.kinematics()).point)
            }
        }
    }
}
