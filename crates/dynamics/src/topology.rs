//! Which link hangs on which, and the matrix sparsity that follows from it.

use std::ops::Range;

/// The connectivity of a tree. Link 0 is the root, with no degrees of freedom or six; every other
/// link has one and comes after its parent.
///
/// It also fixes the layout of a *tree matrix*, a symmetric matrix that couples each degree of
/// freedom only to its ancestors. Row `i` holds those entries from the root down, then its diagonal.
/// An ancestor's row is thus laid out like the start of its descendant's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    parents: Vec<usize>,
    base_dofs: usize,
    row_starts: Vec<usize>,
    columns: Vec<usize>,
}

impl Topology {
    /// A root alone.
    pub fn new(floating: bool) -> Self {
        let base_dofs = if floating { 6 } else { 0 };
        Self {
            parents: vec![0],
            base_dofs,
            row_starts: (0..=base_dofs).map(|row| row * (row + 1) / 2).collect(),
            columns: (0..base_dofs).flat_map(|row| 0..=row).collect(),
        }
    }

    /// Hangs a link with one degree of freedom on `parent`, and returns its index.
    ///
    /// # Panics
    /// If `parent` does not exist.
    pub fn add_link(&mut self, parent: usize) -> usize {
        assert!(parent < self.links(), "link {parent} does not exist");
        let dof = self.dofs();
        if parent + self.base_dofs > 0 {
            self.columns.extend_from_within(self.row(self.dof(parent)));
        }
        self.columns.push(dof);
        self.row_starts.push(self.columns.len());
        self.parents.push(parent);
        self.parents.len() - 1
    }

    /// The number of links, the root included.
    #[inline(always)]
    pub fn links(&self) -> usize {
        self.parents.len()
    }

    /// The number of degrees of freedom.
    #[inline(always)]
    pub fn dofs(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// Six for a floating base, else zero.
    #[inline(always)]
    pub fn base_dofs(&self) -> usize {
        self.base_dofs
    }

    /// The parent of a link; the root is its own.
    #[inline(always)]
    pub fn parent(&self, link: usize) -> usize {
        self.parents[link]
    }

    /// The last degree of freedom of a link that has any.
    #[inline(always)]
    pub fn dof(&self, link: usize) -> usize {
        link + self.base_dofs - 1
    }

    /// The degrees of freedom that move a link, from the root down.
    #[inline(always)]
    pub fn chain(&self, link: usize) -> &[usize] {
        if link + self.base_dofs == 0 { &[] } else { self.columns(self.dof(link)) }
    }

    /// The length of a tree matrix.
    #[inline(always)]
    pub fn entries(&self) -> usize {
        self.columns.len()
    }

    /// Where a row lies in a tree matrix.
    #[inline(always)]
    pub fn row(&self, dof: usize) -> Range<usize> {
        self.row_starts[dof]..self.row_starts[dof + 1]
    }

    /// The column of each entry of a tree matrix.
    #[inline(always)]
    pub(crate) fn all_columns(&self) -> &[usize] {
        &self.columns
    }

    /// The column of each entry in a row of a tree matrix.
    #[inline(always)]
    pub fn columns(&self, dof: usize) -> &[usize] {
        &self.columns[self.row(dof)]
    }
}
