//! Reading a document into serde's types. A string where a number belongs is an expression, a table's
//! `type` picks an enum's variant, and an unknown key is an error that suggests the nearest known one.

use super::{Node, Problem, Value};
use crate::expression::{Expression, Names};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;
use std::rc::Rc;

/// An error quotes this many characters of a value.
const QUOTED: usize = 200;

/// The parameters that expressions may use, and their source of random numbers.
#[derive(Clone)]
pub(crate) struct Scope {
    parameters: Rc<BTreeMap<String, f64>>,
    /// The value of `i`.
    index: Option<usize>,
    random: RefCell<fastrand::Rng>,
}

impl Scope {
    pub fn new(seed: u64) -> Self {
        Self { parameters: Rc::default(), index: None, random: RefCell::new(fastrand::Rng::with_seed(seed)) }
    }

    pub fn define(&mut self, name: &str, value: f64) {
        Rc::make_mut(&mut self.parameters).insert(name.into(), value);
    }

    /// The scope of copy `index` of a named item: `i` is set, and the random numbers are its own.
    pub fn instance(&self, name: &str, index: usize) -> Self {
        let mix = |seed: u64, word: u64| fastrand::Rng::with_seed(seed ^ word).u64(..);
        let seed = name.bytes().map(u64::from).chain([index as u64]).fold(self.random.borrow().get_seed(), mix);
        Self {
            parameters: self.parameters.clone(),
            index: Some(index),
            random: RefCell::new(fastrand::Rng::with_seed(seed)),
        }
    }

    pub fn lookup(&self, name: &str) -> Option<f64> {
        self.index.filter(|_| name == "i").map(|index| index as f64).or_else(|| self.parameters.get(name).copied())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters.keys().map(String::as_str).chain(self.index.map(|_| "i"))
    }

    /// A number from 0 to 1.
    pub fn random(&self) -> f64 {
        self.random.borrow_mut().f64()
    }

    pub fn read<T: DeserializeOwned>(&self, node: &Node) -> Result<T, Problem> {
        T::deserialize(Reader { node, scope: self, tag: None }).map_err(|problem| problem.at(node))
    }

    /// One key of a table, if it is there.
    pub fn read_key<T: DeserializeOwned>(&self, table: &Node, key: &str) -> Result<Option<T>, Problem> {
        table.get(key).map(|node| self.read(node).map_err(|problem| problem.under(key))).transpose()
    }
}

impl Names<Infallible> for Scope {
    fn variable(&self, name: &str) -> Result<Expression<Infallible>, String> {
        let unknown = || stiction::Error::unknown("parameter", name, self.names());
        self.lookup(name).map(Expression::Number).ok_or_else(|| format!("expected a number: {}", unknown()))
    }

    fn draw(&self) -> f64 {
        self.random()
    }
}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format!("`{key}` is missing"))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::new(stiction::Error::unknown("key", key, known.iter().copied()))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(stiction::Error::unknown("value", name, known.iter().copied()))
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    node: &'a Node,
    scope: &'a Scope,
    /// A key that has been used already.
    tag: Option<&'static str>,
}

impl<'a> Reader<'a> {
    fn expected(&self, what: &str) -> Problem {
        let value = self.node.value.to_string();
        let (start, rest) = value.split_at(value.floor_char_boundary(QUOTED));
        Problem::new(format!("expected {what}, not {start}{}", if rest.is_empty() { "" } else { "…" }))
    }

    fn child<'de, T: DeserializeSeed<'de>>(&self, seed: T, label: &str, node: &'a Node) -> Result<T::Value, Problem> {
        seed.deserialize(Reader { node, scope: self.scope, tag: None }).map_err(|problem| problem.at(node).under(label))
    }

