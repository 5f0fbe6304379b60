//! A [`Memory`] as plain words. Stored snapshots hold them, so their order must stay readable.

use crate::contact::{Drift, PairId};
use crate::{Contact, Memory, Scene, Vector};

const CONTACT_WORDS: usize = 25;
const DRIFT_WORDS: usize = 10;

fn pair(words: &[u64]) -> Option<PairId> {
    let index = |place: usize| u32::try_from(words[place]).ok();
    Some([index(0)?, index(1)?, index(2)?, index(3)?])
}

fn reals<const N: usize>(words: &[u64]) -> Option<[f64; N]> {
    Some(std::array::from_fn(|index| f64::from_bits(words[index])))
        .filter(|reals| !reals.iter().any(|real| real.is_nan()))
}

impl Memory {
    /// The number of contacts, then each contact, then each drift.
    pub fn to_words(&self) -> Vec<u64> {
        let mut words = vec![self.contacts.len() as u64];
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
        let (&count, words) = words.split_first()?;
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
            contacts: contacts.chunks_exact(CONTACT_WORDS).map(contact).collect::<Option<_>>()?,
            drifts: drifts.chunks_exact(DRIFT_WORDS).map(drift).collect::<Option<_>>()?,
        })
    }

    /// Whether all its pairs are pairs of `scene`, in their order.
    pub fn fits(&self, scene: &Scene) -> bool {
        let holds = |group: u32, collider: u32| {
            scene.groups.get(group as usize).is_some_and(|group| group.colliders.contains(&(collider as usize)))
        };
        let is_known = |pair: PairId| holds(pair[0], pair[2]) && holds(pair[1], pair[3]);
        let (contacts, drifts) =
            (self.contacts.iter().map(|contact| contact.pair), self.drifts.iter().map(|drift| drift.pair));
        contacts.clone().is_sorted() && drifts.clone().is_sorted() && contacts.chain(drifts).all(is_known)
    }
}
