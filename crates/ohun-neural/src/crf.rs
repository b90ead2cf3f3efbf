//! A linear-chain CRF over one sequence.

/// The emission and transition scores of one sequence.
#[derive(Clone, Copy, Debug)]
pub struct Crf<'a> {
    /// The number of labels. Rows of scores may be padded beyond it.
    pub labels: usize,
    /// The length of a row of `emissions` or `transitions`.
    pub width: usize,
    /// A row for each position.
    pub emissions: &'a [f32],
    /// A row for each previous label, and then one for the start of the sequence.
    pub transitions: &'a [f32],
}

/// The results of the forward-backward algorithm, scaled so that their product is a probability.
#[derive(Clone, Debug)]
pub struct Marginals {
    labels: usize,
    /// The exponentials of the scores. Those of the emissions include their position's scale.
    transitions: Vec<f64>,
    emissions: Vec<f64>,
    forward: Vec<f64>,
    backward: Vec<f64>,
    log_partition: f64,
}

impl Crf<'_> {
    /// The label sequence with the highest total score.
    pub fn viterbi(&self) -> Vec<usize> {
        let Self { labels, width, .. } = *self;
        let mut best: Vec<f32> = Vec::with_capacity(self.emissions.len());
        for emissions in self.emissions.chunks_exact(width) {
            let done = best.len();
            best.extend_from_slice(&self.row(labels)[..labels]);
            let (before, here) = best.split_at_mut(done);
            if done > 0 {
                here.fill(f32::NEG_INFINITY);
                // Scores are kept near 0, so that a long sequence does not use up their precision.
                let before = &before[done - labels..];
                let highest = before[arg_max(before.iter().copied())];
                for (previous, score) in before.iter().enumerate() {
                    for (here, step) in here.iter_mut().zip(self.row(previous)) {
                        let through = score - highest + step;
                        *here = if through > *here { through } else { *here };
                    }
                }
            }
            here.iter_mut().zip(emissions).for_each(|(here, emission)| *here += emission);
        }

        let mut path: Vec<usize> = Vec::with_capacity(best.len() / labels);
        for scores in best.chunks_exact(labels).rev() {
            let onwards = |label: usize| path.last().map_or(0.0, |&next| self.row(label)[next]);
            path.push(arg_max(
                scores.iter().enumerate().map(|(label, score)| score + onwards(label)),
            ));
        }
        path.reverse();
        path
    }

    /// Runs the forward-backward algorithm.
    pub fn marginals(&self) -> Marginals {
        let labels = self.labels;
        let rows = self.transitions.chunks_exact(self.width).flat_map(|row| &row[..labels]);
        let transitions: Vec<f64> = rows.map(|score| score.exp().into()).collect();
        let length = self.emissions.len() / self.width * labels;
        let mut emissions = Vec::with_capacity(length);
        let mut forward = vec![0.0; length];

        let mut log_partition = 0.0;
        for (at, scores) in (0..).step_by(labels).zip(self.emissions.chunks_exact(self.width)) {
            let highest = scores[arg_max(scores[..labels].iter().copied())];
            emissions
                .extend(scores[..labels].iter().map(|s| f64::from((s - highest).exp()) + 1e-30));
            let (before, here) = forward[..at + labels].split_at_mut(at);
            if at == 0 {
                here.copy_from_slice(&transitions[labels * labels..]);
            }
            for (weight, steps) in
                before[at.saturating_sub(labels)..].iter().zip(transitions.chunks_exact(labels))
            {
                here.iter_mut().zip(steps).for_each(|(here, step)| *here += weight * step);
            }
            let total: f64 = here.iter().zip(&emissions[at..]).map(|(a, b)| a * b).sum();
            for (here, emission) in here.iter_mut().zip(&mut emissions[at..]) {
                *emission /= total;
                *here *= *emission;
            }
            log_partition += total.ln() + f64::from(highest);
        }

        let mut backward = vec![1.0; length];
        for at in (labels..length).step_by(labels).rev() {
            let (before, here) = backward.split_at_mut(at);
            for (before, steps) in
                before[at - labels..].iter_mut().zip(transitions.chunks_exact(labels))
            {
                *before = steps
                    .iter()
                    .zip(&*here)
                    .zip(&emissions[at..])
                    .map(|((a, b), c)| a * b * c)
                    .sum();
            }
        }
        Marginals { labels, transitions, emissions, forward, backward, log_partition }
    }

    fn row(&self, previous: usize) -> &[f32] {
        &self.transitions[previous * self.width..][..self.width]
    }
}

impl Marginals {
    /// The marginal probability that the labels from position `start` on are `run`, which is not
    /// empty.
    #[inline]
    pub fn path_probability(&self, start: usize, run: &[usize]) -> f64 {
        let labels = self.labels;
        let mut probability = self.forward[start * labels + run[0]];
        for (at, pair) in (start + 1..).zip(run.windows(2)) {
            probability *= self.transitions[pair[0] * labels + pair[1]]
                * self.emissions[at * labels + pair[1]];
        }
        probability * self.backward[(start + run.len() - 1) * labels + run[run.len() - 1]]
    }

    /// The log of the partition function.
    pub fn log_partition(&self) -> f64 {
        self.log_partition
    }
}

fn arg_max(scores: impl Iterator<Item = f32>) -> usize {
    let best = scores.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::Crf;

    #[test]
    fn the_chain_agrees_with_a_list_of_all_its_paths() {
        let scores: Vec<f32> = (0..32).map(|n| (n as f32 * 1.7).sin() * 2.0).collect();
        let crf = Crf { labels: 3, width: 4, emissions: &scores[..16], transitions: &scores[16..] };
        let score = |path: &[usize; 4]| {
            let previous = |at: usize| if at == 0 { 3 } else { path[at - 1] };
            (0..4)
                .map(|at| f64::from(scores[4 * at + path[at]] + crf.row(previous(at))[path[at]]))
                .sum::<f64>()
        };
        let paths: Vec<[usize; 4]> =
            (0..81).map(|n| [n % 3, n / 3 % 3, n / 9 % 3, n / 27]).collect();
        let total: f64 = paths.iter().map(|path| score(path).exp()).sum();

        let best = paths.iter().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap();
        assert_eq!(crf.viterbi(), best);
        assert!((crf.marginals().log_partition() - total.ln()).abs() < 1e-5);
        let with_run: f64 =
            paths.iter().filter(|path| path[1..3] == [2, 0]).map(|p| score(p).exp()).sum();
        assert!((crf.marginals().path_probability(1, &[2, 0]) - with_run / total).abs() < 1e-5);
    }
}
