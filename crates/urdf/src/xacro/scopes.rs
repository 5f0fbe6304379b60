//! The names that a file defines. A macro sees those of its caller.

use super::element::Element;
use super::python::Value;
use crate::error::Place;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The scope outside all macros and namespaces.
pub(super) const GLOBAL: usize = 0;

/// As in xacro, a block's name starts with `*` or `**`; a macro's starts with `xacro:`.
#[derive(Clone)]
pub(super) enum Meaning {
    Value(Value),
    /// A property's text, which is evaluated at its first use, among the names of the scope that holds it.
    Lazy(Rc<str>, Rc<Place>),
    /// A block, or a macro's definition.
    Element(Rc<Element>),
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    is_namespace: bool,
    names: BTreeMap<String, Meaning>,
}

pub(super) struct Scopes(Vec<Scope>);

impl Scopes {
    pub fn new() -> Self {
        Self(vec![Scope::default()])
    }

    pub fn open(&mut self, parent: usize) -> usize {
        self.0.push(Scope { parent: Some(parent), ..Scope::default() });
        self.0.len() - 1
    }

    /// Gives a new scope a name in its parent.
    pub fn make_namespace(&mut self, scope: usize, parent: usize, name: &str) {
        self.0[scope].is_namespace = true;
        self.define(parent, name, Meaning::Value(Value::Namespace(scope)));
    }

    fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.0[scope].parent)
    }

    /// What `scope="parent"` means: a macro reaches past the namespaces that it lies in.
    pub fn parent(&self, scope: usize) -> Option<usize> {
        self.outwards(scope).skip(1).find(|&outer| self.0[scope].is_namespace || !self.0[outer].is_namespace)
    }

    pub fn define(&mut self, scope: usize, name: &str, meaning: Meaning) {
        self.0[scope].names.insert(name.into(), meaning);
    }

    pub fn remove(&mut self, scope: usize, name: &str) {
        while let Some((holder, _)) = self.find(scope, name) {
            self.0[holder].names.remove(name);
        }
    }

    /// The nearest scope that has the name, and its meaning there.
    pub fn find(&self, scope: usize, name: &str) -> Option<(usize, Meaning)> {
        self.outwards(scope).find_map(|scope| Some((scope, self.0[scope].names.get(name)?.clone())))
    }

    pub fn element(&self, scope: usize, name: &str) -> Option<Rc<Element>> {
        let (_, Meaning::Element(element)) = self.find(scope, name)? else { return None };
        Some(element)
    }

    pub fn names(&self, scope: usize) -> impl Iterator<Item = &str> {
        self.outwards(scope).flat_map(|scope| self.0[scope].names.keys().map(String::as_str))
    }
}
