//! Indices, joined into groups (union-find).

pub(super) struct Groups {
    parents: Vec<usize>,
}

impl Groups {
    /// The connected components of a graph on `0..count`.
    pub fn new(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut groups = Self { parents: (0..count).collect() };
        edges.for_each(|(first, second)| groups.join(first, second));
        groups
    }

    /// The least member of the group.
    pub fn first(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    pub fn join(&mut self, left: usize, right: usize) {
        let (left, right) = (self.first(left), self.first(right));
        self.parents[left.max(right)] = left.min(right);
    }

    pub fn partition(&mut self) -> Partition {
        let mut partition = Partition { members: Vec::new(), places: Vec::new() };
        for index in 0..self.parents.len() {
            let first = self.first(index);
            let group = if first == index { partition.members.len() } else { partition.places[first].0 };
            partition.members.resize(partition.members.len().max(group + 1), Vec::new());
            partition.places.push((group, partition.members[group].len()));
            partition.members[group].push(index);
        }
        partition
    }
}

#[derive(Clone)]
pub(super) struct Partition {
    /// Each group's indices, in rising order.
    pub members: Vec<Vec<usize>>,
    /// Each index's group, and its place there.
    pub places: Vec<(usize, usize)>,
}

impl Partition {
    /// The lower triangle of one group's diagonal block of `matrix`, which couples no two groups.
    pub fn lower_block(&self, group: usize, matrix: &crate::Sparse) -> Vec<(usize, usize, f64)> {
        let mut lower = Vec::new();
        for (place, &row) in self.members[group].iter().enumerate() {
            let (columns, values) = matrix.row(row);
            let entries = columns.iter().zip(values).filter(|&(&column, &value)| column <= row && value != 0.0);
            lower.extend(entries.map(|(&column, &value)| (place, self.places[column].1, value)));
        }
        lower
    }
}

/// The (row, column) of each entry that is not zero.
pub(super) fn couplings(matrix: &crate::Sparse) -> impl Iterator<Item = (usize, usize)> {
    matrix.entries().filter(|entry| entry.2 != 0.0).map(|entry| (entry.0, entry.1))
}
