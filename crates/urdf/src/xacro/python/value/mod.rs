//! Python's values, and how they print and compare.

pub(super) mod sets;

use super::Outcome;
use indexmap::IndexMap;
use sets::Set;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use stiction_input::limits::{NESTING, XACRO_ITEMS};

/// A list, a tuple, a set or a table takes the memory of so many items, even when it is empty.
const COLLECTION: usize = 4;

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
    Set(Set),
    Table(Rc<RefCell<IndexMap<Key, Value>>>),
    /// A built-in function, by its name.
    Function(&'static str),
    /// Its parameters, its body, and the scope that it was made in.
    Lambda(Rc<[String]>, Rc<Expression>, usize),
    /// `math`, `python` or `xacro`.
    Module,
    /// The scope of a file that was included with `ns`.
    Namespace(usize),
}

/// A value that never changes, and equals itself.
#[derive(Clone, PartialEq)]
pub(crate) struct Key(Value);

impl Eq for Key {}

impl Key {
    pub fn new(value: &Value) -> Outcome<Self> {
        fn is_key(value: &Value) -> bool {
            match value {
                Value::None | Value::Truth(_) | Value::Integer(_) | Value::Text(_) | Value::Function(_) => true,
                Value::Real(number) => !number.is_nan(),
                Value::Tuple(items) => items.iter().all(is_key),
                _ => false,
            }
        }
        if is_key(value) { Ok(Self(value.clone())) } else { Err(format!("{} cannot be a key", value.quoted())) }
    }

    pub fn value(&self) -> &Value {
        &self.0
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Value::Text(text) => text.hash(state),
            Value::Function(name) => name.hash(state),
            Value::Tuple(items) => {
                items.len().hash(state);
                items.iter().for_each(|item| Self(item.clone()).hash(state));
            }
            // Adding zero turns −0 into 0.
            value => value.as_real().map(|number| (number + 0.0).to_bits()).hash(state),
        }
    }
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Text(text.as_ref().into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(RefCell::new(items.into_iter().collect())))
    }

    /// Of two entries with one key, the later gives the value.
    pub fn table(entries: impl IntoIterator<Item = (Self, Self)>) -> Outcome {
        let entries = entries.into_iter().map(|(key, value)| Ok((Key::new(&key)?, value)));
        Ok(Self::Table(Rc::new(RefCell::new(entries.collect::<Outcome<_>>()?))))
    }

    /// Counts its letters and entries, and those of all inside it. Lists can share their parts, so a few steps can
    /// make one that is too large to print or to compare; counting stops at the limits.
    pub fn size(&self) -> Outcome<usize> {
        let mut size = 0;
        self.add_size(&mut size, 0).map_err(|excess| format!("a value {excess}"))?;
        Ok(size)
    }

    fn add_size(&self, size: &mut usize, depth: usize) -> Outcome<()> {
        *size += match self {
            Self::Text(text) => text.len().max(1),
            Self::List(_) | Self::Tuple(_) | Self::Set(_) | Self::Table(_) => COLLECTION,
            _ => 1,
        };
        XACRO_ITEMS.check(*size).and_then(|()| NESTING.check(depth))?;
        let mut add = |item: &Self| item.add_size(size, depth + 1);
        match self {
            Self::List(items) => items.borrow().iter().try_for_each(add),
            Self::Tuple(items) => items.iter().try_for_each(add),
            Self::Set(set) => set.unordered().iter().try_for_each(add),
            Self::Table(entries) => {
                entries.borrow().iter().try_for_each(|(key, value)| add(&key.0).and_then(|()| add(value)))
            }
            _ => Ok(()),
        }
    }

    /// Python's `len`.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Text(text) => Some(text.chars().count()),
            Self::List(items) => Some(items.borrow().len()),
            Self::Tuple(items) => Some(items.len()),
            Self::Set(set) => Some(set.length()),
            Self::Table(entries) => Some(entries.borrow().len()),
            _ => None,
        }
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

    /// An integer from its digits, which may have `_` among them. As in arithmetic, one that is too large is a real.
    pub fn from_digits(text: &str, radix: u32) -> Option<Self> {
        let digits = text.replace('_', "");
        let real = digits
            .chars()
            .try_fold(0.0, |sum, digit| Some(sum * f64::from(radix) + f64::from(digit.to_digit(radix)?)))?;
        (!digits.is_empty()).then(|| i64::from_str_radix(&digits, radix).map_or(Self::Real(real), Self::Integer))
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Truth(_) | Self::Integer(_) | Self::Real(_) => self.real() != Ok(0.0),
            Self::Text(text) => !text.is_empty(),
            _ => self.length() != Some(0),
        }
    }

    pub fn integer(&self) -> Outcome<i64> {
        match *self {
            Self::Truth(truth) => Ok(truth.into()),
            Self::Integer(number) => Ok(number),
            _ => Err(format!("{} is not an integer", self.quoted())),
        }
    }

    fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Truth(truth) => Some(truth.into()),
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }

    pub fn real(&self) -> Outcome<f64> {
        self.as_real().ok_or_else(|| format!("{} is not a number", self.quoted()))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Truth(_) | Self::Integer(_))
    }

    /// Of a string, a list or a tuple.
    pub fn item(&self, index: usize) -> Option<Self> {
        match self {
            Self::Text(text) => text.chars().nth(index).map(|letter| Self::text(letter.to_string())),
            Self::List(items) => items.borrow().get(index).cloned(),
            Self::Tuple(items) => items.get(index).cloned(),
            _ => None,
        }
    }

    /// What a loop over it would see.
    pub fn items(&self) -> Outcome<Vec<Self>> {
        match self {
            Self::Text(text) => Ok(text.chars().map(|letter| Self::text(letter.to_string())).collect()),
            Self::List(items) => Ok(items.borrow().clone()),
            Self::Tuple(items) => Ok(items.to_vec()),
            Self::Set(set) => Ok(set.items()),
            Self::Table(entries) => Ok(entries.borrow().keys().map(|key| key.0.clone()).collect()),
            _ => Err(format!("{} is not a list", self.quoted())),
        }
    }

    /// The entries of a table, or of a list of pairs.
    pub fn entries(&self) -> Outcome<Vec<(Self, Self)>> {
        if let Self::Table(entries) = self {
            return Ok(entries.borrow().iter().map(|(key, value)| (key.0.clone(), value.clone())).collect());
        }
        let pair = |item: &Self| match &item.items()?[..] {
            [key, value] => Ok((key.clone(), value.clone())),
            _ => Err(format!("{} is not a pair", item.quoted())),
        };
        self.items()?.iter().map(pair).collect()
    }

    pub fn get(&self, key: &Self) -> Option<Self> {
        let Self::Table(entries) = self else { return None };
        entries.borrow().get(&Key::new(key).ok()?).cloned()
    }

    /// Whether it is that very list or table, or has it somewhere inside.
    pub fn holds(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(first), Self::List(second)) if Rc::ptr_eq(first, second) => true,
            (Self::Table(first), Self::Table(second)) if Rc::ptr_eq(first, second) => true,
            (Self::Table(entries), _) => entries.borrow().values().any(|value| value.holds(other)),
            (Self::List(_) | Self::Tuple(_), _) => self.items().into_iter().flatten().any(|item| item.holds(other)),
            _ => false,
        }
    }

    /// `None` if either is NaN, or if they are sets of which neither holds the other.
    pub fn compare(&self, other: &Self) -> Outcome<Option<Ordering>> {
        match (self, other) {
            (Self::Text(first), Self::Text(second)) => Ok(Some(first.cmp(second))),
            (Self::Set(first), Self::Set(second)) => Ok(first.compare(second)),
            (Self::List(_), Self::List(_)) | (Self::Tuple(_), Self::Tuple(_)) => {
                let mut pairs = (0..).map_while(|index| self.item(index).zip(other.item(index)));
                let unequal = pairs.find(|pair| pair.0 != pair.1);
                unequal.map_or(Ok(Some(self.length().cmp(&other.length()))), |pair| pair.0.compare(&pair.1))
            }
            _ => Ok(self.real()?.partial_cmp(&other.real()?)),
        }
    }

    /// Python's `repr`. Any message may ask for it, so it is not attempted for a value past the limits.
    pub fn quoted(&self) -> String {
        if self.size().is_ok() { self.representation() } else { "a very large value".into() }
    }

    fn representation(&self) -> String {
        let Self::Text(text) = self else { return self.to_string() };
        let escaped = text.replace('\\', "\\\\").replace('\n', "\\n").replace('\t', "\\t");
        if text.contains('\'') && !text.contains('"') {
            format!("\"{escaped}\"")
        } else {
            format!("'{}'", escaped.replace('\'', "\\'"))
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Function(first), Self::Function(second)) => first == second,
            (Self::Text(first), Self::Text(second)) => first == second,
            (Self::List(first), Self::List(second)) => *first.borrow() == *second.borrow(),
            (Self::Tuple(first), Self::Tuple(second)) => first[..] == second[..],
            (Self::Set(first), Self::Set(second)) => first.compare(second) == Some(Ordering::Equal),
            (Self::Table(first), Self::Table(second)) => *first.borrow() == *second.borrow(),
            _ => self.as_real().is_some_and(|number| Some(number) == other.as_real()),
        }
    }
}

