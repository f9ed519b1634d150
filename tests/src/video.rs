//! Videos. Those tests that need `ffmpeg` run with `--ignored`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use ocellus::core::{Picture, Shape};
use ocellus::video::{Frame, Frames, Pace, VideoWriter};
use serde_json::Value;

use crate::head::with_scenes;
use crate::project::Project;

const SHAPE: Shape = Shape { width: 64, height: 32, channels: 3 };

/// `pixel` is given the frame's number, x and y.
fn film(
    project: &Project,
    name: &str,
    times: impl IntoIterator<Item = u64>,
    pixel: impl Fn(usize, usize, usize) -> [u8; 3],
) {
    let mut writer = VideoWriter::create(&project.path(name), SHAPE).unwrap();
    for (frame, time) in times.into_iter().enumerate() {
        let pixels =
            Vec::from_fn(SHAPE.width * SHAPE.height, |at| pixel(frame, at % SHAPE.width, at / SHAPE.width));
        let picture = Picture::from_bytes(SHAPE, pixels.into_flattened());
        writer.add(&Frame { time: Duration::from_millis(time), picture }).unwrap();
    }
    writer.finish().unwrap();
}

fn ffmpeg(project: &Project, words: &str) {
    let status = Command::new("ffmpeg")
        .args(["-v", "error"])
        .args(words.split(' '))
        .current_dir(project.path(""))
        .status();
    assert!(status.unwrap().success());
}

fn frames(project: &Project, name: &str) -> Vec<Frame> {
    Frames::open(&project.path(name), Pace::Every(1)).unwrap().map(Result::unwrap).collect()
}

/// A model of `dark` and `light`, from the frames of five videos each.
fn with_shades() -> Project {
    let project = Project::new("");
    for (class, level, clip) in (0..5).flat_map(|clip| [("dark", 30, clip), ("light", 180, clip)]) {
        let shade = |frame, x: usize, y: usize| [(level + 8 * clip + frame + (x * clip + y) % 9) as u8; 3];
        film(&project, &format!("shades/{class}/{clip}.mp4"), (0..10).map(|it| 100 * it), shade);
    }
    let pipeline = "choose = true\ndata = { source = 'shades', videos = true, group = 'duplicates', prepare = ['gray', { resize = [8, 8] }] }\n\
        features.f.steps = ['pixels']\nmodels.m = { family = 'logistic', features = 'f' }";
    project.write("study.toml", pipeline);
    project.run("");
    project
}

fn names_and_labels(rows: &str) -> Vec<&str> {
    rows.lines().skip(1).map(|row| row.rsplit_once(',').unwrap().0).collect()
}

