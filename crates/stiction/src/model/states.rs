//! Changes to a state that go by its model's mechanisms.

use super::{Mechanism, Mount};
use crate::state::State;
use crate::state::pace::{Pace, Past};
use crate::{Model, Motion, Pose};
use nalgebra::UnitQuaternion;
use stiction_dynamics::Kinematics;

impl State {
    /// Takes from `other` all that a step changes of the mechanisms that are `chosen`. Both have means.
    pub(crate) fn adopt(&mut self, model: &Model, other: &Self, chosen: &[bool]) {
        for (index, mechanism) in model.mechanisms.iter().enumerate().filter(|(index, _)| chosen[*index]) {
            macro_rules! copy {
                ($range:expr => $($($field:ident).+),*) => {
                    $(self.$($field).+[$range.clone()].copy_from_slice(&other.$($field).+[$range.clone()]);)*
                };
            }
            copy!(mechanism.flexible.map_or(&mechanism.positions, |own| &model.flexibles[own].positions) => positions);
            copy!(mechanism.dofs => velocities);
            copy!(mechanism.leads => leads);
            copy!(index..=index => paces, settled);
            copy!(mechanism.joints => drives, joint_impulses, means.efforts);
            copy!(mechanism.tasks => cartesian_drives, cartesian_impulses);
            for &own in &mechanism.transmissions {
                self.transmissions[own] = other.transmissions[own];
            }
            for &connection in &mechanism.connections {
                copy!(connection..=connection => connections, means.wrenches);
            }
        }
        for (index, _) in model.sensors.iter().enumerate().filter(|(_, sensor)| chosen[sensor.frame.mechanism]) {
            self.readings[index] = other.readings[index];
        }
        let is_collider =
            |collider: usize| model.colliders[collider].yields && chosen[model.colliders[collider].mount.mechanism];
        let is_skin = |skin: usize| chosen[model.flexibles[skin].surface.mount.mechanism];
        self.memory.adopt(&other.memory, is_collider, is_skin);
        self.means.contacts.adopt(&other.means.contacts, is_collider, is_skin);
    }

    /// Call this when a mechanism's positions or velocities have been set from outside.
    pub(crate) fn disturb(&mut self, model: &Model, index: usize) {
        let pace = &mut self.paces[index];
        *pace = Pace { past: if pace.past == Past::Nothing { Past::Nothing } else { Past::Set }, ..Pace::default() };
        self.leads[model.mechanisms[index].leads.clone()].fill(0.0);
        self.memory.disturb();
    }

    /// Puts a floating mechanism where the frame at `offset` on its root has `pose` and `velocity`.
    pub(crate) fn place(&mut self, mechanism: &Mechanism, offset: &Pose, pose: &Pose, velocity: &Motion) {
        let root = pose * offset.inverse();
        let positions = &mut self.positions[mechanism.positions.clone()];
        positions[..3].copy_from_slice(root.translation.vector.as_slice());
        positions[3..7].copy_from_slice(UnitQuaternion::from_rotation_matrix(&root.rotation).coords.as_slice());
        let twist = Motion::new(velocity.at(&(root.translation.vector - pose.translation.vector)), velocity.angular);
        self.velocities[mechanism.dofs.clone()][..6].copy_from_slice(&twist.to_array());
    }
}

impl Model {
    /// The twist of a mount's link, about its tree's origin. Both slices are for the whole model.
    #[inline]
    pub(crate) fn link_twist(&self, kinematics: &[Kinematics], velocities: &[f64], mount: &Mount) -> Motion {
        let mechanism = &self.mechanisms[mount.mechanism];
        let axes = kinematics[mount.mechanism].axes();
        let velocities = &velocities[mechanism.dofs.clone()];
        mechanism
            .tree
            .topology()
            .chain(mount.link)
            .iter()
            .fold(Motion::ZERO, |twist, &dof| twist + axes[dof] * velocities[dof])
    }
}
