//! Edit distance for long sequences that differ little.

/// The Levenshtein distance, by following diagonals (Ukkonen 1985). Its time grows with the
/// square of the distance rather than of the length.
pub(crate) fn edit_distance<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    let rows = a.len() as isize;
    let columns = b.len() as isize;
    // For each diagonal, the furthest row that the edits so far can reach.
    let mut reach = vec![isize::MIN / 2; a.len() + b.len() + 3];
    let slot = |diagonal: isize| (diagonal + rows + 1) as usize;
    reach[slot(0)] = -1;
    let mut edits = 0;
    loop {
        let mut left = isize::MIN / 2;
        for diagonal in (-edits).max(-rows)..=edits.min(columns) {
            let here = reach[slot(diagonal)];
            let best = left.max(here + 1).max(reach[slot(diagonal + 1)] + 1);
            let row = best.min(rows).min(columns - diagonal);
            let pairs = a[row as usize..].iter().zip(&b[(row + diagonal) as usize..]);
            reach[slot(diagonal)] = row + pairs.take_while(|(a, b)| a == b).count() as isize;
            left = here;
        }
        if reach[slot(columns - rows)] == rows {
            return edits as usize;
        }
        edits += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::edit_distance;

    #[test]
    fn agrees_with_the_textbook_algorithm_on_all_short_strings() {
        let strings: Vec<String> = (1..128).map(|n| format!("{n:b}")[1..].to_owned()).collect();
        for a in &strings {
            for b in &strings {
                let expected = strsim::levenshtein(a, b);
                assert_eq!(edit_distance(a.as_bytes(), b.as_bytes()), expected, "{a:?} {b:?}");
            }
        }
    }
}
