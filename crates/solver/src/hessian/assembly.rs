//! Σ Jᵀ G J in 3×3 blocks.
//!
//! Consecutive contacts between the same two links form a *group*, which touches a fixed list of
//! nodes. A *strip* is three rows of J on those nodes. A small group keeps a strip for each contact.
//! A large one sums its contacts into one 6×6 matrix and maps that once, through the two strips of
//! the links' relative twist.

use super::Weights;
use crate::blocks::block::{Block, zero};
use crate::blocks::pattern::Pattern;
use crate::problem::couple::same_group;
use crate::{Contact, Port, Problem, Row, Side};
use fearless_simd::prelude::*;
use nalgebra::Matrix3;
use std::ops::Range;

struct Group {
    /// Indices of contacts; or, counted on from those, of one row.
    members: Range<usize>,
    nodes: Range<usize>,
    slots: Range<usize>,
    first_strip: usize,
    summed: bool,
}

#[derive(Default)]
pub(super) struct Assembly {
    groups: Vec<Group>,
    /// Each group's nodes; once the pattern is known, their sorted ranks.
    nodes: Vec<u32>,
    slots: Vec<u32>,
    strips: Vec<Block>,
    /// For the rows on a single joint: the row, its diagonal entry's place, and its coefficient squared.
    diagonal_rows: Vec<(usize, (usize, usize), f64)>,
    /// Linear and angular strips of one group's relative twist.
    twist: Vec<[Block; 2]>,
    /// For each rank, its position in the group at hand.
    positions: Vec<u32>,
}

/// Some whole rows of a triangle, from the slot `first` on. What falls outside them is another thread's.
pub(super) struct Window<'a> {
    pub blocks: &'a mut [Block],
    pub first: usize,
}

impl Window<'_> {
    #[inline(always)]
    fn has(&self, slot: u32) -> bool {
        (slot as usize).wrapping_sub(self.first) < self.blocks.len()
    }
}

fn single_joint(row: &Row) -> Option<(usize, f64)> {
    if let [Side::Joint(dof, coefficient), Side::Ground] = row.sides { Some((dof, coefficient)) } else { None }
}

/// Adds a node to the list that begins at `start`, unless it is there.
#[inline(always)]
fn note(nodes: &mut Vec<u32>, start: usize, node: u32) {
    if !nodes[start..].iter().rev().any(|&known| known == node) {
        nodes.push(node);
    }
}

/// Appends the nodes that move a contact.
#[inline(always)]
pub(super) fn note_nodes(problem: &Problem, contact: &Contact, places: &[u32], nodes: &mut Vec<u32>) {
    let start = nodes.len();
    for port in contact.ports {
        let mut latest = u32::MAX;
        problem.for_each_axis(port, |dof, _| {
            if std::mem::replace(&mut latest, places[dof] / 4) != latest {
                note(nodes, start, latest);
            }
        });
    }
}

/// Sorts a group's ranks, and notes each one's position among them.
#[inline(always)]
pub(super) fn rank_nodes(ranks: &mut [u32], positions: &mut [u32]) {
    ranks.sort_unstable();
    ranks.iter().enumerate().for_each(|(position, &rank)| positions[rank as usize] = position as u32);
}

/// Adds to `twist` the linear and angular strips of the relative twist about a contact's points.
#[inline(always)]
pub(super) fn relative_twist(
    problem: &Problem,
    contact: &Contact,
    places: &[u32],
    positions: &[u32],
    twist: &mut [[Block; 2]],
) {
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        problem.for_each_axis(contact.ports[side], |dof, axis| {
            let lane = places[dof] as usize % 4;
            let linear = axis.at(&contact.arms[side]);
            let [linear_strip, angular_strip] = &mut twist[positions[places[dof] as usize / 4] as usize];
            for component in 0..3 {
                linear_strip.0[component][lane] += sign * linear[component];
                angular_strip.0[component][lane] += sign * axis.angular[component];
            }
        });
    }
}

