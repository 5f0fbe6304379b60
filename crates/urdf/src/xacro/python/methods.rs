//! The methods of strings, lists, sets and tables.

use super::functions::pairs;
use super::operators::position;
use super::value::Key;
use super::{Outcome, Value, check_length, index};
use Value::{Integer, List, Table, Text, Truth, Tuple};
use std::collections::BTreeSet;

pub(crate) fn call_method(owner: &Value, name: &str, arguments: &[Value]) -> Outcome {
    match (owner, name, arguments) {
        (Value::Set(set), ..) if let Some(result) = set.call(name, arguments)? => return Ok(result),
        (_, "append" | "extend" | "update", [value]) if value.holds(owner) => {
            return Err("a list or a table cannot hold itself".into());
        }
        (List(items), "append", [item]) => items.borrow_mut().push(item.clone()),
        (List(items), "extend", [others]) => others.items().map(|others| items.borrow_mut().extend(others))?,
        (List(items), "reverse", []) => items.borrow_mut().reverse(),
        (Table(entries), "update", [others]) => {
            for (key, value) in others.entries()? {
                let key = Key::new(&key)?;
                entries.borrow_mut().insert(key, value);
            }
        }
        _ => return query(owner, name, arguments),
    }
    Ok(Value::None)
}

/// The methods that have a result.
fn query(owner: &Value, name: &str, arguments: &[Value]) -> Outcome {
    Ok(match (owner, name, arguments) {
        (Text(text), _, _) if let Some(result) = of_text(text, name, arguments) => result,
        (Text(text), "join", [items]) => {
            let parts: Vec<String> = items.items()?.iter().map(Value::to_string).collect();
            check_length(text.len() * parts.len().saturating_sub(1))?;
            Value::text(parts.join(text))
        }
        (Text(text), "replace", [Text(old), Text(new)]) => {
            check_length(new.len() * text.matches(&**old).count())?;
            Value::text(text.replace(&**old, new))
        }
        (List(items), "pop", [] | [_]) => {
            let position = position(arguments.first().unwrap_or(&Integer(-1)), items.borrow().len())?;
            items.borrow_mut().remove(position)
        }
        (List(_), "copy", []) => Value::list(owner.items()?),
        (List(_) | Tuple(_), "count", [item]) => {
            Integer(owner.items()?.iter().filter(|&other| other == item).count() as i64)
        }
        (List(_) | Tuple(_), "index", [item]) => {
            let position = owner.items()?.iter().position(|other| other == item);
            Integer(position.ok_or_else(|| format!("{} is not in the list", item.quoted()))? as i64)
        }
        (Table(_), "get", [key]) => owner.get(key).unwrap_or(Value::None),
        (Table(_), "get", [key, default]) => owner.get(key).unwrap_or_else(|| default.clone()),
        (Table(_), "keys", []) => Value::list(owner.items()?),
        (Table(_), "values", []) => Value::list(owner.entries()?.into_iter().map(|entry| entry.1)),
        (Table(_), "items", []) => pairs(owner.entries()?),
        (Table(_), "copy", []) => Value::table(owner.entries()?)?,
        (Table(_), "pop", [key, default]) if owner.get(key).is_none() => default.clone(),
        (Table(entries), "pop", [key] | [key, _]) => {
            let value = index(owner, key)?;
            let key = Key::new(key)?;
            entries.borrow_mut().shift_remove(&key);
            value
        }
        _ => return Err(format!("{} has no method {name}{}", owner.quoted(), Tuple(arguments.into()).quoted())),
    })
}

fn among(letters: &str) -> impl Fn(char) -> bool {
    let letters = BTreeSet::from_iter(letters.chars());
    move |letter| letters.contains(&letter)
}

fn of_text(text: &str, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("lower", []) => Value::text(text.to_lowercase()),
        ("upper", []) => Value::text(text.to_uppercase()),
        ("capitalize", []) => {
            let (first, rest) = text.split_at(text.ceil_char_boundary(1));
            Value::text(first.to_uppercase() + &rest.to_lowercase())
        }
        ("strip", []) => Value::text(text.trim()),
        ("lstrip", []) => Value::text(text.trim_start()),
        ("rstrip", []) => Value::text(text.trim_end()),
        ("strip", [Text(letters)]) => Value::text(text.trim_matches(among(letters))),
        ("lstrip", [Text(letters)]) => Value::text(text.trim_start_matches(among(letters))),
        ("rstrip", [Text(letters)]) => Value::text(text.trim_end_matches(among(letters))),
        ("split", []) => Value::list(text.split_whitespace().map(Value::text)),
        ("split", [Text(separator)]) if !separator.is_empty() => Value::list(text.split(&**separator).map(Value::text)),
        ("startswith", [Text(start)]) => Truth(text.starts_with(&**start)),
        ("endswith", [Text(end)]) => Truth(text.ends_with(&**end)),
        ("startswith" | "endswith", [Tuple(options)]) => {
            Truth(options.chunks(1).any(|option| of_text(text, name, option) == Some(Truth(true))))
        }
        ("find", [Text(part)]) => Integer(text.find(&**part).map_or(-1, |end| text[..end].chars().count() as i64)),
        ("count", [Text(part)]) => Integer(text.matches(&**part).count() as i64),
        ("isdigit", []) => Truth(!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())),
        _ => return None,
    })
}
