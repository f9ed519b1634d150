//! `train` with a network, for which a tiny one with random weights stands in.

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;

use ocellus::core::{Component, Extractor, ExtractorKind, Params, Part, Picture, Shape};
use ocellus::data::encode_png;
use ocellus::{Data, Effort, Model, ModelFile, Registry, Result, TrainOptions};
use ocellus_recipes::Trained;
use test_support::scene;

use crate::project::{Project, repository};
use crate::train::{wave, with_waves};

pub fn tiny() -> PathBuf {
    repository("crates/network/fixtures/dinov2")
}

/// The step `embedding`, with the tiny network whichever is named. A blind one sees black in every picture.
struct StandIn {
    registry: Registry,
    is_blind: bool,
}

struct Blind(Box<dyn Extractor>);

impl StandIn {
    fn step(&self, settings: &Params) -> (&dyn ExtractorKind, Params) {
        let mut settings = settings.clone().with("model", tiny().to_str());
        settings.0.remove("hash");
        (self.registry.extractor(self.name()).unwrap(), settings)
    }
}

impl Component for StandIn {
    fn name(&self) -> &'static str {
        "embedding"
    }

    fn schema(&self) -> ocellus::schemars::Schema {
        self.step(&Params::default()).0.schema()
    }

    fn check(&self, settings: &Params) -> Result<()> {
        self.step(settings).0.check(settings)
    }
}

impl ExtractorKind for StandIn {
    fn build(&self, settings: &Params, shape: Shape, _: &[&Picture], _: u64) -> Result<Box<dyn Extractor>> {
        let (kind, settings) = self.step(settings);
        let extractor = kind.build(&settings, shape, &[], 0)?;
        Ok(if self.is_blind { Box::new(Blind(extractor)) } else { extractor })
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Extractor>> {
        self.step(&Params::default()).0.load(part)
    }
}

impl Extractor for Blind {
    fn features(&self) -> usize {
        self.0.features()
    }

    fn extract(&self, _: &Picture, _: &mut [f32]) -> Result<()> {
        Ok(())
    }

