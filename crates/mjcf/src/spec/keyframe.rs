//! `<key>`. A list that is short leaves the rest as it is written.

use super::{JointKind, Reader, Spec};
use crate::file::Element;
use crate::place::Place;
use crate::{Error, Vector};
use stiction::nalgebra::{Rotation3, UnitQuaternion};
use stiction::{Motion, Pose};

#[derive(Debug)]
pub(crate) struct Keyframe {
    pub place: Place,
    pub name: String,
    /// Each joint with its position and its velocity. Those of a hinge or a slide are the first number of each; a ball
    /// joint has the rotation and the angular velocity, and a free one all.
    pub joints: Vec<(usize, Pose, Motion)>,
    pub mocaps: Vec<(usize, Pose)>,
    pub control: Vec<(usize, f64)>,
}

fn parts(rotation: &Rotation3<f64>) -> [f64; 4] {
    let turn = UnitQuaternion::from_rotation_matrix(rotation);
    [turn.w, turn.i, turn.j, turn.k]
}

/// MuJoCo takes a quaternion of zero for no turn.
fn rotation(element: &Element, parts: &[f64]) -> Rotation3<f64> {
    element.rotation("", parts).unwrap_or_default()
}

impl Spec {
    /// A joint's share of `qpos0`.
    fn written_position(&self, joint: usize) -> Vec<f64> {
        let (joint, pose) = (&self.joints[joint], &self.bodies[self.joints[joint].body].pose);
        match joint.kind {
            JointKind::Free => [pose.translation.vector.as_slice(), &parts(&pose.rotation)].concat(),
            JointKind::Ball => vec![1.0, 0.0, 0.0, 0.0],
            _ => vec![joint.reference],
        }
    }
}

impl Reader<'_> {
    /// The inner `Err` says which list is too long.
    fn read_key(&self, element: &Element, scope: usize) -> Result<Result<Keyframe, Error>, Error> {
        let spec = &self.spec;
        let scopes = scope..self.names.scopes[scope].end;
        let is_own = |&body: &usize| scopes.contains(&spec.bodies[body].scope);
        let joints = Vec::from_iter(spec.ordered_joints().filter(|&joint| is_own(&spec.joints[joint].body)));
        let mocaps = Vec::from_iter((0..spec.bodies.len()).filter(|body| is_own(body) && spec.bodies[*body].is_mocap));
        let actuators =
            Vec::from_iter((0..spec.actuators.len()).filter(|&own| scopes.contains(&spec.actuators[own].scope)));
        let mut lists = [
            ("qpos", joints.iter().flat_map(|&joint| spec.written_position(joint)).collect()),
            ("qvel", vec![0.0; joints.iter().map(|&joint| spec.joints[joint].kind.sizes()[1]).sum()]),
            ("ctrl", vec![0.0; actuators.len()]),
            ("mpos", mocaps.iter().flat_map(|&body| spec.bodies[body].pose.translation.vector.data.0[0]).collect()),
            ("mquat", mocaps.iter().flat_map(|&body| parts(&spec.bodies[body].pose.rotation)).collect()),
        ];
        for (key, values) in &mut lists {
            let given = element.list(key)?;
            if given.len() > values.len() {
                return Ok(Err(element.place.error(format!(
                    "`{key}` has {} numbers, but the model has {}",
                    given.len(),
                    values.len()
                ))));
            }
            values[..given.len()].copy_from_slice(&given);
        }
        let [mut qpos, mut qvel, ctrl, mpos, mquat] = lists.each_ref().map(|list| &list.1[..]);
        let state = |&joint: &usize| {
            let [positions, velocities] = spec.joints[joint].kind.sizes();
            match (qpos.split_off(..positions).unwrap_or_default(), qvel.split_off(..velocities).unwrap_or_default()) {
                (&[x, y, z, ref turn @ ..], rates @ [_, _, _, _, _, _]) => {
                    (joint, Pose::from_parts([x, y, z].into(), rotation(element, turn)), Motion::from_slice(rates))
                }
                (turn, &[x, y, z]) => (
                    joint,
                    Pose::from_parts(Default::default(), rotation(element, turn)),
                    Motion::new(Vector::zeros(), [x, y, z].into()),
                ),
                (position, rate) => {
                    (joint, Pose::from(Vector::x() * position[0]), Motion::new(Vector::x() * rate[0], Vector::zeros()))
                }
            }
        };
        let poses = mpos
            .chunks(3)
            .zip(mquat.chunks(4))
            .map(|(at, turn)| Pose::from_parts(Vector::from_column_slice(at).into(), rotation(element, turn)));
        Ok(Ok(Keyframe {
            place: element.place.clone(),
            name: String::new(),
            joints: joints.iter().map(state).collect(),
            mocaps: mocaps.into_iter().zip(poses).collect(),
            control: actuators.into_iter().zip(ctrl.iter().copied()).collect(),
        }))
    }

    /// The main file's, and those of each model that is attached. A replica has none of its own.
    pub fn read_keyframes(&mut self) -> Result<(), Error> {
        for scope in 0..self.names.scopes.len() {
            let own = self.names.scopes[scope].clone();
            let is_copy = scope > 0 && std::rc::Rc::ptr_eq(&own.document, &self.names.scopes[0].document);
            for element in own
                .document
                .root
                .all("keyframe")
                .flat_map(|section| &section.children)
                .filter(|_| own.outer.is_none() && !is_copy)
            {
                self.report.spend(
                    &element.place,
                    self.spec.bodies.len() + self.spec.joints.len() + self.spec.actuators.len(),
                )?;
                if element.list("act")?.iter().any(|&activation| activation != 0.0) {
                    self.report.warn(&element.place, "activations start at zero, so `act` is ignored");
                }
                match self.read_key(element, scope)? {
                    Ok(key) => self
                        .spec
                        .keyframes
                        .push(Keyframe { name: self.names.add("key", &element.place, scope, None)?, ..key }),
                    Err(cause) if scope == 0 && !self.report.is_incomplete => return Err(cause),
                    Err(_) => self.report.warn(&element.place, "keyframes of joints that the model lacks are left out"),
                }
            }
        }
        Ok(())
    }
}
