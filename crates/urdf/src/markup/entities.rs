//! An XML file's `<!DOCTYPE>`. Its entities are expanded before all else, so that they cannot hide anything from the limits.

use super::Fault;
use std::borrow::Cow;
use std::collections::HashMap;
use stiction_input::limits::{NESTING, XML_ENTITY_BYTES};

/// The text of each, or none if that is in another file.
type Entities<'a> = HashMap<&'a str, Option<&'a str>>;

/// The text without its document type, and with every line left where it was.
pub(crate) fn expand(text: &str) -> Result<Cow<'_, str>, Fault> {
    let Some(start) = document_type(text) else { return Ok(text.into()) };
    let unclosed = || Fault::at(text, start, "not valid XML: this <!DOCTYPE is never closed");
    let (entities, rest) = declarations(&text[start + 1..]).ok_or_else(unclosed)?;
    let mut expander = Expander { entities, text: text[..start].into(), spent: 0 };
    let mut offset = text.len() - rest.len();
    expander.text.extend(text[start..offset].matches('\n'));
    for line in rest.split_inclusive('\n') {
        expander.write(line, 0).map_err(|cause| Fault::at(text, offset, cause))?;
        offset += line.len();
    }
    Ok(expander.text.into())
}

/// Where it starts, if it comes before the first element.
fn document_type(text: &str) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find('<')?..];
        if rest.starts_with("<!DOCTYPE") {
            return Some(text.len() - rest.len());
        } else if crate::markup::opens_element(rest) {
            return None;
        }
        rest = if let Some(comment) = rest.strip_prefix("<!--") { comment.split_once("-->")?.1 } else { &rest[1..] };
    }
}

/// The entities of a document type that is open, and the text after its end.
fn declarations(mut rest: &str) -> Option<(Entities<'_>, &str)> {
    let mut entities = Entities::new();
    let mut depth = 1;
    while depth > 0 {
        let (mark, after) = rest[rest.find(['<', '>', '"', '\''])?..].split_at(1);
        rest = after;
        match mark {
            "<" if let Some(comment) = rest.strip_prefix("!--") => rest = comment.split_once("-->")?.1,
            "<" => {
                depth += 1;
                if let Some(declaration) = rest.strip_prefix("!ENTITY") {
                    let (name, definition) = declaration.trim_start().split_once(char::is_whitespace)?;
                    rest = definition.trim_start();
                    let quoted = |quote| Some(rest.strip_prefix(quote)?.split_once(quote)?.0);
                    entities.entry(name).or_insert_with(|| quoted('"').or_else(|| quoted('\'')));
                }
            }
            ">" => depth -= 1,
            quote => rest = rest.split_once(quote)?.1,
        }
    }
    Some((entities, rest))
}

/// The name in the text after an `&`, if a `;` ends it.
pub(crate) fn reference(text: &str) -> Option<&str> {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"#_-.".contains(letter))?;
    text[end..].starts_with(';').then(|| &text[..end])
}

struct Expander<'a> {
    entities: Entities<'a>,
    text: String,
    /// The bytes of all entities so far, as often as each was used.
    spent: usize,
}

impl Expander<'_> {
    fn write(&mut self, mut rest: &str, depth: usize) -> Result<(), String> {
        while let Some((before, after)) = rest.split_once('&') {
            self.text += before;
            rest = after;
            let Some((&name, &value)) = reference(rest).and_then(|name| self.entities.get_key_value(name)) else {
                self.text.push('&');
                continue;
            };
            let value = value.ok_or_else(|| format!("&{name}; is in another file, and such entities are not read"))?;
            self.spent += value.len();
            let within = XML_ENTITY_BYTES.check(self.spent).and_then(|()| NESTING.check(depth + 1));
            within.map_err(|excess| format!("&{name}; {excess}"))?;
            let value = value.replace('\n', " ");
            // Plain text may be going into an attribute.
            let value = if value.contains('<') { value } else { value.replace('"', "&quot;").replace('\'', "&apos;") };
            self.write(&value, depth + 1)?;
            rest = &rest[name.len() + 1..];
        }
        self.text += rest;
        Ok(())
    }
}
