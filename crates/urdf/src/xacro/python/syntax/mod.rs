//! Parsing an expression.

pub(super) mod strings;

use super::value::{Expression, Inner};
use super::{Outcome, Value};
use stiction_input::limits::XACRO_TOKENS;

const KEYWORDS: &[&str] = &["and", "or", "not", "in", "is", "if", "else", "for", "lambda"];
const COMPARISONS: &[&str] = &["==", "!=", "<=", ">=", "<", ">", "in", "is", "not"];

pub(crate) fn parse(text: &str) -> Outcome<Expression> {
    parse_within(text, &mut 0)
}

/// `count` is that of the tokens so far, of which the fields of an f-string add more.
pub(super) fn parse_within(text: &str, count: &mut usize) -> Outcome<Expression> {
    let mut parser = Parser { tokens: tokens(text, count)?, next: 0, count };
    let expression = parser.sequence("")?;
    if parser.peek().is_empty() { Ok(expression) } else { Err(parser.unexpected()) }
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn is_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|letter: char| letter.is_ascii_digit())
}

fn tokens<'a>(text: &'a str, count: &mut usize) -> Outcome<Vec<&'a str>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim();
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())];
        let length = if (word.is_empty() || strings::is_prefix(word)) && rest[word.len()..].starts_with(['\'', '"']) {
            word.len() + strings::literal_length(&rest[word.len()..]).ok_or("a string is never closed")?
        } else if is_number(rest) {
            let is_decimal = !rest.starts_with("0x") && !rest.starts_with("0X");
            let is_part = |&(index, letter): &(usize, char)| {
                let is_power = is_decimal && "+-".contains(letter) && rest[..index].ends_with(['e', 'E']);
                is_word(letter) || letter == '.' || is_power
            };
            rest.char_indices().find(|entry| !is_part(entry)).map_or(rest.len(), |entry| entry.0)
        } else if is_word(first) {
            word.len()
        } else if ["**", "//", "==", "!=", "<=", ">="].iter().any(|operator| rest.starts_with(operator)) {
            2
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        *count += 1;
        XACRO_TOKENS.check(*count).map_err(|excess| format!("it {excess}"))?;
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn number(token: &str) -> Option<Value> {
    match token.get(..2).map(str::to_ascii_lowercase).as_deref() {
        Some("0x") => Value::from_digits(&token[2..], 16),
        Some("0o") => Value::from_digits(&token[2..], 8),
        Some("0b") => Value::from_digits(&token[2..], 2),
        _ => Value::number(&token.replace('_', "")),
    }
}

/// What stands between brackets.
fn listed(mut items: Vec<Expression>) -> Expression {
    if matches!(items[..], [Expression::Comprehension { .. }]) { items.remove(0) } else { Expression::List(items) }
}

struct Parser<'a> {
    tokens: Vec<&'a str>,
    next: usize,
    count: &'a mut usize,
}

