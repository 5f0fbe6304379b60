//! Welds that are made and undone while a simulation runs.

use super::put;
use crate::model::Mount;
use crate::model::connection::{CLOSURE_STIFFNESSES, ConnectionData};
use crate::state::amendments::Attachment;
use crate::{BodyId, ConnectionKind, Error, Force, Model, Motion, Pose, Simulation};

impl Attachment {
    pub fn apply(&self, model: &mut Model) -> Result<(), Error> {
        let bodies = [self.body, self.to];
        let names = [self.body, self.to].map(|body| model.body_name(body));
        let [own, other] = bodies.map(|body| model.bodies[body.0].mount);
        let owner =
            bodies.iter().find(|&&body| model.body_yields(body)).map(|body| model.bodies[body.0].mount.mechanism);
        let owner = match owner {
            _ if bodies.iter().any(|&body| model.flexible(body).is_some()) => Err("one is flexible"),
            _ if [own, other].iter().any(|mount| !model.mechanisms[mount.mechanism].is_enabled) => {
                Err("one is disabled")
            }
            _ if (own.mechanism, own.link) == (other.mechanism, other.link) => Err("they are one rigid part"),
            owner => owner.ok_or("no force can move either"),
        };
        let owner = owner.map_err(|cause| {
            Error::new(format!("\"{}\" cannot be attached to \"{}\", since {cause}", names[0], names[1]))
        })?;
        // A free body is held at its centre of mass.
        let frames = [
            Mount { offset: Pose::identity(), ..own },
            Mount { offset: other.offset * self.pose * own.offset.inverse(), ..other },
        ];
        let number = model.connections.len();
        let name = names[0].to_owned();
        model.mechanisms[owner].connections.push(number);
        (0..2).for_each(|side| model.mechanisms[frames[side].mechanism].anchors.push((number, side)));
        let kind = ConnectionKind::Weld;
        let bodies = bodies.map(Some);
        let stiffness = CLOSURE_STIFFNESSES;
        model.connections.push(ConnectionData {
            name,
            kind,
            bodies,
            frames,
            stiffness,
            damping: [0.0; 2],
            inertia: [0.0; 2],
            collides: false,
            owner,
            node: None,
        });
        model.initial.connections.push(Default::default());
        let parts = frames.map(|frame| model.colliders_on(&frame));
        model.scene.join(parts);
        Ok(())
    }
}

impl Model {
    /// Those of a mount's link, which follow each other.
    fn colliders_on(&self, mount: &Mount) -> std::ops::Range<usize> {
        let all = self.mechanisms[mount.mechanism].colliders.clone();
        let before = |link: usize| all.start + self.colliders[all.clone()].partition_point(|own| own.mount.link < link);
        before(mount.link)..before(mount.link + 1)
    }
}

impl Simulation {
    /// Welds a body to another as they now stand, as a suction cup does, in place of any earlier attachment of it. The
    /// two no longer collide, and the other bears its weight.
    pub fn attach(&mut self, body: BodyId, to: BodyId) -> Result<(), Error> {
        let attachment = Attachment { body, to, pose: self.pose(to).inv_mul(&self.pose(body)) };
        let earlier = self.place_of_attachment(body);
        let mut place = 0;
        self.amend(|own| place = put(&mut own.attachments, attachment, |own| own.body))?;
        let place = self.base.connections.len() + place;
        let count = usize::from(earlier.is_some());
        self.state.connections.splice(place..place + count, [Default::default()]);
        if self.state.means.are_kept {
            self.state.means.wrenches.splice(place..place + count, [Force::ZERO]);
        }
        let scene = &self.model.scene;
        self.state.memory.forget(|sides| matches!(*sides, [first, second] if scene.are_joined(first, second)));
        self.rejoin();
        Ok(())
    }

    /// Undoes [`attach`](Self::attach). It does nothing to a body that is not attached.
    pub fn detach(&mut self, body: BodyId) {
        let Some(place) = self.place_of_attachment(body) else { return };
        self.amend(|own| _ = own.attachments.remove(place)).expect("the rest was accepted before");
        self.state.connections.remove(self.base.connections.len() + place);
        if self.state.means.are_kept {
            self.state.means.wrenches.remove(self.base.connections.len() + place);
        }
        self.rejoin();
    }

    /// What a body is attached to.
    pub fn attachment(&self, body: BodyId) -> Option<BodyId> {
        self.place_of_attachment(body).map(|place| self.state.amendments.attachments[place].to)
    }

    fn place_of_attachment(&self, body: BodyId) -> Option<usize> {
        self.state.amendments.attachments.binary_search_by_key(&body, |own| own.body).ok()
    }

    /// Other pairs can meet now, and other forces act.
    fn rejoin(&mut self) {
        self.scratch.forget_pairs();
        self.state.memory.disturb();
        self.state.settled.fill(false);
    }

    /// The attachments whose free bodies hang on the mechanisms of `carriers`, each after the one that it hangs on.
    /// Their mechanisms are added to those.
    pub(crate) fn load_of(&self, carriers: &mut Vec<usize>) -> Vec<Attachment> {
        let mechanism = |body: BodyId| self.model.bodies[body.0].mount.mechanism;
        let mut load = Vec::new();
        while let Some(next) = self.state.amendments.attachments.iter().find(|own| {
            carriers.contains(&mechanism(own.to))
                && !carriers.contains(&mechanism(own.body))
                && self.model.free_mechanism(own.body).is_ok()
        }) {
            carriers.push(mechanism(next.body));
            load.push(*next);
        }
        load
    }

    /// Brings along what is attached to a mechanism that has been moved.
    pub(super) fn carry(&mut self, index: usize) {
        if self.state.amendments.attachments.is_empty() {
            return;
        }
        for Attachment { body, to, pose } in self.load_of(&mut vec![index]) {
            let carrier = self.pose(to);
            let twist = self.velocity(to);
            let mount = self.model.bodies[body.0].mount;
            let velocity = Motion::new(twist.at(&(carrier.rotation * pose.translation.vector)), twist.angular);
            self.state.place(&self.model.mechanisms[mount.mechanism], &mount.offset, &(carrier * pose), &velocity);
            self.unsettle(mount.mechanism);
        }
    }
}
