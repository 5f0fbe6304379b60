//! String literals: where they end, their escapes, and the fields of an f-string.

use super::parse_within;
use crate::xacro::python::{Expression, Outcome, Value};

/// The length of the string literal that a text starts with, after any prefix.
pub(super) fn literal_length(text: &str) -> Option<usize> {
    let quote = text.chars().next()?;
    let mut escaped = false;
    let closes = |letter| {
        let closes = letter == quote && !escaped;
        escaped = letter == '\\' && !escaped;
        closes
    };
    Some(text[1..].find(closes)? + 2)
}

/// The offset of the first of `ends` that is in no string and in no brackets. `!=` is none.
pub(crate) fn end_of_expression(text: &str, ends: &[u8]) -> Option<usize> {
    let (mut offset, mut depth) = (0, 0_usize);
    loop {
        match *text.as_bytes().get(offset)? {
            b'\'' | b'"' => offset += literal_length(&text[offset..])? - 1,
            b'!' if text[offset..].starts_with("!=") => {}
            byte if depth == 0 && ends.contains(&byte) => return Some(offset),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        offset += 1;
    }
}

pub(super) fn is_prefix(word: &str) -> bool {
    ["f", "r", "u", "fr", "rf"].iter().any(|prefix| word.eq_ignore_ascii_case(prefix))
}

fn unescape(text: &str) -> String {
    let plain = |part: &str| part.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'").replace("\\\"", "\"");
    text.split("\\\\").map(plain).collect::<Vec<_>>().join("\\")
}

/// A whole literal, with its prefix and quotes. Its fields add to `tokens`.
pub(super) fn parse(literal: &str, tokens: &mut usize) -> Outcome<Expression> {
    let (prefix, quoted) = literal.split_at(literal.find(['\'', '"']).unwrap_or(0));
    let mut template = Template { rest: &quoted[1..quoted.len() - 1], is_raw: prefix.contains(['r', 'R']), tokens };
    if prefix.contains(['f', 'F']) { template.pieces(0) } else { Ok(template.constant(template.rest)) }
}

struct Template<'a> {
    rest: &'a str,
    is_raw: bool,
    tokens: &'a mut usize,
}

impl Template<'_> {
    fn constant(&self, text: &str) -> Expression {
        Expression::Constant(if self.is_raw { Value::text(text) } else { Value::text(unescape(text)) })
    }

    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    /// To the end of the string; or inside `depth` fields, to the end of the innermost one's format.
    fn pieces(&mut self, depth: usize) -> Outcome<Expression> {
        let mut pieces = Vec::new();
        loop {
            let text;
            (text, self.rest) = self.rest.split_at(self.rest.find(['{', '}']).unwrap_or(self.rest.len()));
            pieces.push(self.constant(text));
            if let Some(brace) = ["{{", "}}"].into_iter().find(|brace| depth == 0 && self.take(brace)) {
                pieces.push(self.constant(&brace[1..]));
            } else if self.take("{") {
                self.field(depth, &mut pieces)?;
            } else if depth == 0 && !self.rest.is_empty() {
                return Err("an f-string has a `}` that closes nothing".into());
            } else {
                return Ok(Expression::Joined(pieces));
            }
        }
    }

    fn field(&mut self, depth: usize, pieces: &mut Vec<Expression>) -> Outcome<()> {
        let unclosed = "a field of an f-string is never closed";
        if depth > 1 {
            return Err("the formats of an f-string are nested too deeply".into());
        }
        let source;
        (source, self.rest) = self.rest.split_at(end_of_expression(self.rest, b"}:!").ok_or(unclosed)?);
        // `{name=}` shows its own text too.
        let shown = source.trim_end().strip_suffix('=');
        pieces.extend(shown.map(|_| Expression::Constant(Value::text(source))));
        let mut value = parse_within(shown.unwrap_or(source), self.tokens)?;
        let call = |name, arguments: Vec<Expression>| {
            let arguments = arguments.into_iter().map(|argument| (None, argument)).collect();
            Expression::Call(Expression::Constant(Value::Function(name)).into(), arguments)
        };
        if self.take("!s") {
            value = call("str", vec![value]);
        } else if self.take("!r") || (shown.is_some() && !self.rest.starts_with(':')) {
            value = call("repr", vec![value]);
        } else if self.rest.starts_with('!') {
            return Err("only the conversions !s and !r are supported".into());
        }
        pieces.push(if self.take(":") { call("format", vec![value, self.pieces(depth + 1)?]) } else { value });
        if self.take("}") { Ok(()) } else { Err(unclosed.into()) }
    }
}