/// The rules run from the loosest binding to the tightest.
impl<'a> Parser<'a> {
    /// Empty at the end.
    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).copied().unwrap_or_default()
    }

    fn take_any(&mut self, options: &[&'static str]) -> Option<&'static str> {
        let found = options.iter().copied().find(|&option| option == self.peek());
        self.next += usize::from(found.is_some());
        found
    }

    fn take(&mut self, token: &'static str) -> bool {
        self.take_any(&[token]).is_some()
    }

    fn expect(&mut self, token: &'static str) -> Outcome<()> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        match self.peek() {
            "" => "it ends too soon".into(),
            token => format!("at `{token}` it is not Python, or uses a part of Python that is not supported"),
        }
    }

    fn name(&mut self) -> Outcome<String> {
        let name = self.peek();
        if name.is_empty() || !name.chars().all(is_word) || is_number(name) || KEYWORDS.contains(&name) {
            return Err(self.unexpected());
        }
        self.next += 1;
        Ok(name.into())
    }

    /// Items with commas between them, up to a token that is left unread.
    fn separated<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while self.peek() != end {
            items.push(item(self)?);
            if !self.take(",") {
                break;
            }
        }
        Ok(items)
    }

    /// One expression, or a tuple if there is a comma.
    fn sequence(&mut self, end: &str) -> Outcome<Expression> {
        let first = self.item()?;
        if !self.take(",") {
            return Ok(first);
        }
        Ok(Expression::Tuple([first].into_iter().chain(self.separated(end, Self::expression)?).collect()))
    }

    fn item(&mut self) -> Outcome<Expression> {
        let item = self.expression()?;
        self.comprehension(item)
    }

    /// The item itself, if no loop follows it.
    fn comprehension(&mut self, item: Expression) -> Outcome<Expression> {
        if !self.take("for") {
            return Ok(item);
        }
        let names = self.separated("in", Self::name)?;
        self.expect("in")?;
        let source = self.or()?.into();
        let condition = if self.take("if") { self.or()? } else { Expression::Constant(Value::Truth(true)) };
        Ok(Expression::Comprehension { item: item.into(), names, source, condition: condition.into() })
    }

    fn expression(&mut self) -> Outcome<Expression> {
        if self.take("lambda") {
            let parameters = self.separated(":", Self::name)?;
            self.expect(":")?;
            return Ok(Expression::Lambda(parameters.into(), self.expression()?.into()));
        }
        let then = self.or()?;
        if !self.take("if") {
            return Ok(then);
        }
        let condition = self.or()?.into();
        self.expect("else")?;
        Ok(Expression::Choice { condition, then: then.into(), otherwise: self.expression()?.into() })
    }

    fn chain(
        &mut self,
        operators: &[&'static str],
        operand: fn(&mut Self) -> Outcome<Expression>,
    ) -> Outcome<Expression> {
        let mut left = operand(self)?;
        while let Some(operator) = self.take_any(operators) {
            left = Expression::Binary(left.into(), operator, operand(self)?.into());
        }
        Ok(left)
    }

    fn or(&mut self) -> Outcome<Expression> {
        self.chain(&["or"], |parser| parser.chain(&["and"], Self::not))
    }

    fn not(&mut self) -> Outcome<Expression> {
        if self.take("not") {
            return Ok(Expression::Unary("not", self.not()?.into()));
        }
        let first = self.bits()?;
        let mut others = Vec::new();
        while let Some(operator) = self.take_any(COMPARISONS) {
            let operator = match operator {
                "not" => self.expect("in").map(|()| "not in")?,
                "is" if self.take("not") => "is not",
                _ => operator,
            };
            others.push((operator, self.bits()?));
        }
        Ok(if others.is_empty() { first } else { Expression::Comparisons(first.into(), others) })
    }

    fn bits(&mut self) -> Outcome<Expression> {
        self.chain(&["|"], |parser| parser.chain(&["^"], |parser| parser.chain(&["&"], Self::sum)))
    }

    fn sum(&mut self) -> Outcome<Expression> {
        self.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "//", "%"], Self::signed))
    }

    fn signed(&mut self) -> Outcome<Expression> {
        if let Some(sign) = self.take_any(&["+", "-"]) {
            return Ok(Expression::Unary(sign, self.signed()?.into()));
        }
        let base = self.suffixed()?;
        Ok(if self.take("**") { Expression::Binary(base.into(), "**", self.signed()?.into()) } else { base })
    }

    fn suffixed(&mut self) -> Outcome<Expression> {
        let mut owner = self.atom()?;
        while let Some(opening) = self.take_any(&[".", "(", "["]) {
            owner = match opening {
                "." => Expression::Member(owner.into(), self.name()?),
                "(" => {
                    let arguments = self.separated(")", Self::argument)?;
                    self.expect(")")?;
                    Expression::Call(owner.into(), arguments)
                }
                _ => self.subscript(owner.into())?,
            };
        }
        Ok(owner)
    }

    fn argument(&mut self) -> Outcome<(Option<String>, Expression)> {
        let keyword = (self.tokens.get(self.next + 1) == Some(&"=")).then(|| self.name()).transpose()?;
        self.next += usize::from(keyword.is_some());
        Ok((keyword, self.item()?))
    }

    fn subscript(&mut self, owner: Inner) -> Outcome<Expression> {
        let mut bounds = [(); 3].map(|()| Expression::Constant(Value::None));
        let mut colons = 0;
        loop {
            if ![":", "]"].contains(&self.peek()) {
                bounds[colons] = self.expression()?;
            }
            if colons == 2 || !self.take(":") {
                break;
            }
            colons += 1;
        }
        self.expect("]")?;
        Ok(match bounds {
            [index, ..] if colons == 0 => Expression::Index(owner, index.into()),
            bounds => Expression::Slice(owner, bounds.into()),
        })
    }

    /// A set or a table, after its opening brace.
    fn braces(&mut self) -> Outcome<Expression> {
        let entry = |parser: &mut Self| {
            let first = parser.expression()?;
            let is_pair = parser.take(":");
            let item = if is_pair { Expression::Tuple(vec![first, parser.expression()?]) } else { first };
            Ok((is_pair, parser.comprehension(item)?))
        };
        let (pairs, items): (Vec<bool>, Vec<Expression>) = self.separated("}", entry)?.into_iter().unzip();
        if pairs.contains(&true) && pairs.contains(&false) {
            return Err("braces hold either pairs or single items".into());
        }
        self.expect("}")?;
        let kind = Value::Function(if pairs.contains(&false) { "set" } else { "dict" });
        Ok(Expression::Call(Expression::Constant(kind).into(), vec![(None, listed(items))]))
    }

    fn atom(&mut self) -> Outcome<Expression> {
        if self.take("(") {
            let inside = if self.peek() == ")" { Expression::Tuple(Vec::new()) } else { self.sequence(")")? };
            return self.expect(")").map(|()| inside);
        }
        if self.take("[") {
            let items = self.separated("]", Self::item)?;
            return self.expect("]").map(|()| listed(items));
        }
        if self.take("{") {
            return self.braces();
        }
        if self.peek().ends_with(['\'', '"']) {
            self.next += 1;
            return strings::parse(self.tokens[self.next - 1], self.count);
        }
        let constant = match self.peek() {
            "None" => Value::None,
            "True" => Value::Truth(true),
            "False" => Value::Truth(false),
            token if is_number(token) => number(token).ok_or_else(|| self.unexpected())?,
            _ => return self.name().map(Expression::Name),
        };
        self.next += 1;
        Ok(Expression::Constant(constant))
    }
}
