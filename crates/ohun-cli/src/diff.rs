//! Unified diffs of texts whose lines pair one to one, as they do when only marks change.

use std::io::{self, Write};

use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, group_diff_ops};

/// The unchanged lines that are shown around a change.
const CONTEXT: usize = 3;

pub fn write_diff(name: &str, old: &str, new: &str, out: &mut impl Write) -> io::Result<()> {
    let old = Vec::from_iter(old.split_inclusive('\n'));
    let new = Vec::from_iter(new.split_inclusive('\n'));
    let hunks = group_diff_ops(paired(&old, &new), CONTEXT);
    if !hunks.is_empty() {
        writeln!(out, "--- {name}\n+++ {name}")?;
    }
    for hunk in hunks {
        writeln!(out, "{}", UnifiedHunkHeader::new(&hunk))?;
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            write!(out, "{}{}", change.tag(), change.value())?;
            if !change.value().ends_with('\n') {
                writeln!(out, "\n\\ No newline at end of file")?;
            }
        }
    }
    Ok(())
}

/// A search for the shortest diff would take quadratic time, since most lines change.
fn paired(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut ops = Vec::new();
    for (index, (old, new)) in old.iter().zip(new).enumerate() {
        match ops.last_mut() {
            Some(DiffOp::Equal { len, .. }) if old == new => *len += 1,
            _ if old == new => {
                ops.push(DiffOp::Equal { old_index: index, new_index: index, len: 1 })
            }
            _ => ops.push(DiffOp::Replace {
                old_index: index,
                old_len: 1,
                new_index: index,
                new_len: 1,
            }),
        }
    }
    ops
}
