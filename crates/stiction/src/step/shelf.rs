//! Where solved islands wait, each under its first mechanism.
//!
//! Islands merge and part, and their memory is used again. It is sorted by size, or every slot would in time grow as large as the largest heap.

use super::island::Island;

#[derive(Default)]
pub(crate) struct Shelf {
    /// By mechanism, with its class of size.
    slots: Vec<Option<(usize, Box<Island>)>>,
    /// By class.
    #[expect(clippy::vec_box, reason = "they move to and from the slots")]
    spares: Vec<Vec<Box<Island>>>,
    made: usize,
}

/// Sizes within a factor of four are one class.
fn class(size: usize) -> usize {
    size.max(1).ilog2() as usize / 2
}

impl Shelf {
    pub fn get(&self, first: usize) -> Option<&Island> {
        self.slots.get(first)?.as_ref().map(|slot| &*slot.1)
    }

    /// Drops the islands that these mechanisms led.
    #[inline]
    pub fn clear(&mut self, mechanisms: &[usize]) {
        for &mechanism in mechanisms {
            if let Some((class, island)) = self.slots.get_mut(mechanism).and_then(Option::take) {
                self.spares.resize_with(self.spares.len().max(class + 1), Vec::new);
                self.spares[class].push(island);
            }
        }
    }

    /// Hands out its memory in the first order again, so that a repeated run finds each piece large enough.
    pub fn rewind(&mut self) {
        (0..self.slots.len()).for_each(|first| self.clear(&[first]));
        self.spares.iter_mut().for_each(|class| class.sort_unstable_by_key(|island| std::cmp::Reverse(island.serial)));
    }

    /// Memory for the island of these mechanisms, which is number `number` of its pass.
    #[inline]
    pub fn take(&mut self, mechanisms: &[usize], size: usize, number: usize) -> Box<Island> {
        let own = self.slots.get_mut(mechanisms[0]).and_then(|slot| slot.take_if(|slot| slot.0 == class(size)));
        self.clear(mechanisms);
        let spare = own.map(|slot| slot.1).or_else(|| self.spares.get_mut(class(size))?.pop());
        let mut island = spare.unwrap_or_else(|| {
            let mut new = Box::<Island>::default();
            (new.serial, self.made) = (self.made, self.made + 1);
            new
        });
        island.number = number;
        island
    }

    #[inline]
    pub fn put(&mut self, first: usize, size: usize, island: Box<Island>) {
        if self.slots.len() <= first {
            self.slots.resize_with(first + 1, || None);
        }
        self.slots[first] = Some((class(size), island));
    }
}
