//! Arithmetic in strings: `+ - * / % ^ < >`, brackets, a few functions, and dotted names.

use crate::limits::{MAX_EXPRESSION_BYTES, MAX_EXPRESSION_NESTING, MAX_TERMS};
use std::f64::consts::PI;

type Function = fn(&[f64]) -> f64;

/// Name, number of arguments (none: one or more), and meaning.
const FUNCTIONS: &[(&str, Option<usize>, Function)] = &[
    ("abs", Some(1), |x| x[0].abs()),
    ("sqrt", Some(1), |x| x[0].sqrt()),
    ("floor", Some(1), |x| x[0].floor()),
    ("ceil", Some(1), |x| x[0].ceil()),
    ("sin", Some(1), |x| x[0].sin()),
    ("cos", Some(1), |x| x[0].cos()),
    ("tan", Some(1), |x| x[0].tan()),
    ("atan2", Some(2), |x| x[0].atan2(x[1])),
    ("radians", Some(1), |x| x[0].to_radians()),
    ("degrees", Some(1), |x| x[0].to_degrees()),
    ("min", None, |x| x.iter().copied().fold(f64::INFINITY, f64::min)),
    ("max", None, |x| x.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
    ("norm", None, |x| x.iter().map(|x| x * x).sum::<f64>().sqrt()),
];

/// A formula over variables of the type `V`.
#[derive(Clone, Debug)]
pub(crate) enum Expression<V> {
    Number(f64),
    Variable(V),
    Call(Function, Vec<Self>),
    /// The value that a formula had at one moment.
    Held(Box<Self>, Held),
}

/// What `at(time, x)` or `start(x)` remembers.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    /// In seconds; none for the first evaluation.
    pub time: Option<f64>,
    pub value: Option<f64>,
}

/// What names mean where an expression stands.
pub(crate) trait Names<V> {
    fn variable(&self, name: &str) -> Result<Expression<V>, String>;
    /// A number from 0 to 1, for `random(from, to)`.
    fn draw(&self) -> f64;
    /// The names of an item's copies, for `sum(item, x)`.
    fn copies(&self, _item: &str) -> Result<Vec<String>, String> {
        Err("only a check can take a sum".into())
    }
}

impl<V> Expression<V> {
    pub fn parse(text: &str, names: &impl Names<V>) -> Result<Self, String> {
        if text.len() > MAX_EXPRESSION_BYTES {
            return Err(format!("an expression has at most {MAX_EXPRESSION_BYTES} characters, not {}", text.len()));
        }
        let mut parser = Parser { rest: text.trim_start(), names, depth: 0, summed: 0, subject: None };
        let parsed = parser
            .comparison()
            .and_then(|whole| if parser.rest.is_empty() { Ok(whole) } else { Err(parser.unexpected()) });
        parsed.map_err(|cause| format!("in \"{text}\": {cause}"))
    }

    pub fn evaluate(&mut self, value: &impl Fn(&V) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(variable) => value(variable),
            Self::Call(function, arguments) => {
                function(&arguments.iter_mut().map(|argument| argument.evaluate(value)).collect::<Vec<_>>())
            }
            Self::Held(inner, Held { time: None, value: held }) => *held.get_or_insert_with(|| inner.evaluate(value)),
            Self::Held(_, held) => held.value.unwrap_or(f64::NAN),
        }
    }

    /// Visits each `at` and `start` with its formula, the inner ones first.
    pub fn for_each_held(&mut self, visit: &mut impl FnMut(&mut Self, &mut Held)) {
        match self {
            Self::Number(_) | Self::Variable(_) => {}
            Self::Call(_, arguments) => arguments.iter_mut().for_each(|argument| argument.for_each_held(visit)),
            Self::Held(inner, held) => {
                inner.for_each_held(visit);
                visit(inner, held);
            }
        }
    }

    pub fn for_each_variable(&mut self, visit: &mut impl FnMut(&mut V)) {
        match self {
            Self::Number(_) => {}
            Self::Variable(variable) => visit(variable),
            Self::Call(_, arguments) => arguments.iter_mut().for_each(|argument| argument.for_each_variable(visit)),
            Self::Held(inner, _) => inner.for_each_variable(visit),
        }
    }

    /// How many numbers and names it has.
    pub fn terms(&self) -> usize {
        match self {
            Self::Number(_) | Self::Variable(_) => 1,
            Self::Call(_, arguments) => arguments.iter().map(Self::terms).sum(),
            Self::Held(inner, _) => inner.terms(),
        }
    }

    fn held(self, time: Option<f64>) -> Self {
        Self::Held(Box::new(self), Held { time, value: None })
    }

    pub fn is_constant(&self) -> bool {
        match self {
            Self::Number(_) => true,
            Self::Variable(_) => false,
            Self::Call(_, arguments) => arguments.iter().all(Self::is_constant),
            Self::Held(inner, _) => inner.is_constant(),
        }
    }
}

