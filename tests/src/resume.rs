//! Whatever befalls a run or its store, the next run ends with the same results.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use ocellus::core::random::generator;
use rand::RngExt;

use crate::project::{Project, STUDY};

/// A project whose search has many units, and its results when nothing goes wrong.
fn long_study() -> (Project, String) {
    let project = Project::new(&STUDY.replace("[0.002, 10]", "{ logspace = [-4, 1, 20] }"));
    project.run("--store undisturbed");
    let expected = project.read("out/results.json");
    (project, expected)
}

fn finished_units(project: &Project, store: &str) -> BTreeMap<std::path::PathBuf, SystemTime> {
    let units = project
        .files(&format!("{store}/scores"))
        .into_iter()
        .filter(|path| path.file_name().unwrap().len() == 64);
    units.map(|path| (path.clone(), path.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn a_run_that_is_killed_at_any_moment_keeps_its_work() {
    let (project, expected) = long_study();
    let entries = project.files("undisturbed").len();
    let mut interrupted_searches = 0;
    for moment in 0..20 {
        // A moment is a number of files in the store, so that it falls inside the run on any machine.
        let (store, enough) =
            (format!("store{moment}"), generator(0, "kill", moment).random_range(1..entries));
        let mut command = project.command(&format!("run study.toml --out out --threads 1 --store {store}"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while project.files(&store).len() < enough && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(project.read("out/results.json"), expected, "the last good output stays");

        let kept = finished_units(&project, &store);
        let computed = project.run(&format!("--store {store}"));
        interrupted_searches += usize::from(!kept.is_empty() && computed.contains(&"search:svm".into()));
        assert_eq!(project.read("out/results.json"), expected);
        let all = finished_units(&project, &store);
        assert!(kept.iter().all(|(path, written)| all[path] == *written), "finished work was done again");
    }
    assert!(interrupted_searches > 0);
}

#[test]
fn damage_to_any_kind_of_entry_is_mended() {
    let (project, expected) = long_study();
    let folders =
        fs::read_dir(project.path("undisturbed")).unwrap().flatten().filter(|it| it.path().is_dir());
    let kinds: Vec<_> = folders.map(|kind| kind.file_name()).collect();
    assert!(kinds.len() >= 10, "{kinds:?}");
    for kind in kinds.iter().map(|kind| kind.to_str().unwrap()) {
        for (index, path) in project.files(&format!("undisturbed/{kind}")).into_iter().enumerate() {
            let mut bytes = fs::read(&path).unwrap();
            let at = generator(0, kind, index as u64).random_range(0..bytes.len());
            if index % 2 == 0 {
                bytes[at] ^= 0x10
            } else {
                bytes.truncate(at)
            }
            fs::write(path, bytes).unwrap();
        }
        // Without the later results, the damaged entries are really read.
        for later in ["report", "assessment", "search"].into_iter().filter(|later| *later != kind) {
            fs::remove_dir_all(project.path(&format!("undisturbed/{later}"))).unwrap();
        }
        project.run("--store undisturbed");
        assert_eq!(project.read("out/results.json"), expected, "{kind}");
    }
}

#[test]
fn two_runs_and_a_collection_can_share_a_store() {
    let (project, expected) = long_study();
    project.write(".ocellus/.ocellus-store", "");
    std::thread::scope(|scope| {
        let runs =
            ["run study.toml --out a", "run study.toml --out b"].map(|run| scope.spawn(|| project.ok(run)));
        while !runs.iter().all(|run| run.is_finished()) {
            project.ok("gc");
        }
    });
    assert_eq!(
        [project.read("a/results.json"), project.read("b/results.json")],
        [expected.clone(), expected]
    );
}

#[test]
fn a_failed_run_leaves_the_last_output_and_the_users_files() {
    let project = Project::new(STUDY);
    project.write("out/figures/mine.svg", "mine");
    project.run("");
    let contents =
        || project.files("out").into_iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
    let before = contents();
    project.draw("sample/astronaut.png", 8, |_| 0);
    project.write("sample/astronaut.csv", "image,x,y,width,height\nastronaut.png,1,1,6,6");
    assert!(project.fails("run study.toml --out out").contains("smaller than the 25 x 25 window"));
    assert!(contents() == before);
    assert_eq!(project.read("out/figures/mine.svg"), "mine");
}
