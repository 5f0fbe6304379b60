//! Finding the free bodies that closures make a rope or a chain of.

use crate::forest::Forest;
use crate::{ConnectionKind, Model};

/// Marks each body that two closures hold, where the closures leave the whole at least two ways to move. A linkage with
/// fewer cannot wag, whatever its load.
pub(super) fn mark_links(model: &mut Model) {
    let closures = || model.connections.iter().filter(|connection| !connection.is_soft());
    let mut forest = Forest::default();
    forest.reset(model.mechanisms.len());
    for closure in closures().filter(|closure| closure.bodies[1].is_some()) {
        let sides = closure.frames.map(|frame| frame.mechanism);
        if sides.iter().all(|&side| model.mechanisms[side].yields) {
            forest.join(sides);
        }
    }
    let mut freedoms = vec![0; model.mechanisms.len()];
    for (index, mechanism) in model.mechanisms.iter().enumerate() {
        freedoms[forest.root(index)] += mechanism.dofs.len() as isize;
    }
    for closure in closures() {
        freedoms[forest.root(closure.owner)] -= match closure.kind {
            ConnectionKind::Weld => 6,
            ConnectionKind::Hinge { .. } => 5,
            _ => 3,
        };
    }
    for (index, body) in model.mechanisms.iter_mut().enumerate().filter(|(_, body)| body.is_single() && body.yields) {
        let turns = |&(own, _): &(usize, usize)| {
            matches!(model.connections[own].kind, ConnectionKind::Point | ConnectionKind::Hinge { .. })
        };
        body.is_link_of_rope =
            body.anchors.len() >= 2 && body.anchors.iter().all(turns) && freedoms[forest.root(index)] >= 2;
    }
}
