//! The contacts of all skins over a step: a search along a guessed motion, then a check of each solved one.

use super::features::{EdgeEdge, Facing, Features, Meeting, Mix, Tolerances, VertexFace};
use super::round::{Parts, Round};
use crate::contact::skin::{Anchor, Key, Patch, SkinContact};
use crate::sheet::{Moving, Swept};
use crate::tolerances::MARGIN;
use crate::{Bounds, Memory, Movement, Scene, Shape, Vector};
use nalgebra::Point3;

/// These are shares of a skin's size: the tolerances, the most that they allow for overlap, and the overlap that a check lets pass.
const INSET: f64 = 0.02;
const DEEPEST: f64 = 0.5;
const ALLOWED: f64 = 5e-4;
/// The check also lets this share of a pair's travel pass.
const ALLOWED_TRAVEL: f64 = 2e-3;
/// Contacts of one feature whose normals agree to this cosine are one.
const SAME_NORMAL: f64 = 0.999;

/// The kinds of pair, in a [`Key`].
const OWN_VERTEX: u32 = 0;
const OTHER_VERTEX: u32 = 1;
const EDGES: u32 = 2;
const ROUND: u32 = 3;

/// Where a skin's nodes are before the step, and their velocities.
#[derive(Clone, Copy)]
pub struct SkinMotion<'a> {
    /// In metres.
    pub positions: &'a [[f64; 3]],
    /// In m/s.
    pub velocities: &'a [[f64; 3]],
    /// Whether it takes no part in this step, and meets nothing.
    pub is_absent: bool,
}

/// A contact that a search found, and what its motion leaves of the gap and of its allowance (m).
struct Candidate {
    contact: SkinContact,
    slack: f64,
    allowed: f64,
}

/// Finds the contacts of a [`Scene`]'s skins. It keeps only capacity between steps.
#[derive(Default)]
pub struct SkinDetector {
    skins: Vec<Swept>,
    rigid: Swept,
    candidates: Vec<Candidate>,
    contacts: Vec<SkinContact>,
    deepest: Option<(f64, SkinContact)>,
    /// The square of this step's share of a whole one. The drifts in a [`Memory`] are those of a whole step.
    drift_scale: f64,
}

/// One skin and one other thing, during a search.
struct Pair<'a> {
    skins: &'a [Swept],
    movements: &'a [Movement],
    /// The first two entries of its keys.
    key: [u32; 2],
    tolerances: Tolerances,
    size: f64,
    candidates: &'a mut Vec<Candidate>,
    deepest: &'a mut Option<(f64, SkinContact)>,
}

fn mixed(swept: &Swept, (points, weights): &Mix, time: f64) -> Vector {
    (0..3).map(|corner| swept.at(points[corner], time) * weights[corner]).sum()
}

/// How far a contact's first point moves from its second, to first order.
fn travel(skins: &[Swept], movements: &[Movement], contact: &SkinContact) -> Vector {
    let shift = |patch: &Patch| patch.mix(|node| skins[patch.skin].points[1][node] - skins[patch.skin].points[0][node]);
    shift(&contact.patch)
        - match &contact.other {
            Anchor::Skin(patch) => shift(patch),
            Anchor::Collider(collider, arm) => movements[*collider].displacement(arm),
        }
}

/// What is left of a gap after the motion. An overlap counts only as far as it grows.
fn slack(skins: &[Swept], movements: &[Movement], contact: &SkinContact) -> f64 {
    contact.gap + contact.overlap + contact.normal.dot(&travel(skins, movements, contact))
}

