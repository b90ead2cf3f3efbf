//! A perfect hash table from hashes to two bytes, at under five bytes an entry.

use ohun_store::{Archive, Array, Error};

use crate::hash;

/// Keys fall into small buckets, and each bucket has a pilot that maps its keys to slots of
/// their own (Pibiri and Trani 2021). A look-up reads one pilot and one slot, and never probes.
///
/// A slot knows its key only by 16 bits, so one absent key in 65,536 is taken for a present one.
#[derive(Clone)]
pub(crate) struct PerfectHashMap {
    pilots: Array<u16>,
    slots: Array<u32>,
}

impl PerfectHashMap {
    pub fn load(archive: &Archive, name: &str) -> Result<Self, Error> {
        Ok(Self {
            pilots: archive.array(&format!("{name}.pilots"), |pilots| !pilots.is_empty())?,
            slots: archive.array(&format!("{name}.slots"), |slots| !slots.is_empty())?,
        })
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<[u8; 2]> {
        let pilot = self.pilots.at(hash::slot(key, self.pilots.len()));
        let entry = self.slots.at(slot(key, pilot, self.slots.len()));
        ((entry >> 16) as u16 == fingerprint(key)).then_some((entry as u16).to_le_bytes())
    }

    /// Stores a table of `entries`. Of those with one key, the first is kept.
    #[cfg(feature = "train")]
    pub fn store(mut entries: Vec<(u64, [u8; 2])>, archive: &mut Archive, name: &str) {
        entries.sort_by_key(|&(key, _)| key);
        entries.dedup_by_key(|&mut (key, _)| key);
        let mut pilots = vec![0; entries.len() / 4 + 1];
        let bucket_count = pilots.len();
        let bucket_of = |entry: &(u64, _)| hash::slot(entry.0, bucket_count);
        let mut buckets: Vec<_> = entries.chunk_by(|a, b| bucket_of(a) == bucket_of(b)).collect();
        // Large buckets are placed while there is still plenty of room.
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));

        let mut slots = vec![0; entries.len() + entries.len() / 32 + 64];
        let mut places = Vec::new();
        for bucket in buckets {
            let fits = |&pilot: &u16| {
                places.clear();
                for &(key, _) in bucket {
                    let place = slot(key, pilot, slots.len());
                    if slots[place] != 0 || places.contains(&place) {
                        return false;
                    }
                    places.push(place);
                }
                true
            };
            let pilot = (0..=u16::MAX).find(fits).expect("with 3% of slots spare, some pilot fits");
            pilots[bucket_of(&bucket[0])] = pilot;
            for (&(key, value), &place) in bucket.iter().zip(&places) {
                slots[place] =
                    u32::from(fingerprint(key)) << 16 | u32::from(u16::from_le_bytes(value));
            }
        }
        archive.put_array(&format!("{name}.pilots"), &pilots.into_iter().collect());
        archive.put_array(&format!("{name}.slots"), &slots.into_iter().collect());
    }
}

#[inline(always)]
fn slot(key: u64, pilot: u16, count: usize) -> usize {
    hash::slot(hash::mix(pilot.into(), key), count)
}

/// Never 0, which marks a free slot.
#[inline(always)]
fn fingerprint(key: u64) -> u16 {
    (key as u16).max(1)
}
