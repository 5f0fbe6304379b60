//! The values of `${…}` and `$(…)`.

use super::python::{self, Expression, Value};
use super::scopes::Meaning;
use super::work::LOOKUP;
use super::{Expander, portable};
use crate::Error;
use crate::error::{excerpt, suggestion};
use crate::warnings::Subject;
use stiction_input::limits::XACRO_ITEMS;

impl Expander<'_> {
    /// A text that is one expression and nothing else keeps that one's type.
    pub(super) fn substitute(&mut self, text: &str, scope: usize) -> Result<Value, Error> {
        let mut parts = Vec::new();
        let mut rest = text;
        self.scan(text.len())?;
        while let Some(start) = rest.as_bytes().array_windows().position(|pair| matches!(pair, b"${" | b"$(")) {
            let before = &rest[..start];
            let opening = &rest[start + 1..start + 2];
            let after = &rest[start + 2..];
            parts.extend((start > 0).then(|| Value::text(before)));
            // `$${` stands for `${`.
            if before.ends_with('$') {
                parts.push(Value::text(opening));
                rest = after;
                continue;
            }
            let mut depth = 1;
            let closes = |letter| {
                depth += i32::from(letter == '(') - i32::from(letter == ')');
                if opening == "{" { letter == '}' } else { depth == 0 }
            };
            // ROS stops at the first `}`. That is the same place wherever it makes a whole expression.
            let end = (opening == "{").then(|| python::end_of_expression(after, b"}")).flatten();
            self.scan(if opening == "{" && end.is_none() { after.len() } else { 0 })?;
            let unclosed = || self.error(format!("\"{text}\": a `${opening}` is never closed"));
            let end = end.or_else(|| after.find(closes)).ok_or_else(unclosed)?;
            let inside = &after[..end];
            let after = &after[end + 1..];
            let inside = self.deeper(|this| this.string(inside, scope))?;
            parts.push(if opening == "{" { self.python(&inside, scope)? } else { self.command(&inside, scope)? });
            rest = after;
        }
        if let ([only], "") = (&parts[..], rest) {
            return Ok(only.clone());
        }
        self.weigh(&parts)?;
        let joined = parts.iter().map(Value::to_string).collect::<String>() + rest;
        if joined.len() > text.len() {
            XACRO_ITEMS.check(joined.len()).map_err(|excess| self.error(format!("\"{text}\" {excess}")))?;
        }
        Ok(Value::text(joined))
    }

    pub(super) fn string(&mut self, text: &str, scope: usize) -> Result<String, Error> {
        let value = self.substitute(text, scope)?;
        self.print(&value)
    }

    fn print(&mut self, value: &Value) -> Result<String, Error> {
        if let Value::Text(text) = value {
            self.scan(text.len())?
        } else {
            self.weigh([value])?
        }
        Ok(value.to_string())
    }

    pub(super) fn condition(&mut self, text: &str, scope: usize) -> Result<bool, Error> {
        match self.substitute(text, scope)? {
            Value::Text(word) => match Value::text(&word).literal() {
                Value::Text(_) => Err(self.error(format!("\"{text}\" is '{word}', which is neither true nor false"))),
                value => Ok(value.is_true()),
            },
            value => Ok(value.is_true()),
        }
    }

    fn command(&mut self, text: &str, scope: usize) -> Result<Value, Error> {
        let disk = self.resolver.disk.clone();
        let variable = |name: &str| {
            disk.ask("variable", name, || std::env::var_os(name).into_iter().collect()).pop()?.into_string().ok()
        };
        let result = match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["arg", name] => self.argument(name)?,
            // An absent package is an error only if a file is needed from it: many just configure a driver.
            ["find" | "find-pkg-share", name] => {
                self.spend(LOOKUP / 4)?;
                self.resolver.package(name).map_or_else(|| format!("package://{name}"), |folder| portable(&folder))
            }
            ["env", name] => variable(name).ok_or_else(|| self.error(format!("$({text}): the variable is not set")))?,
            ["optenv", name, ref default @ ..] => variable(name).unwrap_or_else(|| default.join(" ")),
            ["cwd"] => portable(&disk.find("working folder", "", || std::env::current_dir().ok()).unwrap_or_default()),
            ["dirname"] => portable(self.beside("any").parent().unwrap_or(".".as_ref())),
            ["eval", ..] => {
                let scope = self.open_scope(scope)?;
                self.spend(self.arguments.iter().map(|(name, text)| 16 + (name.len() + text.len()) / 4).sum())?;
                let truths = ["true", "false"].map(|word| (word, word));
                for (name, text) in self.arguments.iter().map(|(name, text)| (&**name, &**text)).chain(truths) {
                    self.scopes.define(scope, name, Meaning::Value(Value::text(text).literal()));
                }
                let value = self.python(&text.trim_start()["eval".len()..], scope)?;
                self.print(&value)?
            }
            _ => return Err(self.error(format!("$({text}) is not a substitution that xacro has"))),
        };
        self.scan(result.len())?;
        Ok(Value::text(result))
    }

    fn argument(&mut self, name: &str) -> Result<String, Error> {
        self.known_arguments.insert(name.into());
        let missing = || self.error(format!("the argument \"{name}\" has no default, and was given no value"));
        self.arguments.get(name).cloned().ok_or_else(missing)
    }

    pub(super) fn python(&mut self, text: &str, scope: usize) -> Result<Value, Error> {
        self.spend(text.len())?;
        let outer = self.expression.replace(text.into());
        let value = self.evaluate(&self.checked(python::parse(text))?, scope)?;
        self.expression = outer;
        Ok(value)
    }

    pub(super) fn checked<T>(&self, outcome: python::Outcome<T>) -> Result<T, Error> {
        outcome.map_err(|cause| self.error(cause))
    }

    pub(super) fn value_of(&mut self, name: &str, scope: usize) -> Result<Value, Error> {
        let (holder, text, place) = match self.scopes.find(scope, name) {
            Some((_, Meaning::Value(value))) => return self.found(value),
            Some((holder, Meaning::Lazy(text, place))) => (holder, text, place),
            _ => {
                let hint = || suggestion(name, self.scopes.names(scope));
                return python::global(name).ok_or_else(|| self.error(format!("`{name}` is not defined{}", hint())));
            }
        };
        if let Some(start) = self.pending.iter().position(|entry| entry.0 == holder && entry.1 == name) {
            let circle: String = self.pending[start..].iter().map(|entry| format!("{} -> ", entry.1)).collect();
            return Err(self.error(format!("a property is defined by itself: {circle}{name}")));
        }
        self.pending.push((holder, name.into()));
        let outer = (std::mem::replace(&mut self.place, place), self.expression.take());
        let value = self.substitute(&text, holder)?.literal();
        (self.place, self.expression) = outer;
        self.pending.pop();
        self.scopes.define(holder, name, Meaning::Value(value.clone()));
        Ok(value)
    }

    fn evaluate(&mut self, expression: &Expression, scope: usize) -> Result<Value, Error> {
        self.deeper(|this| this.reduce(expression, scope))
    }

    fn each(&mut self, expressions: &[Expression], scope: usize) -> Result<Vec<Value>, Error> {
        expressions.iter().map(|expression| self.evaluate(expression, scope)).collect()
    }

    fn binary(&mut self, left: &Value, operator: &str, right: &Value) -> Result<Value, Error> {
        // A table of settings can be large, and a key is found without going through it.
        let is_lookup = matches!((operator, right), ("in" | "not in", Value::Table(_) | Value::Set(_)));
        self.weigh([left].into_iter().chain((!is_lookup).then_some(right)))?;
        self.weighed(self.checked(python::binary(left, operator, right))?)
    }

    fn reduce(&mut self, expression: &Expression, scope: usize) -> Result<Value, Error> {
        let outcome = match expression {
            Expression::Constant(value) => Ok(self.found(value.clone())?),
            Expression::Name(name) => Ok(self.value_of(name, scope)?),
            Expression::List(items) => Ok(Value::list(self.each(items, scope)?)),
            Expression::Tuple(items) => Ok(Value::Tuple(self.each(items, scope)?.into())),
            Expression::Joined(pieces) => {
                let mut text = String::new();
                for piece in pieces {
                    let value = self.evaluate(piece, scope)?;
                    text += &self.print(&value)?;
                    XACRO_ITEMS.check(text.len()).map_err(|excess| self.error(format!("the result {excess}")))?;
                }
                Ok(self.weighed(Value::text(text))?)
            }
            Expression::Unary(operator, operand) => python::unary(operator, &self.evaluate(operand, scope)?),
            Expression::Binary(left, operator @ ("and" | "or"), right) => match self.evaluate(left, scope)? {
                left if left.is_true() == (*operator == "or") => Ok(left),
                _ => Ok(self.evaluate(right, scope)?),
            },
            Expression::Binary(left, operator, right) => {
                let (left, right) = (self.evaluate(left, scope)?, self.evaluate(right, scope)?);
                Ok(self.binary(&left, operator, &right)?)
            }
            Expression::Comparisons(first, others) => {
                let mut left = self.evaluate(first, scope)?;
                for (operator, right) in others {
                    let right = self.evaluate(right, scope)?;
                    if !self.binary(&left, operator, &right)?.is_true() {
                        return Ok(Value::Truth(false));
                    }
                    left = right;
                }
                Ok(Value::Truth(true))
            }
            Expression::Choice { condition, then, otherwise } => {
                let chosen = if self.evaluate(condition, scope)?.is_true() { then } else { otherwise };
                Ok(self.evaluate(chosen, scope)?)
            }
            Expression::Member(owner, name) => {
                let owner = self.evaluate(owner, scope)?;
                Ok(self.member(&owner, name)?)
            }
            Expression::Index(owner, key) => match (self.evaluate(owner, scope)?, self.evaluate(key, scope)?) {
                (Value::Namespace(inner), name) => {
                    Ok(self.print(&name).and_then(|name| self.value_of(&name, inner))?)
                }
                (owner, key) => {
                    self.weigh([&key].into_iter().chain(matches!(owner, Value::Text(_)).then_some(&owner)))?;
                    let item = self.checked(python::index(&owner, &key))?;
                    Ok(self.found(item)?)
                }
            },
            Expression::Slice(owner, bounds) => {
                let owner = self.evaluate(owner, scope)?;
                let bounds = self.each(&bounds[..], scope)?;
                self.weigh([&owner].into_iter().chain(&bounds))?;
                python::slice(&owner, std::array::from_fn(|index| bounds[index].clone()))
            }
            Expression::Call(function, arguments) => Ok(self.call(function, arguments, scope)?),
            Expression::Lambda(parameters, body) => {
                // It keeps its expression in memory.
                self.spend(8 * self.expression.as_ref().map_or(0, |text| text.len()))?;
                Ok(Value::Lambda(parameters.clone(), body.clone(), scope))
            }
            Expression::Comprehension { item, names, source, condition } => {
                let source = self.evaluate(source, scope)?;
                let mut items = Vec::new();
                self.weigh([&source])?;
                for value in self.checked(source.items())? {
                    let values = if names.len() == 1 { vec![value] } else { self.checked(value.items())? };
                    let inner = self.bind(names, values, scope)?;
                    if self.evaluate(condition, inner)?.is_true() {
                        items.push(self.evaluate(item, inner)?);
                    }
                }
                Ok(Value::list(items))
            }
        };
        let value = self.checked(outcome)?;
        let is_new =
            matches!(expression, Expression::List(_) | Expression::Tuple(_) | Expression::Comprehension { .. });
        if is_new { self.weighed(value) } else { Ok(value) }
    }

    /// A value that was looked up. A text is paid for, since it may be read as a number next.
    fn found(&mut self, value: Value) -> Result<Value, Error> {
        if let Value::Text(text) = &value {
            self.scan(text.len())?;
        }
        Ok(value)
    }

    fn bind(&mut self, names: &[String], values: Vec<Value>, scope: usize) -> Result<usize, Error> {
        if names.len() != values.len() {
            return Err(self.error(format!("there are {} values for {} names", values.len(), names.len())));
        }
        let inner = self.open_scope(scope)?;
        self.spend(names.iter().map(|name| 8 + name.len() / 4).sum())?;
        names.iter().zip(values).for_each(|(name, value)| self.scopes.define(inner, name, Meaning::Value(value)));
        Ok(inner)
    }

    fn member(&mut self, owner: &Value, name: &str) -> Result<Value, Error> {
        match owner {
            Value::Namespace(scope) => self.value_of(name, *scope),
            Value::Module => python::member(name).ok_or_else(|| self.error(format!("`{name}` is not supported"))),
            Value::Table(_) => self.found(self.checked(python::index(owner, &Value::text(name)))?),
            _ => Err(self.error(format!("{} has no `{name}`", owner.quoted()))),
        }
    }

    fn call(
        &mut self,
        function: &Expression,
        arguments: &[(Option<String>, Expression)],
        scope: usize,
    ) -> Result<Value, Error> {
        let (callee, method) = match function {
            Expression::Member(owner, name) => match self.evaluate(owner, scope)? {
                owner @ (Value::Module | Value::Namespace(_)) => (self.member(&owner, name)?, None),
                owner => (owner, Some(name)),
            },
            _ => (self.evaluate(function, scope)?, None),
        };
        let (mut values, mut named) = (Vec::new(), Vec::new());
        for (keyword, argument) in arguments {
            let value = self.evaluate(argument, scope)?;
            match keyword {
                Some(keyword) => named.push((Value::text(keyword), value)),
                None => values.push(value),
            }
        }
        match (&callee, method, named.first()) {
            (Value::Function("message" | "print_location"), ..) => Ok(Value::text("")),
            (Value::Function(name @ ("sorted" | "min" | "max")), None, _) => self.order(name, values, &named),
            (Value::Text(template), Some(name), _) if name == "format" => {
                // Each field may look through every keyword, and print any value.
                let arguments = || values.iter().chain(named.iter().flat_map(|entry| [&entry.0, &entry.1]));
                self.weigh([&callee])?;
                template.matches('{').try_for_each(|_| self.weigh(arguments()))?;
                self.weighed(self.checked(python::fill(template, &values, &named))?)
            }
            (Value::List(items), Some(name), _) if name == "sort" && values.is_empty() => {
                let sorted = self.order(name, vec![callee.clone()], &named)?;
                items.replace(self.checked(sorted.items())?);
                Ok(Value::None)
            }
            (Value::Function("warning" | "error"), ..) | (_, None, None) => self.apply(&callee, values),
            (_, Some(name), None) => {
                let is_lookup = matches!((&callee, name.as_str()), (Value::Table(_), "get"));
                let is_on_an_end = matches!((&callee, name.as_str()), (Value::List(_), "append" | "extend" | "pop"));
                self.weigh(values.iter().chain((!is_lookup && !is_on_an_end).then_some(&callee)))?;
                self.scan(callee.length().unwrap_or(0) * usize::from(name == "pop"))?;
                let result = self.checked(python::call_method(&callee, name, &values))?;
                if is_lookup { self.found(result) } else { self.weighed(result) }
            }
            (Value::Function("dict"), None, _) => {
                self.weigh(values.iter().chain(named.iter().map(|entry| &entry.1)))?;
                let given = self.checked(python::call("dict", &values).and_then(|table| table.entries()))?;
                self.weighed(self.checked(Value::table(given.into_iter().chain(named)))?)
            }
            (.., Some((keyword, _))) => Err(self.error(format!("the keyword `{keyword}` is not supported"))),
        }
    }

    pub(super) fn apply(&mut self, function: &Value, values: Vec<Value>) -> Result<Value, Error> {
        if let Value::Function(name) = function
            && (*name != "len" || matches!(values[..], [Value::Text(_)]))
        {
            self.weigh(&values)?;
        }
        let words = || values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
        match (function, &values[..]) {
            (Value::Lambda(parameters, body, scope), _) => {
                let inner = self.bind(parameters, values, *scope)?;
                self.evaluate(body, inner)
            }
            (Value::Function(name @ ("map" | "filter")), [function, items]) => {
                let mut results = Vec::new();
                for item in self.checked(items.items())? {
                    let result = self.deeper(|this| this.apply(function, vec![item.clone()]))?;
                    results.extend(if *name == "map" { Some(result) } else { result.is_true().then_some(item) });
                }
                self.weighed(Value::list(results))
            }
            (Value::Function(name @ ("sorted" | "min" | "max")), _) => self.order(name, values, &[]),
            (Value::Function("load_yaml"), [Value::Text(name)]) => {
                let path = self.find_file(name)?;
                let outer = (self.place.clone(), self.expression.take());
                let value = self.read_yaml(&path)?;
                (self.place, self.expression) = outer;
                Ok(value)
            }
            (Value::Function("abs_filename"), [Value::Text(name)]) => Ok(Value::text(portable(&self.beside(name)))),
            (Value::Function("arg"), [Value::Text(name)]) => {
                self.argument(name).and_then(|text| self.found(Value::text(text)))
            }
            (Value::Function("warning" | "error"), _) => {
                self.warnings.add(&self.place, Subject::File, format!("the file says: {}", excerpt(&words())));
                Ok(Value::text(""))
            }
            (Value::Function("fatal"), _) => Err(self.place.error(format!("the file says: {}", excerpt(&words())))),
            (Value::Function(name), _) => self.weighed(self.checked(python::call(name, &values))?),
            _ => Err(self.error(format!("{} is not a function", function.quoted()))),
        }
    }
}
