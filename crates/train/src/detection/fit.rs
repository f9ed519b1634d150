//! Detecting as a task: holding out, the fit, and each label's threshold.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_artifact::ModelFile;
use ocellus_classifier::Leaf;
use ocellus_core::{
    ClassId, DetectorResults, Digest, NetworkError, Params, Picture, RELEASE, Result, Sample, params,
};
use ocellus_dataset::hold_out;
use ocellus_detect::{
    Found, HeadPlan, HeadSettings, Photo, Plan, Sought, StageLearner, Trained, TrainingSet, cache_maps,
    train, train_head,
};
use ocellus_metrics::{Advice, Ranking, Verdict};
use ocellus_picture::{prepare, with_range};
use serde_json::json;

use super::assessment::{BoxPredictions, on_test_set};
use super::data::{Example, picture};
use super::{DetectionData, DetectorPlan, NETWORK_STEP, StageSettings};
use crate::features::{Extraction, FeatureSet};
use crate::{Assessment, Context, Fitted, Predictions, Task, TaskResults, progress};

/// For the threshold, a box that overlaps its object this much is right.
const ROUGHLY_RIGHT: f64 = 0.4;
/// One to be judged, and another to choose its threshold on.
const LEAST_HELD_OUT_GROUPS: usize = 2;

/// A detector's table on its pictures.
pub struct ObjectDetection<'a> {
    pub plan: &'a DetectorPlan,
    pub data: &'a DetectionData,
    pub context: Context<'a>,
}

impl Task for ObjectDetection<'_> {
    fn fit(&self) -> Result<Fitted> {
        let settings = &self.plan.settings;
        let (labels, examples, photos) = self.photos()?;
        let set = TrainingSet { labels: labels.clone(), photos, decode: &|at| examples[at].picture() };
        let (trained, about) = match &settings.network {
            Some(network) => self.fit_head(network, &set, &examples)?,
            None => self.fit_sliding_window(&set, &examples)?,
        };

        let unseen = vec![false; trained.held_out.len()];
        let shown =
            trained.held_out.iter().map(|(at, _)| &examples[*at].sample).filter(|it| !it.boxes.is_empty());
        let is_testable = shown.unique_by(|sample| sample.group).count() >= LEAST_HELD_OUT_GROUPS;
        let found = trained.held_out.into_iter().map(|(at, found)| (&examples[at], found));
        let Assessment { results, figures, advice } =
            BoxPredictions::new(found, &labels, settings.iou, false).assess(&unseen)?;
        let held_out = results.test.filter(|metrics| is_testable && metrics.objects > 0);
        let is_wanted = settings.held_out() > 0.0;
        let advice =
            if is_testable { advice } else { Vec::from_iter(is_wanted.then_some(Advice::TooFewGroups)) };
        let test = held_out.clone().filter(|_| self.data.boxes.is_some());
        let labels = labels.into_iter().zip(trained.labels).collect();
        let results =
            DetectorResults { labels, held_out, test, groups: self.data.groups(), ..Default::default() };
        let validation = Assessment { results, figures, advice: [self.data.unreadable(), advice].concat() };

        let samples = examples.iter().map(|it| &it.sample).collect_vec();
        let file = ModelFile::new(trained.detector.save(), about, &samples);
        Ok(Fitted { file, validation: Some(validation.of_task(TaskResults::Detector)) })
    }

    fn assess(&self, fitted: Fitted) -> Result<Assessment> {
        let mut assessment = self.test(fitted)?;
        assessment.advice.splice(..0, self.plan.settings.note.clone().map(Advice::Note));
        Ok(assessment)
    }
}

