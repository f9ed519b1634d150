//! Made-up box files through `ocellus convert`: at scale, and as labelling tools export them.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};

use anyhow::{Context, Result};
use ocellus::core::{Picture, Shape};
use ocellus::data::encode_png;
use serde_json::json;

use crate::figure::{Figure, Figures};
use crate::rig::{Desk, Rig, number};

const PICTURES: usize = 100_000;
const BOXES_EACH: usize = 5;
const SIDE: usize = 200;
const COCO_BYTES: u64 = 500_000_000;

/// A file for each picture, in each format that has such files.
pub fn many(rig: &Rig) -> Figures {
    let desk = with_pictures(rig)?;
    let each = |object: fn(usize) -> String| (1..=BOXES_EACH).map(object).collect::<Vec<_>>();
    let yolo = each(|at| format!("0 0.{at}00000 0.500000 0.100000 0.100000\n")).concat();
    let voc = each(|at| {
        format!(
            "<object><name>nut</name><bndbox><xmin>{at}</xmin><ymin>1</ymin><xmax>50</xmax><ymax>50</ymax></bndbox></object>"
        )
    });
    let voc = format!("<annotation>{}</annotation>", voc.concat());
    let labelme = each(|at| {
        json!({ "label": "nut", "shape_type": "rectangle", "points": [[at, 1], [50, 50]] }).to_string()
    });
    let labelme = format!(r#"{{"shapes":[{}],"imagePath":""}}"#, labelme.join(","));
    let mut figures = Vec::new();
    for (format, extension, text) in
        [("YOLO", "txt", yolo), ("VOC", "xml", voc), ("LabelMe", "json", labelme)]
    {
        fill(&desk, "labels", extension, text.as_bytes())?;
        let run = desk.ocellus(&["convert", "set", "--to", "csv"])?;
        fs::remove_dir_all(desk.path("set/labels"))?;
        figures.extend([
            Figure::at_most(&format!("100,000 {format} files, seconds"), run.seconds, 10.0),
            Figure::note("  seconds of CPU", run.cpu_seconds),
            Figure::holds("  every box is read", run.stdout.lines().count() == 1 + PICTURES * BOXES_EACH),
        ]);
    }
    Ok(figures)
}

/// With no outlines to pass over, every byte of it is a box to hold.
pub fn large(rig: &Rig) -> Figures {
    let desk = with_pictures(rig)?;
    let mut file = BufWriter::new(File::create(desk.path("set/instances.json"))?);
    let images = Vec::from_fn(
        PICTURES,
        |id| json!({ "id": id, "file_name": format!("{id}.png"), "width": SIDE, "height": SIDE }),
    );
    write!(file, r#"{{"images":{},"categories":[{{"id":1,"name":"nut"}}],"annotations":["#, json!(images))?;
    let mut count = 0;
    while count % PICTURES > 0 || file.stream_position()? < COCO_BYTES {
        let (image, bbox) = (count % PICTURES, [count / PICTURES, 10, 20, 30]);
        let annotation = json!({ "id": count, "image_id": image, "category_id": 1, "bbox": bbox, "area": 600, "iscrowd": 0 });
        write!(file, "{}{annotation}", if count == 0 { "" } else { "," })?;
        count += 1;
    }
    file.write_all(b"]}").and_then(|()| file.flush())?;
    let run = desk.ocellus(&["convert", "set", "--to", "csv"])?;
    Ok(vec![
        Figure::at_most("a COCO file of 500 MB, peak MiB", run.peak_mib, 2048.0),
        Figure::note("  seconds", run.seconds),
        Figure::note("  seconds of CPU", run.cpu_seconds),
        Figure::holds(&format!("  all {count} boxes are read"), run.stdout.lines().count() == 1 + count),
    ])
}

/// Exports whose boxes and splits are known, saved in several ways. pycocotools reads what we write of them.
pub fn cases(rig: &Rig) -> Figures {
    let desk = rig.desk()?;
    let paths = [rig.program.clone(), rig.reference.with_file_name("cases"), desk.path("")];
    let paths = paths.map(|path| path.display().to_string());
    let found = rig.peer("coco", "box_cases.py", &paths.each_ref().map(String::as_str))?;
    let wrong = found["wrong"].as_object().context("the script listed no outcomes")?;
    let figure =
        |(way, cases)| Figure::holds(&format!("{way}, the wrong ones are {cases}"), cases == &json!([]));
    Ok([Figure::at_least("cases", number(&found, "/cases")?, 1.0)]
        .into_iter()
        .chain(wrong.iter().map(figure))
        .collect())
}

fn with_pictures(rig: &Rig) -> Result<Desk<'_>> {
    let desk = rig.desk()?;
    let picture = encode_png(&Picture::from_bytes(Shape::gray(SIDE, SIDE), vec![0; SIDE * SIDE]));
    fill(&desk, "images", "png", &picture).map(|()| desk)
}

fn fill(desk: &Desk, folder: &str, extension: &str, content: &[u8]) -> Result<()> {
    fs::create_dir_all(desk.path(&format!("set/{folder}")))?;
    Ok((0..PICTURES)
        .try_for_each(|id| fs::write(desk.path(&format!("set/{folder}/{id}.{extension}")), content))?)
}