impl Assembly {
    /// Groups the constraints. `places` gives each degree of freedom's 4 · node + lane.
    pub fn group(&mut self, problem: &Problem, places: &[u32]) {
        self.groups.clear();
        self.nodes.clear();
        let mut close = |members: Range<usize>, nodes: Range<usize>| {
            // Block products in one assembly, by either route.
            let count = members.len();
            let width = nodes.len();
            let pairs = nodes.len() * (nodes.len() + 1) / 2;
            let summed = 6 * count + 4 * width + 2 * pairs < count * (width + pairs);
            self.groups.push(Group { members, nodes, slots: 0..0, first_strip: 0, summed });
        };
        let mut first = 0;
        while let Some(contact) = problem.contacts.get(first) {
            let count = problem.contacts[first..].iter().take_while(|other| same_group(contact, other)).count().max(1);
            let start = self.nodes.len();
            note_nodes(problem, contact, places, &mut self.nodes);
            close(first..first + count, start..self.nodes.len());
            first += count;
        }
        for (index, row) in problem.rows.iter().enumerate().filter(|(_, row)| single_joint(row).is_none()) {
            let start = self.nodes.len();
            for side in &row.sides {
                problem.for_each_coefficient(side, |dof, _| note(&mut self.nodes, start, places[dof] / 4));
            }
            close(first + index..first + index + 1, start..self.nodes.len());
        }
    }

    /// Appends the pairs of nodes that the constraints couple.
    pub fn push_edges(&self, edges: &mut Vec<(u32, u32)>) {
        let mut previous: &[u32] = &[];
        for nodes in self.groups.iter().map(|group| &self.nodes[group.nodes.clone()]) {
            if nodes != previous {
                for (index, &node) in nodes.iter().enumerate() {
                    edges.extend(nodes[..index].iter().map(|&other| (node, other)));
                }
            }
            previous = nodes;
        }
    }

    /// Computes the strips and finds their slots. `places` now gives 4 · rank + lane.
    #[inline(always)]
    pub fn lay_out<S: Simd>(&mut self, simd: S, problem: &Problem, pattern: &Pattern, places: &[u32]) {
        let Self { groups, nodes, slots, strips, diagonal_rows, twist, positions } = self;
        slots.clear();
        strips.clear();
        positions.resize(pattern.nodes(), 0);
        for group in groups {
            let ranks = &mut nodes[group.nodes.clone()];
            ranks.iter_mut().for_each(|node| *node = pattern.ranks[*node as usize]);
            rank_nodes(ranks, positions);
            let locate = |dof: usize| (positions[places[dof] as usize / 4] as usize, places[dof] as usize % 4);
            let first_slot = slots.len();
            pattern.push_slots(ranks, slots);
            (group.slots, group.first_strip) = (first_slot..slots.len(), strips.len());

            let Some(contacts) = problem.contacts.get(group.members.clone()) else {
                strips.resize(strips.len() + ranks.len(), Block::ZERO);
                for side in &problem.rows[group.members.start - problem.contacts.len()].sides {
                    problem.for_each_coefficient(side, |dof, coefficient| {
                        let (position, lane) = locate(dof);
                        strips[group.first_strip + position].0[0][lane] += coefficient;
                    });
                }
                continue;
            };
            let first = &contacts[0];
            crate::refill(twist, ranks.len(), [Block::ZERO; 2]);
            relative_twist(problem, first, places, positions, twist);
            if group.summed {
                strips.extend_from_slice(twist.as_flattened());
            }
            let moving = usize::from(first.ports[0] == Port::GROUND);
            for contact in contacts {
                // A component f·(v + ω × r) of the contact's velocity is f·v + (r × f)·ω.
                let arm = contact.arms[moving] - first.arms[moving];
                let levers = Matrix3::from_columns(&[0, 1, 2].map(|axis| arm.cross(&contact.frame.column(axis))));
                let frame = Block::transpose_of(&contact.frame);
                let levers = Block::transpose_of(&levers);
                if group.summed {
                    strips.extend([frame, levers]);
                    continue;
                }
                for [linear, angular] in twist.iter() {
                    strips.push(Block::of(
                        levers.times(&angular.load(simd), frame.times(&linear.load(simd), zero(simd))),
                    ));
                }
            }
        }
        diagonal_rows.clear();
        for (index, row) in problem.rows.iter().enumerate() {
            if let Some((dof, coefficient)) = single_joint(row) {
                let place = (pattern.row(places[dof] as usize / 4).start, places[dof] as usize % 4);
                diagonal_rows.push((index, place, coefficient * coefficient));
            }
        }
    }

    /// Adds the terms of the rows on a single joint.
    #[inline(always)]
    pub fn add_joint_rows(&self, weights: &Weights, window: &mut Window<'_>) {
        for &(row, (slot, lane), squared) in &self.diagonal_rows {
            if window.has(slot as u32) {
                window.blocks[slot - window.first].0[lane][lane] += squared * weights.rows[row];
            }
        }
    }

