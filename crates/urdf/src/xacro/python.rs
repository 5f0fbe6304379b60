//! Python expressions, respelled where xacro-rs would refuse them or read them otherwise than Python.
//!
//! It takes `-a**2` for `(-a)**2` and `a < b < c` for `(a < b) < c`, gives `%` the sign of its left side, and
//! has no `//`, no `exp`, no sum of strings, and no `table.key`.

const OPERATORS: &[&str] = &["**", "//", "==", "!=", "<=", ">="];
const KEYWORDS: &[&str] = &["and", "or", "not", "in", "is", "if", "else", "for", "lambda"];
const COMPARISONS: &[&str] = &["<", ">", "==", "!=", "<=", ">="];
const MODULES: &[&str] = &["math", "xacro"];
/// Respelling repeats operands, so it stops before nesting can multiply them without bound.
const LONGEST: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A name, or anything else that may be a string as well as a number.
    Name,
    String,
    /// In brackets, which after an operand make a call or an index.
    Group,
    /// Any other operand.
    Value,
    Operator,
}

struct Piece(Kind, String);

impl Piece {
    fn is(&self, operators: &[&str]) -> bool {
        self.0 == Kind::Operator && operators.contains(&self.1.as_str())
    }

    fn is_operand(&self) -> bool {
        self.0 != Kind::Operator
    }
}

pub(super) fn respell(expression: &str) -> String {
    let mut rest = expression;
    // A `$(…)` may stand for any text at all, so its expression is respelled once that is known.
    let respelled = (!expression.contains("$(") && expression.len() < LONGEST).then(|| group(&mut rest)).flatten();
    respelled.filter(|_| rest.is_empty()).unwrap_or_else(|| expression.into())
}

/// The names in an expression, and perhaps some words from its strings.
pub(super) fn names(expression: &str) -> impl Iterator<Item = &str> {
    expression.split(|letter| !is_word(letter)).filter(|word| !word.is_empty())
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Reads up to a closing bracket.
fn group(rest: &mut &str) -> Option<String> {
    let mut pieces = Vec::new();
    loop {
        *rest = rest.trim_start();
        if rest.is_empty() || rest.starts_with([')', ']']) {
            break;
        }
        let piece = piece(rest)?;
        attach(&mut pieces, piece, rest);
    }
    powers(&mut pieces);
    signs(&mut pieces);
    binary(&mut pieces, &["*", "/", "//", "%"], |left, operator, right| {
        Piece(
            Kind::Value,
            match operator {
                "//" => format!("int(floor({} / {}))", left.1, right.1),
                "%" if left.0 != Kind::String => format!("(({0} % {1} + {1}) % {1})", left.1, right.1),
                _ => format!("{} {operator} {}", left.1, right.1),
            },
        )
    });
    binary(&mut pieces, &["+", "-"], |left, operator, right| {
        // Its `join` would keep the strings' quotes.
        let (joined, sum) = (
            format!("'LR'.replace('R', {}).replace('L', {}, 1)", right.1, left.1),
            format!("{} {operator} {}", left.1, right.1),
        );
        match (left.0, operator, right.0) {
            (Kind::String, "+", _) | (_, "+", Kind::String) => Piece(Kind::String, joined),
            (Kind::Name, "+", Kind::Name) => {
                Piece(Kind::Name, format!("({joined} if str({0}) == {0} else {sum})", right.1))
            }
            _ => Piece(Kind::Value, sum),
        }
    });
    let mut words = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        if piece.is(COMPARISONS) && index >= 2 && pieces[index - 2].is(COMPARISONS) {
            words.extend(["and", &pieces[index - 1].1]);
        }
        words.push(&piece.1);
    }
    Some(words.join(" ")).filter(|text| text.len() < LONGEST)
}

