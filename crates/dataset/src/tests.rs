use std::path::Path;

use insta::assert_snapshot;
use itertools::Itertools;
use ocellus_artifact::MemoryCache;
use ocellus_core::{ClassId, Dataset, Picture, Prepare, Result, Sample, Shape};
use ocellus_picture::{Augmentation, encode_png, load, resize};

use crate::{DataSettings, Grouping, Selection, Source, assemble, audit, prepared};
use test_support::{Folder, jpeg, png, scene, zipped};

fn build(path: &Path, change: impl FnOnce(&mut DataSettings)) -> Result<Dataset> {
    let mut settings = DataSettings::new(path.to_owned());
    change(&mut settings);
    assemble(&Source::open(path)?, &settings, 7, &MemoryCache::default())
}

/// The training samples and the test samples as `label:path`, or the error.
fn summary(folder: &Folder, path: &str) -> String {
    let list = |dataset: &Dataset, samples: &[Sample]| {
        samples
            .iter()
            .map(|sample| format!("{}:{}", dataset.classes[sample.class.index()], sample.path))
            .join(" ")
    };
    match build(&folder.join(path), |_| {}) {
        Ok(dataset) => {
            format!("{} | {}", list(&dataset, &dataset.train), list(&dataset, &dataset.test)).trim().into()
        }
        Err(error) => folder.scrub(error),
    }
}

#[track_caller]
fn check_layout(paths: &str, expected: &str) {
    let found = summary(&Folder::of(paths), "");
    assert!(found.contains(expected), "{found}");
}

fn two_classes(each: usize) -> Folder {
    Folder::of(&(0..each).map(|number| format!("a/{number:02}.png b/{number:02}.png")).join(" "))
}

#[test]
fn folders_give_classes_and_splits() {
    check_layout(
        "w/Train/a/1.PNG w/Train/é/x/2.png w/valid/é/3.png",
        "a:w/Train/a/1.PNG é:w/Train/é/x/2.png | é:w/valid/é/3.png",
    );
    check_layout(
        "train/a/1.png val/b/2.png test/b/x/3.png",
        "a:train/a/1.png b:val/b/2.png | b:test/b/x/3.png",
    );
    check_layout("s_train/s/a/1.png s_train/s/b/2.png s_test/s/b/3.png", "| b:s_test/s/b/3.png");
    check_layout("train/a/1.png train/é/2.png test/e\u{301}/3.png", "| é:test/");
    check_layout("car/1.png train/2.png", "car:car/1.png train:train/2.png |");
    check_layout(
        "a/1.png a/._1.png a/notes.txt __MACOSX/a/1.png .ipynb_checkpoints/1.png b/2.png",
        "a:a/1.png b:b/2.png |",
    );
}

#[test]
fn unusable_layouts_say_why() {
    check_layout("notes.txt", "there are no pictures");
    check_layout("1.png 2.png", "no training picture has a class");
    check_layout("a/1.png b/notes.txt", "only the class `a`");
    check_layout("train/cat/1.png train/dog/2.png test/Cat/3.png", "did you mean `cat`?");
}

#[test]
fn a_zip_reads_like_its_folder() {
    let folder = Folder::of("");
    let bytes = zipped(&[("w\\b\\2.png", png(2)), ("w/a/1.png", png(1)), ("__MACOSX/w/a/._1.png", vec![])]);
    folder.write("data.ZIP", &bytes);
    assert_eq!(summary(&folder, "data.ZIP"), "a:w/a/1.png b:w/b/2.png |");
    folder.write("cut.zip", &bytes[..bytes.len() / 2]);
    assert!(summary(&folder, "cut.zip").contains("cut.zip: the zip cannot be read"));
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let folder = Folder::of("p/1.png p/2.png p/3.png");
    let lists = [
        "path,label,split\np/1.png,a,train\np/2.png,'=b,\np/3.png,a,test\n",
        "\u{feff}My photos;;\r\n\r\nSplit; Class;File Name\r\n;a;p\\1.png\r\n;;\r\nTest;a;C:\\me\\3.png\r\n;=b;./P/2.PNG",
        "p/1.png\ta\ttrain\np/2.png\t=b\np/3.png\ta\tval\n",
    ];
    for list in lists {
        folder.write("list.csv", list);
        assert_eq!(summary(&folder, "list.csv"), "a:p/1.png =b:p/2.png | a:p/3.png");
    }
    folder.write("list.csv", "path,label\np/1.png,a\np/1.png,b\n");
    assert!(summary(&folder, "list.csv").contains("lines 2 and 3 give p/1.png different labels"));
}

