//! Disjoint sets of mechanisms, in which each set's first is its root.

#[derive(Default)]
pub(crate) struct Forest {
    parents: Vec<usize>,
}

impl Forest {
    /// Makes each of `count` a set of its own.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count);
    }

    #[inline]
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Returns the root of the union, and the other set's old one.
    #[inline]
    pub fn join(&mut self, [first, second]: [usize; 2]) -> [usize; 2] {
        let (first, second) = (self.root(first), self.root(second));
        self.parents[first.max(second)] = first.min(second);
        [first.min(second), first.max(second)]
    }
}