pub(crate) fn check_terms(count: usize) -> Result<(), String> {
    if count > MAX_TERMS {
        return Err(format!("with each copy's, that makes {count} terms in the checks, and the limit is {MAX_TERMS}"));
    }
    Ok(())
}

struct Parser<'a, N> {
    rest: &'a str,
    names: &'a N,
    depth: usize,
    /// The terms in its sums so far.
    summed: usize,
    /// What `it` stands for, inside a sum.
    subject: Option<String>,
}

type Parsed<V> = Result<Expression<V>, String>;

impl<'a, N> Parser<'a, N> {
    fn unexpected(&self) -> String {
        if self.rest.is_empty() { "it ends too soon".into() } else { format!("cannot read on from \"{}\"", self.rest) }
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn chain<V>(&mut self, operators: &[(char, Function)], operand: fn(&mut Self) -> Parsed<V>) -> Parsed<V> {
        let mut left = operand(self)?;
        while let Some(&(_, function)) = operators.iter().find(|(symbol, _)| self.eat(*symbol)) {
            left = Expression::Call(function, vec![left, operand(self)?]);
        }
        Ok(left)
    }

    /// A comparison is 1 if it holds, and otherwise 0.
    fn comparison<V>(&mut self) -> Parsed<V>
    where
        N: Names<V>,
    {
        self.chain(&[('<', |x| f64::from(x[0] < x[1])), ('>', |x| f64::from(x[0] > x[1]))], Self::terms)
    }

    fn terms<V>(&mut self) -> Parsed<V>
    where
        N: Names<V>,
    {
        self.chain(&[('+', |x| x[0] + x[1]), ('-', |x| x[0] - x[1])], |parser| {
            parser.chain(
                &[('*', |x| x[0] * x[1]), ('/', |x| x[0] / x[1]), ('%', |x| x[0].rem_euclid(x[1]))],
                Self::signed,
            )
        })
    }

    fn signed<V>(&mut self) -> Parsed<V>
    where
        N: Names<V>,
    {
        self.depth += 1;
        if self.depth > MAX_EXPRESSION_NESTING {
            return Err(format!("it is nested more than {MAX_EXPRESSION_NESTING} deep"));
        }
        let result = if self.eat('-') {
            Expression::Call(|x| -x[0], vec![self.signed()?])
        } else {
            let base = self.atom()?;
            if self.eat('^') { Expression::Call(|x| x[0].powf(x[1]), vec![base, self.signed()?]) } else { base }
        };
        self.depth -= 1;
        Ok(result)
    }

    fn atom<V>(&mut self) -> Parsed<V>
    where
        N: Names<V>,
    {
        if self.eat('(') {
            let inner = self.comparison()?;
            return if self.eat(')') { Ok(inner) } else { Err(self.unexpected()) };
        }
        if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            let ends = |&(at, next): &(usize, char)| {
                !(next.is_ascii_digit()
                    || ".eE".contains(next)
                    || ("+-".contains(next) && self.rest[..at].ends_with(['e', 'E'])))
            };
            let word = self.take(self.rest.char_indices().find(ends).map_or(self.rest.len(), |end| end.0));
            return word.parse().map(Expression::Number).map_err(|_| format!("\"{word}\" is not a number"));
        }
        let name = self.name();
        match name.as_str() {
            "" => Err(self.unexpected()),
            "sum" if self.eat('(') => self.sum(),
            _ if self.eat('(') => self.call(&name),
            "pi" => Ok(Expression::Number(PI)),
            _ => match self.subject.as_ref().zip(name.strip_prefix("it.")) {
                Some((subject, measure)) => self.names.variable(&format!("{subject}.{measure}")),
                None => self.names.variable(&name),
            },
        }
    }

