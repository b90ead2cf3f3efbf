//! Arrays of little-endian numbers that are read where they lie, at any alignment.

use std::marker::PhantomData;
use std::ops::Range;

use bytes::Bytes;

/// A number that an [`Array`] can hold.
pub trait Scalar: Copy {
    /// Reads a number from exactly its size in bytes.
    fn read(bytes: &[u8]) -> Self;
    /// Appends the number's bytes.
    fn write(self, out: &mut Vec<u8>);
}

macro_rules! scalar {
    ($($number:ty),*) => {$(
        impl Scalar for $number {
            #[inline(always)]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("the caller gives one number's bytes"))
            }

            #[inline(always)]
            fn write(self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }
        }
    )*};
}

scalar!(u8, i8, u16, u32, f32);

/// An array that shares the bytes of its archive, and so is cheap to clone.
#[derive(Clone, Debug)]
pub struct Array<T> {
    pub(crate) bytes: Bytes,
    pub(crate) element: PhantomData<T>,
}

impl<T: Scalar> Array<T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len() / size_of::<T>()
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`, which must be in bounds.
    #[inline(always)]
    pub fn at(&self, index: usize) -> T {
        T::read(&self.bytes[index * size_of::<T>()..][..size_of::<T>()])
    }

    /// The elements in `range`, which must be in bounds.
    #[inline]
    pub fn range(
        &self,
        range: Range<usize>,
    ) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone {
        let size = size_of::<T>();
        self.bytes[range.start * size..range.end * size].chunks_exact(size).map(T::read)
    }

    /// All the elements.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + Clone {
        self.range(0..self.len())
    }

    /// The elements' bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<T: Scalar> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        let elements = elements.into_iter();
        let mut bytes = Vec::with_capacity(elements.size_hint().0 * size_of::<T>());
        elements.for_each(|element| element.write(&mut bytes));
        Self { bytes: bytes.into(), element: PhantomData }
    }
}
