//! Rules for how particular bodies meet.

use super::Surface;
use super::limits::{MAX_MATCHES, MAX_PAIR_LAWS, Tally, not_negative, positive};
use crate::contact_law::PairLaw;
use crate::{BodyId, Error, Model};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How the bodies of one set meet those of another. What it leaves out stays as it was.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PairRule {
    /// Each is a body, `ground`, a link as `ROBOT.LINK`, a robot, or a group. A `*` stands for any text.
    pub between: [String; 2],
    /// `false` lets them pass through each other. `true` undoes that, and makes links of one robot collide.
    pub collide: Option<bool>,
    /// In place of the geometric mean of their own.
    pub friction: Option<f64>,
    /// In place of the larger of their own.
    pub restitution: Option<f64>,
    /// Makes their contact compliant: two shapes push with this many N/m of their deepest overlap, at
    /// however many points they touch. Friction stays exact.
    pub stiffness: Option<f64>,
    /// In N·s/m, beside the stiffness.
    pub damping: Option<f64>,
}

impl PairRule {
    /// A rule that changes nothing yet.
    pub fn new(first: impl Into<String>, second: impl Into<String>) -> Self {
        Self { between: [first.into(), second.into()], ..Self::default() }
    }

    fn law(&self) -> Result<PairLaw, Error> {
        let Self { collide, friction, restitution, stiffness, damping, .. } = *self;
        Surface { friction: friction.unwrap_or(0.0), restitution: restitution.unwrap_or(0.0) }.validate()?;
        positive("stiffness", stiffness.unwrap_or(1.0)).and(not_negative("damping", damping.unwrap_or(0.0)))?;
        if damping.is_some() && stiffness.is_none() {
            return Err(Error::new("`damping` needs a `stiffness`"));
        } else if restitution.is_some() && stiffness.is_some() {
            return Err(Error::new(
                "a compliant pair bounces by its `stiffness` and `damping`, so it has no `restitution`",
            ));
        }
        Ok(PairLaw { collide, friction, restitution, stiffness, damping })
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, pattern)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inside = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    inside
        .and_then(|inside| {
            middle.split('*').try_fold(inside, |rest, part| Some(&rest[rest.find(part)? + part.len()..]))
        })
        .is_some()
}

/// What the names in groups and pairs stand for.
struct Sets<'a> {
    model: &'a Model,
    groups: BTreeMap<&'a str, Vec<BodyId>>,
    matches: Tally,
}

impl Sets<'_> {
    fn members(&mut self, name: &str) -> Result<Vec<BodyId>, Error> {
        let model = self.model;
        let is_named = |&body: &BodyId| fits(name, model.body_name(body)) || fits(name, model.body_owner_name(body));
        let found: Vec<BodyId> = match (self.groups.get(name), model.body_names.get(name)) {
            (Some(members), _) => return self.matches.add(members.len()).map(|()| members.clone()),
            _ if name.contains('*') => {
                self.matches.add(model.bodies.len()).map(|()| model.bodies().filter(is_named).collect())?
            }
            // A robot's links follow its root.
            (None, Some(first)) => (first.0..model.bodies.len()).map(BodyId).take_while(is_named).collect(),
            (None, None) => Vec::new(),
        };
        if found.is_empty() {
            let known = self.groups.keys().copied().chain(model.bodies().map(|body| model.body_name(body)));
            return Err(Error::unknown("body, robot or group", name, known));
        }
        self.matches.add(if name.contains('*') { 0 } else { found.len() }).map(|()| found)
    }
}

/// Sorts the colliders into classes by the rules that name them, and works out each two classes' law.
pub(super) fn add_rules(rules: &[PairRule], named: &[(String, Vec<String>)], model: &mut Model) -> Result<(), Error> {
    let mut sets =
        Sets { model, groups: BTreeMap::new(), matches: Tally::new(MAX_MATCHES, "bodies named by groups and pairs") };
    for (name, names) in named {
        let blame = |error: Error| error.within(format!("groups: {name}"));
        if model.body_names.contains_key(name) {
            return Err(blame(Error::new("a body or a robot has this name")));
        }
        let lists: Result<Vec<_>, _> = names.iter().map(|member| sets.members(member)).collect();
        let mut members = lists.map_err(blame)?.concat();
        members.sort_unstable();
        members.dedup();
        sets.groups.entry(name).or_insert(members);
    }
    let closures = model.connections.iter().filter(|connection| !connection.is_spring());
    let joined = closures.filter_map(|closure| Some([vec![closure.bodies[0]?], vec![closure.bodies[1]?]]));
    let mut laws: Vec<_> =
        joined.map(|sides| (sides, PairLaw { collide: Some(false), ..PairLaw::default() })).collect();
    for (index, rule) in rules.iter().enumerate() {
        let mut read = || Ok(([sets.members(&rule.between[0])?, sets.members(&rule.between[1])?], rule.law()?));
        laws.push(read().map_err(|error: Error| error.within(format!("pair {index}")))?);
    }

    let mut memberships = vec![Vec::new(); model.bodies.len()];
    for (number, side) in laws.iter().flat_map(|(sides, _)| sides).enumerate() {
        side.iter().for_each(|body| memberships[body.0].push(number));
    }
    let mut numbers = HashMap::new();
    let number = |membership: Vec<usize>| {
        let next = numbers.len() as u32;
        *numbers.entry(membership).or_insert(next)
    };
    let classes: Vec<u32> = memberships.into_iter().map(number).collect();
    let (closures, mut count) = (laws.len() - rules.len(), Tally::new(MAX_PAIR_LAWS, "pairs with a law of their own"));
    for (index, (sides, law)) in laws.into_iter().enumerate() {
        let [first, second] = sides.map(|side| side.iter().map(|body| classes[body.0]).collect::<BTreeSet<_>>());
        if let Some(index) = index.checked_sub(closures) {
            count.add(first.len() * second.len()).map_err(|error| error.within(format!("pair {index}")))?;
        }
        for key in first.iter().flat_map(|&own| second.iter().map(move |&other| [own.min(other), own.max(other)])) {
            let known = model.pair_laws.entry(key).or_default();
            *known = PairLaw {
                collide: law.collide.or(known.collide),
                friction: law.friction.or(known.friction),
                restitution: law.restitution.or(known.restitution),
                stiffness: law.stiffness.or(known.stiffness),
                damping: law.damping.or(known.damping),
            };
        }
    }
    if model.pair_laws.values().any(|law| law.stiffness.is_some() && law.restitution.is_some()) {
        model.warnings.push("some bodies have a `restitution` from one pair and a `stiffness` from another; they bounce by the stiffness alone".into());
    }
    let skins = model.flexibles.iter_mut().map(|flexible| &mut flexible.surface);
    model.colliders.iter_mut().chain(skins).for_each(|collider| collider.class = classes[collider.body.0]);
    let springy = model.pair_laws.iter().filter(|(_, law)| law.stiffness.is_some() || law.restitution.is_some());
    let springy: BTreeSet<u32> = springy.flat_map(|(classes, _)| *classes).collect();
    if model.flexibles.iter().any(|flexible| springy.contains(&flexible.surface.class)) {
        model.warnings.push("a flexible body yields and bounces by its own elasticity, so a pair's `stiffness` and `restitution` do not apply to it".into());
    }
    let apart = model.pair_laws.iter().filter(|(_, law)| law.collide == Some(false)).map(|(key, _)| *key);
    let skins = model.flexibles.iter().map(|flexible| &flexible.surface);
    model.scene.keep_apart(model.colliders.iter().chain(skins).map(|collider| collider.class), apart);
    Ok(())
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
