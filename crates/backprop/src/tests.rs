use ocellus_core::generator;
use ocellus_math::dot;
use rand::RngExt;

use super::*;

fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut random = generator(seed, "test", 0);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// Holds the gradients of the weights and of the input against differences along random directions.
fn check_gradients(channels: usize, make: impl Fn(&mut Parameters) -> Vec<Layer>) {
    let mut parameters = Parameters::default();
    let layers = make(&mut parameters);
    for (width, height) in [(1, 1), (7, 3), (18, 17)] {
        let values: Vec<_> = noise(parameters.count(), 1).iter().map(|value| 0.3 * value).collect();
        let (input, weights) =
            (Grid::new(width, height, noise(width * height * channels, 2)), parameters.with(&values, true));
        let (mut tape, mut of_weights) = (Tape::default(), vec![0.0; values.len()]);
        let output = forward(&layers, &weights, input.clone(), Some(&mut tape));
        let slopes = Grid::new(output.width, output.height, noise(output.rows.len(), 3));
        let of_input = backward(&layers, &weights, slopes.clone(), &mut tape, &mut of_weights, true).unwrap();

        let (all, gradient) = ([&values, input.values()].concat(), [&of_weights, of_input.values()].concat());
        for seed in 4..10 {
            const STEP: f32 = 2e-3;
            let direction = noise(all.len(), seed);
            let [ahead, behind] = [STEP, -STEP].map(|step| {
                let mut moved: Vec<_> =
                    all.iter().zip(&direction).map(|(value, along)| value + step * along).collect();
                let input = Grid::new(width, height, moved.split_off(values.len()));
                forward(&layers, &parameters.with(&moved, false), input, None).rows
            });
            let measured = ((ahead - behind) * &slopes.rows).sum() / (2.0 * STEP);
            let error = (measured - dot(&gradient, &direction)).abs() / dot(&gradient, &gradient).sqrt();
            assert!(error < 2e-3, "{width} x {height}: {error}");
        }
    }
}

#[test]
fn a_linear_layer_has_its_gradients() {
    check_gradients(21, |parameters| vec![parameters.linear(21, 13, 1.0)]);
    check_gradients(70, |parameters| vec![parameters.linear(70, 66, 1.0)]);
}

#[test]
fn a_depthwise_convolution_has_its_gradients() {
    [1, 3, 5, 7]
        .into_iter()
        .for_each(|side| check_gradients(32, |parameters| vec![parameters.depthwise(32, side)]));
}

#[test]
fn the_layers_without_weights_have_their_gradients() {
    check_gradients(37, |_| vec![Layer::Normalize]);
    check_gradients(37, |_| vec![Layer::Gelu]);
    check_gradients(12, |_| vec![Layer::DepthToSpace]);
    check_gradients(12, |_| vec![Layer::DepthToSpace, Layer::SpaceToDepth]);
}

#[test]
fn a_residual_block_has_its_gradients() {
    check_gradients(16, |it| vec![it.block(16, 3), Layer::DepthToSpace]);
}

#[test]
fn a_convolution_reads_the_window_around_each_place_and_zeros_beyond_the_edge() {
    let mut parameters = Parameters::default();
    let layers = [parameters.depthwise(16, 3)];
    let values: Vec<_> =
        [1.0, 0.0, 0.0, 0.0, 10.0, 100.0, 0.0, 0.0, 0.0, 0.5].iter().flat_map(|&it| [it; 16]).collect();
    let input = Grid::new(2, 2, [1.0, 2.0, 3.0, 4.0].iter().flat_map(|&it| [it; 16]).collect());
    let output = forward(&layers, &parameters.with(&values, false), input, None);
    assert_eq!(output.rows.column(5).to_vec(), [210.5, 20.5, 430.5, 41.5]);
}

#[test]
fn adamw_takes_the_steps_of_pytorch() {
    let mut parameters = Parameters::default();
    parameters.output(1, 1);
    let mut adam = Optimizer::new(vec![1.0, 1.0]);
    for (step, gradient) in (1..).zip([[0.5, -2.0], [-1.0, 0.25], [f32::NAN, 0.0]]) {
        let schedule = Schedule { steps: 10, rate: 0.1, decay: 0.5 };
        assert_eq!(schedule.rate_at(step), 0.1);
        adam.step(&parameters, gradient.into(), schedule);
    }
    let expected = [0.84406, 1.15738];
    assert!(adam.weights.0.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{:?}", adam.weights);
}

#[test]
fn muon_moves_a_matrix_about_as_far_in_a_faint_direction_as_in_a_strong_one() {
    for (inputs, outputs) in [(2, 3), (3, 2)] {
        let mut parameters = Parameters::default();
        parameters.linear(inputs, outputs, 1.0);
        let (mut optimizer, mut gradient) =
            (Optimizer::new(vec![0.0; parameters.count()]), vec![0.0; parameters.count()]);
        (gradient[0], gradient[inputs + 1]) = (1.0, -0.02);
        optimizer.step(&parameters, gradient, Schedule { steps: 10, rate: 1.0, decay: 0.0 });
        let [strong, other, faint] = [0, 1, inputs + 1].map(|at| optimizer.weights.0[at]);
        assert!(
            (0.6..1.6).contains(&(-faint / strong)) && strong < -0.3 && other.abs() < 1e-6,
            "{strong}, {faint}"
        );
    }
}
