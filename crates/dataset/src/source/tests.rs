use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use ocellus_artifact::MemoryCache;
use tar::{Builder, EntryType, Header};
use test_support::{Folder, png};

use crate::{DataSettings, Layout, Source, assemble};

fn tarred() -> Vec<u8> {
    let mut tar = Builder::new(Vec::new());
    let long = format!("./pets/dog/{}.png", "é".repeat(80));
    for (seed, name) in (0..).zip(["./pets/cat/1.png", &long, "./pets/cat/._1.png"]) {
        let (mut header, bytes) = (Header::new_gnu(), png(seed));
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, &*bytes).unwrap();
    }
    for (kind, name, target) in [
        (EntryType::Link, "pets/cat/2.png", "./pets/cat/1.png"),
        (EntryType::Symlink, "pets/cat/3.png", "1.png"),
    ] {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(0);
        tar.append_link(&mut header, name, target).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzipped(mut content: impl Read) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    io::copy(&mut content, &mut encoder).unwrap();
    encoder.flush().and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn a_tar_archive_reads_like_its_folder() {
    let (folder, tar) = (Folder::of(""), tarred());
    let in_members = [gzipped(&tar[..700]), gzipped(&tar[700..]), vec![0; 512]].concat();
    for (name, bytes) in
        [("a.tar", &tar), ("a.TAR.GZ", &gzipped(&*tar)), ("a.tgz", &in_members), ("b.tar.gz", &tar)]
    {
        folder.write(name, bytes);
        let source = Source::open(&folder.join(name)).unwrap();
        let files = source.pictures().iter().map(|path| source.read(path).unwrap()).collect_vec();
        assert_eq!(files, [0, 0, 0, 1].map(png), "{name}");
        assert_eq!(Layout::of(&source).entries.iter().map(|it| &it.label).join(" "), "cat cat cat dog");
    }
}

#[test]
fn a_broken_or_swollen_tar_archive_is_refused() {
    let (folder, tar) = (Folder::of(""), tarred());
    let (packed, bomb) = (gzipped(&*tar), gzipped(io::repeat(0).take(8 << 20)).repeat(4000));
    let cases = [
        (&tar[..1000], "cut short"),
        (&packed[..packed.len() / 2], "cannot be read"),
        (&png(0), "cannot be read"),
        (&bomb, "100 times its size"),
    ];
    for (bytes, cause) in cases {
        folder.write("a.tar.gz", bytes);
        let error = Source::open(&folder.join("a.tar.gz")).err().unwrap().cause;
        assert!(error.contains("a.tar.gz") && error.contains(cause), "{error}");
    }
}

#[test]
fn roboflows_tables_give_classes_and_splits() {
    let folder = Folder::of("train/1.png train/2.png train/3.png valid/1.png");
    let entries = |path| {
        let Layout { entries, strays, .. } = Layout::of(&Source::open(&folder.join(path)).unwrap());
        let entries = entries.iter().map(|it| format!("{} {} {}", it.path, it.label, it.split.name()));
        entries.chain(strays.into_iter().map(|it| it.path)).join(", ")
    };
    folder.write(
        "train/_classes.csv",
        "filename, Unlabeled, cat, target\r\n1.png, 0, 1, 0\r\n2.png, 0, 0, 1\r\n3.png, 1, 0, 0",
    );
    folder.write("valid/_classes.csv", "\u{feff}filename;target;cat\n\n1.png;0;1\n");
    assert_eq!(
        entries(""),
        "train/1.png cat train, train/2.png target train, valid/1.png cat test, train/3.png"
    );
    assert_eq!(entries("train/_classes.csv"), "1.png cat train, 2.png target train");

    folder.write("valid/_classes.csv", "filename, cat, dog\n1.png, 1, 1");
    let source = Source::open(folder.root()).unwrap();
    let error =
        assemble(&source, &DataSettings::new(folder.root().into()), 0, &MemoryCache::default()).unwrap_err();
    assert!(error.cause.contains("_classes.csv: line 2: the picture has the classes cat and dog"), "{error}");
    assert_eq!(source.pictures().len(), 4);
}
