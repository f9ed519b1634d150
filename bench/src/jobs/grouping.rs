//! Finding the bursts among 100,000 made-up pictures whose names say nothing.

use anyhow::Result;
use ocellus::core::random::generator;
use ocellus::core::{Digest, Picture, Rect, Shape};
use ocellus::data::{encode_png, resize, resize_part};
use rand::RngExt;
use rayon::prelude::*;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, number};

const SCENES: u64 = 10_000;
const FRAMES: u64 = 10;

/// All of `ocellus check`, which also reads and decodes every file.
pub fn bursts(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    (0..SCENES).into_par_iter().try_for_each(|scene| draw(&desk, scene))?;
    let run = desk.ocellus(&["check", "pictures", "--format", "json"])?;
    let groups = number(&serde_json::from_str(&run.stdout)?, "/groups/groups")?;
    Ok(vec![
        Figure::at_most("grouping 100,000 pictures, seconds", run.seconds, 60.0),
        Figure::note("groups found for 10,000 scenes", groups),
    ])
}

/// Frames of one scene from a camera that shakes by 5%.
fn draw(desk: &Desk, scene: u64) -> Result<()> {
    let mut random = generator(0, "bursts", scene);
    let [broad, fine] = [5, 20].map(|side| {
        let cells =
            Picture::from_bytes(Shape::gray(side, side), (0..side * side).map(|_| random.random()).collect());
        resize(&cells, 80, 80).bytes().into_owned()
    });
    let whole = Picture::from_bytes(
        Shape::gray(80, 80),
        broad.iter().zip(fine).map(|(a, b)| a / 3 * 2 + b / 3).collect(),
    );
    let folder = desk.path(&format!("pictures/{}", scene % 2));
    std::fs::create_dir_all(&folder)?;
    (0..FRAMES).try_for_each(|frame| {
        let [x, y] = [(); 2].map(|()| random.random_range(0.0..4.0));
        let picture = resize_part(&whole, Rect { x, y, width: 76.0, height: 76.0 }, [48, 48]);
        Ok(std::fs::write(
            folder.join(format!("{}.png", Digest::of_value(&(scene, frame)))),
            encode_png(&picture),
        )?)
    })
}
