//! xacro's elements: properties, macros, blocks, conditions and includes.

use super::element::{Child, Element};
use super::python::Value;
use super::scopes::{GLOBAL, Meaning};
use super::{Expander, PLACE};
use crate::Error;
use crate::error::suggestion;
use crate::warnings::Subject;
use indexmap::IndexMap;
use std::rc::Rc;
use stiction_input::limits::XML_ATTRIBUTES;

impl Expander<'_> {
    /// Adds what an element's children expand to.
    pub(super) fn expand_children(&mut self, source: &Element, scope: usize, into: &mut Element) -> Result<(), Error> {
        for child in &source.children {
            match child {
                Child::Element(element) => {
                    self.place = element.place.clone();
                    self.deeper(|this| this.expand(element, scope, into))?;
                }
                Child::Text(text, place) => {
                    self.place = place.clone();
                    let text = self.deeper(|this| this.string(text, scope))?;
                    self.emit(text.len())?;
                    into.children.push(Child::Text(text.into(), place.clone()));
                }
            }
        }
        Ok(())
    }

    pub(super) fn expand_attributes(
        &mut self,
        source: &Element,
        scope: usize,
        into: &mut Element,
    ) -> Result<(), Error> {
        self.place = source.place.clone();
        for (name, text) in source.attributes.iter().filter(|attribute| !attribute.0.starts_with("xacro:")) {
            let value = self.string(text, scope)?;
            self.set(into, name, value)?;
        }
        Ok(())
    }

    fn set(&mut self, element: &mut Element, name: &str, value: String) -> Result<(), Error> {
        self.emit(name.len() + value.len() + " =''".len())?;
        element.set(name, value);
        XML_ATTRIBUTES.check(element.attributes.len()).map_err(|excess| self.error(format!("the expansion {excess}")))
    }

    /// The text of an attribute that must be there.
    fn required<'a>(&self, element: &'a Element, name: &str) -> Result<&'a str, Error> {
        element.attribute(name).ok_or_else(|| self.error(format!("<{}>: `{name}` is missing", element.name)))
    }

    fn required_string(&mut self, element: &Element, name: &str, scope: usize) -> Result<String, Error> {
        self.string(self.required(element, name)?, scope)
    }

    fn xml_name(&mut self, element: &Element, attribute: &str, scope: usize) -> Result<String, Error> {
        let name = self.required_string(element, attribute, scope)?;
        let is_valid = name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || "_.:-".contains(letter));
        if is_valid { Ok(name) } else { Err(self.error(format!("<{}>: \"{name}\" is not an XML name", element.name))) }
    }

    pub(super) fn flag(&mut self, element: &Element, name: &str, scope: usize) -> Result<Option<bool>, Error> {
        element.attribute(name).map(|text| self.condition(text, scope)).transpose()
    }

    fn expand(&mut self, element: &Rc<Element>, scope: usize, into: &mut Element) -> Result<(), Error> {
        self.scan(element.bulk())?;
        match element.name.strip_prefix("xacro:") {
            None => {
                self.emit(2 * element.name.len() + PLACE.len() + "< =''></>".len())?;
                let mut expanded = element.emptied();
                self.expand_attributes(element, scope, &mut expanded)?;
                self.expand_children(element, scope, &mut expanded)?;
                into.children.push(Child::Element(expanded.into()));
            }
            Some(kind @ ("if" | "unless")) => {
                if self.condition(self.required(element, "value")?, scope)? == (kind == "if") {
                    self.expand_children(element, scope, into)?;
                }
            }
            Some("arg") => {
                let name = self.required_string(element, "name", scope)?;
                if let Some(default) = element.attribute("default").filter(|_| !self.arguments.contains_key(&name)) {
                    let default = self.string(default, scope)?;
                    self.arguments.insert(name.clone(), default);
                }
                self.known_arguments.insert(name);
            }
            Some("property") => self.property(element, scope)?,
            Some("macro") => {
                let name = format!("xacro:{}", self.required(element, "name")?.trim_start_matches("xacro:"));
                self.scopes.define(scope, &name, Meaning::Element(element.clone()));
            }
            Some("insert_block") => {
                let name = self.required_string(element, "name", scope)?;
                match ["**", "*"].map(|stars| self.scopes.element(scope, &format!("{stars}{name}"))) {
                    [Some(block), _] => self.expand_children(&block, scope, into)?,
                    [_, Some(block)] => self.expand(&block, scope, into)?,
                    _ => return Err(self.error(format!("<xacro:insert_block>: there is no block \"{name}\""))),
                }
            }
            Some("include") => {
                let name = self.required_string(element, "filename", scope)?;
                let optional = self.flag(element, "optional", scope)?.unwrap_or(false);
                let namespace = self.string(element.attribute("ns").unwrap_or_default(), scope)?;
                let mut inner = scope;
                if !namespace.is_empty() {
                    inner = self.open_scope(scope)?;
                    self.scopes.make_namespace(inner, scope, &namespace);
                }
                self.include(&name, optional, inner, into)?;
            }
            Some("element") => {
                let renamed = Element {
                    name: self.xml_name(element, "xacro:name", scope)?,
                    attributes: element.attributes.iter().filter(|entry| entry.0 != "xacro:name").cloned().collect(),
                    children: element.children.clone(),
                    place: element.place.clone(),
                };
                self.expand(&renamed.into(), scope, into)?;
            }
            Some("attribute") => {
                let name = self.xml_name(element, "name", scope)?;
                let value = self.required_string(element, "value", scope)?;
                self.spend(into.attributes.len())?;
                self.set(into, &name, value)?;
            }
            Some("call") => {
                let name = self.required_string(element, "macro", scope)?;
                self.call_macro(&name, element, scope, into)?;
            }
            Some(name) => self.call_macro(name, element, scope, into)?,
        }
        Ok(())
    }

    fn property(&mut self, element: &Rc<Element>, scope: usize) -> Result<(), Error> {
        let name = self.required_string(element, "name", scope)?;
        if self.flag(element, "remove", scope)? == Some(true) {
            self.scopes.remove(scope, &name);
            return Ok(());
        }
        if element.attribute("default").is_some() && self.scopes.find(scope, &name).is_some() {
            return Ok(());
        }
        let (holder, is_lazy) = match element.attribute("scope") {
            Some("global") => (GLOBAL, false),
            Some("parent") => (self.scopes.parent(scope).unwrap_or(GLOBAL), false),
            _ => (scope, self.flag(element, "lazy_eval", scope)?.unwrap_or(true)),
        };
        let (name, meaning) = match element.attribute("default").or(element.attribute("value")) {
            None => (format!("**{name}"), Meaning::Element(element.clone())),
            Some(text) if is_lazy => match Value::text(text).literal() {
                Value::Text(text) => (name, Meaning::Lazy(text, element.place.clone())),
                value => (name, Meaning::Value(value)),
            },
            Some(text) => (name, Meaning::Value(self.substitute(text, scope)?.literal())),
        };
        self.scopes.define(holder, &name, meaning);
        Ok(())
    }

    /// A macro's definition, and the scope that its body sees: the caller's, or its namespace's.
    fn find_macro(&self, name: &str, scope: usize) -> Result<(Rc<Element>, usize), Error> {
        let (mut home, mut rest) = (scope, name);
        while let Some((namespace, inner)) = rest.split_once('.')
            && let Some((_, Meaning::Value(Value::Namespace(scope)))) = self.scopes.find(home, namespace)
        {
            (home, rest) = (scope, inner);
        }
        let definition = self.scopes.element(home, &format!("xacro:{rest}")).ok_or_else(|| {
            let hint = suggestion(rest, self.scopes.names(home).filter_map(|name| name.strip_prefix("xacro:")));
            self.error(format!("<xacro:{name}>: there is no such macro{hint}"))
        })?;
        Ok((definition, home))
    }

    /// Arguments, blocks and defaults are all evaluated among the caller's names.
    fn call_macro(&mut self, name: &str, call: &Element, scope: usize, into: &mut Element) -> Result<(), Error> {
        let (definition, home) = self.find_macro(name, scope)?;
        let signature = definition.attribute("params").unwrap_or_default();
        self.spend(signature.len())?;
        let parameters = parameters(signature);
        let inner = self.open_scope(home)?;
        self.scan(parameters.len() * call.attributes.len())?;
        for (given, text) in &call.attributes {
            if parameters.contains_key(given.as_str()) {
                let value = self.substitute(text, scope)?.literal();
                self.scopes.define(inner, given, Meaning::Value(value));
            } else if (call.name.as_str(), given.as_str()) != ("xacro:call", "macro") {
                self.scan(given.len() * signature.len())?;
                let hint = suggestion(given, parameters.keys().copied());
                let cause = format!("<xacro:{name}>: the macro has no parameter `{given}`, so that is ignored{hint}");
                self.warnings.add(&call.place, Subject::File, cause);
            }
        }
        let mut contents = call.emptied();
        self.expand_children(call, scope, &mut contents)?;
        self.place = call.place.clone();
        let mut blocks = contents.children.into_iter().filter_map(|child| match child {
            Child::Element(block) => Some(block),
            Child::Text(..) => None,
        });
        for (parameter, default) in parameters.into_iter().filter(|entry| call.attribute(entry.0).is_none()) {
            self.spend(self.depth / 8)?;
            let (forwards, default) = match default.strip_prefix('^') {
                Some(rest) => (self.scopes.find(scope, parameter).is_some(), rest.trim_start_matches('|')),
                None => (false, default),
            };
            let meaning = match default {
                _ if parameter.starts_with('*') => blocks.next().map(Meaning::Element),
                _ if forwards => Some(Meaning::Value(self.value_of(parameter, scope)?.literal())),
                "" => None,
                _ => Some(Meaning::Value(self.substitute(default, scope)?.literal())),
            };
            let missing = || self.error(format!("<xacro:{name}>: `{parameter}` is missing"));
            self.scopes.define(inner, parameter, meaning.ok_or_else(missing)?);
        }
        if let Some(block) = blocks.next() {
            let cause = format!("<xacro:{name}>: the macro has no block for <{}>, so that is ignored", block.name);
            self.warnings.add(&block.place, Subject::File, cause);
        }
        self.calls.push((name.into(), call.place.clone()));
        self.expand_children(&definition, inner, into)?;
        self.calls.pop();
        Ok(())
    }
}

/// The name and the default, which may be empty, of each of `a b:=1 c:='x y' d:=^|${a + 1} *block`.
fn parameters(text: &str) -> IndexMap<&str, &str> {
    let mut parameters = IndexMap::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let end = rest.find(|letter: char| letter.is_whitespace() || letter == '=').unwrap_or(rest.len());
        let name = rest[..end].trim_end_matches(':');
        let after = rest[end..].trim_start();
        let default = after.strip_prefix(":=").or(after.strip_prefix('=')).map(str::trim_start);
        let (default, after) = default.map_or(("", after), |text| text.split_at(default_length(text)));
        parameters.entry(name).or_insert(default);
        rest = after.trim_start();
    }
    parameters
}

/// Up to the first space outside quotes and substitutions.
fn default_length(text: &str) -> usize {
    let mut closing = None;
    for (index, letter) in text.char_indices() {
        closing = match (closing, letter) {
            (Some(end), _) => Some(end).filter(|&end| end != letter),
            (None, '\'' | '"') => Some(letter),
            (None, '{') => Some('}'),
            (None, '(') => Some(')'),
            _ if letter.is_whitespace() => return index,
            _ => None,
        };
    }
    text.len()
}
