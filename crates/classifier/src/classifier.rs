//! From pictures to probabilities and labels.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1, s};
use ocellus_artifact::stored;
use ocellus_core::{ClassId, Model, Picture, Prepare, Result, probabilities};
use ocellus_picture::{Input, range_in};
use rayon::prelude::*;

use crate::{Chain, Familiarity, Leaf, View, mean_over_views};

/// All that is needed to label a picture. Its probabilities are the mean over its members' models.
pub struct Classifier {
    pub decision: Decision,
    /// The winner comes first.
    pub members: Vec<Member>,
}

/// The classes, and how probabilities become one of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub classes: Vec<String>,
    pub positive: Option<ClassId>,
    /// The probability from which the positive class is the label; without one, the most probable is.
    pub threshold: Option<f64>,
}
stored! { Decision { classes: Vec<String>, positive: Option<ClassId>, threshold: Option<f64> } }

/// Models on the same features.
pub struct Member {
    pub chain: Chain,
    /// A model's scores are averaged over these.
    pub views: Vec<View>,
    pub models: Vec<Calibrated>,
    /// Only the winner may have one.
    pub familiarity: Option<Familiarity>,
}

pub struct Calibrated {
    pub model: Box<dyn Model>,
    /// The factor that makes log-probabilities of the model's scores.
    pub sharpness: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub label: String,
    /// The probability of `label`.
    pub score: f64,
    /// In the order of [`Decision::classes`].
    pub probabilities: Vec<f64>,
    /// Falls from 1 as the picture lies further from all training pictures than others like them do. This share of the
    /// probabilities is the model's, and the rest is spread evenly.
    pub familiarity: f64,
}

impl Prediction {
    pub fn is_unfamiliar(&self) -> bool {
        self.familiarity < 0.5
    }
}

/// Gives a leaf's rows for some pictures: every view of the first, then every view of the second, and so on.
pub type Describe<'a> = dyn Fn(&Leaf, &[View]) -> Result<Array2<f32>> + 'a;

/// One picture, after each of the distinct preparations that the leaves need.
type Loaded<'a> = Vec<(&'a [Prepare], Picture)>;

impl Classifier {
    /// Labels one picture: a path, a file's bytes or pixels.
    pub fn predict(&self, picture: impl Input) -> Result<Prediction> {
        let loaded = self.load_input(|steps| picture.load(steps))?;
        Ok(self.predict_loaded(&[&loaded])?.remove(0))
    }

    /// An outcome for each picture, which fails alone if it cannot be read or the model cannot take it.
    pub fn predict_pictures(&self, pictures: &[impl Input + Sync]) -> Result<Vec<Result<Prediction>>> {
        self.predict_each(pictures, |picture, steps| picture.load(steps))
    }

    /// An outcome for each input, which `load` turns into a picture with the given steps applied. Inputs
    /// are loaded on all threads, a batch at a time, while the batch before is computed.
    pub fn predict_each<T: Sync>(
        &self,
        inputs: &[T],
        load: impl Fn(&T, &[Prepare]) -> Result<Picture> + Sync,
    ) -> Result<Vec<Result<Prediction>>> {
        let load_batch = |batch: &[T]| -> Vec<_> {
            batch.par_iter().map(|input| self.load_input(|steps| load(input, steps))).collect()
        };
        let (mut outcomes, mut batches) =
            (Vec::with_capacity(inputs.len()), inputs.chunks(self.batch_size()));
        let mut ready = batches.next().map(load_batch);
        while let Some(loaded) = ready {
            let batch = batches.next();
            let (rows, next) = rayon::join(
                || self.predict_loaded(&loaded.iter().flatten().collect_vec()),
                || batch.map(load_batch),
            );
            let mut rows = rows?.into_iter();
            outcomes
                .extend(loaded.into_iter().map(|loaded| loaded.map(|_| rows.next().expect("one row each"))));
            ready = next;
        }
        Ok(outcomes)
    }

