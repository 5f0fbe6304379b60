//! What the names in groups and pairs stand for.

use super::limits::{MAX_MATCHES, Tally};
use crate::{BodyId, Error, ErrorKind, Model};
use std::collections::BTreeMap;

/// Whether `name` is `pattern`, in which a `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, pattern)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inside = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    inside
        .and_then(|inside| {
            middle.split('*').try_fold(inside, |rest, part| Some(&rest[rest.find(part)? + part.len()..]))
        })
        .is_some()
}

/// Whether `pattern` names a shape that has this place among its body's, and perhaps a name.
pub(super) fn fits_shape(pattern: &str, place: usize, name: Option<&str>) -> bool {
    pattern == "*" || pattern.parse() == Ok(place) || name.is_some_and(|name| fits(pattern, name))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Element {
    /// With all its shapes.
    Body(BodyId),
    Collider(usize),
}

pub(super) struct Sets<'a> {
    model: &'a Model,
    groups: BTreeMap<&'a str, Vec<Element>>,
    matches: Tally,
}

impl<'a> Sets<'a> {
    pub fn new(model: &'a Model, named: &'a [(String, Vec<String>)]) -> Result<Self, Error> {
        let matches = Tally::new(MAX_MATCHES, "bodies named by groups and pairs");
        let mut sets = Self { model, groups: BTreeMap::new(), matches };
        for (name, names) in named {
            let blame = |error: Error| error.within(name).within("groups");
            if model.body_names.contains_key(name) {
                return Err(blame(Error::new("a body or a robot has this name").of(ErrorKind::Duplicate)));
            }
            let lists: Result<Vec<_>, _> = names.iter().map(|member| sets.members(member)).collect();
            let mut members = lists.map_err(blame)?.concat();
            members.sort_unstable();
            members.dedup();
            sets.groups.entry(name).or_insert(members);
        }
        Ok(sets)
    }

    /// A group, a body, a robot or a pattern; or the shapes of those, as `NAME:SHAPE`.
    pub fn members(&mut self, name: &str) -> Result<Vec<Element>, Error> {
        let whole = self.named(name)?;
        if !whole.is_empty() {
            return Ok(whole);
        }
        // Either name may hold colons.
        for (owner, shape) in name.match_indices(':').map(|(colon, _)| (&name[..colon], &name[colon + 1..])) {
            let owners = self.named(owner)?;
            if !owners.is_empty() {
                return self.shapes(&owners, shape).map_err(|error| error.within_body(owner));
            }
        }
        let known = self.groups.keys().copied().chain(self.model.bodies().map(|body| self.model.body_name(body)));
        Err(Error::unknown("body, robot or group", name, known))
    }

    fn named(&mut self, name: &str) -> Result<Vec<Element>, Error> {
        let found = match self.groups.get(name) {
            Some(members) => members.clone(),
            None => self.model.bodies_matching(name).into_iter().map(Element::Body).collect(),
        };
        self.matches.add(if name.contains('*') { self.model.bodies.len() } else { found.len() }).map(|()| found)
    }

    fn shapes(&mut self, owners: &[Element], pattern: &str) -> Result<Vec<Element>, Error> {
        let model = self.model;
        let mut all = Vec::new();
        for &owner in owners {
            match owner {
                Element::Body(body) => {
                    let colliders = model.mechanisms[model.bodies[body.0].mount.mechanism].colliders.clone();
                    self.matches.add(colliders.len())?;
                    all.extend(colliders.filter(|&collider| model.colliders[collider].body == body));
                }
                Element::Collider(collider) => all.push(collider),
            }
        }
        let label = |collider: usize| (model.colliders[collider].place as usize, model.shape_names.get(&collider));
        let is_named =
            |&&collider: &&usize| fits_shape(pattern, label(collider).0, label(collider).1.map(String::as_str));
        let found: Vec<_> = all.iter().filter(is_named).copied().map(Element::Collider).collect();
        if found.is_empty() {
            let labels = all.into_iter().map(label).map(|(place, name)| name.cloned().unwrap_or(place.to_string()));
            return Err(Error::unknown("shape", pattern, labels.collect::<Vec<_>>().iter().map(String::as_str)));
        }
        Ok(found)
    }
}

impl Model {
    /// A body, or all of a robot's links; or with a `*`, which stands for any text, all bodies and robots that fit.
    pub fn bodies_matching(&self, pattern: &str) -> Vec<BodyId> {
        let is_named =
            |&body: &BodyId| fits(pattern, self.body_name(body)) || fits(pattern, self.body_owner_name(body));
        match self.body_names.get(pattern) {
            _ if pattern.contains('*') => self.bodies().filter(is_named).collect(),
            // A robot's links follow its root.
            Some(first) => (first.0..self.bodies.len()).map(BodyId).take_while(is_named).collect(),
            None => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, name, fits) in [
            ("*", "", true),
            ("dog.*_foot", "dog.FL_foot", true),
            ("a*a", "a", false),
            ("*b*c*", "abxcd", true),
            ("*c*b*", "abc", false),
            ("cube", "cube1", false),
        ] {
            assert_eq!(super::fits(pattern, name), fits, "{pattern} and {name}");
        }
    }
}
