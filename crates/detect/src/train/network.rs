//! The training of a [`WindowNetwork`], on windows that are posed and lit anew each time.

use ocellus_backprop::{Grid, Optimizer, Schedule, Tape, backward, forward};
use ocellus_core::Rect;
use ocellus_math::add_scaled;
use ocellus_picture::{Window, retaken};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::augment::Jitter;
use super::sampling::{ClassPhotos, SampledWindow};
use crate::frame::Frame;
use crate::window_network::WindowNetwork;

const BATCH: usize = 96;
/// A batch's gradient is summed in so many parts, whatever the number of threads.
const PARTS: usize = 8;
/// The target of an object, and one less that of a negative. Some negatives are objects that nobody boxed.
const CERTAINTY: f32 = 0.99;

/// A third of each batch are objects. The rest come evenly from the lists of `negatives`, none of which is empty.
pub fn fit_network(
    pool: &ClassPhotos,
    frame: Frame,
    jitter: Jitter,
    negatives: &[&[SampledWindow]],
    steps: usize,
) -> WindowNetwork {
    let (network, objects) = (WindowNetwork::untrained(), pool.objects());
    let example = |index: usize| {
        let mut random = pool.random("network", index);
        let (SampledWindow { photo, pose }, target) = match index % 3 {
            0 => {
                let &(photo, object): &(usize, Rect) =
                    objects.choose(&mut random).expect("a label has an object");
                (SampledWindow { photo, pose: jitter.pose(object, &mut random) }, CERTAINTY)
            }
            _ => {
                let &SampledWindow { photo, pose } =
                    negatives[index / 3 % negatives.len()].choose(&mut random).expect("it is not empty");
                let moved = jitter.pose(pose.rect, &mut random);
                let pose = Window {
                    degrees: pose.degrees + 0.5 * moved.degrees,
                    mirrored: pose.mirrored ^ moved.mirrored,
                    ..moved
                };
                (SampledWindow { photo, pose }, 1.0 - CERTAINTY)
            }
        };
        let patch = WindowNetwork::patch(&pool.photos[photo].scene, frame, pose);
        (
            WindowNetwork::input(if random.random_bool(0.8) { retaken(patch, &mut random) } else { patch }),
            target,
        )
    };
    let WindowNetwork { parameters, layers, .. } = &network;
    let mut optimizer = Optimizer::new(parameters.initial(&mut pool.random("weights", 0)));
    for step in 0..steps {
        let weights = parameters.with(&optimizer.weights.0, true);
        let part = |part: usize| {
            let mut gradient = vec![0.0; parameters.count()];
            for (input, target) in (step * BATCH..(step + 1) * BATCH).skip(part).step_by(PARTS).map(example) {
                let mut tape = Tape::default();
                let logit = forward(layers, &weights, input, Some(&mut tape)).values()[0];
                let error = Grid::new(1, 1, vec![1.0 / (1.0 + (-logit).exp()) - target]);
                backward(layers, &weights, error, &mut tape, &mut gradient, false);
            }
            gradient
        };
        let (parts, mut mean): (Vec<_>, _) =
            ((0..PARTS).into_par_iter().map(part).collect(), vec![0.0; parameters.count()]);
        parts.iter().for_each(|gradient| add_scaled(&mut mean, 1.0 / BATCH as f32, gradient));
        optimizer.step(parameters, mean, Schedule { steps, rate: 0.008, decay: 0.1 });
    }
    WindowNetwork { weights: optimizer.average.0, ..network }
}
