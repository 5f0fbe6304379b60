//! The one way in which a check of a solved motion asks for another solve, and the budget for that.

/// A trial is solved at most this often.
const MAX_PASSES: usize = 20;
/// Of those passes, this many may go to values that only converge: a closure's bend, a rotor's Coriolis force, or a
/// flexible body's spin.
const MAX_REFINEMENTS: u8 = 7;

/// One entry for each mechanism, so that no island's passes depend on another's.
#[derive(Default)]
pub(crate) struct Rework {
    /// Whether it has constraints or forces that no pass has solved.
    pub pending: Vec<bool>,
    /// How many passes it has refined in, and the latest of them.
    refinements: Vec<[u8; 2]>,
    passes: usize,
    is_wanted: bool,
}

impl Rework {
    pub fn begin(&mut self, mechanisms: usize) {
        self.pending.clear();
        self.pending.resize(mechanisms, true);
        self.refinements.clear();
        self.refinements.resize(mechanisms, [0; 2]);
        (self.passes, self.is_wanted) = (0, true);
    }

    /// Starts another pass, if one is wanted and allowed.
    pub fn next_pass(&mut self) -> bool {
        let goes_on = self.is_wanted && self.passes < MAX_PASSES;
        if goes_on {
            (self.passes, self.is_wanted) = (self.passes + 1, false);
        }
        goes_on
    }

    pub fn passes(&self) -> usize {
        self.passes
    }

    /// For contacts, which carry their own marks.
    pub fn ask_if(&mut self, is_wanted: bool) {
        self.is_wanted |= is_wanted;
    }

    /// The mechanism has a new constraint.
    #[inline]
    pub fn ask(&mut self, mechanism: usize) {
        (self.pending[mechanism], self.is_wanted) = (true, true);
    }

    /// The mechanism has a better value for something. Returns whether it may use it.
    pub fn refine(&mut self, mechanism: usize) -> bool {
        let [count, latest] = &mut self.refinements[mechanism];
        let pass = self.passes as u8;
        let is_allowed = (*latest == pass || *count < MAX_REFINEMENTS) && self.passes < MAX_PASSES;
        if is_allowed {
            *count += u8::from(std::mem::replace(latest, pass) != pass);
            self.ask(mechanism);
        }
        is_allowed
    }
}
