//! Trains a classifier on pictures in memory, and writes no file: stripes that lie against stripes that stand.

use ocellus::image::{DynamicImage, GrayImage};
use ocellus::{Data, Effort, Pretrained, Result, TrainOptions};

fn stripes(number: u32, standing: bool) -> DynamicImage {
    let wave = |at: u32| (at as f32 * (0.5 + number as f32 / 80.0) + number as f32).sin();
    GrayImage::from_fn(32, 32, |x, y| [(128.0 + 100.0 * wave(if standing { x } else { y })) as u8].into())
        .into()
}

fn main() -> Result<()> {
    let examples =
        (0..30).flat_map(|number| [(stripes(number, false), "lying"), (stripes(number, true), "standing")]);
    let options = TrainOptions { effort: Effort::Quick, pretrained: Pretrained::Never, ..Default::default() };
    let trained = ocellus::train(Data::labelled(examples)?, &options)?;
    println!("accuracy on unseen pictures: {:.2}", trained.assessment.score().unwrap_or_default());
    trained.assessment.advice.iter().for_each(|advice| println!("{advice}"));
    assert_eq!(trained.model.predict(stripes(31, true))?.label, "standing");
    Ok(())
}

#[test]
fn learns_the_stripes() {
    main().unwrap();
}
