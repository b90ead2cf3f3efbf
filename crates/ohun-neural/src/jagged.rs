use std::ops::{Index, IndexMut, Range};

/// A list of lists in one allocation.
#[derive(Clone, Debug, PartialEq)]
pub struct Jagged<T> {
    items: Vec<T>,
    /// Where each row starts, and where the last one ends.
    bounds: Vec<u32>,
}

impl<T> Default for Jagged<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Jagged<T> {
    /// No rows yet, but room for this many rows and items.
    pub fn with_capacity(rows: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(rows + 1);
        bounds.push(0);
        Self { items: Vec::with_capacity(items), bounds }
    }

    /// Adds a row.
    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.push_with(|items| items.extend(row));
    }

    /// Adds a row of whatever `append` appends.
    #[inline]
    pub fn push_with<R>(&mut self, append: impl FnOnce(&mut Vec<T>) -> R) -> R {
        let result = append(&mut self.items);
        self.bounds.push(self.items.len() as u32);
        result
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a row is among [`items`](Self::items).
    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.bounds[row] as usize..self.bounds[row + 1] as usize
    }

    /// The items of all rows.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The rows, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.len()).map(|row| &self[row])
    }
}

impl<T> Index<usize> for Jagged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.span(row)]
    }
}

impl<T> IndexMut<usize> for Jagged<T> {
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        let span = self.span(row);
        &mut self.items[span]
    }
}

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Jagged<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut jagged = Self::default();
        rows.into_iter().for_each(|row| jagged.push(row));
        jagged
    }
}
