//! Python's values, and how they print and compare.

use super::{Expression, Outcome};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Value {
    None,
    Truth(bool),
    Integer(i64),
    Real(f64),
    Text(Rc<str>),
    /// Shared, since macros loop by popping from their caller's list.
    List(Rc<RefCell<Vec<Value>>>),
    Tuple(Rc<[Value]>),
    Table(Rc<RefCell<Vec<(Value, Value)>>>),
    /// A built-in function, by its name.
    Function(&'static str),
    /// Its parameters, its body, and the scope that it was made in.
    Lambda(Rc<[String]>, Rc<Expression>, usize),
    /// `math`, `python` or `xacro`.
    Module,
    /// The scope of a file that was included with `ns`.
    Namespace(usize),
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Text(text.as_ref().into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(RefCell::new(items.into_iter().collect())))
    }

    /// Of two entries with one key, the later gives the value.
    pub fn table(entries: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let mut table: Vec<(Self, Self)> = Vec::new();
        for (key, value) in entries {
            match table.iter_mut().find(|entry| entry.0 == key) {
                Some(entry) => entry.1 = value,
                None => table.push((key, value)),
            }
        }
        Self::Table(Rc::new(RefCell::new(table)))
    }

    /// xacro reads the text of a property or a parameter as a number or a truth value where it can.
    pub fn literal(self) -> Self {
        let Self::Text(text) = &self else { return self };
        match &**text {
            "true" | "True" => Self::Truth(true),
            "false" | "False" => Self::Truth(false),
            text => (text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).map(Self::text))
                .or_else(|| Self::number(text))
                .unwrap_or_else(|| self.clone()),
        }
    }

    pub fn number(text: &str) -> Option<Self> {
        text.trim().parse().map(Self::Integer).ok().or_else(|| text.trim().parse().map(Self::Real).ok())
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Truth(_) | Self::Integer(_) | Self::Real(_) => self.real() != Ok(0.0),
            _ => self.items().map_or(true, |items| !items.is_empty()),
        }
    }

    pub fn integer(&self) -> Outcome<i64> {
        match *self {
            Self::Truth(truth) => Ok(truth.into()),
            Self::Integer(number) => Ok(number),
            _ => Err(format!("{} is not an integer", self.quoted())),
        }
    }

    pub fn real(&self) -> Outcome<f64> {
        match *self {
            Self::Truth(truth) => Ok(truth.into()),
            Self::Integer(number) => Ok(number as f64),
            Self::Real(number) => Ok(number),
            _ => Err(format!("{} is not a number", self.quoted())),
        }
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Truth(_) | Self::Integer(_))
    }

    /// What a loop over it would see.
    pub fn items(&self) -> Outcome<Vec<Self>> {
        match self {
            Self::Text(text) => Ok(text.chars().map(|letter| Self::text(letter.to_string())).collect()),
            Self::List(items) => Ok(items.borrow().clone()),
            Self::Tuple(items) => Ok(items.to_vec()),
            Self::Table(entries) => Ok(entries.borrow().iter().map(|entry| entry.0.clone()).collect()),
            _ => Err(format!("{} is not a list", self.quoted())),
        }
    }

    /// The entries of a table, or of a list of pairs.
    pub fn entries(&self) -> Outcome<Vec<(Self, Self)>> {
        if let Self::Table(entries) = self {
            return Ok(entries.borrow().clone());
        }
        let pair = |item: &Self| match &item.items()?[..] {
            [key, value] => Ok((key.clone(), value.clone())),
            _ => Err(format!("{} is not a pair", item.quoted())),
        };
        self.items()?.iter().map(pair).collect()
    }

    pub fn get(&self, key: &Self) -> Option<Self> {
        let Self::Table(entries) = self else { return None };
        entries.borrow().iter().find(|entry| entry.0 == *key).map(|entry| entry.1.clone())
    }

    /// Whether it is that very list or table, or has it somewhere inside.
    pub fn holds(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(first), Self::List(second)) if Rc::ptr_eq(first, second) => true,
            (Self::Table(first), Self::Table(second)) if Rc::ptr_eq(first, second) => true,
            (Self::Table(entries), _) => {
                entries.borrow().iter().any(|entry| entry.0.holds(other) || entry.1.holds(other))
            }
            (Self::List(_) | Self::Tuple(_), _) => self.items().into_iter().flatten().any(|item| item.holds(other)),
            _ => false,
        }
    }

    /// `None` if either is NaN.
    pub fn compare(&self, other: &Self) -> Outcome<Option<Ordering>> {
        match (self, other) {
            (Self::Text(first), Self::Text(second)) => Ok(Some(first.cmp(second))),
            (Self::List(_), Self::List(_)) | (Self::Tuple(_), Self::Tuple(_)) => {
                let (first, second) = (self.items()?, other.items()?);
                let unequal = first.iter().zip(&second).find(|pair| pair.0 != pair.1);
                unequal.map_or(Ok(Some(first.len().cmp(&second.len()))), |pair| pair.0.compare(pair.1))
            }
            _ => Ok(self.real()?.partial_cmp(&other.real()?)),
        }
    }

    /// Python's `repr`.
    pub fn quoted(&self) -> String {
        if let Self::Text(text) = self { format!("'{text}'") } else { self.to_string() }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Function(first), Self::Function(second)) => first == second,
            (Self::Table(first), Self::Table(second)) => {
                first.borrow().len() == second.borrow().len()
                    && first.borrow().iter().all(|(key, value)| other.get(key).as_ref() == Some(value))
            }
            _ => self.compare(other) == Ok(Some(Ordering::Equal)),
        }
    }
}

/// Python's `str`.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |items: &[Self]| items.iter().map(Self::quoted).collect::<Vec<_>>().join(", ");
        match self {
            Self::None => write!(out, "None"),
            Self::Truth(truth) => write!(out, "{}", if *truth { "True" } else { "False" }),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Real(number) => match format!("{number:?}").to_lowercase() {
                ref text if let Some((digits, power)) = text.split_once('e') => {
                    write!(out, "{digits}e{:+03}", power.parse::<i32>().unwrap_or_default())
                }
                text => write!(out, "{text}"),
            },
            Self::Text(text) => write!(out, "{text}"),
            Self::List(items) => write!(out, "[{}]", listed(&items.borrow())),
            Self::Tuple(items) => write!(out, "({}{})", listed(items), if items.len() == 1 { "," } else { "" }),
            Self::Table(entries) => {
                let entry = |(key, value): &(Self, Self)| format!("{}: {}", key.quoted(), value.quoted());
                write!(out, "{{{}}}", entries.borrow().iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Self::Function(name) => write!(out, "<function {name}>"),
            Self::Lambda(..) => write!(out, "<function>"),
            Self::Module | Self::Namespace(_) => write!(out, "<namespace>"),
        }
    }
}
