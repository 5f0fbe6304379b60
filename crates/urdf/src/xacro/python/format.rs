//! `str.format`, and what follows the colon in its fields and an f-string's:
//! `[[fill]align][sign][0][width][.precision][type]`.

use super::{Outcome, Value, check_length};

/// As in a `%` format.
const MOST_DIGITS: usize = 255;

fn take(rest: &mut &str, letters: &str) -> Option<char> {
    let letter = rest.chars().next().filter(|&letter| letters.contains(letter))?;
    *rest = &rest[1..];
    Some(letter)
}

fn take_count(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

pub(super) fn format(value: &Value, specification: &str) -> Outcome {
    if specification.is_empty() {
        return Ok(Value::text(value.to_string()));
    }
    let unsupported = || format!("the format '{specification}' does not suit {}, or is not supported", value.quoted());
    let mut letters = specification.chars();
    let fill = letters.next().filter(|_| letters.as_str().starts_with(['<', '>', '^', '=']));
    let mut rest = if fill.is_some() { letters.as_str() } else { specification };
    let align = take(&mut rest, "<>^=");
    let sign = take(&mut rest, "+- ");
    let has_zeros = take(&mut rest, "0").is_some();
    let width = take_count(&mut rest).unwrap_or(0);
    let precision = take(&mut rest, ".").map(|_| take_count(&mut rest).ok_or_else(unsupported)).transpose()?;
    check_length(width)?;

    let (prefix, body, usual) = match value {
        Value::Text(text) if matches!(rest, "" | "s") && sign.is_none() && align != Some('=') => {
            ("", text.chars().take(precision.unwrap_or(usize::MAX)).collect(), '<')
        }
        _ if precision.is_some_and(|digits| digits > MOST_DIGITS) => {
            return Err(format!("a format may ask for {MOST_DIGITS} digits at most"));
        }
        _ => {
            let body = magnitude(value, rest, precision).ok_or_else(unsupported)?;
            let number = value.real()?;
            let prefix = match sign {
                _ if number.is_sign_negative() && !number.is_nan() => "-",
                Some('+') => "+",
                Some(' ') => " ",
                _ => "",
            };
            (prefix, body, if has_zeros { '=' } else { '>' })
        }
    };
    let room = width.saturating_sub(prefix.len() + body.chars().count());
    let padding = |count: usize| fill.unwrap_or(if has_zeros { '0' } else { ' ' }).to_string().repeat(count);
    let [before, between, after] = match align.unwrap_or(usual) {
        '<' => [0, 0, room],
        '^' => [room / 2, 0, room - room / 2],
        '=' => [0, room, 0],
        _ => [room, 0, 0],
    };
    Ok(Value::text(padding(before) + prefix + &padding(between) + &body + &padding(after)))
}

/// A number without its sign.
fn magnitude(value: &Value, kind: &str, precision: Option<usize>) -> Option<String> {
    if let (Ok(whole), "" | "d" | "b" | "o" | "x" | "X") = (value.integer().map(i64::unsigned_abs), kind) {
        return precision.is_none().then(|| match kind {
            "b" => format!("{whole:b}"),
            "o" => format!("{whole:o}"),
            "x" => format!("{whole:x}"),
            "X" => format!("{whole:X}"),
            _ => whole.to_string(),
        });
    }
    let number = value.real().ok()?.abs();
    let digits = precision.unwrap_or(6);
    let text = match kind {
        "%" => format!("{:.digits$}%", 100.0 * number),
        "f" | "F" => format!("{number:.digits$}"),
        "e" | "E" | "g" | "G" | "" if !number.is_finite() => number.to_string(),
        "" if precision.is_none() => Value::Real(number).to_string(),
        "e" | "E" => {
            let (mantissa, power) = scientific(number, digits)?;
            format!("{mantissa}e{power:+03}")
        }
        "g" | "G" | "" => general(number, digits.max(1), kind.is_empty())?,
        _ => return None,
    };
    Some(if matches!(kind, "E" | "F" | "G") { text.to_uppercase() } else { text.to_lowercase() })
}

fn scientific(number: f64, decimals: usize) -> Option<(String, i32)> {
    let text = format!("{number:.decimals$e}");
    let (mantissa, power) = text.split_once('e')?;
    Some((mantissa.into(), power.parse().ok()?))
}

/// So many significant digits, without the zeros at their end. With no type, Python keeps one digit after the point.
fn general(number: f64, digits: usize, keeps_point: bool) -> Option<String> {
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let (mantissa, power) = scientific(number, digits - 1)?;
    if !(-4..digits as i32 - i32::from(keeps_point)).contains(&power) {
        return Some(format!("{}e{power:+03}", trimmed(&mantissa)));
    }
    let text = trimmed(&format!("{number:.*}", (digits as i32 - 1 - power) as usize));
    Some(if keeps_point && !text.contains('.') { text + ".0" } else { text })
}

/// Python's `str.format`. A field is empty, a position or a keyword, and has no fields inside it.
pub(crate) fn fill(template: &str, values: &[Value], named: &[(Value, Value)]) -> Outcome {
    let mut text = String::new();
    let mut rest = template;
    let mut unnamed = values.iter();
    while let Some(start) = rest.find(['{', '}']) {
        let before = &rest[..start];
        let brace = &rest[start..=start];
        let after = &rest[start + 1..];
        text += before;
        if let Some(after) = after.strip_prefix(brace) {
            text += brace;
            rest = after;
            continue;
        }
        let field;
        (field, rest) = after.split_once('}').filter(|_| brace == "{").ok_or("a brace of the format has no partner")?;
        let (name, specification) = field.split_once(':').unwrap_or((field, ""));
        let (name, conversion) = name.split_once('!').unwrap_or((name, ""));
        let value = match name.parse::<usize>() {
            _ if name.is_empty() => unnamed.next(),
            Ok(position) => values.get(position),
            Err(_) => {
                named.iter().find(|entry| matches!(&entry.0, Value::Text(key) if **key == *name)).map(|entry| &entry.1)
            }
        };
        let value = value.ok_or_else(|| format!("there is no value for the field {{{field}}}"))?;
        let value = match conversion {
            "" => value.clone(),
            "s" => Value::text(value.to_string()),
            "r" => Value::text(value.quoted()),
            _ => return Err("only the conversions !s and !r are supported".into()),
        };
        text += &format(&value, specification)?.to_string();
        check_length(text.len())?;
    }
    Ok(Value::text(text + rest))
}
