//! Rules for how particular bodies meet.

use super::limits::{MAX_PAIR_LAWS, Tally};
use super::sets::{Element, Sets};
use crate::model::contact_law::PairLaw;
use crate::{Error, Material, Model};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How the bodies of one set meet those of another. What it leaves out stays as it was.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PairRule {
    /// Each is a body, `ground`, a link as `ROBOT.LINK`, a robot, or a group; or shapes of those, as `NAME:SHAPE`.
    /// A `*` stands for any text.
    pub between: [String; 2],
    /// `false` lets them pass through each other. `true` undoes that, and makes links of one robot collide.
    pub collide: Option<bool>,
    /// In place of the geometric mean of their own.
    pub friction: Option<f64>,
    /// In place of the larger of their own.
    pub restitution: Option<f64>,
    /// In metres, in place of the larger of their own.
    pub rolling_friction: Option<f64>,
    /// Likewise.
    pub torsional_friction: Option<f64>,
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
        let Self {
            between: _,
            collide,
            friction,
            restitution,
            rolling_friction,
            torsional_friction,
            stiffness,
            damping,
        } = *self;
        let material =
            Material { friction, restitution, rolling_friction, torsional_friction, stiffness, damping, rules: None };
        Ok(PairLaw { collide, material: material.validate("pair")? })
    }
}

/// Gives colliders that are on the same `sides` one class. Returns the classes on each side.
fn classify<'a>(model: &mut Model, sides: impl Iterator<Item = &'a Vec<Element>>) -> Vec<Vec<u32>> {
    let (mut of_bodies, mut of_colliders) = (vec![Vec::new(); model.bodies.len()], HashMap::<_, Vec<_>>::new());
    let mut classes = Vec::new();
    for (number, side) in sides.enumerate() {
        classes.push(Vec::new());
        for element in side {
            match *element {
                Element::Body(body) => of_bodies[body.0].push(number),
                Element::Collider(collider) => of_colliders.entry(collider).or_default().push(number),
            }
        }
    }
    let mut numbers = HashMap::new();
    let mut class_of = |membership: Vec<usize>| {
        let next = numbers.len() as u32;
        *numbers.entry(membership).or_insert_with_key(|membership| {
            membership.iter().for_each(|&side| classes[side].push(next));
            next
        })
    };
    let body_classes: Vec<u32> = of_bodies.iter().cloned().map(&mut class_of).collect();
    let skins = model.flexibles.iter_mut().map(|flexible| &mut flexible.surface);
    for (index, collider) in model.colliders.iter_mut().chain(skins).enumerate() {
        collider.class = match of_colliders.get(&index) {
            Some(own) => {
                class_of(Vec::from_iter(BTreeSet::from_iter(own.iter().chain(&of_bodies[collider.body.0]).copied())))
            }
            None => body_classes[collider.body.0],
        };
    }
    classes
}

fn keys<'a>(first: &'a [u32], second: &'a [u32]) -> impl Iterator<Item = [u32; 2]> + 'a {
    first.iter().flat_map(|&own| second.iter().map(move |&other| [own.min(other), own.max(other)]))
}

/// The shapes that have each pair of masks; none if no shape has its own.
fn by_masks(model: &Model) -> BTreeMap<[u32; 2], Vec<Element>> {
    let mut masked = BTreeMap::<_, Vec<_>>::new();
    if model.surfaces.iter().any(|surface| surface.masks() != [1, 1]) {
        let skins = model.flexibles.iter().map(|flexible| &flexible.surface);
        for (index, collider) in model.colliders.iter().chain(skins).enumerate() {
            masked.entry(model.surface(collider).masks()).or_default().push(Element::Collider(index));
        }
    }
    masked
}

/// Sorts the colliders into classes by the rules that name them, and works out each two classes' law.
pub(super) fn add_rules(rules: &[PairRule], named: &[(String, Vec<String>)], model: &mut Model) -> Result<(), Error> {
    let mut sets = Sets::new(model, named)?;
    let closures = model.connections.iter().filter(|connection| !connection.collides);
    let mut joined = Vec::from_iter(closures.filter_map(|closure| {
        let first = closure.bodies[0].or(closure.node.map(|node| model.flexibles[node.skin].surface.body));
        Some([first?, closure.bodies[1]?].map(|body| model.carrier(body)))
    }));
    joined.dedup();
    let apart = PairLaw { collide: Some(false), ..PairLaw::default() };
    let mut laws: Vec<_> =
        joined.into_iter().map(|bodies| (bodies.map(|body| vec![Element::Body(body)]), apart)).collect();
    for (index, rule) in rules.iter().enumerate() {
        let mut read = || Ok(([sets.members(&rule.between[0])?, sets.members(&rule.between[1])?], rule.law()?));
        laws.push(read().map_err(|error: Error| error.within_item("pair", index))?);
    }

    let masked = by_masks(model);
    let mut classes = classify(model, laws.iter().flat_map(|(sides, _)| sides).chain(masked.values()));
    let masks = Vec::from_iter(masked.keys().zip(classes.split_off(2 * laws.len())));
    let closures = laws.len() - rules.len();
    let mut count = Tally::new(MAX_PAIR_LAWS, "pairs with a law of their own");
    for (place, (own, first)) in masks.iter().enumerate() {
        for (other, second) in &masks[place..] {
            count.add(first.len() * second.len())?;
            if own[0] & other[1] == 0 && own[1] & other[0] == 0 {
                model.pair_laws.extend(keys(first, second).map(|key| (key, apart)));
            }
        }
    }
    for (index, ((_, law), [first, second])) in laws.into_iter().zip(classes.as_chunks().0).enumerate() {
        if let Some(index) = index.checked_sub(closures) {
            count.add(first.len() * second.len()).map_err(|error| error.within_item("pair", index))?;
        }
        for key in keys(first, second) {
            let known = model.pair_laws.entry(key).or_default();
            *known = PairLaw { collide: law.collide.or(known.collide), material: law.material.or(known.material) };
        }
    }
    warn_of_idle_values(model);
    let apart = model.pair_laws.iter().filter(|(_, law)| law.collide == Some(false)).map(|(key, _)| *key);
    let skins = model.flexibles.iter().map(|flexible| &flexible.surface);
    model.scene.keep_apart(model.colliders.iter().chain(skins).map(|collider| collider.class), apart);
    Ok(())
}

fn warn_of_idle_values(model: &mut Model) {
    if model.pair_laws.values().any(|law| law.material.stiffness.is_some() && law.material.restitution.is_some()) {
        model.warnings.push("some bodies have a `restitution` from one pair and a `stiffness` from another; they bounce by the stiffness alone".into());
    }
    let is_on_skin = |values: fn(&Material) -> Option<f64>| {
        let laws = model.pair_laws.iter().filter(|(_, law)| values(&law.material).is_some());
        let classes: BTreeSet<u32> = laws.flat_map(|(classes, _)| *classes).collect();
        model.flexibles.iter().any(|flexible| classes.contains(&flexible.surface.class))
    };
    if is_on_skin(|rule| rule.stiffness.or(rule.restitution)) {
        model.warnings.push("a flexible body yields and bounces by its own elasticity, so a pair's `stiffness` and `restitution` do not apply to it".into());
    }
    if is_on_skin(|rule| rule.rolling_friction.or(rule.torsional_friction)) {
        model.warnings.push("a flexible body resists turning by its own patch of contacts, so a pair's `rolling_friction` and `torsional_friction` do not apply to it".into());
    }
}
