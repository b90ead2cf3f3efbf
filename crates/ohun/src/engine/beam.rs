//! Beam search over the letters of a word.

use ohun_text::{Form, Orthography};

/// A spelling that is this much less likely than the best one is not followed further.
const BEAM: f32 = 0.01;

/// Up to `width` likely spellings of `typed`, each with its probability.
///
/// `weigh` is given the spellings so far, all of one length, and the forms that the next letter
/// may take. It returns the probability of each form after each spelling, spelling by spelling.
pub(crate) fn beam_search(
    orthography: &Orthography,
    typed: &[Form],
    width: usize,
    mut weigh: impl FnMut(&[Vec<Form>], &[Form]) -> Vec<f32>,
) -> Vec<(Vec<Form>, f32)> {
    let mut spellings = vec![Vec::with_capacity(typed.len())];
    let mut weights = vec![1.0];
    let mut options = Vec::new();
    for &letter in typed {
        options.clear();
        options.extend(orthography.completions(letter));
        let mut paths: Vec<(usize, f32)> =
            weigh(&spellings, &options).into_iter().enumerate().collect();
        paths.iter_mut().for_each(|(path, weight)| *weight *= weights[*path / options.len()]);
        paths.sort_by(|a, b| b.1.total_cmp(&a.1));
        let floor = BEAM * paths[0].1;
        paths.truncate(paths.partition_point(|&(_, weight)| weight >= floor).clamp(1, width));

        let extend = |path: usize| {
            [&spellings[path / options.len()][..], &[options[path % options.len()]]].concat()
        };
        (spellings, weights) = paths.iter().map(|&(path, weight)| (extend(path), weight)).unzip();
    }
    spellings.into_iter().zip(weights).collect()
}
