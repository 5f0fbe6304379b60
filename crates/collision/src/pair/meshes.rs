//! The contacts of two meshes, or of a mesh and a shape that is made into one.

mod sketches;

use super::{Pair, Pools, Search};
use crate::contact::journal::Entry;
use crate::contact::{PairId, inherit_impulses};
use crate::shape::mesh::{Facing, Features, Glide, Sieve, Sketch, Sweep};
use crate::tolerances::{
    ADDED_OVERLAP, DEPTH_LIMIT, MARGIN, MESH_TRAVEL, MESH_TRAVEL_CAP, TANGLED_DEPTH, WALL_PER_THICKNESS,
};
use crate::{Contact, Polyhedron, Pose};
use sketches::Sketched;
use std::ops::Range;

/// Up to this many sketches for each contact that may be kept, all are measured at once.
const FEW_SKETCHES: usize = 2;
const FREE_SEARCHES: usize = 2;
/// A mesh with no more triangles has so few corners that a straight sweep can miss them all.
const SMALL_MESH: usize = 2000;
/// Two meshes conform if they keep this many contacts. They glide by up to this many times their two thicknesses, each
/// of which is about a third of a wall's.
const CONFORMING_CONTACTS: usize = 12;
const GLIDE_STRIDES: f64 = 3.0;

/// A pair's latest search in this step.
#[derive(Clone)]
pub(super) struct Searched {
    /// The first mesh's pose in the second's at the end of that motion.
    end: Pose,
    candidates: Range<usize>,
    /// Where the pools have its further ending candidates, if those are only sketched.
    sketched: Option<usize>,
    /// Whether the contacts were taken from the ending candidates.
    uses_ending: bool,
    /// Whether some of the contacts came from elsewhere.
    is_mixed: bool,
    /// The searches of this step so far.
    count: usize,
}

#[derive(Default)]
pub(crate) struct MeshPools {
    candidates: Vec<Contact>,
    sieve: Sieve,
    glide: Glide,
    sketches: Vec<Sketch>,
    sketched: Vec<Sketched>,
}

impl MeshPools {
    /// Starts a step.
    pub fn begin(&mut self) {
        self.candidates.clear();
        self.sketches.clear();
        self.sketched.clear();
    }
}

/// How far (m) two poses differ at `radius` from the origin.
fn difference(first: &Pose, second: &Pose, radius: f64) -> f64 {
    let angle = (first.rotation.matrix() - second.rotation.matrix()).norm() * std::f64::consts::FRAC_1_SQRT_2;
    (first.translation.vector - second.translation.vector).norm() + angle * radius
}

