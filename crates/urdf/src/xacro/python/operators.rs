//! Arithmetic, comparisons, indices and `%` formats.

use super::{Outcome, Value, check_length};
use crate::error::suggestion;
use std::cmp::Ordering::{Equal, Greater, Less};

pub(crate) fn unary(operator: &str, value: &Value) -> Outcome {
    match operator {
        "not" => Ok(Value::Truth(!value.is_true())),
        _ => arithmetic(&Value::Integer(if operator == "-" { -1 } else { 1 }), "*", value),
    }
}

pub(crate) fn binary(left: &Value, operator: &str, right: &Value) -> Outcome {
    use Value::{Integer, List, Set, Text, Truth, Tuple};
    match (left, operator, right) {
        (_, "==" | "!=", _) => Ok(Truth((left == right) == (operator == "=="))),
        (_, "is" | "is not", _) => {
            let same = left == right && std::mem::discriminant(left) == std::mem::discriminant(right);
            Ok(Truth(same == (operator == "is")))
        }
        (_, "<", _) => Ok(Truth(left.compare(right)? == Some(Less))),
        (_, ">", _) => Ok(Truth(left.compare(right)? == Some(Greater))),
        (_, "<=", _) => Ok(Truth(matches!(left.compare(right)?, Some(Less | Equal)))),
        (_, ">=", _) => Ok(Truth(matches!(left.compare(right)?, Some(Greater | Equal)))),
        (Text(part), "in" | "not in", Text(text)) => Ok(Truth(text.contains(&**part) == (operator == "in"))),
        (_, "in" | "not in", Text(_)) => Err(format!("{left} is not a string")),
        (_, "in" | "not in", Value::Table(_)) => Ok(Truth(right.get(left).is_some() == (operator == "in"))),
        (_, "in" | "not in", Set(set)) => Ok(Truth(set.contains(left) == (operator == "in"))),
        (_, "in" | "not in", _) => Ok(Truth(right.items()?.contains(left) == (operator == "in"))),
        (Set(first), "|" | "&" | "-" | "^", Set(second)) => Ok(first.combine(operator, second)),
        (_, "|" | "&" | "^", _) => bitwise(left, operator, right),
        (Text(first), "+", Text(second)) => Ok(Value::text([&**first, second].concat())),
        (List(_), "+", List(_)) | (Tuple(_), "+", Tuple(_)) => {
            Ok(like(left, left.items()?.into_iter().chain(right.items()?)))
        }
        (Text(_) | List(_) | Tuple(_), "*", &Integer(count)) => {
            let count = usize::try_from(count.max(0)).unwrap_or(usize::MAX);
            let length = left.length().unwrap_or(0).saturating_mul(count);
            check_length(length)?;
            match left {
                Text(text) => Ok(Value::text(text.repeat(count))),
                _ => Ok(like(left, left.items()?.into_iter().cycle().take(length))),
            }
        }
        (Integer(_), "*", Text(_) | List(_) | Tuple(_)) => binary(right, "*", left),
        (Text(pattern), "%", Tuple(values)) => format(pattern, values),
        (Text(pattern), "%", _) => format(pattern, std::slice::from_ref(right)),
        _ => arithmetic(left, operator, right),
    }
}

fn bitwise(left: &Value, operator: &str, right: &Value) -> Outcome {
    let refusal =
        |_| format!("`{operator}` needs two sets or two integers, not {} and {}", left.quoted(), right.quoted());
    let (first, second) = (left.integer().map_err(refusal)?, right.integer().map_err(refusal)?);
    let bits = match operator {
        "|" => first | second,
        "&" => first & second,
        _ => first ^ second,
    };
    Ok(if let (Value::Truth(_), Value::Truth(_)) = (left, right) {
        Value::Truth(bits != 0)
    } else {
        Value::Integer(bits)
    })
}

fn arithmetic(left: &Value, operator: &str, right: &Value) -> Outcome {
    let (first, second) = (left.real()?, right.real()?);
    if ["/", "//", "%"].contains(&operator) && second == 0.0 {
        return Err("it divides by zero".into());
    }
    // Python's remainder has the divisor's sign.
    let remainder = || first % second + if first % second * second < 0.0 { second } else { 0.0 };
    let result = match operator {
        "+" => first + second,
        "-" => first - second,
        "*" => first * second,
        "/" => first / second,
        "//" => ((first - remainder()) / second).round(),
        "%" => remainder(),
        _ => Some(first.powf(second)).filter(|power| power.is_finite()).ok_or("the power has no finite real value")?,
    };
    let whole = left.is_whole() && right.is_whole() && operator != "/" && (operator != "**" || second >= 0.0);
    Ok(if whole && result.abs() < 2f64.powi(53) { Value::Integer(result as i64) } else { Value::Real(result) })
}

