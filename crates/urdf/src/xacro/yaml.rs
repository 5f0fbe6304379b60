//! YAML files as Python values, typed as PyYAML types them.

use super::Expander;
use super::python::{Outcome, Value};
use super::scopes::GLOBAL;
use crate::Error;
use crate::error::Place;
use saphyr_parser::{Event, Parser, ScalarStyle};
use std::collections::HashMap;
use std::path::Path;
use stiction_input::guarded;
use stiction_input::limits::NESTING;

const UNITS: &[(&str, f64)] = &[
    ("radians", 1.0),
    ("degrees", std::f64::consts::PI / 180.0),
    ("meters", 1.0),
    ("millimeters", 0.001),
    ("foot", 0.3048),
    ("inches", 0.0254),
];

impl Expander<'_> {
    /// Leaves the expander's place in that file. A value with a unit, such as `!radians pi/2`, is an expression.
    pub(super) fn read_yaml(&mut self, path: &Path) -> Result<Value, Error> {
        let text = self.read(path)?;
        // The anchor and the items so far of each collection that is open.
        let mut open = Vec::<(usize, Vec<Value>)>::new();
        let mut anchors = HashMap::new();
        let mut parser = Parser::new_from_str(&text);
        while let Some(event) = guarded("YAML", || parser.next()).map_err(|cause| Error::new(path, None, cause))? {
            let (event, span) = event.map_err(|cause| {
                Error::new(path, Some(cause.marker().line()), format!("not valid YAML: {}", cause.info()))
            })?;
            let line = span.start.line();
            self.place = Place::new(path, Some(line)).into();
            let (anchor, value) = match event {
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    open.push((anchor, Vec::new()));
                    NESTING.check(open.len()).map_err(|excess| self.error(format!("the YAML {excess}")))?;
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let (anchor, items) = open.pop().unwrap_or_default();
                    // Aliases can repeat each other.
                    let list = self.weighed(Value::list(items.iter().cloned()))?;
                    (anchor, if event == Event::SequenceEnd { list } else { self.checked(table(&items))? })
                }
                Event::Alias(anchor) => {
                    let value = anchors.get(&anchor).cloned();
                    (0, value.ok_or_else(|| Error::new(path, Some(line), "an alias lies inside its own anchor"))?)
                }
                Event::Scalar(text, style, anchor, tag) => match tag.as_ref().map(|tag| tag.suffix.as_str()) {
                    None if style == ScalarStyle::Plain => (anchor, plain(&text)),
                    None | Some("str") => (anchor, Value::text(text)),
                    Some("int" | "bool" | "null") => (anchor, plain(&text)),
                    Some(tag) => {
                        let unit = UNITS.iter().chain(&[("float", 1.0)]).find(|unit| unit.0 == tag);
                        let unit =
                            unit.ok_or_else(|| Error::new(path, Some(line), format!("the tag !{tag} is not known")))?;
                        let value = self.python(&text, GLOBAL).and_then(|value| self.weighed(value))?;
                        (anchor, Value::Real(self.checked(value.real())? * unit.1))
                    }
                },
                _ => continue,
            };
            anchors.insert(anchor, value.clone());
            match open.last_mut() {
                Some((_, items)) => items.push(value),
                None => return Ok(value),
            }
        }
        Ok(Value::None)
    }
}

/// Keys and values in turn. Those under `<<` are merged in, and yield to the table's own.
fn table(items: &[Value]) -> Outcome {
    let entries = items.as_chunks().0.iter().cloned().map(|[key, value]| (key, value));
    let (merges, own): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.0 == Value::text("<<"));
    let tables = merges.into_iter().flat_map(|(_, value)| match value {
        Value::List(tables) => tables.borrow().iter().rev().cloned().collect(),
        table => vec![table],
    });
    Value::table(tables.flat_map(|table| table.entries().unwrap_or_default()).chain(own))
}

/// PyYAML takes `1e-3` for text, which xacro then reads as a number wherever it is used as one.
fn plain(text: &str) -> Value {
    match text.to_lowercase().as_str() {
        "" | "~" | "null" => Value::None,
        "true" | "yes" | "on" => Value::Truth(true),
        "false" | "no" | "off" => Value::Truth(false),
        ".inf" | "+.inf" => Value::Real(f64::INFINITY),
        "-.inf" => Value::Real(f64::NEG_INFINITY),
        ".nan" => Value::Real(f64::NAN),
        _ => number(text).unwrap_or(Value::text(text)),
    }
}

/// As YAML 1.1 writes them: `010` is 8, `0x10` is 16, `0b10` is 2, `1:30` is 90, and `_` may group digits.
fn number(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_whole = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let size = match unsigned.as_bytes() {
        [b'0', b'x', ..] => Value::from_digits(&unsigned[2..], 16)?,
        [b'0', b'b', ..] => Value::from_digits(&unsigned[2..], 2)?,
        [b'0', ..] if is_whole(unsigned) => Value::from_digits(unsigned, 8)?,
        [b'0'..=b'9', ..] if unsigned.contains(':') => sexagesimal(unsigned)?,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Value::number(&unsigned.replace('_', ""))?,
        _ => return None,
    };
    Some(match size {
        Value::Integer(whole) if text.starts_with('-') => Value::Integer(-whole),
        Value::Real(real) if text.starts_with('-') => Value::Real(-real),
        size => size,
    })
}

fn sexagesimal(text: &str) -> Option<Value> {
    let (whole, fraction) = text.split_once('.').map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let (first, others) = whole.split_once(':').filter(|_| fraction.is_some() || !text.starts_with('0'))?;
    let sum = others.split(':').try_fold(Value::from_digits(first, 10)?.integer().ok()?, |sum, part| {
        let is_digit = part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit());
        sum.checked_mul(60)?.checked_add(part.parse().ok().filter(|&digit| is_digit && digit < 60)?)
    })?;
    let Some(fraction) = fraction else { return Some(Value::Integer(sum)) };
    Value::from_digits(&format!("0{fraction}"), 10)?;
    format!("{sum}.{}", fraction.replace('_', "")).parse().ok().map(Value::Real)
}
