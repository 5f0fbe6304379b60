//! The members of glTF's JSON objects. One of the wrong type is an error, since its default would be another shape.

use serde_json::Value;

/// Empty if it is left out.
pub(super) fn list<'a>(owner: &'a Value, key: &str) -> Result<&'a [Value], String> {
    match &owner[key] {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        other => Err(format!("`{key}` must be a list, not {other}")),
    }
}

pub(super) fn entry<'a>(document: &'a Value, key: &str, index: &Value) -> Result<&'a Value, String> {
    whole(index).and_then(|index| document[key].get(index)).ok_or_else(|| format!("`{key}` has no entry {index}"))
}

/// The specification lets an integer be written as `2.0`.
pub(super) fn whole(value: &Value) -> Option<usize> {
    let number = value.as_f64().filter(|&number| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(&number));
    number.map(|number| number as usize)
}

pub(super) fn optional_whole(owner: &Value, key: &str) -> Result<Option<usize>, String> {
    let read = |value: &Value| whole(value).ok_or_else(|| format!("`{key}` must be a whole number, not {value}"));
    owner.get(key).filter(|value| !value.is_null()).map(read).transpose()
}

pub(super) fn array<const N: usize>(value: &Value) -> Option<[f64; N]> {
    let values: &[Value; N] = value.as_array()?.as_slice().try_into().ok()?;
    values.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(super) fn numbers<const N: usize>(owner: &Value, key: &str) -> Result<Option<[f64; N]>, String> {
    let read = |value: &Value| array(value).ok_or_else(|| format!("`{key}` must be {N} numbers, not {value}"));
    owner.get(key).map(read).transpose()
}