/// Python's `str`.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |items: &[Self]| items.iter().map(Self::representation).collect::<Vec<_>>().join(", ");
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
            Self::Set(set) => match (set.is_frozen, &set.items()[..]) {
                (false, []) => write!(out, "set()"),
                (true, []) => write!(out, "frozenset()"),
                (false, items) => write!(out, "{{{}}}", listed(items)),
                (true, items) => write!(out, "frozenset({{{}}})", listed(items)),
            },
            Self::Table(entries) => {
                let entry =
                    |(key, value): (&Key, &Self)| format!("{}: {}", key.0.representation(), value.representation());
                write!(out, "{{{}}}", entries.borrow().iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Self::Function(name) => write!(out, "<function {name}>"),
            Self::Lambda(..) => write!(out, "<function>"),
            Self::Module | Self::Namespace(_) => write!(out, "<namespace>"),
        }
    }
}

pub(super) type Inner = Box<Expression>;

pub(crate) enum Expression {
    Constant(Value),
    Name(String),
    List(Vec<Expression>),
    Tuple(Vec<Expression>),
    /// The pieces of an f-string.
    Joined(Vec<Expression>),
    Unary(&'static str, Inner),
    Binary(Inner, &'static str, Inner),
    /// `a < b <= c`.
    Comparisons(Inner, Vec<(&'static str, Expression)>),
    Choice {
        condition: Inner,
        then: Inner,
        otherwise: Inner,
    },
    Member(Inner, String),
    Index(Inner, Inner),
    Slice(Inner, Box<[Expression; 3]>),
    /// Each argument has its keyword, if any.
    Call(Inner, Vec<(Option<String>, Expression)>),
    Lambda(Rc<[String]>, Rc<Expression>),
    Comprehension {
        item: Inner,
        names: Vec<String>,
        source: Inner,
        condition: Inner,
    },
}
