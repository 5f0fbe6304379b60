//! `<pair>` and `<exclude>`.

use super::{Reader, geom};
use crate::Error;
use crate::file::{Document, Element};

/// Two geoms that meet whatever their masks say.
#[derive(Debug)]
pub(crate) struct Pair {
    pub geoms: [usize; 2],
    /// Sliding, torsional and rolling; zero where its `condim` has none.
    pub friction: [f64; 3],
}

impl Reader<'_> {
    pub fn read_contact(&mut self, document: &Document, element: &Element, scope: usize) -> Result<(), Error> {
        let both = |kind: &str| -> Result<[usize; 2], Error> {
            let side = |number: u8| self.names.need(kind, element, &format!("{kind}{number}"), scope);
            Ok([side(1)?, side(2)?])
        };
        if element.tag() == "exclude" {
            self.spec.excludes.push(both("body")?);
            return Ok(());
        }
        let geoms = both("geom")?;
        let given = document.attributes(element, "pair", "main")?;
        let dimensions = geom::dimensions(given)?;
        let values = geom::friction(given, [1.0, 1.0, 0.005, 0.0001, 0.0001])?;
        if !self.spec.options.has("contact") {
            return Ok(());
        }
        self.warn_of_softness(given);
        self.refuse_any(given, &["adhesion"])?;
        if (dimensions >= 3 && values[0] != values[1]) || (dimensions == 6 && values[3] != values[4]) {
            self.report.warn(
                &element.place,
                "friction is the same in all directions, so a pair has the first of each two values",
            );
        }
        if given.number("margin", 0.0)? != geoms.iter().map(|&geom| self.spec.geoms[geom].margin).sum::<f64>() {
            self.report.warn(&element.place, "a pair's `margin` is ignored, and its geoms keep their own");
        }
        geoms.iter().for_each(|&geom| self.spec.geoms[geom].collides = true);
        let friction = [(3, values[0]), (4, values[2]), (6, values[3])]
            .map(|(least, value)| if dimensions >= least { value } else { 0.0 });
        self.spec.pairs.push(Pair { geoms, friction });
        Ok(())
    }
}
