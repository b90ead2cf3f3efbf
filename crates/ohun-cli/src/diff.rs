//! Unified diffs of texts whose lines pair one to one, as they do when only marks change.

use std::io::{self, Write};

/// The unchanged lines that are shown around a change.
const CONTEXT: usize = 3;

pub fn write_diff(name: &str, old: &str, new: &str, out: &mut impl Write) -> io::Result<()> {
    let lines: Vec<_> = old.split_inclusive('\n').zip(new.split_inclusive('\n')).collect();
    let changed: Vec<_> = (0..lines.len()).filter(|&at| lines[at].0 != lines[at].1).collect();
    if !changed.is_empty() {
        writeln!(out, "--- {name}\n+++ {name}")?;
    }
    for hunk in changed.chunk_by(|last, next| next - last <= 2 * CONTEXT + 1) {
        let start = hunk[0].saturating_sub(CONTEXT);
        let shown = &lines[start..lines.len().min(hunk[hunk.len() - 1] + CONTEXT + 1)];
        writeln!(out, "@@ -{0},{1} +{0},{1} @@", start + 1, shown.len())?;
        for &(old, new) in shown {
            let sides: &[_] = if old == new { &[(' ', old)] } else { &[('-', old), ('+', new)] };
            for (sign, line) in sides {
                let ending =
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                write!(out, "{sign}{line}{ending}")?;
            }
        }
    }
    Ok(())
}
