//! A step's contacts, summed for each pair of bodies.

use stiction::nalgebra::Vector3;
use stiction::{BodyId, Contact, Simulation};

/// A contact that uses this share of its friction may be slipping.
const AT_LIMIT: f64 = 0.99;

/// What two bodies do to each other. Forces are in newtons.
#[derive(Clone, Copy)]
pub(super) struct Load {
    /// In the model's order.
    pub bodies: [BodyId; 2],
    pub contacts: usize,
    /// Sums of magnitudes, so that the two sides of a wedge do not cancel.
    pub normal: f64,
    pub tangential: f64,
    /// The most that friction could give.
    pub grip: f64,
    /// The normal force at the contacts that use all their friction.
    pub at_limit: f64,
    /// The net normal force on the first body.
    pub push: Vector3<f64>,
    /// Each position times its normal force. It is known only if the loads were made from whole contacts.
    pub moment: Vector3<f64>,
}

/// The sizes of a contact's normal and tangential force.
pub(super) fn split(contact: &Contact) -> [f64; 2] {
    [contact.force.dot(&contact.normal), contact.force.cross(&contact.normal).norm()]
}

/// The share of friction in use. Where there is none to be had, none is used.
pub(super) fn share(tangential: f64, grip: f64) -> f64 {
    if grip > 0.0 { tangential / grip } else { 0.0 }
}

/// A pair's bodies in the model's order.
pub(super) fn ordered([first, second]: [BodyId; 2]) -> [BodyId; 2] {
    [first.min(second), first.max(second)]
}

impl Load {
    /// Of one contact, unless that does not press.
    fn of(sides: [BodyId; 2], direction: Vector3<f64>, force: Vector3<f64>, friction: f64) -> Option<Self> {
        let normal = force.dot(&direction);
        let tangential = force.cross(&direction).norm();
        let bodies = ordered(sides);
        (normal > 0.0).then(|| Self {
            bodies,
            contacts: 1,
            normal,
            tangential,
            grip: friction * normal,
            at_limit: if tangential >= AT_LIMIT * friction * normal { normal } else { 0.0 },
            push: direction * if bodies == sides { normal } else { -normal },
            moment: Vector3::zeros(),
        })
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.contacts += other.contacts;
        self.normal += other.normal;
        self.tangential += other.tangential;
        self.grip += other.grip;
        self.at_limit += other.at_limit;
        self.push += other.push;
        self.moment += other.moment;
        self
    }

    pub fn center(&self) -> Vector3<f64> {
        self.moment / self.normal
    }
}

/// The pairs that press on each other, sorted by their bodies.
#[derive(Default)]
pub(super) struct Loads(pub Vec<Load>);

impl Loads {
    /// Leaves out where they act, which takes most of the time.
    pub fn update(&mut self, simulation: &Simulation) {
        self.0.clear();
        simulation.visit_contact_forces(|bodies, normal, force, friction| {
            self.add(Load::of(bodies, normal, force, friction))
        });
        self.sort();
    }

    pub fn update_from(&mut self, contacts: &[Contact]) {
        self.0.clear();
        for contact in contacts {
            let load = Load::of(contact.bodies, contact.normal, contact.force, contact.friction);
            self.add(load.map(|load| Load { moment: contact.position * load.normal, ..load }));
        }
        self.sort();
    }

    /// Most of a pair's contacts follow each other, which leaves little to sort.
    fn add(&mut self, load: Option<Load>) {
        match (self.0.last_mut(), load) {
            (Some(last), Some(load)) if last.bodies == load.bodies => *last = last.merge(load),
            _ => self.0.extend(load),
        }
    }

    fn sort(&mut self) {
        self.0.sort_unstable_by_key(|load| load.bodies);
        self.0.dedup_by(|later, earlier| {
            let is_same = later.bodies == earlier.bodies;
            if is_same {
                *earlier = earlier.merge(*later);
            }
            is_same
        });
    }

    pub fn of(&self, bodies: [BodyId; 2]) -> Option<&Load> {
        self.0.binary_search_by_key(&ordered(bodies), |load| load.bodies).ok().map(|index| &self.0[index])
    }
}