impl Pair<'_> {
    /// `path` is that of the other side's point, or of the centre that it lies `radius` from.
    fn add(&mut self, features: [u32; 3], Meeting { facing, overlaps }: Meeting, path: [Vector; 2], radius: f64) {
        let [own, other] = self.key.map(|index| index as usize);
        let Facing { sides, normal, .. } = facing;
        let patch = |skin: usize, (nodes, weights): Mix| Patch { skin, nodes, weights };
        let (other, drift) = match self.movements.get(other) {
            Some(movement) => {
                let arm = path[0] - movement.start.translation.vector;
                (Anchor::Collider(other, arm + normal * radius), path[0] + movement.displacement(&arm) - path[1])
            }
            None => (Anchor::Skin(patch(other - self.movements.len(), sides[1])), Vector::zeros()),
        };
        let gap = normal.dot(&(mixed(&self.skins[own], &sides[0], 0.0) - path[0] + drift)) - radius;
        let (key, overlap): (Key, _) = ([self.key[0], self.key[1], features[0], features[1], features[2]], overlaps[0]);
        let contact = SkinContact {
            key,
            patch: patch(own, sides[0]),
            other,
            normal,
            gap,
            overlap,
            drift,
            impulse: Vector::zeros(),
            revised: true,
        };
        if overlaps[1] > self.deepest.map_or(0.0, |deepest| deepest.0) {
            *self.deepest = Some((overlaps[1], contact));
        }
        let allowed = ALLOWED * self.size + ALLOWED_TRAVEL * travel(self.skins, self.movements, &contact).norm();
        self.candidates.push(Candidate { contact, slack: slack(self.skins, self.movements, &contact), allowed });
    }

    fn against_plane(&mut self, own: Moving<'_>, plane: &Movement) {
        let normal = plane.start.rotation * Vector::z();
        let origin = plane.start.translation.vector;
        let margin = self.tolerances.margin;
        own.for_each_near(0, &|bounds| bounds.reaches_below(&plane.start), &mut |triangle, _| {
            for &vertex in &own.sheet.owned[triangle].vertices {
                let heights = [0.0, 1.0].map(|time| normal.dot(&(own.swept.at(vertex, time) - origin)));
                if heights[0].min(heights[1]) < margin {
                    let facing = Facing { sides: [([vertex; 3], [1.0, 0.0, 0.0]); 2], normal, gap: heights[0] };
                    let meeting = Meeting { facing, overlaps: heights.map(|height| (-height).max(0.0)) };
                    let foot = own.swept.at(vertex, 0.0) - normal * heights[0];
                    self.add([OWN_VERTEX, vertex, 0], meeting, [foot; 2], 0.0);
                }
            }
        });
    }

    fn against_round(&mut self, own: Moving<'_>, round: &Round) {
        let bounds = Bounds::of_points(round.ends.as_flattened()).swept(&Vector::zeros(), round.radius);
        let is_long = round.ends[0][0] != round.ends[0][1];
        own.for_each_near(0, &|own| own.overlaps(&bounds), &mut |triangle, _| {
            let edges = own.sheet.owned[triangle]
                .edges
                .iter()
                .filter(|_| is_long)
                .map(|edge| Parts::MiddleAndEdge([edge[0], edge[1]]));
            for parts in (0..=usize::from(is_long)).map(Parts::EndAndFace).chain(edges) {
                let Some(meeting) = round.meet(own.swept, own.sheet.triangles[triangle], parts, &self.tolerances)
                else {
                    continue;
                };
                let features = match parts {
                    // An end touches a flat skin once, whichever triangle is under it.
                    Parts::EndAndFace(end) => [ROUND, u32::MAX, end as u32],
                    Parts::MiddleAndEdge([start, end]) => [ROUND, start, end],
                };
                let share = meeting.facing.sides[1].1[1];
                self.add(features, meeting, round.ends.map(|[first, second]| first.lerp(&second, share)), round.radius);
            }
        });
    }

    fn against_sheet(&mut self, own: Moving<'_>, other: Moving<'_>) {
        let is_itself = std::ptr::eq(own.swept, other.swept);
        let tolerances = self.tolerances;
        let mut add = |features: [u32; 3], meeting: Option<Meeting>| {
            if let Some(meeting) = meeting {
                let path = [0.0, 1.0].map(|time| mixed(other.swept, &meeting.facing.sides[1], time));
                self.add(features, meeting, path, 0.0);
            }
        };
        own.for_each_pair(&other, |first, second| {
            let faces = [own.sheet.triangles[first], other.sheet.triangles[second]];
            let owned = [&own.sheet.owned[first], &other.sheet.owned[second]];
            if is_itself && (first >= second || faces[0].iter().any(|corner| faces[1].contains(corner))) {
                return;
            }
            for &vertex in &owned[0].vertices {
                add(
                    [OWN_VERTEX, vertex, 0],
                    VertexFace { vertex: (own.swept, vertex), face: (other.swept, faces[1]) }.meet(&tolerances),
                );
            }
            for &vertex in &owned[1].vertices {
                let meeting =
                    VertexFace { vertex: (other.swept, vertex), face: (own.swept, faces[0]) }.meet(&tolerances);
                let turned = |Facing { sides: [vertex, face], normal, gap }| Facing {
                    sides: [face, vertex],
                    normal: -normal,
                    gap,
                };
                add(
                    [OTHER_VERTEX, vertex, 0],
                    meeting.map(|meeting| Meeting { facing: turned(meeting.facing), ..meeting }),
                );
            }
            for (place, &edge) in (3 * first as u32..).zip(&owned[0].edges) {
                for (other_place, &other_edge) in (3 * second as u32..).zip(&owned[1].edges) {
                    add(
                        [EDGES, place, other_place],
                        EdgeEdge([(own.swept, edge), (other.swept, other_edge)]).meet(&tolerances),
                    );
                }
            }
        });
    }
}

