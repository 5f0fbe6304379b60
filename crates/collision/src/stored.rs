//! A [`Memory`] as plain words. Stored snapshots hold them, so their order must stay readable.

use crate::contact::{Drift, PairId};
use crate::{Anchor, Contact, Memory, Scene, SkinContact, Vector};

const CONTACT_WORDS: usize = 25;
const DRIFT_WORDS: usize = 10;
/// No length or impulse comes near this, and its square is still finite.
const LARGEST: f64 = 1e100;

fn pair(words: &[u64]) -> Option<PairId> {
    let index = |place: usize| u32::try_from(words[place]).ok();
    Some([index(0)?, index(1)?, index(2)?, index(3)?])
}

fn reals<const N: usize>(words: &[u64]) -> Option<[f64; N]> {
    Some(std::array::from_fn(|index| f64::from_bits(words[index])))
        .filter(|reals| !reals.iter().any(|real| real.is_nan()))
}

impl Memory {
    /// The skins' overlap (NaN for none), the numbers of skin contacts and of other contacts, each of those, then each drift.
    pub fn to_words(&self) -> Vec<u64> {
        let overlap = self.skin_overlap.unwrap_or(f64::NAN).to_bits();
        let mut words = vec![overlap, self.skin_contacts.len() as u64, self.contacts.len() as u64];
        self.skin_contacts.iter().for_each(|contact| contact.put(&mut words));
        for contact in &self.contacts {
            let flags = u64::from(contact.measured_at_end)
                | u64::from(contact.is_straight) << 1
                | u64::from(contact.revised) << 2;
            words.extend(contact.pair.map(u64::from).into_iter().chain([contact.key, flags]));
            let vectors = [contact.arms[0], contact.arms[1], contact.normal, contact.impulse, contact.drift];
            let lengths = [contact.gap, contact.separation, contact.room, contact.overlap];
            words.extend(vectors.iter().flatten().chain(&lengths).map(|real| real.to_bits()));
        }
        for drift in &self.drifts {
            words.extend(drift.pair.map(u64::from));
            words.extend(drift.shift.iter().chain(&drift.turn).map(|real| real.to_bits()));
        }
        words
    }

    /// `None` if these are not what [`to_words`](Self::to_words) gives.
    pub fn from_words(words: &[u64]) -> Option<Self> {
        let (&[overlap, skin_count, count], words) = words.split_first_chunk()?;
        let (on_skins, words) =
            words.split_at_checked(usize::try_from(skin_count).ok()?.checked_mul(SkinContact::WORDS)?)?;
        let (contacts, drifts) = words.split_at_checked(usize::try_from(count).ok()?.checked_mul(CONTACT_WORDS)?)?;
        let contact = |words: &[u64]| {
            let (vectors, [gap, separation, room, overlap]) = (reals::<15>(&words[6..])?, reals(&words[21..])?);
            let [first, second, normal, impulse, drift] =
                std::array::from_fn(|index| Vector::from_column_slice(&vectors[3 * index..][..3]));
            let [measured_at_end, is_straight, revised] = [1, 2, 4].map(|bit| words[5] & bit != 0);
            let (pair, key, arms) = (pair(words)?, words[4], [first, second]);
            Some(Contact {
                pair,
                key,
                measured_at_end,
                arms,
                normal,
                gap,
                separation,
                room,
                overlap,
                impulse,
                drift,
                is_straight,
                revised,
            })
        };
        let drift = |words: &[u64]| {
            Some(Drift {
                pair: pair(words)?,
                shift: reals::<3>(&words[4..])?.into(),
                turn: reals::<3>(&words[7..])?.into(),
            })
        };
        drifts.len().is_multiple_of(DRIFT_WORDS).then_some(Self {
            skin_contacts: on_skins.chunks_exact(SkinContact::WORDS).map(SkinContact::take).collect::<Option<_>>()?,
            skin_overlap: Some(f64::from_bits(overlap)).filter(|overlap| *overlap >= 0.0),
            contacts: contacts.chunks_exact(CONTACT_WORDS).map(contact).collect::<Option<_>>()?,
            drifts: drifts.chunks_exact(DRIFT_WORDS).map(drift).collect::<Option<_>>()?,
        })
    }

    /// Whether its normals are of about unit length, and its other numbers of a size that a step can give.
    fn is_sound(&self) -> bool {
        let are_sound = |vectors: &[Vector]| vectors.iter().flatten().all(|real| real.abs() <= LARGEST);
        let is_normal = |normal: &Vector| (0.5..2.0).contains(&normal.norm_squared());
        let rigid = |&Contact { arms, normal, impulse, drift, gap, separation, overlap, .. }: &Contact| {
            is_normal(&normal) && are_sound(&[arms[0], arms[1], impulse, drift, Vector::new(gap, separation, overlap)])
        };
        let on_skin = |&SkinContact { patch, other, normal, impulse, drift, gap, overlap, .. }: &SkinContact| {
            let other = match other {
                Anchor::Skin(patch) => patch.weights.into(),
                Anchor::Collider(_, arm) => arm,
            };
            is_normal(&normal)
                && are_sound(&[patch.weights.into(), other, impulse, drift, Vector::new(gap, overlap, 0.0)])
        };
        self.contacts.iter().all(rigid)
            && self.skin_contacts.iter().all(on_skin)
            && self.drifts.iter().all(|drift| are_sound(&[drift.shift, drift.turn]))
    }

    /// Whether a step of `scene` could have left it: all its pairs are that scene's, in their order.
    pub fn fits(&self, scene: &Scene) -> bool {
        let holds = |group: u32, collider: u32| {
            scene.groups.get(group as usize).is_some_and(|group| group.colliders.contains(&(collider as usize)))
        };
        let is_known = |pair: PairId| holds(pair[0], pair[2]) && holds(pair[1], pair[3]);
        let (contacts, drifts) =
            (self.contacts.iter().map(|contact| contact.pair), self.drifts.iter().map(|drift| drift.pair));
        self.is_sound()
            && contacts.clone().is_sorted()
            && drifts.clone().is_sorted()
            && contacts.chain(drifts).all(is_known)
            && self.skin_contacts.iter().all(|contact| contact.fits(scene))
    }
}
