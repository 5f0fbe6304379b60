//! Which 3×3 blocks of a matrix exist, and in what order they are eliminated.
//!
//! A *node* is three consecutive degrees of freedom of one subsystem.

use super::dissection::Graph;
use crate::{assign, refill};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;
use nalgebra::Vector3;
use std::ops::Range;

/// Up to this many nodes, the matrix is dense and needs no analysis.
pub(crate) const DENSE_NODES: usize = 4;
/// Beyond this many nodes, an approximate ordering takes over from the exact minimum degree.
const BLOCK_NODES: usize = 64 * WORDS;
const WORDS: usize = 4;
/// Beyond this many block products, their slots are looked up in each factorisation instead of being kept.
const KEPT_TARGETS: usize = 4_000_000;

#[derive(Clone, Copy, Default)]
struct NodeSet([u64; WORDS]);

impl NodeSet {
    fn set(&mut self, node: usize, member: bool) {
        let word = &mut self.0[node / 64];
        let bit = 1 << (node % 64);
        *word = if member { *word | bit } else { *word & !bit };
    }

    fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn for_each(self, mut visit: impl FnMut(usize)) {
        for (index, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(64 * index + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

/// The upper block triangle, row by row in the order of elimination. A *slot* is a block's index.
#[derive(Default)]
pub(crate) struct Pattern {
    edges: Vec<(u32, u32)>,
    /// Each node's place in the order of elimination.
    pub ranks: Vec<u32>,
    row_starts: Vec<u32>,
    /// The column of each slot. A row starts at its diagonal.
    pub columns: Vec<u32>,
    /// The block products in a symmetric factorisation.
    pub products: usize,
    /// For each row, for each pair i ≤ j of its later columns, the slot of (i, j). Empty if there would be too many.
    pub targets: Vec<u32>,
    neighbours: Vec<NodeSet>,
    degrees: Vec<u32>,
    order: Vec<u32>,
}

impl Pattern {
    #[inline(always)]
    pub fn nodes(&self) -> usize {
        self.ranks.len()
    }

    #[inline(always)]
    pub fn row(&self, rank: usize) -> Range<usize> {
        self.row_starts[rank] as usize..self.row_starts[rank + 1] as usize
    }

    /// The slot of a block that exists, with `row` ≤ `column`.
    #[inline(always)]
    pub fn slot(&self, row: u32, column: u32) -> usize {
        let range = self.row(row as usize);
        if row == column {
            range.start
        } else {
            range.start + self.columns[range].partition_point(|&other| other < column)
        }
    }

    /// Appends the slots of all pairs i ≤ j of `ranks`, which are sorted and all coupled.
    pub fn push_slots(&self, ranks: &[u32], slots: &mut Vec<u32>) {
        for (index, &row) in ranks.iter().enumerate() {
            let mut slot = self.row_starts[row as usize];
            if self.row(row as usize).len() == ranks.len() - index {
                slots.extend(slot..self.row_starts[row as usize + 1]);
                continue;
            }
            for &column in &ranks[index..] {
                while self.columns[slot as usize] != column {
                    slot += 1;
                }
                slots.push(slot);
            }
        }
    }

    /// Whether it is the analysis of this graph.
    pub fn is_of(&self, nodes: usize, edges: &[(u32, u32)]) -> bool {
        nodes == self.nodes() && edges == self.edges
    }

    /// `places` are the nodes' in space, if they have any.
    pub fn analyse(&mut self, nodes: usize, edges: &[(u32, u32)], places: &[Vector3<f64>]) {
        assign(&mut self.edges, edges);
        if nodes <= BLOCK_NODES {
            self.eliminate(nodes);
        } else {
            self.list_without_fill(nodes);
            self.fill_large(places);
        }
        self.products = (0..nodes).map(|rank| self.row(rank).len().pow(2) / 2).sum();
        let mut targets = std::mem::take(&mut self.targets);
        targets.clear();
        if self.products <= KEPT_TARGETS {
            (0..nodes).for_each(|rank| self.push_slots(&self.columns[self.row(rank)][1..], &mut targets));
        }
        self.targets = targets;
    }

    /// From the pattern without fill: orders it by approximate minimum degree, or by dissection if that is better, and adds the fill.
    fn fill_large(&mut self, places: &[Vector3<f64>]) {
        let (nodes, starts): (_, Vec<usize>) =
            (self.nodes(), self.row_starts.iter().map(|&start| start as usize).collect());
        let (columns, mut order, mut ranks): (Vec<usize>, _, _) =
            (self.columns.iter().map(|&column| column as usize).collect(), vec![0; nodes], vec![0; nodes]);
        let graph = SymbolicSparseColMatRef::new_checked(nodes, nodes, &starts, None, &columns);
        let mut memory = MemBuffer::new(amd::order_scratch::<usize>(nodes, columns.len()));
        if amd::order(&mut order, &mut ranks, graph, Default::default(), MemStack::new(&mut memory)).is_ok() {
            self.ranks = ranks.into_iter().map(|rank| rank as u32).collect();
        }
        if !places.is_empty() {
            let graph = Graph::new(nodes, &self.edges);
            let ranks = graph.dissect(places);
            if graph.products(&ranks) < graph.products(&self.ranks) {
                self.ranks = ranks;
            }
        }
        let mut rows: Vec<Vec<u32>> = (0..nodes as u32).map(|rank| vec![rank]).collect();
        for &(first, second) in &self.edges {
            let (first, second) = (self.ranks[first as usize], self.ranks[second as usize]);
            rows[first.min(second) as usize].push(first.max(second));
        }
        self.columns.clear();
        assign(&mut self.row_starts, &[0]);
        for rank in 0..nodes {
            let mut row = std::mem::take(&mut rows[rank]);
            row.sort();
            row.dedup();
            // Eliminating a node couples all its later neighbours, which the first of them inherits.
            if let Some(&parent) = row.get(1) {
                rows[parent as usize].extend(&row[2..]);
            }
            self.columns.extend(row);
            self.row_starts.push(self.columns.len() as u32);
        }
    }

    /// Minimum degree, on bit sets.
    fn eliminate(&mut self, nodes: usize) {
        refill(&mut self.neighbours, nodes, NodeSet::default());
        let dense = (0..if nodes <= DENSE_NODES { nodes as u32 } else { 0 }).flat_map(|i| (0..i).map(move |j| (i, j)));
        for (first, second) in dense.chain(self.edges.iter().copied()) {
            self.neighbours[first as usize].set(second as usize, first != second);
            self.neighbours[second as usize].set(first as usize, first != second);
        }
        self.degrees.clear();
        self.degrees.extend(self.neighbours.iter().map(NodeSet::len));
        refill(&mut self.ranks, nodes, 0);
        self.order.clear();
        for rank in 0..nodes as u32 {
            // Ties go to the later node, which in a tree is nearer the leaves.
            let keys = self.degrees.iter().enumerate().map(|(node, &degree)| degree << 16 | (0xffff - node as u32));
            let node = 0xffff - (keys.min().unwrap_or(0) & 0xffff) as usize;
            let clique = self.neighbours[node];
            (self.degrees[node], self.ranks[node]) = (0xffff, rank);
            self.order.push(node as u32);
            clique.for_each(|other| {
                let set = &mut self.neighbours[other];
                set.0 = std::array::from_fn(|word| set.0[word] | clique.0[word]);
                set.set(other, false);
                set.set(node, false);
                self.degrees[other] = set.len();
            });
        }
        assign(&mut self.row_starts, &[0]);
        self.columns.clear();
        for (rank, &node) in self.order.iter().enumerate() {
            let mut later = NodeSet::default();
            later.set(rank, true);
            self.neighbours[node as usize].for_each(|other| later.set(self.ranks[other] as usize, true));
            later.for_each(|column| self.columns.push(column as u32));
            self.row_starts.push(self.columns.len() as u32);
        }
    }

    fn list_without_fill(&mut self, nodes: usize) {
        self.ranks.clear();
        self.ranks.extend(0..nodes as u32);
        let mut blocks: Vec<_> = self.edges.iter().map(|&(i, j)| (i.min(j), i.max(j))).collect();
        blocks.extend(self.ranks.iter().map(|&node| (node, node)));
        blocks.sort_unstable();
        blocks.dedup();
        self.columns.clear();
        assign(&mut self.row_starts, &[0]);
        for row in blocks.chunk_by(|left, right| left.0 == right.0) {
            self.columns.extend(row.iter().map(|block| block.1));
            self.row_starts.push(self.columns.len() as u32);
        }
    }
}