impl<'a> ObjectDetection<'a> {
    /// One of so many `parts` of the network's pass over the training and the test pictures, into the cache.
    pub fn cache_maps(&self, part: usize, parts: usize) -> Result<()> {
        let Some(network) = &self.plan.settings.network else { return Ok(()) };
        let (labels, examples, photos) = self.photos()?;
        let set = TrainingSet { labels, photos, decode: &|at| examples[at].picture() };
        let test = self.data.test_set();
        let tested =
            test.iter().flat_map(|set| set.test_samples().iter().map(|it| (&set.source, it))).collect_vec();
        let decode = |at: usize| picture(tested[at].0, &tested[at].1.path, self.data.range());
        let share = |count: usize| (part..count).step_by(parts).collect_vec();
        let settings = self.plan.settings.head.clone().unwrap_or_default();
        cache_maps(
            &set,
            &self.head_plan(network, &settings)?,
            &share(examples.len()),
            &share(tested.len()),
            &decode,
        )
    }

    /// The labels, and the training pictures as we and as the trainers know them.
    fn photos(&self) -> Result<(Vec<String>, Vec<Example<'a>>, Vec<Photo>)> {
        let (labels, examples) =
            self.data.examples(self.plan.settings.label.as_deref().unwrap_or("object"))?;
        let photo = |(it, held_out): (&Example, bool)| Photo {
            digest: it.sample.digest,
            shape: it.shape,
            boxes: it.sample.boxes.clone(),
            is_crop: it.is_crop,
            group: it.sample.group,
            held_out,
        };
        let photos = examples.iter().zip(self.held_out(&examples, labels.len())).map(photo).collect();
        Ok((labels, examples, photos))
    }

    /// Without test pictures, the held-out ones speak.
    fn test(&self, Fitted { file, validation }: Fitted) -> Result<Assessment> {
        let validation = validation.expect("`fit` measures the held-out pictures");
        let (Some(set), TaskResults::Detector(trained)) = (self.data.test_set(), &validation.results) else {
            return Ok(validation);
        };
        let mut test = on_test_set(
            &file,
            set,
            &self.data.related_test_pictures(),
            Sought::ALL,
            self.plan.settings.iou,
            self.context.registry,
            Some(self.context.cache),
        )?;
        (test.results.labels, test.results.held_out) = (trained.labels.clone(), trained.held_out.clone());
        test.results.groups = self.data.groups();
        let unreadable =
            self.data.unreadable().into_iter().filter(|advice| !test.advice.contains(advice)).collect_vec();
        test.advice.splice(..0, unreadable);
        Ok(test.of_task(TaskResults::Detector))
    }

    /// The detector, and its settings for people to read.
    fn fit_head(
        &self,
        network: &Params,
        set: &TrainingSet,
        examples: &[Example],
    ) -> Result<(Trained, Params)> {
        let settings = &self.plan.settings.head.clone().unwrap_or_default();
        let plan = self.head_plan(network, settings)?;
        let trained = train_head(set, &plan, &|found| self.threshold(examples, &set.labels, None, found))?;
        Ok((trained, params! { "network": json!(network), "head": json!(settings) }))
    }

    fn head_plan<'p>(&'p self, network: &Params, settings: &'p HeadSettings) -> Result<HeadPlan<'p>> {
        let Context { registry, cache, seed, budget } = self.context;
        Ok(HeadPlan {
            settings,
            network: registry
                .extractor(NETWORK_STEP)?
                .network(network)?
                .ok_or(NetworkError::NotATransformer)?,
            range: self.data.range(),
            seed,
            memory: budget,
            cache,
            key: Digest::of_value(&(RELEASE, self.plan.learner, network, settings, self.data.digest())),
            progress: progress::steps,
        })
    }

    fn fit_sliding_window(&self, set: &TrainingSet, examples: &[Example]) -> Result<(Trained, Params)> {
        let (settings, Context { seed, budget, .. }) = (&self.plan.settings, self.context);
        let learner = |((_, stage), set)| self.learner(stage, set);
        let mut stages: Vec<_> = settings.stages().zip(&self.plan.sets).map(learner).try_collect()?;
        let (scanner, verifier) = (stages.remove(0), stages.pop());
        let plan = Plan { settings: &settings.training, scanner, verifier, seed, memory: budget };
        let trained =
            train(set, &plan, &|class, found| self.threshold(examples, &set.labels, Some(class), found))?;
        Ok((trained, params! { "scanner": json!(settings.scanner), "verifier": json!(settings.verifier) }))
    }

