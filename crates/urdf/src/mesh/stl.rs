//! STL, binary or text.

use super::{Drawing, in_line};
use crate::Error;
use nalgebra::Vector3;
use std::path::Path;

const HEADER: usize = 84;
const RECORD: usize = 50;

pub(super) fn read(bytes: &[u8], path: &Path, drawing: &mut Drawing) -> Result<(), Error> {
    let count = bytes.get(HEADER - 4..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count));
    let needed = HEADER as u64 + RECORD as u64 * u64::from(count.unwrap_or(0));
    // Many binary files start with "solid", as text ones do. Their length, or their zero bytes, tell them apart.
    if needed != bytes.len() as u64
        && let text = crate::text::decode(bytes)
        && !text.contains('\0')
        && text.split_whitespace().any(|word| word.eq_ignore_ascii_case("facet"))
    {
        return read_text(&text, path, drawing);
    }
    let Some(count) = count.filter(|_| needed <= bytes.len() as u64) else {
        let content = count.map_or("its header needs".into(), |count| format!("its {count} triangles need"));
        return Err(Error::new(path, None, format!("{content} {needed} bytes, but it has {}", bytes.len())));
    };
    let (records, rest) = bytes[HEADER..].split_at(count as usize * RECORD);
    if rest.len() >= RECORD && rest.iter().any(|&byte| byte != 0) {
        drawing.notes.insert("what follows the triangles that the header counts is ignored");
    }
    let triangles =
        drawing.surface(Default::default(), count as usize).map_err(|cause| Error::new(path, None, cause))?;
    triangles.extend(records.as_chunks::<RECORD>().0.iter().map(|record| {
        let numbers = record.as_chunks().0;
        [3, 6, 9].map(|first| Vector3::from_fn(|axis, _| f64::from(f32::from_le_bytes(numbers[first + axis]))).into())
    }));
    Ok(())
}

fn read_text(text: &str, path: &Path, drawing: &mut Drawing) -> Result<(), Error> {
    let mut corners = Vec::new();
    let mut ended = false;
    for (index, line) in text.lines().enumerate() {
        let fail = |cause: &str| in_line(path, index, line, cause);
        let mut words = line.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                let mut number = || words.next()?.parse().ok().filter(|number: &f64| number.is_finite());
                let (Some(x), Some(y), Some(z), false) =
                    (number(), number(), number(), words.peek().is_some_and(|word| word.parse::<f64>().is_ok()))
                else {
                    return Err(fail("a vertex needs 3 finite numbers"));
                };
                corners.push(Vector3::new(x, y, z).into());
                ended = false;
            } else if is("endloop") {
                if corners.len() < 3 {
                    return Err(fail("a facet needs 3 vertices"));
                }
                drawing.face(&corners, Default::default()).map_err(|cause| fail(&cause))?;
                corners.clear();
            } else if is("endfacet") && !corners.is_empty() {
                return Err(fail("`endloop` is missing"));
            } else if is("endsolid")
                || (is("end") && words.peek().is_some_and(|word| word.eq_ignore_ascii_case("solid")))
            {
                ended = corners.is_empty();
            }
            if is("solid") || is("endsolid") {
                // Its name may be any words.
                while words.next_if(|word| !word.eq_ignore_ascii_case("facet")).is_some() {}
            }
        }
    }
    if ended {
        Ok(())
    } else {
        Err(Error::new(path, Some(text.lines().count()), "it is cut short, with no `endsolid`"))
    }
}
