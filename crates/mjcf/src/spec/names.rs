//! Names, and the copies that `<attach>` and `<replicate>` make of whatever refers to them.
//!
//! Each copy of a part of a file is a *scope*, whose names get a prefix and a suffix. An actuator, a sensor or the like is read
//! once for each scope that holds something which it refers to.

use super::Reader;
use crate::Error;
use crate::file::{Document, Element};
use crate::place::Place;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use stiction_input::limits::NAME_BYTES;
use stiction_urdf::shared::suggestion;

#[derive(Clone)]
pub(super) struct Scope {
    pub document: Rc<Document>,
    pub prefix: String,
    pub suffix: String,
    /// For a replica: the scope around it, whose names it sees too.
    pub outer: Option<usize>,
    /// One past the last scope inside it.
    pub end: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    /// `None` for what was dropped.
    index: Option<usize>,
    scope: usize,
}

pub(super) struct Names {
    pub scopes: Vec<Scope>,
    /// By kind, and then by name.
    known: HashMap<&'static str, HashMap<String, Entry>>,
}

/// What an element refers to, by kind and name.
fn references(element: &Element) -> Vec<(&str, &str)> {
    let kinds = element.attributes.iter().filter_map(|(key, name)| {
        let kind = match key.trim_end_matches(['1', '2']) {
            "joint" | "jointinparent" => "joint",
            "site" | "refsite" | "cranksite" | "slidersite" => "site",
            "body" | "subtree" => "body",
            kind @ ("geom" | "tendon" | "actuator") => kind,
            "objname" => element.get("objtype")?.trim_start_matches('x'),
            "refname" => element.get("reftype")?.trim_start_matches('x'),
            _ => return None,
        };
        (!name.is_empty()).then_some((kind, name.as_str()))
    });
    kinds.chain(element.children.iter().flat_map(|child| references(child))).collect()
}

impl Names {
    pub fn new(document: Rc<Document>) -> Self {
        let scope = Scope { document, prefix: String::new(), suffix: String::new(), outer: None, end: usize::MAX };
        Self { scopes: vec![scope], known: HashMap::new() }
    }

    /// Enters an element's name, and returns it in full. It is empty if the element has none.
    pub fn add(
        &mut self,
        kind: &'static str,
        place: &Place,
        scope: usize,
        index: Option<usize>,
    ) -> Result<String, Error> {
        let Some(own) = &place.name else { return Ok(String::new()) };
        let name = self.full(scope, own);
        NAME_BYTES.check(name.len()).map_err(|excess| place.error(format!("it {excess}")))?;
        match self.known.entry(kind).or_default().insert(name.clone(), Entry { index, scope }) {
            Some(_) => Err(place.error(format!("another {kind} has the name \"{name}\""))),
            None => Ok(name),
        }
    }

    pub fn full(&self, scope: usize, name: &str) -> String {
        format!("{}{name}{}", self.scopes[scope].prefix, self.scopes[scope].suffix)
    }

    fn own(&self, kind: &str, name: &str, scope: usize) -> Option<Entry> {
        let entry = self.known.get(kind)?.get(&self.full(scope, name))?;
        (scope..self.scopes[scope].end).contains(&entry.scope).then_some(*entry)
    }

    fn seen(&self, kind: &str, name: &str, scope: usize) -> Option<Entry> {
        let scopes = std::iter::successors(Some(scope), |&scope| self.scopes[scope].outer);
        let world = (kind == "body" && name == "world").then_some(Entry { index: Some(0), scope: 0 });
        scopes.filter_map(|scope| self.own(kind, name, scope)).next().or(world)
    }

    /// The thing that an attribute names. `None` if there is no such attribute, or the thing was dropped.
    pub fn find(&self, kind: &str, element: &Element, key: &str, scope: usize) -> Option<usize> {
        self.seen(kind, element.get(key)?, scope)?.index
    }

    /// The same for an attribute that must be there, of a kind that is never dropped.
    pub fn need(&self, kind: &str, element: &Element, key: &str, scope: usize) -> Result<usize, Error> {
        let name = element.need(key)?;
        self.find(kind, element, key, scope).ok_or_else(|| self.unknown(kind, name, &element.place))
    }

