//! The part of Python that robot files use. Whatever lies outside it is an error, never another value.

mod format;
mod functions;
mod methods;
mod operators;
mod order;
mod syntax;
mod value;

pub(super) use format::fill;
pub(super) use functions::{call, global, member};
pub(super) use methods::call_method;
pub(super) use operators::{binary, index, slice, unary};
pub(super) use order::{Keyed, extreme, sorted};
pub(super) use syntax::parse;
pub(super) use syntax::strings::end_of_expression;
pub(super) use value::{Expression, Value};

/// A value, or why there is none.
pub(super) type Outcome<T = Value> = Result<T, String>;

/// Comes before a list or a string of this length is made.
fn check_length(length: usize) -> Outcome<()> {
    stiction_input::limits::XACRO_ITEMS.check(length).map_err(|excess| format!("the result {excess}"))
}
