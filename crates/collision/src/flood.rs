//! The queue of a breadth-first walk over numbered items, at a cost that depends only on how many it reaches.

#[derive(Default)]
pub(crate) struct Flood {
    /// In the order of adding.
    pub reached: Vec<u32>,
    is_reached: Vec<bool>,
    visited: usize,
}

impl Flood {
    /// Begins a walk over items numbered below `count`.
    pub fn start(&mut self, count: usize) {
        self.reached.drain(..).for_each(|item| self.is_reached[item as usize] = false);
        self.is_reached.resize(self.is_reached.len().max(count), false);
        self.visited = 0;
    }

    /// Queues an item, unless it has been reached before.
    #[inline]
    pub fn add(&mut self, item: u32) {
        if !std::mem::replace(&mut self.is_reached[item as usize], true) {
            self.reached.push(item);
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<u32> {
        self.reached.get(self.visited).copied().inspect(|_| self.visited += 1)
    }
}