    fn load_input(&self, load: impl Fn(&[Prepare]) -> Result<Picture>) -> Result<Loaded<'_>> {
        let mut loaded = Loaded::new();
        for leaf in self.leaves() {
            if find(&loaded, leaf).is_none() {
                loaded.push((leaf.loading_steps(), load(leaf.loading_steps())?));
            }
            find(&loaded, leaf).map_or(Ok(()), |picture| leaf.admit(picture))?;
        }
        Ok(loaded)
    }

    fn predict_loaded(&self, loaded: &[&Loaded]) -> Result<Vec<Prediction>> {
        self.predict_described(loaded.len(), &|leaf, views| {
            let pictures = loaded.iter().filter_map(|loaded| find(loaded, leaf));
            let rows = pictures.flat_map(|picture| views.iter().map(move |view| (picture, None, view)));
            leaf.describe(&rows.collect_vec())
        })
    }

    /// For so many `pictures`, given their rows.
    pub fn predict_described(&self, pictures: usize, describe: &Describe) -> Result<Vec<Prediction>> {
        let mut total = Array2::zeros((pictures, self.decision.classes.len()));
        let mut familiarities = vec![1.0; pictures];
        for member in self.members.iter().filter(|_| pictures > 0) {
            let rows = member.chain.rows(&|leaf| describe(leaf, &member.views))?;
            for Calibrated { model, sharpness } in &member.models {
                let scores = mean_over_views(model.scores(rows.view())?, member.views.len());
                total += &probabilities(&scores, *sharpness);
            }
            if let Some(familiarity) = &member.familiarity {
                familiarities = familiarity.of(rows.slice(s![..;member.views.len(), ..]).to_owned())?;
            }
        }
        total /= self.members.iter().map(|member| member.models.len()).sum::<usize>() as f64;
        let rows = total.rows().into_iter().zip(familiarities);
        Ok(rows.map(|(row, familiarity)| self.decision.prediction(row, familiarity)).collect())
    }

    /// How many pictures to work on at once, so that their pixels and rows take some tens of megabytes.
    pub fn batch_size(&self) -> usize {
        const BYTES: usize = 48 << 20;
        let views = self.members.iter().map(|member| member.views.len()).max().unwrap_or(1);
        let each =
            self.leaves().map(|leaf| leaf.shape.values() + leaf.extractor.features() * size_of::<f32>());
        (BYTES / (views * each.sum::<usize>()).max(1)).clamp(8, 8192)
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.members.iter().flat_map(|member| member.chain.leaves())
    }

    /// The values that become black and white in a file of more than eight bits, if the model has them.
    pub fn range(&self) -> Option<[f64; 2]> {
        range_in(&self.main_leaf().prepare)
    }

    /// The first extractor of the winner, whose preparation shows best what the classifier looks at.
    pub fn main_leaf(&self) -> &Leaf {
        self.members[0].chain.leaves()[0]
    }
}

fn find<'a>(loaded: &'a Loaded, leaf: &Leaf) -> Option<&'a Picture> {
    loaded.iter().find(|(steps, _)| *steps == leaf.loading_steps()).map(|(_, picture)| picture)
}

impl Decision {
    pub fn label(&self, probabilities: ArrayView1<f64>) -> ClassId {
        match self.positive.zip(self.threshold) {
            Some((positive, threshold)) if probabilities[positive.index()] >= threshold => positive,
            Some((positive, _)) => ClassId(1 - positive.0),
            None => ocellus_core::most_probable(probabilities),
        }
    }

    pub fn labels(&self, probabilities: &Array2<f64>) -> Vec<ClassId> {
        probabilities.rows().into_iter().map(|row| self.label(row)).collect()
    }

    /// How sure a prediction is of its label: its probability, with the odds scaled so that the threshold is one half.
    pub fn certainty(&self, prediction: &Prediction) -> f64 {
        let Some((positive, threshold)) = self.positive.zip(self.threshold) else { return prediction.score };
        let (familiarity, even) = (prediction.familiarity, (1.0 - prediction.familiarity) / 2.0);
        let [yes, no] =
            [positive.index(), 1 - positive.index()].map(|class| prediction.probabilities[class] - even);
        let (yes, no) = (yes * (1.0 - threshold), no * threshold);
        (yes.max(no) / (yes + no)).max(0.5) * familiarity + even
    }

    /// The label is the same at any familiarity.
    fn prediction(&self, probabilities: ArrayView1<f64>, familiarity: f64) -> Prediction {
        let (class, even) =
            (self.label(probabilities).index(), (1.0 - familiarity) / self.classes.len() as f64);
        let probabilities =
            probabilities.iter().map(|probability| probability * familiarity + even).collect_vec();
        Prediction {
            label: self.classes[class].clone(),
            score: probabilities[class],
            probabilities,
            familiarity,
        }
    }
}
