//! A TOML document in which every value knows where it came from, so that any error can say so.

mod outline;
mod overrides;
mod reader;

pub(crate) use outline::Outline;
pub(crate) use reader::{Entries, Scope};

use crate::Error;
use crate::limits::{MAX_FILE_BYTES, MAX_KEYS, MAX_NESTING, VALUE_BYTES};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::rc::Rc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    Line(usize),
    /// The assignment that set it.
    Override(Rc<str>),
    Nowhere,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Number(f64),
    Flag(bool),
    Text(String),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    pub origin: Origin,
}

/// An error that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Problem {
    origin: Origin,
    /// The keys that lead to the value, innermost first.
    keys: Vec<String>,
    cause: String,
    /// Whether the cause names its own file and place.
    is_located: bool,
}

impl Problem {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { origin: Origin::Nowhere, keys: Vec::new(), cause: cause.to_string(), is_located: false }
    }

    /// For an error in another file.
    pub fn located(cause: impl fmt::Display) -> Self {
        Self { is_located: true, ..Self::new(cause) }
    }

    /// Blames `node`, unless something inside it has the blame already.
    pub fn at(mut self, node: &Node) -> Self {
        if self.origin == Origin::Nowhere {
            self.origin = node.origin.clone();
        }
        self
    }

    pub fn under(mut self, key: impl Into<String>) -> Self {
        self.keys.push(key.into());
        self
    }

    pub fn in_file(mut self, path: &Path) -> Error {
        if self.is_located && self.origin == Origin::Nowhere {
            return Error(self.cause);
        }
        let origin = match self.origin {
            Origin::Line(line) => format!(":{line}"),
            Origin::Override(assignment) => format!(": override {assignment}"),
            Origin::Nowhere => String::new(),
        };
        self.keys.reverse();
        let keys = if self.keys.is_empty() { String::new() } else { format!(" {}:", self.keys.join(".")) };
        Error(format!("{}{origin}:{keys} {}", path.display(), self.cause))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Flag(flag) => write!(formatter, "{flag}"),
            Self::Text(text) => write!(formatter, "\"{text}\""),
            Self::List(items) => write!(
                formatter,
                "[{}]",
                items.iter().map(|item| item.value.to_string()).collect::<Vec<_>>().join(", ")
            ),
            Self::Table(_) => formatter.write_str("a table"),
        }
    }
}

pub(crate) fn check_size(bytes: u64) -> Result<(), Problem> {
    if bytes > MAX_FILE_BYTES {
        return Err(Problem::new(format!("it has {bytes} bytes, and the limit is {MAX_FILE_BYTES}")));
    }
    Ok(())
}

impl Node {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        check_size(text.len() as u64)?;
        let line_starts: Vec<usize> = text.match_indices('\n').map(|(index, _)| index + 1).collect();
        let line = |offset: usize| 1 + line_starts.partition_point(|&start| start <= offset);
        let table = DeTable::parse(text).map_err(|failure| {
            let number = failure.span().map_or(1, |span| line(span.start));
            let quoted: String = text.lines().nth(number - 1).unwrap_or_default().trim().chars().take(80).collect();
            Problem {
                origin: Origin::Line(number),
                ..Problem::new(format!("not valid TOML: {}, in `{quoted}`", failure.message()))
            }
        })?;
        let root = Self::convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), 0, &|offset| {
            Origin::Line(line(offset))
        })?;
        Ok(Self { origin: Origin::Nowhere, ..root })
    }

    fn convert(
        spanned: &Spanned<DeValue<'_>>,
        depth: usize,
        origin_at: &impl Fn(usize) -> Origin,
    ) -> Result<Self, Problem> {
        let origin = origin_at(spanned.span().start);
        let problem = |cause: String| Problem { origin: origin.clone(), ..Problem::new(cause) };
        let refuse = |text: &str| problem(format!("{text} is not a usable number"));
        let value = match spanned.get_ref() {
            _ if depth > MAX_NESTING => return Err(problem(format!("it is nested more than {MAX_NESTING} deep"))),
            DeValue::Table(entries) if entries.len() > MAX_KEYS => {
                return Err(problem(format!("a table has {} keys, and the limit is {MAX_KEYS}", entries.len())));
            }
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(number) => Value::Number(
                i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| refuse(number.as_str()))? as f64,
            ),
            DeValue::Float(number) => Value::Number(number.as_str().parse().map_err(|_| refuse(number.as_str()))?),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(date) => return Err(refuse(&date.to_string())),
            DeValue::Array(items) => Value::List(
                items.iter().map(|item| Self::convert(item, depth + 1, origin_at)).collect::<Result<_, _>>()?,
            ),
            DeValue::Table(entries) => {
                let entry = |(key, value): (&Spanned<toml::de::DeString<'_>>, _)| {
                    Ok((key.get_ref().to_string(), Self::convert(value, depth + 1, origin_at)?))
                };
                Value::Table(entries.iter().map(entry).collect::<Result<_, Problem>>()?)
            }
        };
        Ok(Self { value, origin })
    }

    /// For a document that no user wrote, and whose lines would mislead.
    pub fn without_lines(self) -> Self {
        let value = match self.value {
            Value::List(items) => Value::List(items.into_iter().map(Self::without_lines).collect()),
            Value::Table(entries) => {
                Value::Table(entries.into_iter().map(|(key, node)| (key, node.without_lines())).collect())
            }
            plain => plain,
        };
        Self { value, origin: Origin::Nowhere }
    }

    /// Adds each of its values, as text, under its path from `path`. Items of a list go by index, as their order matters.
    pub fn flatten(&self, path: &str, values: &mut BTreeMap<String, String>) {
        let under = |key: &dyn fmt::Display| if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
        match &self.value {
            Value::Table(entries) if !entries.is_empty() => {
                entries.iter().for_each(|(key, node)| node.flatten(&under(key), values));
            }
            Value::List(items) if items.iter().any(|item| matches!(item.value, Value::Table(_))) => {
                items.iter().enumerate().for_each(|(index, node)| node.flatten(&under(&index), values));
            }
            plain => drop(values.insert(path.into(), plain.to_string())),
        }
    }

    /// How many values it holds, itself included.
    pub fn values(&self) -> usize {
        1 + match &self.value {
            Value::Number(_) | Value::Flag(_) => 0,
            Value::Text(text) => text.len() / VALUE_BYTES,
            Value::List(items) => items.iter().map(Self::values).sum(),
            Value::Table(entries) => entries.iter().map(|(key, node)| key.len() / VALUE_BYTES + node.values()).sum(),
        }
    }

    pub fn holds_table(&self) -> bool {
        matches!(&self.value, Value::List(items) if items.iter().any(Self::holds_table))
            || matches!(self.value, Value::Table(_))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// The `name` of a table that has one.
    pub fn name(&self) -> Option<&str> {
        if let Value::Text(name) = &self.get("name")?.value { Some(name) } else { None }
    }

    /// How errors and overrides call an item of a list: by its name, or else by its index.
    pub fn label(&self, index: usize) -> String {
        self.name().map_or_else(|| index.to_string(), String::from)
    }
}
