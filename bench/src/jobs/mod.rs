//! Every job, by name.

mod box_files;
mod boxes;
mod detectors;
mod exported;
mod face_study;
mod faults;
mod grouping;
mod install;
mod learners;
mod loading;
mod network;
mod pretrained;
mod python;
mod scale;
mod train;
mod trees;
mod workflows;

use ocellus::{DEFAULT_NETWORK, Pretrained};

use crate::figure::Figures;
use crate::rig::Rig;

type Job = (&'static str, fn(&Rig) -> Figures);

#[rustfmt::skip]
pub const BENCH: &[Job] = &[
    ("loading", loading::photos),
    ("grouping", grouping::bursts),
    ("box-files", box_files::many),
    ("box-file-large", box_files::large),
    ("search-svm-pixels", |rig| face_study::kernel_search(rig, "svm", "pixels", 25.0)),
    ("search-svm-boxes", |rig| face_study::kernel_search(rig, "svm", "boxes", 15.0)),
    ("search-laplacian-pixels", |rig| face_study::kernel_search(rig, "laplacian", "pixels", 15.0)),
    ("python-search-10", |rig| python::search(rig, "10")),
    ("python-search-5", |rig| python::search(rig, "5")),
    ("python-predict-classical", |rig| python::predict(rig, "faces.zip", Pretrained::Never, 1000, 5)),
    ("python-predict-network", |rig| python::predict(rig, "land-use", Pretrained::Network(DEFAULT_NETWORK.into()), 50, 2)),
    ("extractors", train::extractors),
    ("train-faces", train::faces),
    ("train-cats", train::cats),
    ("train-fashion", train::fashion),
    ("train-land-use", train::land_use),
    ("pretrained", pretrained::training),
    ("network", network::speed),
    ("boxes-raccoons", |rig| boxes::train(rig, "raccoons", [0.97, 0.58])),
    ("boxes-blood-cells", |rig| boxes::train(rig, "blood-cells", [0.93, 0.62])),
    ("boxes-aquarium", |rig| boxes::train(rig, "aquarium", [0.78, 0.42])),
    ("boxes-cat-heads", |rig| boxes::train(rig, "cat-heads", [0.98, 0.0])),
    ("head", boxes::head),
    ("faults-bottles", faults::bottles),
    ("faults-tiles", faults::tiles),
    ("unfamiliar", faults::unfamiliar),
    ("face-detector", detectors::faces),
    ("cat-heads", detectors::cat_training),
    ("svm-small", |rig| learners::svm(rig, "2000")),
    ("svm-large", |rig| learners::svm(rig, "20000")),
    ("logistic-penalties", learners::penalties),
    ("logistic-path", learners::path),
    ("logistic-descent", learners::descent),
    ("search-adaboost-pixels", |rig| trees::search(rig, "adaboost", "pixels", 150.0)),
    ("search-adaboost-boxes", |rig| trees::search(rig, "adaboost", "boxes", 150.0)),
    ("search-boosting-pixels", |rig| trees::search(rig, "boosting", "pixels", 10.0)),
    ("search-forest-pixels", |rig| trees::search(rig, "forest", "pixels", 60.0)),
    ("fit-boosting-2000", |rig| trees::single(rig, "boosting", 2_000)),
    ("fit-boosting-30000", |rig| trees::single(rig, "boosting", 30_000)),
    ("fit-forest-2000", |rig| trees::single(rig, "forest", 2_000)),
    ("fit-forest-30000", |rig| trees::single(rig, "forest", 30_000)),
    ("scale-patches", |rig| scale::train(rig, &scale::PATCHES)),
    ("scale-photos", |rig| scale::train(rig, &scale::PHOTOS)),
];

#[rustfmt::skip]
pub const VERIFY: &[Job] = &[
    ("face-study", face_study::agreement),
    ("pretrained", pretrained::agreement),
    ("onnx-land-use", |rig| exported::classifier(rig, "land-use")),
    ("onnx-cats", |rig| exported::classifier(rig, "cats")),
    ("onnx-raccoons", |rig| exported::detector(rig, "raccoons")),
    ("onnx-bottles", |rig| exported::fault_finder(rig, "bottles")),
    ("box-cases", box_files::cases),
    ("swap", workflows::swap),
    ("snakemake", |rig| workflows::snakemake(rig, &["--cores", "2"])),
    ("slurm", |rig| workflows::snakemake(rig, workflows::ON_SLURM)),
    ("install-git", install::from_git),
    ("install-packages", install::from_packages),
    ("pip-git", |rig| install::with_pip(rig, format!("git+file://{}", rig.root.display()).as_ref())),
    ("pip-wheel", |rig| install::with_pip(rig, rig.wheel()?.as_os_str())),
    ("cat-heads", detectors::cat_accuracy),
];

pub fn listing() -> String {
    let names = |jobs: &[Job]| jobs.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    format!("Jobs of `bench`: {}\n\nJobs of `verify`: {}", names(BENCH), names(VERIFY))
}
