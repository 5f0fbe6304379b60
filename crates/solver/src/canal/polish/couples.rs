//! The couples' part of a polish.

use super::{probe, regularization};
use crate::hessian::{CoupleWeight, Weights};
use crate::problem::couple::Trial;
use crate::{Couple, Problem};
use nalgebra::Vector3;

/// What a couple's G was made with: whether it has a load and whether each part holds, and its small compliance.
#[derive(Clone, Copy)]
struct Linearized {
    modes: (bool, [bool; 2]),
    soft: f64,
}

#[derive(Default)]
pub(super) struct CouplePolish(Vec<Linearized>);

/// The iterate's impulses, and its J v.
type Iterate<'a> = [&'a [f64]; 2];

/// Where a couple's map is taken, its m and w, and its N.
fn look(problem: &Problem, index: usize, [impulses, rates]: Iterate<'_>) -> (Trial, [Vector3<f64>; 2], f64) {
    let couple = &problem.couples[index];
    let mut trial_load = 0.0;
    let mut load = 0.0;
    for own in couple.contacts.clone() {
        let impulse = problem.split(impulses).0[own].into();
        let [first, second] = problem.contact_mobilities[own];
        trial_load += probe(&problem.contacts[own], first + second, &impulse, problem.split(rates).0[own]).1.x.max(0.0);
        load += impulse.x;
    }
    let impulse = Vector3::from(problem.of_couples(impulses)[index]);
    let gap = Vector3::from(problem.of_couples(rates)[index]) + couple.bias;
    (Trial { argument: impulse - gap / couple.mobility(), load: trial_load }, [impulse, gap], load)
}

fn modes(couple: &Couple, trial: &Trial) -> (bool, [bool; 2]) {
    (trial.load > 0.0, couple.holds(&trial.argument, trial.load))
}

/// The c of its contacts' normal impulses.
fn load_change(couple: &Couple, changes: &[[f64; 3]]) -> f64 {
    changes[couple.contacts.clone()].iter().map(|change| change[0]).sum()
}

impl CouplePolish {
    /// Sets c and G, after the contacts'. Returns whether every G is symmetric.
    pub fn linearize(
        &mut self,
        problem: &Problem,
        iterate: Iterate<'_>,
        share: f64,
        changes: &mut [f64],
        weights: &mut Weights,
    ) -> bool {
        let (contact_changes, changes) = problem.split_couples(changes);
        self.0.clear();
        for (index, couple) in problem.couples.iter().enumerate() {
            let (trial, present, load) = look(problem, index, iterate);
            let soft = regularization(share, couple.mobility(), load);
            let (mut weight, mut change) = (CoupleWeight::default(), Vector3::zeros());
            for line in couple.lines(&trial, present, load, soft) {
                let response = line.direction / line.own;
                weight.own += response * line.direction.transpose() * line.rate;
                weight.lean += response * line.load;
                change += response * line.side;
            }
            changes[index] = (change + weight.lean * load_change(couple, contact_changes)).into();
            weights.couples[index] = weight;
            self.0.push(Linearized { modes: modes(couple, &trial), soft });
        }
        weights.couples.iter().all(|weight| weight.lean == Vector3::zeros())
    }

    /// Sets c for the G of the last factorisation. Returns false if a couple has changed its mode since.
    pub fn aim_again(&self, problem: &Problem, iterate: Iterate<'_>, changes: &mut [f64], weights: &Weights) -> bool {
        let (contact_changes, changes) = problem.split_couples(changes);
        problem.couples.iter().zip(&self.0).enumerate().all(|(index, (couple, known))| {
            let (trial, present, load) = look(problem, index, iterate);
            let lines = couple.lines(&trial, present, load, known.soft);
            let change: Vector3<f64> = lines.iter().map(|line| line.direction * (line.side / line.own)).sum();
            changes[index] = (change + weights.couples[index].lean * load_change(couple, contact_changes)).into();
            modes(couple, &trial) == known.modes
        })
    }
}

/// Takes G J Δv from each couple's change. `rates` are J Δv.
pub(super) fn respond(problem: &Problem, weights: &Weights, rates: &[f64], changes: &mut [f64]) {
    let contact_rates = problem.split(rates).0;
    let changes = problem.split_couples(changes).1;
    for (index, (couple, weight)) in problem.couples.iter().zip(&weights.couples).enumerate() {
        let relief: f64 =
            couple.contacts.clone().map(|own| weights.contacts[own].0[0][0] * contact_rates[own][0]).sum();
        let response = weight.own * Vector3::from(problem.of_couples(rates)[index]) + weight.lean * relief;
        changes[index] = (Vector3::from(changes[index]) - response).into();
    }
}
