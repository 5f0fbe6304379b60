//! An island's rolling and torsional friction.

use super::island::Island;
use super::rows::Pass;
use crate::Vector;

impl Island {
    /// After the contacts and the rows. A skin's nodes have no angular velocity, so its contacts get none.
    pub fn add_couples(&mut self, pass: &Pass<'_>) {
        let Pass { model, state, frames, .. } = pass;
        let first = self.solution.impulses.len();
        for (place, contact) in self.contacts.iter().map(|&index| &pass.contacts[index]).enumerate() {
            let colliders = contact.colliders().map(|collider| &model.colliders[collider]);
            let lengths = model.contact_law(state, colliders).lengths;
            if lengths == [0.0; 2] {
                continue;
            }
            // To the solver, a prescribed body is ground that moves.
            let [own, other] = colliders.map(|collider| match collider.moves && !collider.yields {
                true => model.link_twist(&frames.now, &state.velocities, &collider.mount).angular,
                false => Vector::zeros(),
            });
            if let Some(index) = self.problem.add_couple(place, lengths, &(own - other)) {
                let guess =
                    self.problem.couples()[index].impulse(&(contact.couple * (pass.kick(contact) / model.step)));
                self.solution.impulses.resize(first + 3 * (index + 1), 0.0);
                self.solution.impulses[first + 3 * index..].iter_mut().zip(guess).for_each(|(sum, own)| *sum += own);
            }
        }
    }

    /// Shares each couple's impulse among its contacts, by their loads. `bounces` is empty if there were none.
    pub fn gather_couples(&mut self, pass: &Pass<'_>, bounces: &[f64]) {
        self.couples.resize(self.contacts.len(), Vector::zeros());
        for impulses in [&self.solution.impulses[..], bounces].into_iter().filter(|impulses| !impulses.is_empty()) {
            let normals = impulses.as_chunks::<3>().0;
            for (couple, &impulse) in self.problem.couples().iter().zip(self.problem.of_couples(impulses)) {
                let (torque, load) = (couple.torque(impulse), couple.load(normals));
                for place in couple.contacts.clone().filter(|&place| normals[place][0] > 0.0) {
                    let whole_step = pass.model.step / pass.kick(&pass.contacts[self.contacts[place]]);
                    self.couples[place] += torque * (normals[place][0] / load * whole_step);
                }
            }
        }
    }
}