#[test]
fn without_ffmpeg_the_message_says_how_to_install_it() {
    let project = Project::new("");
    project.write("clip.mp4", "");
    let model = crate::project::repository("tests/fixtures/stored/1/svm.ocellus");
    let output = project.command("predict").arg(model).arg("clip.mp4").env("PATH", "").output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("apt install ffmpeg")
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn frames_have_their_true_times_whatever_the_file_is_called() {
    let project = with_shades();
    film(&project, "new/http:-i.mp4", [0, 40, 50, 1240, 1300], |frame, _, _| {
        [if frame < 3 { 40 } else { 200 }; 3]
    });
    let rows = project.ok("predict out/model.ocellus new --videos --draw drawn");
    let expected = ["0,dark", "0.04,dark", "0.05,dark", "1.24,light", "1.3,light"];
    assert_eq!(names_and_labels(&rows), expected.map(|it| format!("new/http:-i.mp4#t={it}")));
    let drawn = frames(&project, "drawn/http:-i.boxes.mp4");
    assert_eq!(Vec::from_iter(drawn.iter().map(|it| it.time.as_millis())), [0, 40, 50, 1240, 1300]);

    fs::rename(project.path("new/http:-i.mp4"), project.path("http:a.mp4")).unwrap();
    let some: Value =
        serde_json::from_str(&project.ok("predict out/model.ocellus http:a.mp4 --every 3 --format json"))
            .unwrap();
    assert_eq!(
        [&some[0]["path"], &some[1]["path"], &some[2]],
        [&"http:a.mp4#t=0".into(), &"http:a.mp4#t=1.24".into(), &Value::Null]
    );
    assert!(project.fails("predict out/model.ocellus shades").contains("add --videos"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_turned_video_is_upright() {
    let project = Project::new("");
    film(&project, "plain.mp4", [0, 40], |_, x, _| [if x < 32 { 0 } else { 255 }; 3]);
    // The track's matrix, for a quarter turn clockwise as phones write it.
    let mut bytes = fs::read(project.path("plain.mp4")).unwrap();
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    bytes[matrix..][..20].copy_from_slice([0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).as_flattened());
    project.write("turned.mp4", bytes);
    let picture = frames(&project, "turned.mp4").remove(0).picture;
    assert_eq!(picture.shape, Shape::rgb(32, 64));
    assert!(picture.bytes()[3 * 31] < 20 && picture.bytes()[3 * 32 * 63] > 235);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_damaged_ending_loses_no_row_and_a_playlist_is_no_video() {
    let project = with_shades();
    ffmpeg(&project, "-f lavfi -i testsrc=duration=4:size=64x32:rate=10 -c:v mjpeg whole.mkv");
    let (whole, bytes) =
        (project.ok("predict out/model.ocellus whole.mkv"), fs::read(project.path("whole.mkv")).unwrap());
    project.write("cut/whole.mkv", &bytes[..bytes.len() * 3 / 4]);
    let (rows, error) = project.ends_with(1, "predict out/model.ocellus cut/whole.mkv");
    assert!(rows.lines().count() > 25 && whole.starts_with(&rows.replace("cut/", "")), "{rows}");
    assert!(error.contains("cut/whole.mkv") && error.contains("cut short or damaged"), "{error}");

    project.write("list.mp4", "ffconcat version 1.0\nfile whole.mkv\n");
    let (rows, error) = project.ends_with(1, "predict out/model.ocellus list.mp4");
    assert!(rows.lines().count() == 1 && error.contains("no frame of the video can be read"), "{error}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_frames_of_a_video_are_one_group_and_the_written_pipeline_takes_them_too() {
    let project = with_shades();
    let groups = project.json("out/results.json")["data"]["groups"].take();
    assert!(groups["reasons"][0]["sign"] == "video" && groups["groups"].as_u64() <= Some(10), "{groups}");
    assert!((40..=50).contains(&groups["pictures"].as_u64().unwrap()), "{groups}");
    assert!(project.fails("train shades --no-pretrained").contains("--videos"));
    project.ok("train shades --videos --no-pretrained --effort quick --group duplicates --out trained");
    project.ok("run trained/pipeline.toml --out again");
    assert_eq!(project.read("trained/results.json"), project.read("again/results.json"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn objects_are_followed_and_counted() {
    let project = with_scenes(150);
    project.run("");
    // Two red squares move in step, and the second is hidden for three frames.
    let is_red = |frame: usize, x: usize, y: usize| {
        let is_hidden = x >= 32 && (5..8).contains(&frame);
        (2 + frame..16 + frame).contains(&(x % 32)) && (9..23).contains(&y) && !is_hidden
    };
    film(&project, "clip.mp4", (0..14).map(|it| 100 * it), |frame, x, y| {
        if is_red(frame, x, y) { [220, 30, 30] } else { [120; 3] }
    });
    let detect = |flags: &str| project.ok(&format!("detect out/models/colours.ocellus clip.mp4 {flags}"));
    assert!(detect("--track").starts_with("image,label,x,y,width,height,score,id\nclip.mp4#t=0,red,"));
    let rows: Vec<Value> = serde_json::from_str(&detect("--track --format json --draw drawn")).unwrap();
    let sides = rows.iter().map(|row| (row["x"].as_f64() > Some(28.0), row["id"].as_u64().unwrap()));
    assert!(rows.len() >= 20 && std::collections::HashSet::<_>::from_iter(sides).len() == 2, "{rows:?}");
    assert_eq!(detect("--track --counts"), "image,blue,red\nclip.mp4,0,2\n");
    assert_eq!(
        detect("--counts --every 6"),
        "image,blue,red\nclip.mp4#t=0,0,2\nclip.mp4#t=0.6,0,1\nclip.mp4#t=1.2,0,2\n"
    );
    assert_eq!(frames(&project, "drawn/clip.boxes.mp4").len(), 14);
    assert!(
        project.fails("detect out/models/colours.ocellus clip.mp4 --format coco").contains("csv or json")
    );
}
