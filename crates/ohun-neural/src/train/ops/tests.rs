//! Each fused op against its reference op, whose gradients candle derives.

use candle_core::{DType, Device, Result, Tensor, Var};
use fastrand::Rng;

use super::*;
use crate::PackedSequence;
use crate::train::values;

fn random(rng: &mut Rng, (rows, width): (usize, usize)) -> Tensor {
    let numbers = (0..rows * width).map(|_| 4.0 * rng.f32() - 2.0).collect();
    Tensor::from_vec::<_, f32>(numbers, (rows, width), &Device::Cpu).unwrap()
}

/// The result of `op` in one precision, and then the gradient of each input.
fn run(
    shapes: &[(usize, usize)],
    precision: DType,
    op: impl Fn(&[Tensor]) -> Result<Tensor>,
) -> Vec<Vec<f32>> {
    let mut rng = Rng::with_seed(1);
    let vars: Vec<_> =
        shapes.iter().map(|&shape| Var::from_tensor(&random(&mut rng, shape)).unwrap()).collect();
    let inputs: Vec<_> = vars.iter().map(|var| var.to_dtype(precision).unwrap()).collect();
    let output = op(&inputs).unwrap().to_dtype(DType::F32).unwrap();
    let loss = (&output * random(&mut rng, output.dims2().unwrap())).unwrap().sum_all().unwrap();
    let gradients = loss.backward().unwrap();
    let gradients = vars.iter().map(|var| gradients.get(var).unwrap());
    [&output].into_iter().chain(gradients).map(|tensor| values(tensor).unwrap()).collect()
}

fn assert_close(a: &[Vec<f32>], b: &[Vec<f32>], tolerance: f32) {
    assert_eq!(a.concat().len(), b.concat().len());
    for (a, b) in a.concat().into_iter().zip(b.concat()) {
        assert!((a - b).abs() <= tolerance * (1.0 + b.abs()), "{a} against {b}");
    }
}

fn assert_paths_agree(shapes: &[(usize, usize)], op: impl Fn(&[Tensor]) -> Result<Tensor>) {
    assert_close(&run(shapes, DType::F32, &op), &run(shapes, DType::F64, &op), 1e-3);
}

#[test]
fn linear_layers_agree() {
    assert_paths_agree(&[(70, 5), (5, 3), (1, 3)], |x| {
        linear(&x[0], &x[1], Some(&x[2]), WeightLayout::InOut)
    });
    assert_paths_agree(&[(70, 5), (3, 5)], |x| linear(&x[0], &x[1], None, WeightLayout::OutIn));
}

#[test]
fn row_operations_agree() {
    assert_paths_agree(&[(70, 20), (1, 20), (1, 20)], |x| layer_norm(&x[0], &x[1], &x[2], 1e-3));
    assert_paths_agree(&[(3, 300)], |x| gelu(&(&x[0] * 5.0)?));
    assert_paths_agree(&[(3, 4), (3, 4)], |x| residual(&x[0], &x[1], DropoutMask::default()));
    assert_paths_agree(&[(3, 4), (2, 4)], |x| dot(&x[0], &x[1], &[[0, 1], [2, 1], [0, 0]]));
    assert_paths_agree(&[(3, 4)], |x| row_cross_entropy(&x[0], &[1, 0, 3]));
}

#[test]
fn sequence_layers_agree() {
    let sequences = [&Sequences::new([1, 5, 2]), &Sequences::new([3, 9, 2])];
    assert_paths_agree(&[(8, 6), (14, 6), (14, 6)], |x| {
        attention(
            [&x[0], &x[1], &x[2]],
            sequences,
            AttentionConfig::new(2, 3),
            DropoutMask::default(),
        )
    });
    for backwards in [false, true] {
        let steps = PackedSequence::new([2, 5, 0, 1]);
        assert_paths_agree(&[(8, 9), (3, 9)], |x| lstm(&x[0], &(&x[1] * 0.3)?, &steps, backwards));
    }
}

#[test]
fn the_layers_of_decoders_agree() {
    let mut rng = Rng::with_seed(3);
    let gain = random(&mut rng, (1, 20));
    let angles = [(); 2].map(|()| random(&mut rng, (70, 4)));
    assert_paths_agree(&[(70, 20)], |x| rms_norm(&x[0], &gain, 1e-3));
    for width in [16, 20] {
        assert_paths_agree(&[(70, width)], |x| {
            apply_rotary(&x[0], &angles.each_ref().map(|a| a.to_dtype(x[0].dtype()).unwrap()), 2)
        });
    }
    for gate in [Gate::SILU, Gate::TANH_GELU] {
        assert_paths_agree(&[(70, 9), (70, 9)], |x| gate.apply(&(&x[0] * 5.0)?, &x[1]));
    }
    let sequences = [&Sequences::new([1, 5, 2]), &Sequences::new([3, 9, 2])];
    let config = AttentionConfig { is_causal: true, ..AttentionConfig::new(4, 3) };
    assert_paths_agree(&[(8, 12), (14, 6), (14, 6)], |x| {
        attention([&x[0], &x[1], &x[2]], sequences, config, DropoutMask::default())
    });
}

