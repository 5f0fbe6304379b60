//! The built-in functions and constants.

use super::format::format;
use super::value::sets::Set;
use super::{Outcome, Value, binary, check_length};
use std::collections::BTreeSet;
use std::f64::consts::{E, PI, TAU};

type OfOne = fn(f64) -> f64;
const OF_ONE_REAL: &[(&str, OfOne)] = &[
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("sqrt", f64::sqrt),
    ("cbrt", f64::cbrt),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("fabs", f64::abs),
    ("radians", f64::to_radians),
    ("degrees", f64::to_degrees),
];
/// Those from `map` on need more than their arguments, and the expander calls them itself.
const OTHERS: &str = "atan2 pow hypot fmod copysign floor ceil trunc round abs isnan isinf int float bool str repr len \
    list tuple set frozenset dict range reversed enumerate zip sum divmod any all type isinstance dotify tokenize \
    map filter sorted min max load_yaml abs_filename arg message warning error print_location fatal";

/// What a name means if the file does not define it.
pub(crate) fn global(name: &str) -> Option<Value> {
    if ["math", "python", "xacro"].contains(&name) { Some(Value::Module) } else { member(name) }
}

/// What a name means in any of the modules.
pub(crate) fn member(name: &str) -> Option<Value> {
    let constants = [("pi", PI), ("tau", TAU), ("e", E), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let mut functions = OF_ONE_REAL.iter().map(|entry| entry.0).chain(OTHERS.split_whitespace());
    let constant = constants.iter().find(|entry| entry.0 == name).map(|entry| Value::Real(entry.1));
    constant.or_else(|| functions.find(|&known| known == name).map(Value::Function))
}

pub(crate) fn call(name: &str, arguments: &[Value]) -> Outcome {
    use Value::{Integer, Real, Text, Truth, Tuple};
    let real =
        |result: f64| if result.is_finite() { Ok(Real(result)) } else { Err(format!("{name} has no value there")) };
    // As in arithmetic, a whole number that is too large for an integer stays a real.
    let whole = |result: f64| if result.abs() < 2f64.powi(63) { Ok(Integer(result as i64)) } else { real(result) };
    let unreadable = |text: &str| format!("{name} cannot read '{text}'");
    if let ([number], Some((_, function))) = (arguments, OF_ONE_REAL.iter().find(|entry| entry.0 == name)) {
        return real(function(number.real()?));
    }
    match (name, arguments) {
        ("log", [number, base]) => real(number.real()?.log(base.real()?)),
        ("atan2", [y, x]) => real(y.real()?.atan2(x.real()?)),
        ("pow", [base, power]) => real(base.real()?.powf(power.real()?)),
        ("hypot", _) => real(arguments.iter().try_fold(0.0, |sum: f64, side| side.real().map(|side| sum.hypot(side)))?),
        ("fmod", [number, divisor]) => real(number.real()? % divisor.real()?),
        ("copysign", [number, sign]) => real(number.real()?.copysign(sign.real()?)),
        ("floor", [number]) => whole(number.real()?.floor()),
        ("ceil", [number]) => whole(number.real()?.ceil()),
        ("int", [Text(text)]) => text.trim().parse().map(Integer).map_err(|_| unreadable(text)),
        ("int" | "trunc", [number]) => whole(number.real()?.trunc()),
        ("round", [number]) => whole(number.real()?.round_ties_even()),
        ("round", [Integer(number), Integer(0..)]) => Ok(Integer(*number)),
        ("round", [Real(number), Integer(digits @ 0..=300)]) => {
            real(format!("{number:.*}", *digits as usize).parse().unwrap_or(*number))
        }
        ("abs", [number]) if number.is_whole() => whole(number.real()?.abs()),
        ("abs", [number]) => Ok(Real(number.real()?.abs())),
        ("divmod", [number, divisor]) => {
            Ok(Tuple([binary(number, "//", divisor)?, binary(number, "%", divisor)?].into()))
        }
        ("isnan", [number]) => Ok(Truth(number.real()?.is_nan())),
        ("isinf", [number]) => Ok(Truth(number.real()?.is_infinite())),
        ("float", [Text(text)]) => text.trim().parse().map(Real).map_err(|_| unreadable(text)),
        ("float", [number]) => number.real().map(Real),
        ("bool", [value]) => Ok(Truth(value.is_true())),
        ("str", [value]) => Ok(Value::text(value.to_string())),
        ("repr", [value]) => Ok(Value::text(value.quoted())),
        ("format", [value, Text(specification)]) => format(value, specification),
        ("type", [value]) => Ok(type_of(value)),
        ("isinstance", [value, Tuple(types)]) => Ok(Truth(types.iter().any(|kind| is_instance(value, kind)))),
        ("isinstance", [value, kind]) => Ok(Truth(is_instance(value, kind))),
        ("len", [items]) if let Some(length) = items.length() => Ok(Integer(length as i64)),
        ("list", []) => Ok(Value::list([])),
        ("list", [items]) => items.items().map(Value::list),
        ("tuple", [items]) => Ok(Tuple(items.items()?.into())),
        ("set" | "frozenset", []) => Set::of(&Value::list([]), name == "frozenset"),
        ("set" | "frozenset", [items]) => Set::of(items, name == "frozenset"),
        ("dict", []) => Value::table([]),
        ("dict" | "dotify", [entries]) => entries.entries().and_then(Value::table),
        ("range", [end]) => range(0, end.integer()?, 1),
        ("range", [start, end]) => range(start.integer()?, end.integer()?, 1),
        ("range", [start, end, step]) => range(start.integer()?, end.integer()?, step.integer()?),
        ("reversed", [items]) => Ok(Value::list(items.items()?.into_iter().rev())),
        ("enumerate", [items]) => Ok(pairs((0..).map(Integer).zip(items.items()?))),
        ("zip", [first, second]) => Ok(pairs(first.items()?.into_iter().zip(second.items()?))),
        ("sum", [items]) => items.items()?.iter().try_fold(Integer(0), |sum, item| binary(&sum, "+", item)),
        ("any", [items]) => Ok(Truth(items.items()?.iter().any(Value::is_true))),
        ("all", [items]) => Ok(Truth(items.items()?.iter().all(Value::is_true))),
        ("tokenize", [Text(text)]) => Ok(tokenize(text, ",; ")),
        ("tokenize", [Text(text), Text(separators)]) => Ok(tokenize(text, separators)),
        _ => Err(format!("{name} does not take the arguments {}", Tuple(arguments.into()).quoted())),
    }
}

pub(super) fn pairs(pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
    Value::list(pairs.into_iter().map(|(first, second)| Value::Tuple([first, second].into())))
}

fn type_of(value: &Value) -> Value {
    Value::Function(match value {
        Value::Truth(_) => "bool",
        Value::Integer(_) => "int",
        Value::Real(_) => "float",
        Value::Text(_) => "str",
        Value::List(_) => "list",
        Value::Tuple(_) => "tuple",
        Value::Set(set) if set.is_frozen => "frozenset",
        Value::Set(_) => "set",
        Value::Table(_) => "dict",
        _ => "object",
    })
}

fn is_instance(value: &Value, kind: &Value) -> bool {
    type_of(value) == *kind || (value.is_whole() && *kind == Value::Function("int"))
}

fn range(start: i64, end: i64, step: i64) -> Outcome {
    let span = if end.cmp(&start) == step.cmp(&0) { start.abs_diff(end) } else { 0 };
    let length = span.checked_div(step.unsigned_abs()).ok_or("the range's step is zero")?;
    check_length(usize::try_from(length).unwrap_or(usize::MAX))?;
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    Ok(Value::list(numbers.take_while(|number| end.cmp(number) == step.cmp(&0)).map(Value::Integer)))
}

fn tokenize(text: &str, separators: &str) -> Value {
    let separators = BTreeSet::from_iter(separators.chars());
    Value::list(text.split(|letter| separators.contains(&letter)).filter(|word| !word.is_empty()).map(Value::text))
}