#[test]
fn selections_count_within_each_class() {
    let dataset = build(two_classes(9).root(), |settings| {
        (settings.train, settings.hold_out) = (Selection { every: Some(3), first: Some(2) }, 0.0);
    });
    assert_eq!(
        dataset.unwrap().train.iter().map(|sample| &sample.path).join(" "),
        "a/00.png a/03.png b/00.png b/03.png"
    );
}

#[test]
fn the_positive_class_is_the_rarer_unless_named() {
    let folder = Folder::of("a/1.png b/2.png b/3.png");
    let positive =
        |name: Option<&str>| build(folder.root(), |settings| settings.positive = name.map(Into::into));
    assert_eq!(positive(None).unwrap().positive, Some(ClassId(0)));
    assert_eq!(positive(Some("b")).unwrap().positive, Some(ClassId(1)));
    assert_eq!(positive(Some("c")).unwrap_err().setting, ["positive"]);
}

#[test]
fn a_stratified_fifth_is_held_out_and_new_pictures_move_few() {
    let folder = two_classes(50);
    let before = build(folder.root(), |_| {}).unwrap();
    assert_eq!(
        before
            .test
            .iter()
            .map(|sample| sample.class)
            .dedup_with_count()
            .map(|(count, _)| count)
            .collect_vec(),
        [10, 10]
    );
    (0..5).for_each(|number| folder.write(&format!("a/0{number}x.png"), png(1000 + number)));
    let after = build(folder.root(), |_| {}).unwrap();
    assert!(before.test.iter().filter(|old| after.test.iter().any(|new| new.path == old.path)).count() >= 18);
}

#[test]
fn a_subfolder_stays_on_one_side() {
    let paths = itertools::iproduct!(["a", "b"], 10..35, 0..3)
        .map(|(class, burst, shot)| format!("{class}/{class}{burst}/{shot}.png"))
        .join(" ");
    let dataset = build(Folder::of(&paths).root(), |settings| settings.group = Grouping::Folder).unwrap();
    assert_eq!(
        (dataset.test.len(), dataset.test.iter().map(|sample| &sample.path[..5]).unique().count()),
        (30, 10)
    );
}

fn with_copies() -> Folder {
    let folder = Folder::of("train/a/other.png train/b/other.png test/b/other.png");
    let original = scene(99, 320, 240);
    let mirror = Augmentation { copies: 1, mirror: true, ..Augmentation::default() };
    folder.write("train/a/original.png", encode_png(&original));
    folder.write("train/a/small.jpg", jpeg(&resize(&original, 107, 80), 40));
    folder.write("test/b/mirrored.jpg", jpeg(&mirror.view(&original, 1, 0), 70));
    folder
}

#[test]
fn copies_share_a_group_and_are_seen_in_the_test() {
    let folder = with_copies();
    let groups = |dataset: &Dataset| {
        dataset.train.iter().chain(&dataset.test).map(|sample| sample.group).collect_vec()
    };
    let dataset = build(folder.root(), |_| {}).unwrap();
    assert_eq!((groups(&dataset), dataset.test_seen), (vec![0, 1, 0, 2, 0, 3], vec![true, false]));
    let dataset = build(folder.root(), |settings| settings.group = Grouping::None).unwrap();
    assert_eq!((groups(&dataset), dataset.test_seen), (vec![0, 1, 2, 3, 4, 5], vec![false, false]));
}