#[test]
fn cached_attention_agrees_on_both_paths_however_the_cache_was_filled() {
    let mut rng = Rng::with_seed(4);
    let inputs = [(5, 280), (70, 140), (70, 140)].map(|shape| random(&mut rng, shape));
    let bias = RelativeBias((0..4).map(|_| values(&random(&mut rng, (1, 9))).unwrap()).collect());
    for (is_causal, bias) in [(true, None), (true, Some(&bias)), (false, Some(&bias))] {
        let attended = |precision, first| {
            let [queries, keys, rest] = inputs.each_ref().map(|x| x.to_dtype(precision).unwrap());
            let mut caches = [KvCache::default(), KvCache::default()];
            for (cache, start, length) in [(0, 0, first), (0, first, 67 - first), (1, 67, 3)] {
                let [keys, rest] = [&keys, &rest].map(|x| x.narrow(0, start, length).unwrap());
                caches[cache].extend(&keys, &rest).unwrap();
            }
            let query_rows = Sequences::new([4, 1]);
            let config = AttentionConfig::new(4, 70);
            let config = AttentionConfig { is_causal, ..config };
            [values(
                &cached_attention(&queries, &query_rows, &caches.each_ref(), config, bias).unwrap(),
            )
            .unwrap()]
        };
        assert_eq!(attended(DType::F32, 1), attended(DType::F32, 65));
        assert_close(&attended(DType::F32, 9), &attended(DType::F64, 30), 1e-4);
    }
}

#[test]
fn packed_layers_follow_the_plain_one() {
    let mut rng = Rng::with_seed(2);
    let in_16_bits = |x: Tensor| x.to_dtype(DType::BF16).unwrap().to_dtype(DType::F32).unwrap();
    let weights = in_16_bits(random(&mut rng, (109, 12)));
    let bias = random(&mut rng, (1, 109));
    let plain = |x: &Tensor| linear(x, &weights, Some(&bias), WeightLayout::OutIn);
    let packed = |precision| {
        PackedLinear::new(&weights, Some(&bias), precision, precision != Precision::Int8).unwrap()
    };
    for (precision, rows) in [Precision::F32, Precision::Bf16].into_iter().cycle().zip(1..=59) {
        let layer = packed(precision);
        let shapes = [(rows, 12), (3, 12), (109, 3)];
        let mask = DropoutMask::new(0.3, 1);
        let alone = run(&shapes[..1], DType::F32, |x| layer.apply(&x[0]));
        assert_close(&alone, &run(&shapes[..1], DType::F32, |x| plain(&x[0])), 1e-4);

        let fused =
            |x: &[Tensor]| layer.apply_lora(&x[0], &[x[1].clone(), x[2].clone()], 0.5, mask);
        let apart = |x: &[Tensor]| {
            plain(&x[0])? + (dropout(&x[0], mask)?.matmul(&x[1].t()?)?.matmul(&x[2].t()?)? * 0.5)?
        };
        assert_close(&run(&shapes, DType::F32, fused), &run(&shapes, DType::F32, apart), 1e-3);
    }
    let x = random(&mut rng, (9, 12));
    let outputs =
        [packed(Precision::Int8).apply(&x), plain(&x)].map(|y| values(&y.unwrap()).unwrap());
    assert_close(&outputs[..1], &outputs[1..], 0.15);
}

#[test]
fn dropout_zeroes_its_share_and_keeps_the_mean() {
    for precision in [DType::F32, DType::F64] {
        let ones = Tensor::ones((300, 300), precision, &Device::Cpu).unwrap();
        let output = values(&dropout(&ones, DropoutMask::new(0.2, 7)).unwrap()).unwrap();
        let zeros = output.iter().filter(|&&x| x == 0.0).count() as f32 / 9e4;
        assert!((zeros - 0.2).abs() < 0.01 && output.iter().all(|&x| x == 0.0 || x == 1.25));
    }
}

#[test]
fn gradients_pass_through_the_masks_of_the_forward_pass() {
    let sequences = Sequences::new([3, 4]);
    let mask = DropoutMask::new(0.3, 5);
    let op = |x: &[Tensor]| {
        residual(
            &x[0],
            &attention([&x[0], &x[1], &x[2]], [&sequences; 2], AttentionConfig::new(2, 2), mask)?,
            mask,
        )
    };
    let shapes = [(7, 4); 3];
    let gradients = run(&shapes, DType::F32, op);
    // The same draws as in `run`.
    let mut rng = Rng::with_seed(1);
    let inputs = shapes.map(|shape| random(&mut rng, shape));
    let weights = random(&mut rng, (7, 4));
    for input in 0..3 {
        let direction = random(&mut rng, (7, 4));
        let along = |a: &Tensor, b: &[f32]| crate::kernels::dot(&values(a).unwrap(), b);
        let loss_at = |nudge: f64| {
            let mut inputs = inputs.clone();
            inputs[input] = (&inputs[input] + (&direction * nudge).unwrap()).unwrap();
            along(&op(&inputs).unwrap(), &values(&weights).unwrap())
        };
        let measured = (loss_at(0.002) - loss_at(-0.002)) / 0.004;
        assert_close(&[vec![along(&direction, &gradients[1 + input])]], &[vec![measured]], 5e-3);
    }
}
