//! Time and memory on a large made-up collection, beside those on a tenth of it.

use anyhow::Result;
use ocellus::core::random::generator;
use ocellus::image::{Rgb, RgbImage};
use rand::RngExt;
use rayon::prelude::*;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig};

const BUDGET_MIB: f64 = 2048.0;

pub struct Collection {
    pictures: usize,
    classes: usize,
    size: (u32, u32),
    extension: &'static str,
}

pub const PATCHES: Collection =
    Collection { pictures: 100_000, classes: 10, size: (28, 28), extension: "png" };
pub const PHOTOS: Collection = Collection { pictures: 5_000, classes: 5, size: (800, 600), extension: "jpg" };

/// `ocellus train` without a network, inside the budget.
pub fn train(rig: &Rig, collection: &Collection) -> Figures {
    let mut figures = Vec::new();
    for count in [collection.pictures / 10, collection.pictures] {
        let desk = rig.desk()?;
        (0..count).into_par_iter().try_for_each(|index| collection.draw(&desk, index))?;
        let run =
            desk.ocellus(&["train", "pictures", "--no-pretrained", "--memory", &format!("{BUDGET_MIB}MiB")])?;
        figures.push(Figure::note(&format!("{count} pictures, seconds"), run.seconds));
        figures.push(Figure::at_most(&format!("{count} pictures, peak MiB"), run.peak_mib, BUDGET_MIB));
    }
    Ok(figures)
}

impl Collection {
    /// Waves whose direction hints at the class, over broad shading and under noise.
    fn draw(&self, desk: &Desk, index: usize) -> Result<()> {
        let (class, (width, height)) = (index % self.classes, self.size);
        let mut random = generator(0, "scale", index as u64);
        let mut within = |low: f32, high: f32| random.random_range(low..high);
        let angle = (class as f32 + within(-0.55, 0.55)) * std::f32::consts::PI / self.classes as f32;
        let (frequency, phase) = (within(12.0, 30.0) / width as f32, within(0.0, 6.3));
        let (across, down) = (frequency * angle.cos(), frequency * angle.sin());
        let shading: [[f32; 3]; 3] =
            std::array::from_fn(|_| [within(70.0, 150.0), within(-40.0, 40.0), within(-40.0, 40.0)]);
        let picture = RgbImage::from_fn(width, height, |x, y| {
            let detail = 35.0 * (across * x as f32 + down * y as f32 + phase).sin() + within(-20.0, 20.0);
            let (x, y) = (x as f32 / width as f32, y as f32 / height as f32);
            Rgb(shading.map(|[level, right, below]| (level + right * x + below * y + detail) as u8))
        });
        let path = desk.path(&format!("pictures/{class}/{index}.{}", self.extension));
        std::fs::create_dir_all(path.with_file_name(""))?;
        Ok(picture.save(path)?)
    }
}