impl Search<'_> {
    pub(super) fn revise_meshes(
        &self,
        meshes: [&Polyhedron; 2],
        pair: &mut Pair,
        pools: &mut Pools,
        contacts: &mut Vec<Contact>,
        first: usize,
    ) -> bool {
        let travel = self.relative_travel();
        let turn = (self.movements[0].turn - self.movements[1].turn).norm();
        let known_overlap = self.remembered.iter().fold(0.0, |depth: f64, old| depth.max(old.overlap).max(-old.gap));
        let walls = (WALL_PER_THICKNESS * (meshes[0].thickness + meshes[1].thickness)).max(DEPTH_LIMIT);
        let limit = (DEPTH_LIMIT + known_overlap + turn * travel).min(walls);
        let sweep = Sweep::new(meshes, self.movements.map(|movement| [movement.start, movement.at(1.0)]), limit, turn);
        if !self.solved || (pair.searched.is_none() && !pair.by_fields) {
            // Only a pair that is new, or was tangled, can be tangled. Features are believed no deeper than usual.
            let was_tangled = self.remembered.iter().any(|old| old.overlap > DEPTH_LIMIT);
            let plain = Sweep::new(meshes, self.movements.map(|movement| [movement.start; 2]), TANGLED_DEPTH, 0.0);
            let mut is_shallow = || self.are_fine_parts && pools.meshes.glide.sketch(&plain, &mut Vec::new()).is_ok();
            pair.by_fields = (was_tangled || (self.remembered.is_empty() && !pair.are_clear[0]))
                && !is_shallow()
                && plain.starts_tangled();
        }
        pair.are_clear[0] |= !pair.by_fields && self.remembered.is_empty();
        if pair.by_fields {
            return self.revise_concave(pair, pools, contacts, first);
        }

        // Contacts from searches along different motions can contradict each other, and then go unmet.
        // Ever fewer are dropped as the searches mount up, so that the passes cannot go round in a circle.
        let searches = pair.searched.as_ref().map_or(0, |searched| searched.count);
        let excused = if searches <= FREE_SEARCHES {
            2.0 * ADDED_OVERLAP
        } else if searches <= 4 * FREE_SEARCHES {
            MARGIN
        } else {
            f64::INFINITY
        };
        let is_unmet = self.solved && self.unmet(&contacts[first..]) < -excused;
        let is_current = |searched: &Searched| {
            difference(&searched.end, &sweep.relative[0][1], meshes[0].radius) < MARGIN
                && !(is_unmet && searched.is_mixed)
        };
        pools.passing_contacts.clear();
        let mut searched = match pair.searched.take() {
            Some(searched) if is_current(&searched) => searched,
            _ => {
                // Those from the end of another motion could hold a peg in the air above its hole.
                pools.passing_contacts.extend(
                    contacts.extract_if(first.., |old| is_unmet || (old.measured_at_end && searches <= FREE_SEARCHES)),
                );
                let prefers_ending = (!self.solved || (self.glides(&sweep) && searches <= FREE_SEARCHES))
                    && self.remembered.iter().any(Contact::is_loaded);
                Searched {
                    is_mixed: contacts.len() > first,
                    count: searches + 1,
                    ..self.search_meshes(&sweep, pair.id, &mut pools.meshes, prefers_ending)
                }
            }
        };
        let known = contacts.len();
        self.adopt(meshes, &searched, pools, contacts, first);
        if contacts.len() == known && known > first && !searched.uses_ending {
            // What was followed from the start is satisfied; the end pose has the last word.
            searched.uses_ending = true;
            self.adopt(meshes, &searched, pools, contacts, first);
            searched.uses_ending = contacts.len() > known;
            searched.is_mixed |= searched.uses_ending;
        }
        let were_dropped = !pools.passing_contacts.is_empty();
        if were_dropped || known == first {
            inherit_impulses(
                if were_dropped { &pools.passing_contacts } else { self.remembered },
                &mut contacts[known..],
            );
        }
        pair.depth = self.ending_depth(&searched, pools);
        // A sweep takes every path for straight, so a part that tumbles asks for a shorter step.
        let may_be_missed =
            !searched.candidates.is_empty() || meshes.iter().any(|mesh| mesh.facets.len() <= SMALL_MESH);
        pair.turn = if may_be_missed { turn } else { 0.0 };
        pair.are_clear[1] = pair.are_clear[0] && searched.candidates.is_empty() && searched.sketched.is_none();
        pair.searched = Some(searched);
        were_dropped || contacts.len() > known
    }

    /// How far the worst of these contacts ends below what it allows; zero or less.
    fn unmet(&self, contacts: &[Contact]) -> f64 {
        contacts.iter().fold(0.0, |least: f64, contact| least.min(self.predicted(contact) + contact.overlap))
    }

    fn ending_depth(&self, searched: &Searched, pools: &Pools) -> f64 {
        let ending =
            pools.meshes.candidates[searched.candidates.clone()].iter().filter(|candidate| candidate.measured_at_end);
        let sketched = searched.sketched.map_or(0.0, |index| self.sketched_depth(&pools.meshes, index));
        ending.fold(sketched, |depth, candidate| (-self.predicted(candidate)).max(depth))
    }

    /// Adds the candidates that are near; or, to a pair that has been solved, those that are violated.
    fn adopt(
        &self,
        meshes: [&Polyhedron; 2],
        searched: &Searched,
        pools: &mut Pools,
        contacts: &mut Vec<Contact>,
        first: usize,
    ) {
        let known = contacts.len();
        let Pools { meshes: found, reducer, .. } = pools;
        let limit = if known == first {
            f64::INFINITY
        } else {
            self.unmet(&contacts[first..])
                - ADDED_OVERLAP
                - MESH_TRAVEL * self.relative_shift().norm().min(MESH_TRAVEL_CAP)
        };
        let mut offer = |contact: Contact| {
            if self.predicted(&contact) + contact.overlap < limit {
                let has_twin = contacts[first..known].iter().any(|old| old.key == contact.key);
                contacts.push(Contact { key: contact.key ^ u64::from(has_twin) << 63, ..contact });
            }
        };
        let candidates = found.candidates[searched.candidates.clone()].iter();
        candidates.filter(|candidate| candidate.measured_at_end == searched.uses_ending).copied().for_each(&mut offer);
        if let Some(index) = searched.sketched {
            self.measure_sketches(meshes, found, index, limit, reducer, offer);
        }
        self.reduce(reducer, contacts, known);
    }

    /// Appends the candidates of some pairs of features. Returns the overlap at the start that they show, and
    /// whether any ends too deep to be believed there.
    fn measure_features(
        &self,
        sweep: &Sweep<'_>,
        id: PairId,
        features: impl Iterator<Item = Features>,
        candidates: &mut Vec<Contact>,
    ) -> (f64, bool) {
        let mut overlap = 0.0_f64;
        let mut ends_deep = false;
        let mut collect = |facing: Facing| match facing {
            Facing::Swept { point, end, at_once } => {
                let mut contact = self.contact(id, &point, 0.0, if at_once { f64::INFINITY } else { 0.0 });
                // The point's true path bends away from the straight one that the solver sees.
                contact.gap = contact.gap + (end - point.gap) - self.opening(&contact.arms, &contact.normal);
                contact.note(self.pen, |pen, _| Entry::Swept(pen.sighting(id, &point, 0.0)));
                (overlap, ends_deep) = (overlap.max(contact.overlap), ends_deep || end < -sweep.depth_limit);
                candidates.push(contact);
            }
            Facing::Sunk => ends_deep = true,
            Facing::Ending(point) => {
                candidates.push(Contact { measured_at_end: true, ..self.contact(id, &point, 1.0, f64::INFINITY) })
            }
        };
        features.for_each(|features| sweep.test(features, &mut collect));
        (overlap, ends_deep)
    }

    /// Whether two fine meshes lie on each other in many places, and move too little to pass through a wall.
    fn glides(&self, sweep: &Sweep<'_>) -> bool {
        self.remembered.len() >= CONFORMING_CONTACTS.min(self.cap)
            && sweep.meshes.iter().all(|mesh| mesh.is_fine())
            && self.relative_travel() < GLIDE_STRIDES * (sweep.meshes[0].thickness + sweep.meshes[1].thickness)
    }

    /// A pair that slides under load `prefers_ending`: facets met at the start of a slide would act as
    /// friction, however fine the mesh.
    fn search_meshes(&self, sweep: &Sweep<'_>, id: PairId, pools: &mut MeshPools, prefers_ending: bool) -> Searched {
        let MeshPools { candidates, sieve, glide, sketches, .. } = pools;
        let (from, first_sketch) = (candidates.len(), sketches.len());
        if prefers_ending && self.glides(sweep) && glide.sketch(sweep, sketches).is_ok() {
            // The last step's contacts were the deepest then, so they show the overlap at the start.
            sieve.passed.clear();
            sieve.passed.extend(self.remembered.iter().filter_map(|old| sweep.features_of(old.key)));
        } else {
            sketches.truncate(first_sketch);
            sieve.sift(sweep, prefers_ending.then_some(sketches));
        }
        if sketches.len() - first_sketch <= FEW_SKETCHES * self.cap {
            sieve.passed.extend(sketches.drain(first_sketch..).map(|sketch| sketch.features));
        }
        let (overlap, ends_deep) = self.measure_features(sweep, id, sieve.passed.iter().copied(), candidates);
        if prefers_ending && ends_deep {
            candidates.truncate(from);
            sketches.truncate(first_sketch);
            return self.search_meshes(sweep, id, pools, false);
        }
        candidates[from..].iter_mut().for_each(|candidate| candidate.overlap = candidate.overlap.min(overlap));
        let range = first_sketch..sketches.len();
        let sketched = (!range.is_empty()).then(|| {
            let movements = self.movements.map(|movement| *movement);
            let depth_limit = sweep.depth_limit;
            let search = self.pen.map_or(0, |pen| pen.search);
            pools.sketched.push(Sketched { id, range, movements, search, depth_limit, overlap });
            pools.sketched.len() - 1
        });
        Searched {
            end: sweep.relative[0][1],
            candidates: from..pools.candidates.len(),
            sketched,
            uses_ending: prefers_ending,
            is_mixed: false,
            count: 1,
        }
    }
}
