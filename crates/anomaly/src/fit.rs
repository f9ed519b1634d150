//! Filling the memory banks, and scoring each good picture as if its group had been left out of them.

use std::ops::Range;

use itertools::Itertools;
use ndarray::Array2;
use ocellus_artifact::Cache;
use ocellus_core::{Part, Picture, Result, Sample, generator};
use ocellus_neighbours::{CoreSet, core_set};
use rayon::prelude::*;

use crate::finder::{CachedPatches, FaultFinder, Scale, score};
use crate::patches::Backbone;
use crate::specks::with_speck;

/// In robust standard deviations of the logarithms of the scores. A picture above the first is kept out of the banks, and one
/// above the second has no say in the threshold either.
const SUSPECT: f32 = 3.0;
const FAULTY: f32 = 4.5;
/// One picture in so many may be suspect. With more, they are a second kind of good picture.
const PICTURES_PER_SUSPECT: usize = 10;
/// Faulty pictures can vouch for one another, until some are out.
const CLEANINGS: usize = 3;
const SPECKS: usize = 12;
/// Scores below this are rounding, as between copies.
const LEAST_SCORE: f32 = 1e-3;

/// A fit needs at least two groups.
pub struct GoodPictures<'a> {
    pub samples: &'a [&'a Sample],
    pub decode: &'a (dyn Fn(usize) -> Result<Picture> + Sync),
    pub range: Option<[f64; 2]>,
}

pub struct Plan<'a> {
    /// The part of the pretrained network.
    pub network: Part,
    /// In rising order, each with the most patches to keep of it.
    pub sizes: Vec<(u32, usize)>,
    /// Whether to go on to the finer sizes even if specks are found without them.
    pub all_sizes: bool,
    pub seed: u64,
    pub cache: &'a dyn Cache,
    /// Given a name and a number of steps, gives what to call after each.
    pub progress: fn(&'static str, usize) -> Box<dyn Fn() + Sync>,
}

/// A good picture, as banks without its group see it.
#[derive(Clone, Copy, Default)]
pub struct HeldOut {
    /// Its anomaly at a threshold of 1.
    pub score: f32,
    pub is_suspect: bool,
    /// Whether it lies so far out that it cannot be taken for good.
    pub is_faulty: bool,
}

/// A fault finder with a threshold of 1, and what the threshold is to be chosen from.
pub fn fit(pictures: &GoodPictures, plan: &Plan) -> Result<(FaultFinder, Vec<HeldOut>)> {
    let backbone = Backbone::published(&plan.network)?;
    let mut fitter = Fitter::new(pictures, plan, &backbone);
    let (mut scales, mut worst) = (Vec::new(), vec![0.0; pictures.samples.len()]);
    for (index, &(size, patches)) in plan.sizes.iter().enumerate() {
        let (set, scores) = fitter.fill(size, patches)?;
        let usual = Spread::of(&scores).median;
        worst.iter_mut().zip(&scores).for_each(|(worst, score)| *worst = (score / usual).max(*worst));
        let is_last =
            index + 1 == plan.sizes.len() || (!plan.all_sizes && fitter.finds_specks(&set, size, &scores)?);
        scales.push(Scale { size, bank: set.bank, usual });
        if is_last {
            break;
        }
    }
    let (mut held_out, faulty) = (vec![HeldOut::default(); worst.len()], Spread::of(&worst).above(FAULTY));
    for ((&at, score), is_suspect) in fitter.order.iter().zip(worst).zip(fitter.is_suspect) {
        held_out[at] = HeldOut { score, is_suspect, is_faulty: is_suspect && score > faulty };
    }
    Ok((FaultFinder { backbone, scales, threshold: 1.0, range: pictures.range }, held_out))
}

/// A part of the network's pass, for another process to find in the cache. It leaves out the sizes that may go unused.
pub fn cache_patches(pictures: &GoodPictures, plan: &Plan) -> Result<()> {
    let backbone = Backbone::published(&plan.network)?;
    let cached = CachedPatches::new(&backbone, pictures.range, plan.cache);
    let sizes = if plan.all_sizes { &plan.sizes[..] } else { &plan.sizes[..1] };
    pictures.samples.par_iter().enumerate().with_max_len(1).try_for_each(|(at, sample)| {
        let decode = || (pictures.decode)(at);
        sizes.iter().try_for_each(|&(size, _)| cached.get(sample.digest, size, decode).map(drop))
    })
}

/// It numbers the pictures in its own order: group by group, and the groups at random.
struct Fitter<'a> {
    pictures: &'a GoodPictures<'a>,
    plan: &'a Plan<'a>,
    backbone: &'a Backbone,
    cached: CachedPatches<'a>,
    order: Vec<usize>,
    /// For each picture, those of its group.
    groups: Vec<Range<usize>>,
    is_suspect: Vec<bool>,
}

