//! An order of elimination for nodes that have places: nested dissection, by planes across the axes.
//!
//! In a bulky solid its factor takes a third of the work of minimum degree's.

use nalgebra::Vector3;

/// So few nodes are not divided further.
const LEAF_NODES: usize = 8;

/// Each node's neighbours.
pub(super) struct Graph(Vec<Vec<u32>>);

impl Graph {
    pub fn new(nodes: usize, edges: &[(u32, u32)]) -> Self {
        let mut lists = vec![Vec::new(); nodes];
        for &(first, second) in edges.iter().filter(|edge| edge.0 != edge.1) {
            lists[first as usize].push(second);
            lists[second as usize].push(first);
        }
        Self(lists)
    }

    /// Each node's rank.
    pub fn dissect(&self, places: &[Vector3<f64>]) -> Vec<u32> {
        let (mut ranks, mut is_beyond) = (vec![0; places.len()], vec![false; places.len()]);
        // Each part has the ranks from this one on.
        let mut parts = vec![(0, Vec::from_iter(0..places.len() as u32))];
        while let Some((first, nodes)) = parts.pop() {
            let cuts = (0..3).filter(|_| nodes.len() > LEAF_NODES);
            let cuts = cuts.filter_map(|axis| self.cut(&nodes, |node| places[node as usize][axis], &mut is_beyond));
            let [near, far, separator] = cuts.min_by_key(|cut| cut[2].len()).unwrap_or([Vec::new(), Vec::new(), nodes]);
            let last = first + (near.len() + far.len()) as u32;
            separator.iter().zip(last..).for_each(|(&node, rank)| ranks[node as usize] = rank);
            parts.extend(
                [(first + near.len() as u32, far), (first, near)].into_iter().filter(|part| !part.1.is_empty()),
            );
        }
        ranks
    }

    /// The nodes on either side of the median plane, and those between them. `is_beyond` is left all false.
    fn cut(&self, nodes: &[u32], height: impl Fn(u32) -> f64, is_beyond: &mut [bool]) -> Option<[Vec<u32>; 3]> {
        let mut heights = Vec::from_iter(nodes.iter().map(|&node| height(node)));
        let median = *heights.select_nth_unstable_by((nodes.len() - 1) / 2, f64::total_cmp).1;
        let (far, rest): (Vec<u32>, Vec<u32>) = nodes.iter().partition(|&&node| height(node) > median);
        far.iter().for_each(|&node| is_beyond[node as usize] = true);
        let (separator, near) =
            rest.iter().partition(|&&node| self.0[node as usize].iter().any(|&other| is_beyond[other as usize]));
        far.iter().for_each(|&node| is_beyond[node as usize] = false);
        (!far.is_empty()).then_some([near, far, separator])
    }

    /// The block products of a factorisation in this order, which are counted without making its pattern.
    pub fn products(&self, ranks: &[u32]) -> usize {
        let mut order = vec![0; ranks.len()];
        ranks.iter().enumerate().for_each(|(node, &rank)| order[rank as usize] = node);
        let (mut parents, mut visits) = (vec![usize::MAX; ranks.len()], vec![usize::MAX; ranks.len()]);
        let mut widths = vec![1_usize; ranks.len()];
        for (rank, &node) in order.iter().enumerate() {
            for mut row in self.0[node].iter().map(|&other| ranks[other as usize] as usize) {
                while row < rank && std::mem::replace(&mut visits[row], rank) != rank {
                    widths[row] += 1;
                    parents[row] = parents[row].min(rank);
                    row = parents[row];
                }
            }
        }
        widths.iter().map(|width| width * width / 2).sum()
    }
}