/// Those of a sorted list that have this key.
fn with_key(contacts: &[SkinContact], key: &Key) -> std::ops::Range<usize> {
    let first = contacts.partition_point(|contact| contact.key < *key);
    first..first + contacts[first..].iter().take_while(|contact| contact.key == *key).count()
}

impl SkinDetector {
    /// Starts a step of length `step`, which is `share` of a whole one: finds the contacts that the guessed motion needs.
    pub fn begin(
        &mut self,
        scene: &Scene,
        movements: &[Movement],
        motions: &[SkinMotion<'_>],
        step: f64,
        share: f64,
        memory: &Memory,
    ) {
        self.drift_scale = share * share;
        self.search(scene, movements, motions, step, memory);
        self.contacts.clear();
        let mut heirs = vec![false; memory.skin_contacts.len()];
        for Candidate { mut contact, slack, allowed } in self.candidates.drain(..) {
            let likeness = |index: &usize| memory.skin_contacts[*index].normal.dot(&contact.normal);
            let earlier =
                with_key(&memory.skin_contacts, &contact.key).filter(|index| !heirs[*index] && likeness(index) > 0.7);
            if let Some(index) = earlier.max_by(|first, second| likeness(first).total_cmp(&likeness(second))) {
                // A guess does not know how joints bend a link's path, but the last step did.
                let SkinContact { impulse, drift, .. } = memory.skin_contacts[index];
                let drift = drift * self.drift_scale;
                contact.gap += contact.normal.dot(&(drift - contact.drift));
                (contact.impulse, contact.drift, heirs[index]) = (impulse, drift, true);
            }
            // Two faces that lie on each other cross at many edges, of which few matter.
            if contact.key[2] != EDGES || contact.is_loaded() || slack < -allowed {
                self.contacts.push(contact);
            }
        }
    }

    /// Checks a solved motion, and adds or corrects the contacts that it violates. Returns whether there were any.
    pub fn check(
        &mut self,
        scene: &Scene,
        movements: &[Movement],
        motions: &[SkinMotion<'_>],
        step: f64,
        memory: &Memory,
    ) -> bool {
        self.search(scene, movements, motions, step, memory);
        self.contacts.iter_mut().for_each(|contact| contact.revised = false);
        let mut fresh = Vec::new();
        let mut is_violated = false;
        for Candidate { contact, slack: left, allowed } in self.candidates.drain(..) {
            let known = with_key(&self.contacts, &contact.key);
            let twin = self.contacts[known].iter_mut().find(|known| known.normal.dot(&contact.normal) > 0.9);
            match twin {
                // If the old one is violated as much, the solver is at fault, and another pass would not help.
                Some(old) if left + allowed < slack(&self.skins, movements, old).min(0.0) => {
                    (*old, is_violated) = (SkinContact { impulse: old.impulse, ..contact }, true);
                }
                None if left < -allowed || contact.key[2] != EDGES => {
                    is_violated |= left < -allowed;
                    fresh.push(contact);
                }
                _ => {}
            }
        }
        if is_violated {
            self.contacts.extend(fresh);
            self.contacts.sort_by_key(|contact| contact.key);
        }
        is_violated
    }

    /// Ends a step that is accepted, whose solved impulses have been written into the contacts, and hands those to `memory`.
    pub fn finish(&mut self, movements: &[Movement], memory: &mut Memory) {
        for contact in &mut self.contacts {
            contact.revised = false;
            if let Anchor::Collider(collider, arm) = contact.other
                && contact.key[2] < ROUND
            {
                let movement = &movements[collider];
                let end = movement.at(1.0) * Point3::from(movement.start.rotation.inverse_transform_vector(&arm));
                contact.drift = movement.start.translation.vector + arm + movement.displacement(&arm) - end.coords;
            }
            contact.drift /= self.drift_scale;
        }
        memory.skin_overlap = Some(self.deepest.map_or(0.0, |deepest| deepest.0));
        std::mem::swap(&mut memory.skin_contacts, &mut self.contacts);
    }

    /// The contacts so far, in an order that depends only on the scene and the motion. The caller writes the solved impulses into them.
    pub fn contacts_mut(&mut self) -> &mut [SkinContact] {
        &mut self.contacts
    }

    /// A box that holds a skin throughout the motion last checked.
    pub fn swept(&self, skin: usize) -> &Bounds {
        self.skins[skin].bounds()
    }

    /// The deepest overlap at the end of the motion last checked, in metres, and where.
    pub fn deepest(&self) -> Option<(f64, SkinContact)> {
        self.deepest
    }

    /// Leaves the candidates in the order of their keys.
    fn search(
        &mut self,
        scene: &Scene,
        movements: &[Movement],
        motions: &[SkinMotion<'_>],
        step: f64,
        memory: &Memory,
    ) {
        let Self { skins, rigid, candidates, deepest, .. } = self;
        let margin = |size: f64| MARGIN.max(2e-3 * size);
        skins.resize_with(motions.len(), Swept::default);
        for ((swept, skin), motion) in skins.iter_mut().zip(&scene.skins).zip(motions).filter(|own| !own.1.is_absent) {
            let path = |(&position, &velocity): (&[f64; 3], &[f64; 3])| {
                [position.into(), Vector::from(position) + Vector::from(velocity) * step]
            };
            swept.update(
                &skin.sheet,
                motion.positions.iter().zip(motion.velocities).map(path),
                margin(skin.size) + INSET * skin.size,
            );
        }
        *deepest = None;
        let skins = &*skins;
        let colliders = movements.len();
        let moving = |index: usize| Moving { sheet: &scene.skins[index].sheet, swept: &skins[index] };
        let is_absent = |other: usize| {
            movements.get(other).map_or_else(|| motions[other - colliders].is_absent, |own| own.is_absent)
        };
        for other in (0..colliders + skins.len()).filter(|&other| !is_absent(other)) {
            let poses = movements.get(other).map(|movement| [movement.start, movement.at(1.0)]);
            let reach =
                poses.map(|[start, end]| scene.shapes[other].bounds(&start).union(&scene.shapes[other].bounds(&end)));
            let mut is_swept = false;
            for (index, skin) in scene.skins.iter().enumerate().filter(|(index, _)| !motions[*index].is_absent) {
                let (class, size, is_near) = match (other.checked_sub(colliders), reach) {
                    (Some(second), _) => {
                        let is_near = (index < second || (index == second && skin.touches_itself))
                            && skins[index].bounds().overlaps(skins[second].bounds());
                        (scene.skins[second].class, skin.size.min(scene.skins[second].size), is_near)
                    }
                    (None, reach) => {
                        let is_near = matches!(scene.shapes[other], Shape::Plane)
                            || reach.is_some_and(|reach| reach.overlaps(skins[index].bounds()));
                        (scene.class(other), skin.size, is_near)
                    }
                };
                if !is_near || scene.keeps_apart([skin.class, class]) {
                    continue;
                }
                // Before the first step nothing is known of the overlap.
                let depth = memory
                    .skin_overlap
                    .map_or(f64::INFINITY, |overlap| INSET * size + 2.0 * overlap)
                    .min(DEEPEST * size);
                let tolerances = Tolerances { margin: margin(size), inset: INSET * size, depth };
                let key = [index as u32, other as u32];
                let mut pair = Pair { skins, movements, key, tolerances, size, candidates, deepest };
                let Some(poses) = poses else {
                    pair.against_sheet(moving(index), moving(other - colliders));
                    continue;
                };
                let ends = |length: f64| {
                    poses.map(|pose| [-0.5, 0.5].map(|side| (pose * Point3::new(0.0, 0.0, side * length)).coords))
                };
                match scene.shapes[other] {
                    Shape::Plane => pair.against_plane(moving(index), &movements[other]),
                    Shape::Sphere { radius } => pair.against_round(moving(index), &Round { ends: ends(0.0), radius }),
                    Shape::Capsule { radius, length } => {
                        pair.against_round(moving(index), &Round { ends: ends(length), radius })
                    }
                    _ => {
                        let Some(sheet) = scene.sheet(other) else { continue };
                        if !std::mem::replace(&mut is_swept, true) {
                            rigid.update(
                                sheet,
                                sheet.rest.iter().map(|&point| poses.map(|pose| (pose * Point3::from(point)).coords)),
                                0.0,
                            );
                        }
                        pair.against_sheet(moving(index), Moving { sheet, swept: rigid });
                    }
                }
            }
        }
        // A vertex over an edge finds both of its faces. The tighter stands for all that have its normal.
        candidates.sort_by(|first, second| {
            first.contact.key.cmp(&second.contact.key).then(first.slack.total_cmp(&second.slack))
        });
        let mut kept: Vec<(Key, Vector)> = Vec::new();
        candidates.retain(|Candidate { contact, .. }| {
            kept.retain(|(key, _)| *key == contact.key);
            let is_new = kept.iter().all(|(_, normal)| normal.dot(&contact.normal) < SAME_NORMAL);
            kept.extend(is_new.then_some((contact.key, contact.normal)));
            is_new
        });
    }
}