    fn save(&self) -> Part {
        self.0.save()
    }
}

fn train(examples: impl Iterator<Item = (Picture, &'static str)>, is_blind: bool) -> Trained<ModelFile> {
    let registry = ocellus::registry().with_extractor(StandIn { registry: ocellus::registry(), is_blind });
    let options = TrainOptions { effort: Effort::Quick, ..TrainOptions::default() };
    ocellus_recipes::train(Data::labelled(examples).unwrap(), &options, registry).unwrap()
}

/// A wide photo, whose class shows only in a stripe at its left edge.
fn marked(index: usize) -> (Picture, &'static str) {
    let (class, colour) = [("red", [255, 0, 0]), ("blue", [0, 0, 255])][index % 2];
    let photo = scene(index as u64, 240, 120);
    let mut bytes: Vec<_> = photo.bytes().iter().map(|value| 110 + value / 8).collect();
    bytes.chunks_mut(3 * 240).for_each(|line| line.as_chunks_mut().0[..50].fill(colour));
    (Picture::from_bytes(photo.shape, bytes), class)
}

#[test]
fn photos_get_the_pinned_network_with_no_flag_and_it_sees_their_edges() {
    let trained = train((0..40).map(marked), false);
    assert!(
        trained.pipeline.contains("revision = \"ed25f3a3") && trained.pipeline.contains("hash = \"8b32450d")
    );
    assert_eq!(trained.results.chosen.as_deref(), Some("pretrained"));
    assert!(trained.assessment.score() > Some(0.95));
    assert_eq!(
        Model::new(trained.model, &ocellus::registry()).unwrap().predict(marked(41).0).unwrap().label,
        "blue"
    );
}

#[test]
fn small_pictures_get_the_classical_pipeline_where_the_network_has_no_lead() {
    let trained = train((0..260).map(wave), true);
    assert!(
        trained.pipeline.contains("no clear lead") && !trained.pipeline.contains("embedding"),
        "{}",
        trained.pipeline
    );
    assert_eq!(trained.results.chosen.as_deref(), Some("svm"));
}

#[test]
fn without_a_test_split_both_kinds_of_features_compete_inside_the_folds() {
    let trained = train((0..40).map(wave), true);
    let model = &trained.results.models["pretrained"];
    assert!(model.nested && ["mixed", "classical"].contains(&model.best.features.as_str()));
    assert!(trained.assessment.score() > Some(0.9));
}

#[test]
fn without_a_hub_training_goes_on_and_says_so_three_times() {
    let project = with_waves();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = project.command("train waves --effort quick");
    command.env_remove("HF_HUB_OFFLINE").env("HF_ENDPOINT", format!("http://{closed}")).env("NO_PROXY", "*");
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        output.status.success() && stderr.starts_with("warning: going on without the pretrained network"),
        "{stderr}"
    );
    for text in [stdout, project.read("runs/waves/report.html")] {
        assert!(text.contains("Trained without the pretrained network"));
    }
    assert!(project.fails("train waves --pretrained").contains("cannot download"));
    assert!(!project.ends_with(0, "train waves --effort quick --no-pretrained").1.contains("network"));
}

#[test]
fn a_model_holds_its_network_once_and_needs_no_other_file() {
    let project = Project::new("");
    for (index, (picture, class)) in (0..20).map(marked).enumerate() {
        project.write(&format!("photos/{class}/{index}.png"), encode_png(&picture));
    }
    for name in ["config.json", "preprocessor_config.json", "model.safetensors"] {
        project.write(&format!("net/{name}"), fs::read(tiny().join(name)).unwrap());
    }
    project.ok("train photos --pretrained=net --effort quick");
    let pipeline = project.read("runs/photos/pipeline.toml");
    project.write("all.toml", pipeline.replace("shuffle = true", "shuffle = true\naverage = 12"));
    project.ok("run all.toml --out all");
    fs::remove_dir_all(project.path("net")).unwrap();

    fn count(part: &Part, name: &str) -> usize {
        usize::from(part.name == name) + part.children.iter().map(|child| count(child, name)).sum::<usize>()
    }
    let file: ModelFile = ocellus::artifact::read(&project.path("all/model.ocellus")).unwrap();
    assert_eq!(["embedding", "network"].map(|name| count(&file.root, name)), [2, 1]);
    let predict = |threads| project.ok(&format!("predict all/model.ocellus photos --threads {threads}"));
    assert!(predict(1) == predict(3) && predict(1).contains("blue/1.png,blue,"));
}

#[test]
fn the_parts_of_a_fault_finders_pass_leave_no_patch_to_the_run() {
    let project = Project::new(&format!(
        "[anomalies.tiles]\ngood = 'tiles'\ngroup = 'none'\nsizes = [42, 56]\nall_sizes = true\nnetwork.model = {:?}",
        tiny()
    ));
    for seed in 0..40 {
        let folder = if seed < 36 { "good" } else { "cracked" };
        project.write(&format!("tiles/{folder}/{seed}.png"), test_support::png(seed));
    }
    assert_eq!(project.run_parts("fit:tiles"), 2);
    let patches = project.files(".ocellus/patches");
    assert_eq!(patches.len(), 2 * 40);
    project.run("");
    assert_eq!(project.files(".ocellus/patches"), patches);
    let workflow = project.ok("plan study.toml --format snakemake");
    assert_eq!(workflow.matches("--stage=fit:tiles' --part ").count(), 2, "{workflow}");
}

#[test]
fn the_parts_of_the_networks_pass_leave_no_row_to_the_run() {
    let pipeline = format!(
        "data.source = 'sample/faces.zip'\nfeatures.net.steps = [{{ embedding.model = {:?} }}]\n\
         models.svm = {{ family = 'svm', features = 'net', augment = {{ copies = 1, mirror = true }} }}",
        tiny()
    );
    let (cut, whole) = (Project::new(&pipeline), Project::new(&pipeline));
    assert_eq!(cut.run_parts("features:net"), 4);
    let items = cut.files(".ocellus/shelf");
    assert_eq!(cut.run(""), whole.run(""));
    assert_eq!(cut.files(".ocellus/shelf"), items);
    assert_eq!(cut.read("out/results.json"), whole.read("out/results.json"));
}
