//! The centre of mass and the momentum of a body with all that hangs on it.

use crate::{BodyId, Force, Simulation, Vector};
use nalgebra::{Matrix6xX, Vector3, Vector6};
use stiction_dynamics::{Inertia, SpatialInertia};

impl Simulation {
    /// The inertias of a body and of all that hangs on it, about their tree's origin, each with its link there.
    fn inertias_from(&self, body: BodyId) -> Vec<(usize, Inertia)> {
        let model = &self.model;
        let index = self.model.bodies[body.0].mount.mechanism;
        let kinematics = &self.kinematics()[index];
        if model.mechanisms[index].body == body {
            return kinematics.inertias().iter().copied().enumerate().collect();
        }
        let placed = |own: BodyId| {
            let mount = &model.bodies[own.0].mount;
            let mut pose = self.mount_pose(mount);
            pose.translation.vector -= kinematics.origin();
            (mount.link, model.own_inertia(&self.state, own).transformed(&pose))
        };
        model.beyond(body).into_iter().map(placed).collect()
    }

    /// In the world: of a body, of a robot by its root link, or of any link with all that hangs on it. What has no mass
    /// has it at its origin.
    pub fn center_of_mass(&self, robot: BodyId) -> Vector3<f64> {
        if let Some(flexible) = self.model.flexible(robot) {
            return flexible.solid.mean(self.nodes(robot));
        }
        let whole = sum(&self.inertias_from(robot));
        let origin = self.kinematics()[self.model.bodies[robot.0].mount.mechanism].origin();
        if whole.mass() > 0.0 { origin + whole.center() } else { self.pose(robot).translation.vector }
    }

    /// Of the same, in world axes: linear, and angular about that centre. Rotors count for nothing.
    pub fn momentum(&self, robot: BodyId) -> Force {
        if let Some(flexible) = self.model.flexible(robot) {
            let solid = &flexible.solid;
            let centre = self.center_of_mass(robot);
            let rates = || flexible.rates(&self.state.velocities).iter().map(|&rate| Vector::from(rate));
            let moments = self.nodes(robot).zip(rates()).map(|(node, rate)| (node - centre).cross(&rate));
            return Force::new(solid.mean(rates()), solid.mean(moments)) * solid.mass();
        }
        let dofs = self.model.mechanisms[self.model.bodies[robot.0].mount.mechanism].dofs.clone();
        let (_, columns) = self.momentum_columns(robot);
        let parts = columns.column_iter().zip(&self.state.velocities[dofs]);
        Force::from_slice(parts.fold(Vector6::zeros(), |sum, (column, &rate)| sum + column * rate).as_slice())
    }

    /// The mass, and that momentum for a unit rate of each velocity of its tree.
    pub(crate) fn momentum_columns(&self, robot: BodyId) -> (f64, Matrix6xX<f64>) {
        let index = self.model.bodies[robot.0].mount.mechanism;
        let inertias = self.inertias_from(robot);
        let tree = &self.model.mechanisms[index].tree;
        let axes = self.kinematics()[index].axes();
        let whole = sum(&inertias);
        let mut columns = Matrix6xX::zeros(tree.dofs());
        for (link, inertia) in &inertias {
            for &dof in tree.topology().chain(*link) {
                let Force { linear, angular } = inertia.apply(&axes[dof]);
                let mut column = columns.column_mut(dof);
                column += Vector6::from(Force::new(linear, angular - whole.center().cross(&linear)).to_array());
            }
        }
        (whole.mass(), columns)
    }
}

fn sum(inertias: &[(usize, Inertia)]) -> Inertia {
    let mut whole = Inertia::ZERO;
    inertias.iter().for_each(|&(_, inertia)| whole += inertia);
    whole
}