fn piece(rest: &mut &str) -> Option<Piece> {
    let (text, first) = (*rest, rest.chars().next()?);
    let word = || text.find(|letter| !is_word(letter)).unwrap_or(text.len());
    let (kind, length) = match first {
        '(' | '[' => {
            *rest = &text[1..];
            let (inside, close) = (group(rest)?, if first == '(' { ')' } else { ']' });
            *rest = rest.strip_prefix(close)?;
            return Some(Piece(Kind::Group, format!("{first}{inside}{close}")));
        }
        '\'' | '"' => (Kind::String, text[1..].find(first).filter(|&end| !text[..=end].contains('\\'))? + 2),
        _ if text.trim_start_matches('.').starts_with(|letter: char| letter.is_ascii_digit()) => {
            let is_part = |&(index, letter): &(usize, char)| {
                is_word(letter) || letter == '.' || ("+-".contains(letter) && text[..index].ends_with(['e', 'E']))
            };
            (Kind::Value, text.char_indices().find(|entry| !is_part(entry)).map_or(text.len(), |entry| entry.0))
        }
        _ if KEYWORDS.contains(&&text[..word()]) => (Kind::Operator, word()),
        _ if is_word(first) => (Kind::Name, word()),
        _ if OPERATORS.iter().any(|operator| text.starts_with(operator)) => (Kind::Operator, 2),
        _ => (Kind::Operator, first.len_utf8()),
    };
    *rest = &text[length..];
    Some(Piece(kind, text[..length].into()))
}

/// Adds a piece, joining calls, indices and attributes to their operand.
fn attach(pieces: &mut Vec<Piece>, piece: Piece, rest: &str) {
    match (&mut pieces[..], piece.0) {
        ([.., owner, dot], Kind::Name) if owner.is_operand() && dot.is(&["."]) => {
            let is_key = !MODULES.contains(&owner.1.as_str()) && !rest.trim_start().starts_with('(');
            owner.1 += &if is_key { format!("['{}']", piece.1) } else { format!(".{}", piece.1) };
            owner.0 = Kind::Name;
            pieces.pop();
        }
        ([.., owner], Kind::Group) if owner.is_operand() => {
            *owner = match owner.1.as_str() {
                "exp" | "math.exp" => Piece(Kind::Value, format!("({} ** {})", std::f64::consts::E, piece.1)),
                "str" => Piece(Kind::String, format!("str{}", piece.1)),
                "xacro.message" | "xacro.warning" => Piece(Kind::String, "''".into()),
                call if piece.1.starts_with('[') && call.ends_with(')') => {
                    Piece(Kind::Name, format!("({call}){}", piece.1))
                }
                list if piece.1.starts_with('[') => Piece(Kind::Name, format!("{list}{}", piece.1)),
                function => Piece(Kind::Value, format!("{function}{}", piece.1)),
            };
        }
        _ => pieces.push(piece),
    }
}

/// Powers bind from the right, and before the sign on their left.
fn powers(pieces: &mut Vec<Piece>) {
    for index in (1..pieces.len()).rev() {
        if pieces[index].is(&["**"]) && pieces[index - 1].is_operand() {
            let Some(length) = pieces[index..].iter().position(Piece::is_operand) else { continue };
            let power: String = pieces.drain(index..=index + length).map(|piece| piece.1).collect();
            pieces[index - 1] = Piece(Kind::Value, format!("({}{power})", pieces[index - 1].1));
        }
    }
}

fn signs(pieces: &mut Vec<Piece>) {
    for index in (1..pieces.len()).rev() {
        let is_sign = pieces[index - 1].is(&["+", "-"]) && (index == 1 || !pieces[index - 2].is_operand());
        if is_sign && pieces[index].is_operand() {
            let operand = pieces.remove(index);
            pieces[index - 1] = Piece(Kind::Value, format!("{}{}", pieces[index - 1].1, operand.1));
        }
    }
}

/// Joins the operands of these operators, from the left.
fn binary(pieces: &mut Vec<Piece>, operators: &[&str], join: impl Fn(&Piece, &str, &Piece) -> Piece) {
    for piece in std::mem::take(pieces) {
        match &mut pieces[..] {
            [.., left, operator]
                if left.is_operand() && operator.is(operators) && piece.is_operand() && left.1.len() < LONGEST =>
            {
                *left = join(left, &operator.1, &piece);
                pieces.pop();
            }
            _ => pieces.push(piece),
        }
    }
}
