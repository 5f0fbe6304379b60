//! Pairs that hardly move. Their contacts are carried from step to step, and each gap follows the solved
//! motion, which is exact to the square of that motion. They are solved like any others: nothing sleeps.

use super::{Pair, level, leveled};
use crate::contact::journal::{Entry, Pen};
use crate::tolerances::{MARGIN, ROOM};
use crate::{Contact, Movement, Point, Vector};

#[inline(always)]
fn separation_after(contact: &Contact, [first, second]: [&Movement; 2]) -> f64 {
    contact.separation
        + contact.normal.dot(&(first.displacement(&contact.arms[0]) - second.displacement(&contact.arms[1])))
}

#[inline(always)]
fn depth_after(contacts: &[Contact], movements: [&Movement; 2]) -> f64 {
    -contacts.iter().fold(0.0, |least, contact| {
        let separation = separation_after(contact, movements);
        if separation < least { separation } else { least }
    })
}

impl Pair {
    /// At the start of a step: takes over the last step's contacts, if `travel` leaves them true.
    #[inline(always)]
    pub fn rest(
        &mut self,
        remembered: &[Contact],
        travel: f64,
        contacts: &mut Vec<Contact>,
        pen: Option<Pen<'_>>,
    ) -> bool {
        self.is_resting = remembered.first().is_some_and(|contact| contact.room > travel);
        if self.is_resting {
            let first = contacts.len();
            contacts.extend(remembered.iter().map(|old| Contact {
                gap: leveled(old.separation),
                overlap: (-leveled(old.separation)).max(0.0),
                stray: Vector::zeros(),
                is_at_start: true,
                measured_at_end: false,
                ..*old
            }));
            if let Some(pen) = pen {
                for contact in &mut contacts[first..] {
                    let Contact { arms, normal, separation: gap, key, .. } = *contact;
                    let middle = if gap < 2.0 * MARGIN { normal * (0.5 * gap) } else { Vector::zeros() };
                    let point = Point { arms: [arms[0] + middle, arms[1] - middle], normal, gap, key };
                    contact.trace = pen.note(Entry::Measured(pen.sighting(contact.pair, &point, 0.0)));
                }
            }
            level(&mut contacts[first..], pen);
        }
        self.is_resting
    }

    /// After a solve: whether it is still at rest.
    #[inline(always)]
    pub fn keeps_resting(&mut self, contacts: &[Contact], movements: [&Movement; 2], travel: f64) -> bool {
        self.is_resting = self.is_resting && contacts[0].room > travel;
        if self.is_resting {
            self.depth = depth_after(contacts, movements);
        }
        self.is_resting
    }

    /// At the end of a step: readies its contacts for the next.
    #[inline(always)]
    pub fn hand_on(&self, contacts: &mut [Contact], movements: [&Movement; 2], travel: f64) {
        let mut room = if self.is_resting { contacts[0].room } else { ROOM } - travel;
        // An overlap that no contact knows of must stay in sight.
        if room > 0.0 && !self.is_resting && self.depth > depth_after(contacts, movements) + 0.5 * ROOM {
            room = 0.0;
        }
        for contact in contacts {
            (contact.separation, contact.room) =
                (if room > 0.0 { separation_after(contact, movements) } else { 0.0 }, room);
        }
    }
}
