//! What the controllers ask for, as a recording shows it.

use crate::{CartesianId, Force, JointId, Model, Simulation, Vector};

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