    fn unknown(&self, kind: &str, name: &str, place: &Place) -> Error {
        let mut known = Vec::from_iter(self.known.get(kind).into_iter().flat_map(HashMap::keys).map(String::as_str));
        known.sort_unstable();
        place.error(format!("there is no {kind} \"{name}\"{}", suggestion(name, known)))
    }
}

/// Hands out names that nothing has yet.
#[derive(Clone, Default)]
pub(crate) struct Unique(HashSet<String>);

impl Unique {
    pub fn of<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        Self(names.cloned().collect())
    }

    /// `name` if that is free, and otherwise `name` with `ending` and perhaps a number.
    pub fn take(&mut self, name: &str, ending: &str) -> String {
        let numbered = (self.0.len()..).map(|number| format!("{name}{ending}{number}"));
        let mut candidates = [name.to_owned(), format!("{name}{ending}")].into_iter().chain(numbered);
        candidates.find(|name| !name.is_empty() && self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// Calls those that have no name by their kind and their number. `order` is MuJoCo's.
fn number<T>(kind: &str, list: &mut [T], order: impl Iterator<Item = usize>, name: impl Fn(&mut T) -> &mut String) {
    let mut taken = Unique(list.iter_mut().map(|own| name(own).clone()).collect());
    for (number, index) in order.enumerate() {
        if name(&mut list[index]).is_empty() {
            *name(&mut list[index]) = taken.take(&format!("{kind}{number}"), "_");
        }
    }
}

impl Reader<'_> {
    /// Reads each element of a section for each scope that it belongs to.
    pub fn for_each_referrer(
        &mut self,
        section: &str,
        read: fn(&mut Self, &Document, &Element, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut used = HashSet::new();
        let main = self.names.scopes[0].document.clone();
        for scope in 0..self.names.scopes.len() {
            let document = self.names.scopes[scope].document.clone();
            for element in document.root.all(section).flat_map(|section| &section.children) {
                let names = &self.names;
                let wanted = references(element);
                self.report.spend(&element.place, 1 + wanted.len())?;
                let is_own = scope == 0 || wanted.iter().any(|(kind, name)| names.own(kind, name, scope).is_some());
                if is_own && wanted.iter().all(|(kind, name)| names.seen(kind, name, scope).is_some()) {
                    used.insert(Rc::as_ptr(element));
                    read(self, &document, element, scope)?;
                }
            }
        }
        for element in
            main.root.all(section).flat_map(|section| &section.children).filter(|own| !used.contains(&Rc::as_ptr(own)))
        {
            let lost = references(element).into_iter().find(|(kind, name)| self.names.seen(kind, name, 0).is_none());
            match lost {
                Some((kind, name)) if !self.report.is_incomplete => {
                    return Err(self.names.unknown(kind, name, &element.place));
                }
                _ => self.report.warn(&element.place, "what refers to things that were left out is left out too"),
            }
        }
        Ok(())
    }

    /// Bodies, sites and planes share their names in a model, so a later one may get an ending.
    pub fn give_names(&mut self) {
        let spec = &mut self.spec;
        let joints = Vec::from_iter(spec.ordered_joints());
        let geoms = Vec::from_iter(spec.bodies.iter().flat_map(|body| body.geoms.clone()));
        let mut sites = Vec::from_iter(0..spec.sites.len());
        sites.sort_by_key(|&site| spec.sites[site].body);
        number("joint", &mut spec.joints, joints.into_iter(), |own| &mut own.name);
        number("geom", &mut spec.geoms, geoms.into_iter(), |own| &mut own.name);
        number("site", &mut spec.sites, sites.into_iter(), |own| &mut own.name);
        macro_rules! in_order {
            ($($kind:literal $list:ident),*) => {$({
                let count = spec.$list.len();
                number($kind, &mut spec.$list, 0..count, |own| &mut own.name);
            })*};
        }
        in_order!("body" bodies, "tendon" tendons, "equality" closures, "actuator" actuators, "sensor" sensors, "camera" cameras, "key" keyframes);
        let mut taken = Unique::of(spec.bodies.iter().map(|body| &body.name));
        spec.sites.iter_mut().for_each(|site| site.name = taken.take(&site.name, "_site"));
        let mut taken = Unique::of(spec.sensors.iter().map(|sensor| &sensor.name));
        spec.cameras.iter_mut().for_each(|camera| camera.name = taken.take(&camera.name, "_camera"));
    }
}
