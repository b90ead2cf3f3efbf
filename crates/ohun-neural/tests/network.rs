//! A small network that uses every operation, run on both backends.

use fastrand::Rng;
use ohun_neural::train::ops::{Target, cross_entropy};
use ohun_neural::train::{Graph, Tensor, Weights};
use ohun_neural::{
    Backend, BiLstm, Embedding, EmbeddingBits, EmbeddingKind, Int8, Linear, NetworkSpec,
    PackedSequence,
};
use ohun_store::Archive;

struct Network {
    spec: NetworkSpec,
    table: Embedding,
    lstm: BiLstm,
    linear: Linear,
}

const SEQUENCES: [&[u32]; 4] = [&[1, 2], &[3, 1, 4, 1, 5], &[], &[7]];

impl Network {
    fn new() -> Self {
        let mut spec = NetworkSpec::default();
        let table = spec.embedding("table", 9, 6, EmbeddingBits::Eight, EmbeddingKind::Dense);
        let lstm = spec.bilstm("lstm", 6, 3);
        let linear = spec.linear("linear", 6, 6);
        Self { spec, table, lstm, linear }
    }

    /// Two scores for each element.
    fn scores<B: Backend>(
        &self,
        b: &B,
        sequences: &[&[u32]],
        dropout: f32,
    ) -> Result<B::Matrix, B::Error> {
        let bags = sequences.concat().into_iter().map(|row| [row, row + 1]).collect();
        let steps = PackedSequence::new(sequences.iter().map(|sequence| sequence.len()));
        let x = b.layer_norm(b.embedding_bag(self.table, &bags)?)?;
        let rows: Vec<u32> = (0..bags.len() as u32).collect();
        let context = b.add(b.dropout(b.bilstm(self.lstm, &x, &rows, &steps)?, dropout)?, &x)?;

        let queries = b.linear(self.linear, &b.relu(b.gather(&context, &rows)?)?)?;
        let options =
            b.layer_norm(b.embedding_bag(self.table, &[[0], [8]].into_iter().collect())?)?;
        let pairs: Vec<_> = rows.iter().flat_map(|&row| [[row, 0], [row, 1]]).collect();
        b.dot(&queries, &options, &pairs)
    }

    fn loss<'a>(&self, weights: &'a Weights) -> (Graph<'a>, Tensor) {
        let graph = Graph::new(weights, Rng::with_seed(1));
        let scores = self.scores(&graph, &SEQUENCES, 0.2).unwrap();
        let choices = (0..8).map(|n| Target { logits: 2 * n..2 * n + 2, class: n % 2 });
        (graph, cross_entropy(&scores, choices.collect()).unwrap())
    }

    fn int8(&self, weights: &Weights) -> Int8 {
        let mut archive = Archive::default();
        weights.quantize(&mut archive).unwrap();
        Int8::load(&self.spec, &archive).unwrap()
    }
}

fn numbers(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn every_weight_gets_the_gradient_that_nudging_it_shows() {
    let network = Network::new();
    let weights = Weights::random(&network.spec, 3).unwrap();
    let (graph, loss) = network.loss(&weights);
    let gradients = graph.backward(&loss).unwrap();

    for (var, gradient) in weights.vars().zip(gradients.vars) {
        let start = numbers(var);
        let gradient = numbers(&gradient.unwrap());
        assert!(gradient.iter().any(|grad| grad.abs() > 1e-3));
        for (index, grad) in gradient.into_iter().enumerate() {
            let loss_at = |nudge: f32| {
                let mut values = start.clone();
                values[index] += nudge;
                var.set(&Tensor::from_vec(values, var.shape(), var.device()).unwrap()).unwrap();
                numbers(&network.loss(&weights).1)[0]
            };
            let measured = (loss_at(0.002) - loss_at(-0.002)) / 0.004;
            assert!((measured - grad).abs() < 2e-3, "{measured} against {grad}");
            loss_at(0.0);
        }
    }
}

#[test]
fn int8_inference_follows_the_training_graph() {
    let network = Network::new();
    let weights = Weights::random(&network.spec, 3).unwrap();
    let graph = Graph::new(&weights, Rng::with_seed(1));
    let exact = numbers(&network.scores(&graph, &SEQUENCES, 0.0).unwrap());
    let Ok(quantised) = network.scores(&network.int8(&weights), &SEQUENCES, 0.0);
    for (exact, quantised) in exact.into_iter().zip(quantised.into_values()) {
        assert!((exact - quantised).abs() < 0.06, "{exact} against {quantised}");
    }
}

#[test]
fn a_sequence_scores_the_same_in_any_batch() {
    let network = Network::new();
    let int8 = network.int8(&Weights::random(&network.spec, 3).unwrap());
    let scores =
        |sequences: &[&[u32]]| network.scores(&int8, sequences, 0.0).unwrap().into_values();
    let many = SEQUENCES.repeat(30);
    let one_by_one: Vec<f32> = many.iter().flat_map(|&sequence| scores(&[sequence])).collect();
    assert_eq!(scores(&many), one_by_one);
}