    fn number(&self) -> Result<f64, Problem> {
        let number = match &self.node.value {
            Value::Number(number) => *number,
            Value::Text(text) => {
                Expression::parse(text, self.scope).map_err(Problem::new)?.evaluate(&|never| match *never {})
            }
            _ => return Err(self.expected("a number")),
        };
        if number.is_finite() { Ok(number) } else { Err(self.expected("a finite number")) }
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Problem;

    forward_to_deserialize_any!(i8 i16 i32 i64 u8 u16 u32 f32 char bytes byte_buf unit unit_struct tuple_struct identifier);

    /// For a value that is a number, or several.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.node.value {
            Value::Table(_) => self.deserialize_map(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            _ => self.deserialize_f64(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_unit()
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let number = self.number()?;
        if number >= u64::MAX as f64 {
            Err(Problem::new(format!("expected a whole number below 2^64, not {number:e}")))
        } else if number >= 0.0 && number.fract() == 0.0 {
            visitor.visit_u64(number as u64)
        } else {
            Err(self.expected("a whole number, zero or more"))
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if let Value::Flag(flag) = self.node.value {
            visitor.visit_bool(flag)
        } else {
            Err(self.expected("true or false"))
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if let Value::Text(text) = &self.node.value { visitor.visit_str(text) } else { Err(self.expected("a string")) }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Value::List(items) = &self.node.value else {
            let is_table = matches!(self.node.value, Value::Table(_));
            return Err(self.expected(if is_table { "a list (of tables, written [[like.this]])" } else { "a list" }));
        };
        visitor.visit_seq(Items { reader: self, items: items.iter().enumerate() })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        match &self.node.value {
            Value::List(items) if items.len() == length => self.deserialize_seq(visitor),
            _ => Err(self.expected(&format!("a list of {length}"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let Value::Table(entries) = &self.node.value else { return Err(self.expected("a table")) };
        visitor.visit_map(Fields { reader: self, entries: entries.iter(), current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Problem> {
        match &self.node.value {
            Value::Text(name) => visitor.visit_enum(StrDeserializer::new(name)),
            Value::Table(_) => visitor.visit_enum(Reader { tag: Some("type"), ..self }),
            _ => Err(self.expected("a string, or a table with a `type`")),
        }
    }
}

struct Items<'a> {
    reader: Reader<'a>,
    items: std::iter::Enumerate<std::slice::Iter<'a, Node>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Problem;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Problem> {
        self.items.next().map(|(index, node)| self.reader.child(seed, &node.label(index), node)).transpose()
    }
}

struct Fields<'a> {
    reader: Reader<'a>,
    entries: std::slice::Iter<'a, (String, Node)>,
    current: Option<&'a (String, Node)>,
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Problem;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Problem> {
        self.current = self.entries.find(|(key, _)| Some(key.as_str()) != self.reader.tag);
        self.current
            .map(|(key, node)| {
                seed.deserialize(StrDeserializer::<Problem>::new(key)).map_err(|problem| problem.at(node))
            })
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Problem> {
        let (key, node) = self.current.ok_or_else(|| Problem::new("a value has no key"))?;
        self.reader.child(seed, key, node)
    }
}

impl<'de> de::EnumAccess<'de> for Reader<'_> {
    type Error = Problem;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Problem> {
        let name: String = self.scope.read_key(self.node, "type")?.ok_or_else(|| Problem::new("`type` is missing"))?;
        Ok((seed.deserialize(StrDeserializer::<Problem>::new(&name)).map_err(|problem| problem.under("type"))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Reader<'_> {
    type Error = Problem;

    fn unit_variant(self) -> Result<(), Problem> {
        Err(self.expected("a string"))
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Problem> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_map(visitor)
    }
}

/// One number, or a table of them in the file's order.
#[derive(Clone, Debug)]
pub(crate) enum Entries {
    All(f64),
    Named(Vec<(String, f64)>),
}

impl Default for Entries {
    fn default() -> Self {
        Self::Named(Vec::new())
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, or a table of numbers")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self::All(number))
    }

    fn visit_map<M: de::MapAccess<'de>>(self, mut map: M) -> Result<Self, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self::Named)
    }
}
