//! Named frames on bodies.

use super::limits::finite_pose;
use crate::model::Mount;
use crate::{BodyId, BodyKind, Error, Model, Pose};
use std::collections::HashMap;

/// A frame on a body or a link. It counts among the [bodies](Model::bodies), with no mass and no shape, so it serves wherever
/// one is named: for poses and Jacobians, controllers, sensors, closures and mounts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// Unique among bodies and robots.
    pub name: String,
    /// A body, `ground`, or a link as `ROBOT.LINK`.
    pub body: String,
    /// In that body's frame.
    pub pose: Pose,
}

impl Site {
    /// At a pose in a body's frame.
    pub fn new(name: impl Into<String>, body: impl Into<String>, pose: Pose) -> Self {
        Self { name: name.into(), body: body.into(), pose }
    }
}

/// The sites that have yet to be added, by the names of their bodies. Each follows the other bodies of its mechanism.
pub(super) struct Sites<'a> {
    pub all: &'a [Site],
    waiting: HashMap<&'a str, Vec<&'a Site>>,
}

impl<'a> Sites<'a> {
    pub fn new(all: &'a [Site]) -> Self {
        let mut waiting = HashMap::<_, Vec<_>>::new();
        all.iter().for_each(|site| waiting.entry(site.body.as_str()).or_default().push(site));
        Self { all, waiting }
    }

    /// Adds those of the latest mechanism.
    pub fn add(&mut self, model: &mut Model) -> Result<(), Error> {
        let Some(latest) = model.mechanisms.last().filter(|_| !self.waiting.is_empty()) else { return Ok(()) };
        for index in latest.body.0..model.bodies.len() {
            let data = model.bodies[index].clone();
            let names = [&data.name, &data.owner].into_iter().filter(|name| model.body_names[*name].0 == index);
            let sites: Vec<_> = names.filter_map(|name| self.waiting.remove(name.as_str())).flatten().collect();
            for site in sites {
                let mount = Mount { offset: data.mount.offset * site.pose, ..data.mount };
                let added = finite_pose(&site.pose).and_then(|()| model.push_body(&site.name, BodyKind::Site, mount));
                let own = &mut model.bodies[added.map_err(|error| error.within_named("site", &site.name))?.0];
                (own.owner, own.parent) = (data.owner.clone(), Some(BodyId(index)));
            }
        }
        Ok(())
    }

    /// Fails if one is left.
    pub fn finish(&self, model: &Model) -> Result<(), Error> {
        let Some(site) = self.all.iter().find(|site| self.waiting.contains_key(site.body.as_str())) else {
            return Ok(());
        };
        let cause = model.rigid_body(&site.body).err().unwrap_or_else(|| Error::new("its `body` is itself a site"));
        Err(cause.about("body").within_named("site", &site.name))
    }
}
