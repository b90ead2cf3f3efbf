//! A file of named sections. `docs/model-files.md` describes the layout.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Seek, Write};
use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::array::{Array, Scalar};
use crate::error::Error;

/// Magic number, version, checksum and the length of what follows.
const HEADER: usize = 8 + 4 + 4 + 8;

/// A kind of archive.
#[derive(Clone, Copy, Debug)]
pub struct ArchiveFormat {
    /// What messages call such a file.
    pub kind: &'static str,
    /// The bytes that such a file starts with.
    pub magic: [u8; 8],
    /// The version that is written, and the newest that is read.
    pub version: u32,
}

/// Named sections of JSON or numbers. Reading one runs no code and copies no array.
#[derive(Clone, Debug, Default)]
pub struct Archive {
    sections: BTreeMap<String, Bytes>,
}

impl Archive {
    /// Reads the bytes of a file, after checking its kind, version, length and checksum.
    pub fn parse(bytes: impl Into<Bytes>, format: ArchiveFormat) -> Result<Self, Error> {
        let mut bytes: Bytes = bytes.into();
        if bytes.is_empty() || !bytes.iter().zip(format.magic).all(|(&a, b)| a == b) {
            return Err(Error::WrongKind(format.kind));
        }
        let mut header = take(&mut bytes, HEADER as u64)?.slice(format.magic.len()..);
        let version = header.get_u32_le();
        let checksum = header.get_u32_le();
        if version > format.version {
            return Err(Error::Newer { found: version, known: format.version });
        }
        let mut body = take(&mut bytes, header.get_u64_le())?;
        if version == 0 || !bytes.is_empty() || crc32fast::hash(&body) != checksum {
            return Err(Error::Checksum);
        }

        let mut archive = Self::default();
        while !body.is_empty() {
            let name = String::from_utf8_lossy(&take_field(&mut body)?).into_owned();
            archive.sections.insert(name, take_field(&mut body)?);
        }
        Ok(archive)
    }

    /// The bytes of the file.
    pub fn to_bytes(&self, format: ArchiveFormat) -> Vec<u8> {
        let write = || {
            let mut writer = ArchiveWriter::new(Cursor::new(Vec::new()), format)?;
            writer.append(self)?;
            writer.finish()
        };
        write().expect("a vector takes any bytes").into_inner()
    }

    /// Adds or replaces a section of JSON.
    pub fn put_json(&mut self, name: &str, value: &impl Serialize) {
        let json = serde_json::to_vec(value).expect("stored types have only string keys");
        self.sections.insert(name.to_owned(), json.into());
    }

    /// Adds or replaces a section of numbers.
    pub fn put_array<T: Scalar>(&mut self, name: &str, array: &Array<T>) {
        self.sections.insert(name.to_owned(), array.bytes.clone());
    }

    /// Whether it has a section of this name.
    pub fn has(&self, name: &str) -> bool {
        self.sections.contains_key(name)
    }

    /// Reads a section of JSON.
    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let value = self.sections.get(name).and_then(|json| serde_json::from_slice(json).ok());
        value.ok_or_else(|| Error::Section(name.to_owned()))
    }

    /// A section of numbers, which must pass `is_valid`.
    pub fn array<T: Scalar>(
        &self,
        name: &str,
        is_valid: impl FnOnce(&Array<T>) -> bool,
    ) -> Result<Array<T>, Error> {
        let bytes = self.sections.get(name).filter(|bytes| bytes.len() % size_of::<T>() == 0);
        let array = bytes.map(|bytes| Array { bytes: bytes.clone(), element: PhantomData });
        array.filter(is_valid).ok_or_else(|| Error::Section(name.to_owned()))
    }
}

/// Writes an archive a few sections at a time, so that a large one is never in memory whole.
#[derive(Debug)]
pub struct ArchiveWriter<W> {
    out: W,
    format: ArchiveFormat,
    checksum: crc32fast::Hasher,
    length: u64,
}

impl<W: Write + Seek> ArchiveWriter<W> {
    /// Starts an archive in an empty file.
    pub fn new(mut out: W, format: ArchiveFormat) -> io::Result<Self> {
        out.write_all(&[0; HEADER])?;
        Ok(Self { out, format, checksum: crc32fast::Hasher::new(), length: 0 })
    }

    /// Writes the sections of `part`.
    pub fn append(&mut self, part: &Archive) -> io::Result<()> {
        for field in part.sections.iter().flat_map(|(name, data)| [name.as_bytes(), data]) {
            for bytes in [&(field.len() as u64).to_le_bytes(), field] {
                self.out.write_all(bytes)?;
                self.checksum.update(bytes);
                self.length += bytes.len() as u64;
            }
        }
        Ok(())
    }

    /// Fills in the header, and gives the file back.
    pub fn finish(mut self) -> io::Result<W> {
        let mut header = self.format.magic.to_vec();
        header.put_u32_le(self.format.version);
        header.put_u32_le(self.checksum.finalize());
        header.put_u64_le(self.length);
        self.out.rewind()?;
        self.out.write_all(&header)?;
        Ok(self.out)
    }
}

fn take(bytes: &mut Bytes, length: u64) -> Result<Bytes, Error> {
    let length = usize::try_from(length).ok().filter(|&length| length <= bytes.len());
    Ok(bytes.split_to(length.ok_or(Error::Cut)?))
}

fn take_field(bytes: &mut Bytes) -> Result<Bytes, Error> {
    let length = take(bytes, 8)?.get_u64_le();
    take(bytes, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: ArchiveFormat = ArchiveFormat { kind: "test", magic: *b"OHUNTEST", version: 1 };

    fn file() -> Vec<u8> {
        let mut archive = Archive::default();
        archive.put_json("name", &"ohùn");
        archive.put_array("numbers", &[1.5f32, -2.0].into_iter().collect());
        archive.to_bytes(FORMAT)
    }

    #[test]
    fn sections_come_back() {
        let archive = Archive::parse(file(), FORMAT).unwrap();
        assert_eq!(archive.json::<String>("name").unwrap(), "ohùn");
        let numbers = archive.array::<f32>("numbers", |_| true).unwrap();
        assert_eq!(numbers.iter().collect::<Vec<_>>(), [1.5, -2.0]);
        assert!(archive.array::<f32>("numbers", |array| array.len() == 3).is_err());
    }

    #[test]
    fn every_cut_is_reported_as_one() {
        for length in 1..file().len() {
            assert!(matches!(Archive::parse(file()[..length].to_vec(), FORMAT), Err(Error::Cut)));
        }
    }

    #[test]
    fn every_flipped_bit_is_refused() {
        for bit in 0..8 * file().len() {
            let mut file = file();
            file[bit / 8] ^= 1 << (bit % 8);
            assert!(Archive::parse(file, FORMAT).is_err(), "bit {bit}");
        }
    }
}