/// A sequence of the same type as the model.
fn like(model: &Value, items: impl Iterator<Item = Value>) -> Value {
    match model {
        Value::Text(_) => Value::text(items.map(|item| item.to_string()).collect::<String>()),
        Value::Tuple(_) => Value::Tuple(items.collect()),
        _ => Value::list(items),
    }
}

/// A negative index counts from the end.
pub(super) fn position(index: &Value, length: usize) -> Outcome<usize> {
    let index = index.integer()?;
    let position = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
    position.filter(|&position| position < length).ok_or_else(|| format!("there is no item {index} among {length}"))
}

pub(crate) fn index(owner: &Value, key: &Value) -> Outcome {
    if let Value::Table(_) = owner {
        return owner.get(key).ok_or_else(|| {
            let keys: Vec<String> = owner.items().iter().flatten().map(Value::to_string).collect();
            format!("there is no key {}{}", key.quoted(), suggestion(&key.to_string(), keys.iter().map(String::as_str)))
        });
    }
    if let Value::Set(_) = owner {
        return Err("a set has no order, so it has no indices".into());
    }
    let position = owner.length().map(|length| position(key, length)).transpose()?;
    position.and_then(|position| owner.item(position)).ok_or_else(|| format!("{} is not a list", owner.quoted()))
}

pub(crate) fn slice(owner: &Value, [start, end, step]: [Value; 3]) -> Outcome {
    if let Value::Set(_) = owner {
        return Err("a set has no order, so it has no slices".into());
    }
    let given = |bound: &Value| (*bound != Value::None).then(|| bound.integer()).transpose();
    let items = owner.items()?;
    let step = given(&step)?.unwrap_or(1);
    let length = items.len() as i64;
    let backward = i64::from(step < 0);
    let clamped = |index: i64| (if index < 0 { index + length } else { index }).clamp(-backward, length - backward);
    let (start, end) = (given(&start)?.map(clamped), given(&end)?.map(clamped));
    let positions: Vec<i64> = match step {
        0 => return Err("the slice's step is zero".into()),
        1.. => (start.unwrap_or(0)..end.unwrap_or(length)).collect(),
        _ => (end.unwrap_or(-1) + 1..=start.unwrap_or(length - 1)).rev().collect(),
    };
    Ok(like(owner, positions.iter().step_by(step.unsigned_abs() as usize).map(|&index| items[index as usize].clone())))
}

fn format(pattern: &str, values: &[Value]) -> Outcome {
    let mut text = String::new();
    let mut rest = pattern;
    let mut values = values.iter();
    while let Some((before, after)) = rest.split_once('%') {
        let (sizes, after) = after.split_at(after.find(|letter| !"0123456789.".contains(letter)).unwrap_or(0));
        let (width, precision) = sizes.split_once('.').unwrap_or((sizes, "6"));
        let [width, precision] = [width, precision].map(|size| usize::from(size.parse::<u8>().unwrap_or(0)));
        let mut next = || values.next().ok_or("the format has too few values");
        text += before;
        text += &match (after.chars().next(), sizes.starts_with('0')) {
            (Some('%'), _) => "%".into(),
            (Some('s'), _) if !sizes.contains('.') => format!("{:>width$}", next()?.to_string()),
            (Some('d' | 'i'), true) => format!("{:0width$}", next()?.real()? as i64),
            (Some('d' | 'i'), false) => format!("{:width$}", next()?.real()? as i64),
            (Some('f'), true) => format!("{:0width$.precision$}", next()?.real()?),
            (Some('f'), false) => format!("{:width$.precision$}", next()?.real()?),
            _ => return Err("only the formats %s, %d and %f are supported".into()),
        };
        check_length(text.len())?;
        rest = &after[1..];
    }
    if values.next().is_some() { Err("the format has too many values".into()) } else { Ok(Value::text(text + rest)) }
}