    /// For each example, whether it is set aside. Each label, and the backgrounds, give their share in whole groups, and
    /// every label keeps an object to learn from.
    fn held_out(&self, examples: &[Example], labels: usize) -> Vec<bool> {
        let stratum = |it: &Sample| it.boxes.first().map_or(ClassId::new(labels), |first| first.class);
        let stratified = |it: &Example| Sample { class: stratum(&it.sample), ..it.sample.clone() };
        let mut share = self.plan.settings.held_out();
        let shown =
            examples.iter().filter(|it| !it.sample.boxes.is_empty()).unique_by(|it| it.sample.group).count();
        if share > 0.0 && shown > 2 * LEAST_HELD_OUT_GROUPS {
            share = share.max(LEAST_HELD_OUT_GROUPS as f64 / shown as f64);
        }
        let (_, held) = hold_out(examples.iter().map(stratified).collect(), share, self.context.seed);
        let mut groups: HashSet<_> = held.iter().map(|sample| sample.group).collect();
        for class in (0..labels).map(ClassId::new) {
            let shows = |it: &&Example| it.sample.boxes.iter().any(|it| it.class == class && !it.ignored);
            let showing: HashSet<_> = examples.iter().filter(shows).map(|it| it.sample.group).collect();
            if showing.is_subset(&groups) {
                groups = &groups - &showing;
            }
        }
        examples.iter().map(|example| groups.contains(&example.sample.group)).collect()
    }

    /// For one `class`, or for all. Crops say nothing of how often objects occur, so with them it allows a rate of false
    /// alarms.
    fn threshold(
        &self,
        examples: &[Example],
        labels: &[String],
        class: Option<ClassId>,
        found: Found,
    ) -> f32 {
        let scenery = found.iter().map(|(at, _)| &examples[*at]).filter(|example| !example.is_crop);
        let megapixels = scenery.map(|example| f64::from(example.shape.bounds().area())).sum::<f64>() / 1e6;
        let judge = |(at, found): (usize, _)| examples[at].judge(found, labels, ROUGHLY_RIGHT);
        let judged = found.into_iter().map(judge).collect_vec();
        let found = judged.iter().flat_map(|it| &it.found);
        let scored = found.map(|(it, verdict)| (it.score.into(), *verdict != Verdict::FalseAlarm));
        let objects = judged
            .iter()
            .flat_map(|it| &it.objects)
            .filter(|(label, _)| class.is_none_or(|class| *label == labels[class.index()]));
        let ranking = Ranking { positives: objects.count(), ..Ranking::of_scores(scored) };
        match self.data.crops {
            Some(_) => ranking.allowing((self.plan.settings.training.false_alarms * megapixels) as usize),
            None => ranking.best_blurred_f1(),
        }
    }

    fn learner(&self, stage: &StageSettings, set: &'a FeatureSet) -> Result<StageLearner<'a>> {
        let Context { registry, seed, .. } = self.context;
        let range = self.data.range();
        let features = move |windows: &[Picture]| {
            let prepared =
                |steps: &[_]| windows.iter().map(|window| prepare(window.clone(), steps)).collect_vec();
            let leaf_of = |extraction: &Extraction| {
                let (kind, pictures) =
                    (registry.extractor(&extraction.step.name)?, prepared(&extraction.prepare));
                let (shape, training) =
                    (pictures[0].shape, pictures.iter().filter(|_| extraction.learns).collect_vec());
                let extractor = kind.build(&extraction.step.settings, shape, &training, seed)?.into();
                let prepare = with_range(&extraction.prepare, range);
                Ok(Leaf { prepare, shape, extractor, identity: None, bits: extraction.bits, cheap: true })
            };
            let rows_of =
                |leaf: &Leaf| leaf.extractor.extract_all(&prepared(&leaf.prepare).iter().collect_vec());
            set.fit(registry, seed, &leaf_of, &rows_of).map(|(chain, _)| chain)
        };
        let StageSettings { window, step, positives, negatives, .. } = *stage;
        let (family, params) = (registry.family(&stage.family)?, stage.params.clone());
        Ok(StageLearner { family, params, features: Box::new(features), window, step, positives, negatives })
    }
}