#[test]
fn small_steps_do_not_chain_a_class_into_copies() {
    let folder = Folder::of("b/1.png");
    let ends = [1, 2].map(|seed| scene(seed, 19, 19).floats().into_owned());
    for step in 0..100 {
        let blend = ends[0].iter().zip(&ends[1]).map(|(from, to)| from + (to - from) * step as f32 / 100.0);
        folder.write(
            &format!("a/{step}.png"),
            encode_png(&Picture::from_floats(Shape::rgb(19, 19), blend.collect())),
        );
    }
    let dataset = build(folder.root(), |it| (it.hold_out, it.group) = (0.0, Grouping::Duplicates)).unwrap();
    assert!(dataset.train.iter().counts_by(|sample| sample.group).into_values().all(|size| size <= 15));
}

#[test]
fn copies_are_found_among_many() {
    let folder = two_classes(300);
    (0..50).for_each(|seed| folder.write(&format!("a/copy{seed}.jpg"), jpeg(&scene(seed, 80, 60), 75)));
    assert_eq!(
        audit(&Source::open(folder.root()).unwrap(), Grouping::Related, &MemoryCache::default())
            .unwrap()
            .duplicates
            .len(),
        50
    );
}

#[test]
fn unreadable_pictures_are_listed_together_or_skipped() {
    let folder = two_classes(1);
    folder.write("a/empty.jpg", "");
    folder.write("b/page.png", "<html>");
    assert_snapshot!(summary(&folder, ""), @"
    2 of the pictures cannot be read:
      DATA/a/empty.jpg: the file is empty
      DATA/b/page.png: the content is not a JPEG, PNG, WebP, GIF, BMP, TIFF or PNM picture
    help: mend or remove these files, or leave them out with `skip_unreadable = true` under [data]
    ");
    let dataset = build(folder.root(), |settings| settings.skip_unreadable = true).unwrap();
    assert_eq!((dataset.train.len(), dataset.skipped.len()), (2, 2));
}

#[test]
fn assembling_caches_the_pictures_and_a_changed_file_is_noticed() {
    let folder = Folder::of("a/1.png b/2.png");
    let (source, store) = (Source::open(folder.root()).unwrap(), MemoryCache::new(1 << 20));
    let settings =
        DataSettings { prepare: vec![Prepare::Gray, Prepare::Equalize], ..DataSettings::new("".into()) };
    let dataset = assemble(&source, &settings, 0, &store).unwrap();
    assert_eq!(assemble(&source, &settings, 0, &store).unwrap(), dataset);
    folder.write("b/2.png", png(5));
    let fetch = |steps| prepared(&source, &dataset.train.iter().collect_vec(), steps, &store);
    assert_eq!(fetch(&[Prepare::Gray]).unwrap()[1], load(&png(1), &[Prepare::Gray]).unwrap());
    assert!(fetch(&[Prepare::Rgb]).unwrap_err().cause.contains("has changed"));
    assert_ne!(assemble(&source, &settings, 0, &store).unwrap(), dataset);
}

#[test]
fn mixed_shapes_name_two_files() {
    let folder = with_copies();
    let dataset = build(folder.root(), |_| {}).unwrap();
    let pictures = prepared(
        &Source::open(folder.root()).unwrap(),
        &dataset.train.iter().collect_vec(),
        &[],
        &MemoryCache::default(),
    );
    assert_snapshot!(folder.scrub(pictures.unwrap_err()), @r#"
    the pictures differ in shape: DATA/train/a/original.png is 320 x 240 colour, and DATA/train/a/other.png is 40 x 30 colour
    help: resize them, as in `prepare = ["rgb", { resize = [128, 128] }]`
    "#);
}

#[test]
fn an_audit_lists_every_fault() {
    let folder = with_copies();
    folder.write("train/a/twin.png", png(0));
    folder.write("train/b/empty.png", "");
    folder.write("train/c/notes.txt", "");
    folder.write("cover.png", png(50));
    let audit =
        audit(&Source::open(folder.root()).unwrap(), Grouping::Related, &MemoryCache::default()).unwrap();
    assert!(audit.has_faults());
    assert_snapshot!(audit);
}
