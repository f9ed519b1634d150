//! Finding faults as a task: what is held out, the fit, and its threshold.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_anomaly::{ANOMALOUS, GOOD, GoodPictures, HeldOut, Plan, cache_patches};
use ocellus_artifact::ModelFile;
use ocellus_core::{
    AnomalyResults, AnomalyTraining, DataError, Digest, ModelFigures, NetworkError, Result, Sample,
    SuspectLabel, params,
};
use ocellus_dataset::{InspectionSet, Specimen, hold_out};
use ocellus_metrics::{Advice, threshold_for_false_alarms};
use serde_json::json;

use super::AnomalyPlan;
use super::assessment::on_test_set;
use super::galleries::suspects;
use crate::{Assessment, Context, Fitted, NETWORK_STEP, Task, TaskResults, progress};

/// The share of the good pictures that is tested on, where there are faulty ones and no good ones beside them.
const TESTED: f64 = 0.2;
/// Good pictures that are all related are cut into so many runs, to be held out in turn.
const RUNS: usize = 10;

/// A fault finder's table on its pictures.
pub struct FaultFinding<'a> {
    plan: &'a AnomalyPlan,
    set: &'a InspectionSet,
    context: Context<'a>,
    train: Vec<&'a Specimen>,
    test: Vec<&'a Specimen>,
}

impl<'a> FaultFinding<'a> {
    pub fn new(plan: &'a AnomalyPlan, set: &'a InspectionSet, context: Context<'a>) -> Self {
        let lacks_good = !set.test.is_empty() && set.test.iter().all(|it| it.fault.is_some());
        let samples = set.train.iter().map(|it| it.sample.clone()).collect();
        let (_, held) = hold_out(samples, if lacks_good { TESTED } else { 0.0 }, context.seed);
        let held: HashSet<_> = held.iter().map(|sample| sample.group).collect();
        let (mut test, train): (Vec<_>, _) = set.train.iter().partition(|it| held.contains(&it.sample.group));
        test.extend(&set.test);
        Self { plan, set, context, train, test }
    }

    /// The hashes of all that is learned from, and of all that is tested on.
    pub fn digests(&self) -> Result<[Digest; 2]> {
        let mask = |path: &String| self.set.source.read(path).map(|bytes| Digest::of(&bytes));
        let masks: Vec<_> = self.test.iter().flat_map(|it| &it.mask).map(mask).try_collect()?;
        let [train, test] =
            [&self.train, &self.test].map(|side| side.iter().map(|it| (&it.sample, &it.fault)).collect_vec());
        let InspectionSet { range, groups, skipped, .. } = self.set;
        Ok([Digest::of_value(&(train, range)), Digest::of_value(&(test, masks, groups, skipped))])
    }

    /// One of so many `parts` of the network's pass over the training and the test pictures, into the cache.
    pub fn cache_patches(&self, part: usize, parts: usize) -> Result<()> {
        let Self { set, train, test, .. } = self;
        let share = train.iter().chain(test).skip(part).step_by(parts);
        let samples = &share.map(|it| &it.sample).collect_vec();
        let decode = &|at: usize| set.picture(&samples[at].path, set.range);
        cache_patches(&GoodPictures { samples, decode, range: set.range }, &self.method_plan()?)
    }

    fn method_plan(&self) -> Result<Plan<'a>> {
        let (settings, Context { registry, cache, seed, .. }) = (&self.plan.settings, self.context);
        let network = registry.extractor(NETWORK_STEP)?.network(&settings.network)?;
        Ok(Plan {
            network: network.ok_or(NetworkError::NotATransformer)?,
            sizes: settings.sizes.iter().map(|&size| (size, settings.patches_at(size))).collect(),
            all_sizes: settings.all_sizes,
            seed,
            cache,
            progress: progress::steps,
        })
    }

    fn describe(&self, held_out: &[HeldOut], threshold: f32) -> (Vec<f64>, Vec<(&'a Specimen, f64)>) {
        let anomaly = |it: &HeldOut| f64::from(it.score / threshold);
        let suspects = self
            .train
            .iter()
            .zip(held_out)
            .filter(|(_, it)| it.is_suspect)
            .map(|(&specimen, it)| (specimen, anomaly(it)));
        let suspects = suspects.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect();
        (held_out.iter().map(anomaly).sorted_by(f64::total_cmp).collect(), suspects)
    }
}

impl Task for FaultFinding<'_> {
    fn fit(&self) -> Result<Fitted> {
        let Self { plan: AnomalyPlan { settings, false_alarm_rate: rate, .. }, set, context, train, .. } =
            self;
        let too_few = || DataError::FewGoodPictures { count: train.len() }.at(set.source.path().display());
        (train.len() >= 2).ok_or_else(too_few)?;
        let groups = train.iter().unique_by(|it| it.sample.group).count();
        let in_run = |(at, it): (usize, &&Specimen)| Sample {
            group: if groups > 1 { it.sample.group } else { (at * RUNS / train.len()) as u32 },
            ..it.sample.clone()
        };
        let samples = train.iter().enumerate().map(in_run).collect_vec();
        let (samples, decode) =
            (&samples.iter().collect_vec(), &|at: usize| set.picture(&samples[at].path, set.range));
        let (mut finder, held_out) =
            ocellus_anomaly::fit(&GoodPictures { samples, decode, range: set.range }, &self.method_plan()?)?;
        let scores = held_out.iter().filter(|it| !it.is_faulty).map(|it| it.score).collect_vec();
        finder.threshold = threshold_for_false_alarms(&scores, *rate);

        let (held_out, suspected) = self.describe(&held_out, finder.threshold);
        let sizes = finder.scales.iter().map(|scale| (scale.size, scale.bank.len())).collect();
        let training =
            AnomalyTraining { false_alarm_rate: *rate, sizes, held_out, suspects: suspected.len() };
        let row = |&(it, anomaly): &(&Specimen, f64)| SuspectLabel {
            path: it.sample.path.clone(),
            label: GOOD.into(),
            suggested: ANOMALOUS.into(),
            score: anomaly / (1.0 + anomaly),
        };
        let figures = ModelFigures {
            galleries: vec![suspects(&finder, set, &suspected, context.cache)?],
            suspects: suspected.iter().map(row).collect(),
            ..ModelFigures::default()
        };
        let few =
            (((groups + 1) as f64) * rate < 1.0).then_some(Advice::FewGoodPictures { groups, rate: *rate });
        let advice = few
            .into_iter()
            .chain((!suspected.is_empty()).then_some(Advice::SuspectPictures(suspected.len())));
        let results = AnomalyResults { training: Some(training), ..AnomalyResults::default() };
        let validation =
            Assessment { results, figures, advice: advice.collect() }.of_task(TaskResults::FaultFinder);
        let about = params! { "network": json!(settings.network), "false_alarm_rate": *rate };
        Ok(Fitted { file: ModelFile::new(finder.save(), about, samples), validation: Some(validation) })
    }

    fn assess(&self, Fitted { file, validation }: Fitted) -> Result<Assessment> {
        let Some(Assessment { results: TaskResults::FaultFinder(trained), figures, advice }) = validation
        else {
            unreachable!("`fit` measures the held-out pictures")
        };
        let mut test = on_test_set(&file, self.set, &self.test, self.context.cache)?;
        test.results.training = trained.training;
        test.figures.galleries.extend(figures.galleries);
        test.figures.suspects = figures.suspects;
        test.advice.splice(..0, advice);
        Ok(test.of_task(TaskResults::FaultFinder))
    }
}
