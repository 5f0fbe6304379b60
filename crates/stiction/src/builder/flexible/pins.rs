//! Nodes of a flexible body that are held to a rigid one. Each is a closure whose first point is the node.

use super::Region;
use crate::model::Mount;
use crate::model::connection::{CLOSURE_STIFFNESSES, ConnectionData, PinnedNode};
use crate::{ConnectionKind, Error, Model, Pose, Vector};

/// The nodes in a region of a flexible body move with a body or a link, and pull on it. The two no longer collide, unless a
/// [rule](crate::PairRule) says so.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPin {
    /// Which nodes.
    pub region: Region,
    /// The name of the body, link or site.
    pub to: String,
}

impl BodyPin {
    /// Holds a region to a body, as they both start.
    pub fn new(region: Region, to: impl Into<String>) -> Self {
        Self { region, to: to.into() }
    }

    /// For the model's last flexible body. `held` marks the nodes that earlier pins have, and gets these.
    pub(super) fn add_to(&self, model: &mut Model, size: f64, held: &mut [bool]) -> Result<(), Error> {
        let body = model.rigid_body(&self.to).map_err(|error| error.about("to"))?;
        let skin = model.flexibles.len() - 1;
        let pose = model.pose_at(body, &model.initial.positions);
        let mount = model.bodies[body.0].mount;
        let own = model.flexibles[skin].surface.clone();
        let chosen = self.region.chooses(&model.flexibles[skin].solid.mesh.nodes, size)?;
        for node in (0..chosen.len()).filter(|&node| chosen[node]) {
            if std::mem::replace(&mut held[node], true) {
                return Err(Error::new(format!("it holds node {node}, which another pin does")));
            }
            let place = Pose::from(Vector::from(model.flexibles[skin].nodes(&model.initial)[node]));
            let port = model.flexibles[skin].held.len();
            model.flexibles[skin].held.push(node);
            model.mechanisms[own.mount.mechanism].connections.push(model.connections.len());
            model.connections.push(ConnectionData {
                name: format!("{} to {}", model.body_name(own.body), self.to),
                kind: ConnectionKind::Point,
                bodies: [None, Some(body)],
                frames: [own.mount, Mount { offset: mount.offset * pose.inv_mul(&place), ..mount }],
                stiffness: CLOSURE_STIFFNESSES,
                damping: [0.0; 2],
                inertia: [0.0; 2],
                collides: false,
                owner: own.mount.mechanism,
                node: Some(PinnedNode { skin, node, port }),
            });
            model.initial.connections.push(Default::default());
        }
        Ok(())
    }
}