    /// Single quotes let a name hold any other character.
    fn name(&mut self) -> String {
        let mut quoted = false;
        let ends = |next: char| {
            quoted ^= next == '\'';
            !(quoted || next.is_alphanumeric() || "_.'".contains(next))
        };
        self.take(self.rest.find(ends).unwrap_or(self.rest.len())).replace('\'', "")
    }

    /// `sum(item, x)`, whose x is read once for each copy.
    fn sum<V>(&mut self) -> Parsed<V>
    where
        N: Names<V>,
    {
        let item = self.name();
        if self.subject.is_some() {
            return Err("a sum cannot hold another".into());
        } else if !self.eat(',') {
            return Err("sum takes an item's name and a formula, as in sum(ball, it.z)".into());
        }
        let formula = self.rest;
        let mut terms = Vec::new();
        let copies = self.names.copies(&item)?;
        let count = copies.len();
        for copy in copies {
            (self.rest, self.subject) = (formula, Some(copy));
            terms.push(self.comparison()?);
            if let [first] = &terms[..] {
                self.summed += first.terms() * count;
                check_terms(self.summed)?;
            }
        }
        self.subject = None;
        if self.eat(')') { Ok(Expression::Call(|x| x.iter().sum(), terms)) } else { Err(self.unexpected()) }
    }

    fn call<V>(&mut self, name: &str) -> Parsed<V>
    where
        N: Names<V>,
    {
        let mut arguments = vec![self.comparison()?];
        while self.eat(',') {
            arguments.push(self.comparison()?);
        }
        if !self.eat(')') {
            return Err(self.unexpected());
        }
        let given = arguments.len();
        let takes = |count: usize| {
            if count == given { Ok(()) } else { Err(format!("{name} takes {count} arguments, not {given}")) }
        };
        match (name, FUNCTIONS.iter().find(|function| function.0 == name)) {
            (_, Some(&(_, count, function))) => {
                takes(count.unwrap_or(given)).map(|()| Expression::Call(function, arguments))
            }
            ("start", _) => takes(1).map(|()| arguments.remove(0).held(None)),
            ("at", _) => {
                takes(2)?;
                let time = arguments[0].evaluate(&|_| f64::NAN);
                if !(arguments[0].is_constant() && time >= 0.0) {
                    return Err("at takes a fixed time, of zero or more".into());
                }
                Ok(arguments.remove(1).held(Some(time)))
            }
            ("random", _) => {
                arguments.push(Expression::Number(self.names.draw()));
                takes(2).map(|()| Expression::Call(|x| x[0] + (x[1] - x[0]) * x[2], arguments))
            }
            _ => Err(stiction::Error::unknown(
                "function",
                name,
                FUNCTIONS.iter().map(|function| function.0).chain(["random", "start", "at", "sum"]),
            )
            .to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Lengths;

    impl Names<usize> for Lengths {
        fn variable(&self, name: &str) -> Parsed<usize> {
            Ok(Expression::Variable(name.len()))
        }

        fn draw(&self) -> f64 {
            0.25
        }
    }

    #[test]
    fn operators_bind_as_in_mathematics() {
        for (text, expected) in [
            ("1 + 2 * 3 - 4 / 8", 6.5),
            ("-2^2 + 2^-1", -3.5),
            ("2^3^2 - 8 - 4", 500.0),
            ("(1e-3 + 1.5E+1) * -7 % 3", (-105.007_f64).rem_euclid(3.0)),
            ("norm(3, 4) + max(1, abc, 2) + 'a-b'.c", 13.0),
            ("(1 + 1 < 3) + 2 * (2 > 3) + max(0, 3 > 2)", 2.0),
            ("random(10, 14) + sin(radians(90))", 12.0),
        ] {
            let value = Expression::parse(text, &Lengths).unwrap().evaluate(&|&length| length as f64);
            assert!((value - expected).abs() < 1e-12, "{text}: {value}");
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "",
            "1 +",
            "(1",
            "1 2",
            "sin(1, 2)",
            "sine(1)",
            "1..2",
            "2 $ 3",
            "sum(a, 1)",
            "at(a, 1)",
            "at(-1, a)",
            &"(".repeat(500),
            &"1+".repeat(5000),
        ] {
            assert!(Expression::parse(text, &Lengths).is_err(), "{text}");
        }
    }
}
