//! An order of contacts in which many can be updated at once. It does not depend on the threads.
//!
//! A breadth-first search numbers the bodies, so that those which touch are close in the order. A run of
//! them makes a *slab*, long enough that its contacts touch only its own bodies and the next slab's.
//! Within a slab the contacts are coloured so that no two of one colour share a body.

use super::lanes::WIDTH;
use crate::{Port, Problem, refill};
use std::ops::Range;

/// A slab has about this many contacts, where there are enough for four.
const SLAB_CONTACTS: usize = 600;
const COLORS: usize = u64::BITS as usize;
pub(super) const UNUSED: u32 = u32::MAX;

pub(super) struct Slab {
    /// Of the stand-in for the ground, which its bodies follow.
    pub first_place: usize,
    pub batches: Range<usize>,
}

/// The contacts of a batch, and each side's place from its slab's first.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub contacts: [u32; WIDTH],
    pub places: [[u32; WIDTH]; 2],
}

#[derive(Default)]
pub(super) struct Schedule {
    pub slabs: Vec<Slab>,
    pub lanes: Vec<Lanes>,
    pub body_places: Vec<u32>,
    /// For each contact, `WIDTH` · its batch + its lane.
    pub contact_lanes: Vec<u32>,
    pub places: usize,
    /// For each port, where its list of (contact, other port) starts.
    starts: Vec<u32>,
    neighbours: Vec<[u32; 2]>,
    /// The ports in the order of the search, and each one's position there.
    order: Vec<u32>,
    positions: Vec<u32>,
    /// The position at which each slab starts.
    cuts: Vec<usize>,
    colors: Vec<u64>,
}

impl Schedule {
    pub fn update(&mut self, problem: &Problem) {
        self.list_neighbours(problem);
        self.search(problem);
        refill(&mut self.body_places, problem.bodies.len(), 0);
        for (slab, cut) in self.cuts.windows(2).enumerate() {
            (cut[0]..cut[1]).for_each(|position| {
                self.body_places[self.order[position] as usize - 1] = (position + slab + 1) as u32
            });
        }
        self.places = self.order.len() + self.cuts.len() - 1;
        self.contact_lanes.resize(problem.contacts.len(), 0);
        self.slabs.clear();
        self.lanes.clear();
        (0..self.cuts.len() - 1).for_each(|slab| self.color(problem, slab));
    }

    fn around(&self, port: u32) -> Range<usize> {
        self.starts[port as usize] as usize..self.starts[port as usize + 1] as usize
    }

    /// A counting sort. Body i is port i + 1.
    fn list_neighbours(&mut self, problem: &Problem) {
        refill(&mut self.starts, problem.bodies.len() + 3, 0);
        for contact in &problem.contacts {
            self.starts[contact.ports[0].0 + 2] += 1;
            self.starts[contact.ports[1].0 + 2] += 1;
        }
        (2..self.starts.len()).for_each(|port| self.starts[port] += self.starts[port - 1]);
        self.neighbours.resize(2 * problem.contacts.len(), [0; 2]);
        for (index, contact) in problem.contacts.iter().enumerate() {
            for side in 0..2 {
                let next = &mut self.starts[contact.ports[side].0 + 1];
                self.neighbours[*next as usize] = [index as u32, contact.ports[1 - side].0 as u32];
                *next += 1;
            }
        }
    }

    /// Orders the bodies, and cuts them into slabs that own equal shares of the contacts.
    fn search(&mut self, problem: &Problem) {
        let contacts = problem.contacts.len();
        let slabs = if contacts < SLAB_CONTACTS { 1 } else { 4 * (contacts / (4 * SLAB_CONTACTS)).max(1) };
        refill(&mut self.positions, problem.bodies.len() + 1, UNUSED);
        self.positions[0] = UNUSED - 1;
        self.order.clear();
        crate::assign(&mut self.cuts, &[0]);
        // The slabs before the present one touch no body from `reach` on.
        let mut owned = 0;
        let mut reach = 0;
        let mut seeds = 1..=problem.bodies.len() as u32;
        for position in 0..problem.bodies.len() {
            if position == self.order.len()
                && let Some(seed) = seeds.find(|&port| self.positions[port as usize] == UNUSED)
            {
                self.positions[seed as usize] = position as u32;
                self.order.push(seed);
            }
            if position >= reach && self.cuts.len() < slabs && owned * slabs >= contacts * self.cuts.len() {
                self.cuts.push(position);
                reach = self.order.len();
            }
            for &[_, other] in &self.neighbours[self.around(self.order[position])] {
                if self.positions[other as usize] == UNUSED {
                    self.positions[other as usize] = self.order.len() as u32;
                    self.order.push(other);
                }
                owned += usize::from(self.positions[other as usize] as usize > position);
            }
        }
        self.cuts.push(self.order.len());
    }

    /// Makes the batches of a slab. A contact belongs to the earlier of its two bodies.
    fn color(&mut self, problem: &Problem, slab: usize) {
        let first_place = self.cuts[slab] + slab;
        let first_batch = self.lanes.len();
        let reach = self.cuts[(slab + 2).min(self.cuts.len() - 1)] - self.cuts[slab] + 2;
        refill(&mut self.colors, reach, 0);
        // For each colour, the batch that is being filled, and how full it is.
        let mut open = [(0, WIDTH); COLORS];
        for position in self.cuts[slab]..self.cuts[slab + 1] {
            for index in self.around(self.order[position]) {
                let [contact, other] = self.neighbours[index];
                if (self.positions[other as usize] as usize) < position {
                    continue;
                }
                let place = |port: Port| {
                    if port == Port::GROUND { 0 } else { self.body_places[port.0 - 1] as usize - first_place }
                };
                let ports = &problem.contacts[contact as usize].ports;
                let (first, second) = (place(ports[0]), place(ports[1]));
                let color = (self.colors[first] | self.colors[second]).trailing_ones() as usize;
                // A body with more contacts than there are colours has the rest in batches of their own.
                let mut alone = (0, WIDTH);
                let (batch, lane) = open.get_mut(color).unwrap_or(&mut alone);
                if *lane == WIDTH {
                    (*batch, *lane) = (self.lanes.len(), 0);
                    self.lanes.push(Lanes { contacts: [UNUSED; WIDTH], places: [[0; WIDTH]; 2] });
                }
                let lanes = &mut self.lanes[*batch];
                (lanes.contacts[*lane], lanes.places[0][*lane], lanes.places[1][*lane]) =
                    (contact, first as u32, second as u32);
                self.contact_lanes[contact as usize] = (WIDTH * *batch + *lane) as u32;
                *lane += 1;
                let bit = 1_u64.checked_shl(color as u32).unwrap_or(0);
                self.colors[first] |= bit;
                self.colors[second] |= bit;
                self.colors[0] = 0;
            }
        }
        self.slabs.push(Slab { first_place, batches: first_batch..self.lanes.len() });
    }
}
