//! The flags that answer the libraries' messages, which name none since Python and Rust show them too.

const HINTS: &[(&str, &str)] = &[
    ("a package path adds", "give one with --package-path DIR"),
    ("has no default, and was given no value", "give it with --arg NAME=VALUE"),
    ("the override robot.", "give it with --set"),
    ("is fixed at z =", "--floating frees it"),
];

pub(crate) fn with_hint(message: &str) -> String {
    let hint = HINTS.iter().find(|(phrase, _)| message.contains(phrase));
    hint.map_or_else(|| message.into(), |(_, hint)| format!("{message} ({hint})"))
}