    /// Adds the upper triangle of Σ Jᵀ G J to a window; or, if `TRANSPOSED`, that of Σ Jᵀ Gᵀ J. It takes
    /// the other constraints whose weights `is_wanted` accepts.
    #[inline(always)]
    pub fn add<S: Simd, const TRANSPOSED: bool>(
        &self,
        simd: S,
        weights: &Weights,
        window: &mut Window<'_>,
        is_wanted: impl Fn(&[Block]) -> bool,
    ) {
        for group in &self.groups {
            let width = group.nodes.len();
            let slots = &self.slots[group.slots.clone()];
            let strips = &self.strips[group.first_strip..];
            let mut row = [Block::ZERO];
            let members = weights.contacts.get(group.members.clone()).unwrap_or_else(|| {
                row[0].0[0][0] = weights.rows[group.members.start - weights.contacts.len()];
                &row
            });
            if !group.summed {
                for (index, weight) in
                    members.iter().enumerate().filter(|(_, weight)| is_wanted(std::slice::from_ref(weight)))
                {
                    add_strip::<S, TRANSPOSED>(simd, weight, &strips[index * width..][..width], slots, window);
                }
            } else if is_wanted(members) {
                let (twist, maps) = strips.as_chunks().0.split_at(width);
                add_summed::<S, TRANSPOSED>(simd, members, maps, twist, slots, window);
            }
        }
    }
}

/// (Jᵀ G)ᵀ for one block of J: the left factor of a whole row of the Hessian.
#[inline(always)]
fn weigh<S: Simd, const TRANSPOSED: bool>(simd: S, weight: &Block, block: &Block) -> Block {
    let rows = block.load(simd);
    Block::of(if TRANSPOSED { weight.times(&rows, zero(simd)) } else { weight.transpose_times(&rows, zero(simd)) })
}

#[inline(always)]
fn add_strip<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    weight: &Block,
    strip: &[Block],
    slots: &[u32],
    window: &mut Window<'_>,
) {
    // Every closed constraint has a normal weight.
    if weight.0[0][0] == 0.0 {
        return;
    }
    let mut rest = slots;
    for (index, left) in strip.iter().enumerate() {
        let Some(slots) = rest.split_off(..strip.len() - index).filter(|slots| window.has(slots[0])) else { continue };
        let left = weigh::<S, TRANSPOSED>(simd, weight, left);
        for (right, &slot) in strip[index..].iter().zip(slots) {
            let target = &mut window.blocks[slot as usize - window.first];
            *target = Block::of(left.transpose_times(&right.load(simd), target.load(simd)));
        }
    }
}

#[inline(always)]
fn add_summed<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    weights: &[Block],
    maps: &[[Block; 2]],
    twist: &[[Block; 2]],
    slots: &[u32],
    window: &mut Window<'_>,
) {
    let mut sum = [[Block::ZERO; 2]; 2];
    let mut closed = false;
    for (weight, map) in weights.iter().zip(maps).filter(|(weight, _)| weight.0[0][0] != 0.0) {
        closed = true;
        for (sums, left) in sum.iter_mut().zip(map) {
            let left = weigh::<S, TRANSPOSED>(simd, weight, left);
            for (target, right) in sums.iter_mut().zip(map) {
                *target = Block::of(left.transpose_times(&right.load(simd), target.load(simd)));
            }
        }
    }
    if closed {
        add_twist_matrix(simd, &sum, twist, slots, window);
    }
}

/// Maps a 6×6 matrix through the strips of a relative twist.
#[inline(always)]
pub(super) fn add_twist_matrix<S: Simd>(
    simd: S,
    sum: &[[Block; 2]; 2],
    twist: &[[Block; 2]],
    slots: &[u32],
    window: &mut Window<'_>,
) {
    let mut rest = slots;
    for (index, [linear, angular]) in twist.iter().enumerate() {
        let Some(slots) = rest.split_off(..twist.len() - index).filter(|slots| window.has(slots[0])) else { continue };
        let (linear, angular) = (linear.load(simd), angular.load(simd));
        let first = Block::of(sum[1][0].transpose_times(&angular, sum[0][0].transpose_times(&linear, zero(simd))));
        let second = Block::of(sum[1][1].transpose_times(&angular, sum[0][1].transpose_times(&linear, zero(simd))));
        for ([linear, angular], &slot) in twist[index..].iter().zip(slots) {
            let target = &mut window.blocks[slot as usize - window.first];
            let half = first.transpose_times(&linear.load(simd), target.load(simd));
            *target = Block::of(second.transpose_times(&angular.load(simd), half));
        }
    }
}