impl<'a> Fitter<'a> {
    fn new(pictures: &'a GoodPictures, plan: &'a Plan, backbone: &'a Backbone) -> Self {
        let (order, groups) = Sample::by_group(pictures.samples, plan.seed);
        let cached = CachedPatches::new(backbone, pictures.range, plan.cache);
        Self { pictures, plan, backbone, cached, is_suspect: vec![false; order.len()], order, groups }
    }

    /// A bank without the suspects, and each picture's score.
    fn fill(&mut self, size: u32, patches: usize) -> Result<(CoreSet, Vec<f32>)> {
        self.for_each("patches", |at| self.rows(at, size).map(drop))?;
        let trusted = self.is_suspect.iter().positions(|is_suspect| !is_suspect).collect_vec();
        let mut set = core_set(&trusted, &|at| self.rows(at, size), patches, self.plan.seed)?;
        let mut scores = self.scores(&set, size)?;
        for _ in 0..CLEANINGS {
            if !self.suspect_more(&scores) {
                break;
            }
            set = set.of_items(|at| !self.is_suspect[at]);
            scores = self.scores(&set, size)?;
        }
        Ok((set, scores))
    }

    fn scores(&self, set: &CoreSet, size: u32) -> Result<Vec<f32>> {
        self.for_each("scores", |at| Ok(self.score(set, at, &self.rows(at, size)?)))
    }

    /// Says whether there are new suspects.
    fn suspect_more(&mut self, scores: &[f32]) -> bool {
        let room = scores.len() / PICTURES_PER_SUSPECT - self.is_suspect.iter().filter(|it| **it).count();
        let least = Spread::of(scores).above(SUSPECT);
        let new = (0..scores.len()).filter(|&at| !self.is_suspect[at] && scores[at] > least);
        let new = new.k_largest_by(room, |&a, &b| scores[a].total_cmp(&scores[b])).collect_vec();
        new.iter().for_each(|&at| self.is_suspect[at] = true);
        !new.is_empty()
    }

    /// Whether most pictures with a made-up speck outscore nearly all of those without.
    fn finds_specks(&self, set: &CoreSet, size: u32, scores: &[f32]) -> Result<bool> {
        let least = Spread::of(scores).above(2.0);
        let is_found = |speck: usize| {
            let at = speck * scores.len() / SPECKS;
            let mut random = generator(self.plan.seed, "speck", speck as u64);
            let picture = with_speck(&(self.pictures.decode)(self.order[at])?, &mut random);
            let score = self.score(set, at, &self.backbone.patches(&picture, size, 1)?.rows());
            Ok(usize::from(score > least))
        };
        Ok(3 * (0..SPECKS).into_par_iter().map(is_found).sum::<Result<usize>>()? >= 2 * SPECKS)
    }

    fn score(&self, set: &CoreSet, at: usize, rows: &Array2<f32>) -> f32 {
        let Range { start, end } = self.groups[at];
        score(&set.held_out_distances(rows.view(), &|_| (start, 0)..(end, 0))).max(LEAST_SCORE)
    }

    fn rows(&self, at: usize, size: u32) -> Result<Array2<f32>> {
        let (GoodPictures { samples, decode, .. }, at) = (self.pictures, self.order[at]);
        Ok(self.cached.get(samples[at].digest, size, || decode(at))?.rows())
    }

    fn for_each<T: Send>(
        &self,
        doing: &'static str,
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let advance = (self.plan.progress)(doing, self.order.len());
        (0..self.order.len())
            .into_par_iter()
            .with_max_len(1)
            .map(|at| work(at).inspect(|_| advance()))
            .collect()
    }
}

/// Of positive scores, whatever a few of them are.
struct Spread {
    median: f32,
    /// Of their logarithms.
    deviation: f32,
}

impl Spread {
    fn of(scores: &[f32]) -> Self {
        /// A few scores can lie close together by chance.
        const LEAST_DEVIATION: f32 = 0.1;
        let middle = |values: Vec<f32>| values.into_iter().sorted_by(f32::total_cmp).nth(scores.len() / 2);
        let median = middle(scores.to_vec()).expect("there are pictures");
        let deviation = middle(scores.iter().map(|score| (score / median).ln().abs()).collect());
        Self { median, deviation: deviation.map_or(0.0, |it| 1.4826 * it).max(LEAST_DEVIATION) }
    }

    fn above(&self, deviations: f32) -> f32 {
        self.median * (deviations * self.deviation).exp()
    }
}
