//! Reading controllers, connections and flexible bodies.

use crate::model::connection::ConnectionId;
use crate::{BodyId, CartesianId, Force, JointId, Model, Simulation, Vector};
use nalgebra::Vector3;

impl Model {
    /// Whether a joint serves a Cartesian controller, so that its own target is only a posture.
    #[doc(hidden)]
    pub fn joint_serves_cartesian(&self, joint: JointId) -> bool {
        self.tasks.iter().any(|task| task.joints.contains(&joint.0))
    }

    /// Whether a joint's position is a length, and not an angle.
    #[doc(hidden)]
    pub fn joint_slides(&self, joint: JointId) -> bool {
        self.joints[joint.0].slides
    }
}

impl Simulation {
    /// The wrench that a controller asked for in the last step, before any effort limit: at its point, in world axes.
    #[doc(hidden)]
    pub fn cartesian_command(&self, controller: CartesianId) -> Force {
        let drive = self.cartesian_drive(controller).seen_from(&self.cartesian_frame(controller));
        let impulses = self.state.cartesian_impulses[controller.0];
        let axes = drive.target.rotation;
        let part = |first: usize, constant: Vector| {
            // An axis without gains has no row, and gives its share of the constant wrench.
            let along = |axis: usize| match drive.stiffness[first + axis] + drive.damping[first + axis] > 0.0 {
                true => impulses[first + axis] / self.model.step,
                false => axes.matrix().column(axis).dot(&constant),
            };
            axes * Vector::new(along(0), along(1), along(2))
        };
        Force::new(part(0, drive.wrench.linear), part(3, drive.wrench.angular))
    }
}

impl Simulation {
    /// How far a closure's two points are apart, or a spring's length differs from its own, in metres.
    pub fn connection_gap(&self, connection: ConnectionId) -> f64 {
        self.model.connections[connection.0].strain(self.kinematics()).sizes()[0]
    }

    /// The force and the torque that a connection put on its first body in the last step, in world axes.
    pub fn connection_wrench(&self, connection: ConnectionId) -> Force {
        self.state.mean_wrench(&self.model, self.kinematics(), connection.0) * (1.0 / self.model.step)
    }
}

impl Simulation {
    /// Where a flexible body's nodes are, in the world. Any other body has none.
    pub fn nodes(&self, body: BodyId) -> impl ExactSizeIterator<Item = Vector3<f64>> + Clone + '_ {
        self.model
            .flexible(body)
            .map_or(&[][..], |flexible| flexible.nodes(&self.state))
            .iter()
            .map(|&node| node.into())
    }

    /// A body's volume over that at rest.
    pub fn volume_ratio(&self, body: BodyId) -> f64 {
        self.model.flexible(body).map_or(1.0, |flexible| {
            let mesh = &flexible.solid.mesh;
            let nodes = flexible.nodes(&self.state);
            let volume = |place: &dyn Fn(usize) -> Vector| {
                (0..mesh.elements.len()).map(|own| mesh.volume(own, place)).sum::<f64>()
            };
            volume(&|node| nodes[node].into()) / volume(&|node| mesh.nodes[node])
        })
    }

    /// The largest stretch or compression of any of a body's elements, as a share of its length.
    pub fn strain(&self, body: BodyId) -> f64 {
        self.model.flexible(body).map_or(0.0, |flexible| flexible.solid.cells.strain(flexible.nodes(&self.state)))
    }
}
