//! A fitted fault finder.

use itertools::Itertools;
use ocellus_artifact::{Cache, pack, stored, unpack};
use ocellus_core::{Digest, Part, Picture, RELEASE, Result, Shape};
use ocellus_neighbours::Bank;
use ocellus_picture::{DECODER, Input, with_range};
use rayon::prelude::*;

use crate::inspection::{AnomalyMap, Inspection};
use crate::patches::{Backbone, Patches};

const VERSION: u32 = 1;

/// All that is needed to tell faulty pictures from good ones.
pub struct FaultFinder {
    pub backbone: Backbone,
    /// The coarsest first.
    pub scales: Vec<Scale>,
    /// In usual scores: see [`Scale::usual`].
    pub threshold: f32,
    /// The values that become black and white in a file of more than eight bits.
    pub range: Option<[f64; 2]>,
}

/// The good patches at one size of picture.
pub struct Scale {
    pub size: u32,
    pub bank: Bank,
    /// The median score of good pictures that are held out.
    pub usual: f32,
}
stored! { Scale { size: u32, bank: Bank, usual: f32 } }

impl FaultFinder {
    /// The name of a fault finder's root part.
    pub const PART: &str = "anomaly";
    pub const SIZES: std::ops::RangeInclusive<u32> = 32..=4096;
    /// A picture's score is the mean distance of so many patches.
    pub const WORST_PATCHES: usize = 3;

    pub fn save(&self) -> Part {
        pack(Self::PART, VERSION, &(&self.scales, self.threshold, self.range))
            .with_children([self.backbone.network.save()])
    }

    pub fn load(part: &Part) -> Result<Self> {
        let (scales, threshold, range): (Vec<Scale>, f32, _) = unpack(part, VERSION)?;
        let backbone = Backbone::load(part.child(0)?)?;
        let is_sound = |it: &Scale| {
            Self::SIZES.contains(&it.size)
                && it.bank.features() == backbone.channels()
                && it.usual * threshold > 0.0
        };
        (!scales.is_empty() && scales.iter().all(is_sound)).ok_or_else(|| part.damaged())?;
        Ok(Self { backbone, scales, threshold, range })
    }

    /// How anomalous a picture is, and where. It may be a path, a file's bytes or pixels.
    pub fn inspect(&self, picture: impl Input) -> Result<Inspection> {
        self.inspect_on(picture, rayon::current_num_threads())
    }

    /// An outcome for each input, which `read` turns into a picture. Each thread holds one at a time.
    pub fn inspect_each<T: Sync, I: Input>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<I> + Sync,
    ) -> Vec<Result<Inspection>> {
        let threads = rayon::current_num_threads().div_ceil(inputs.len().max(1));
        inputs.par_iter().with_max_len(1).map(|input| self.inspect_on(read(input)?, threads)).collect()
    }

    fn inspect_on(&self, picture: impl Input, threads: usize) -> Result<Inspection> {
        let picture = picture.load(&with_range(&[], self.range))?;
        self.judge(picture.shape, |size| self.backbone.patches(&picture, size, threads))
    }

    /// The same for files of known digests and shapes, whose patches are left in the `cache`.
    pub fn inspect_files(
        &self,
        files: &[(Digest, Shape)],
        decode: &(dyn Fn(usize) -> Result<Picture> + Sync),
        cache: &dyn Cache,
    ) -> Result<Vec<Inspection>> {
        let cached = CachedPatches::new(&self.backbone, self.range, cache);
        let inspect = |(at, &(digest, shape)): (usize, &(Digest, Shape))| {
            self.judge(shape, |size| cached.get(digest, size, || decode(at)))
        };
        files.par_iter().enumerate().with_max_len(1).map(inspect).collect()
    }

    /// Each scale has its say, and the worst counts.
    fn judge(&self, shape: Shape, patches_at: impl Fn(u32) -> Result<Patches>) -> Result<Inspection> {
        let map = |scale: &Scale| {
            let (patches, unit) = (patches_at(scale.size)?, scale.usual * self.threshold);
            let values = scale.bank.distances(patches.rows().view()).iter().map(|it| it / unit).collect_vec();
            Ok(AnomalyMap { width: patches.width, height: values.len() / patches.width, values })
        };
        let maps = self.scales.iter().map(map).collect::<Result<Vec<_>>>()?;
        let anomaly = maps.iter().map(|map| score(&map.values)).fold(0.0, f32::max).into();
        let map = maps.into_iter().reduce(|coarse, fine| fine.max(&coarse)).expect("there is a scale");
        Ok(Inspection { shape, anomaly, map })
    }
}

/// A picture's, from the distances of its patches.
pub fn score(distances: &[f32]) -> f32 {
    let worst = distances.iter().copied().k_largest_by(FaultFinder::WORST_PATCHES, f32::total_cmp);
    worst.sum::<f32>() / distances.len().min(FaultFinder::WORST_PATCHES) as f32
}

/// The patches of files, each computed once.
pub struct CachedPatches<'a> {
    backbone: &'a Backbone,
    identity: Digest,
    cache: &'a dyn Cache,
}

impl<'a> CachedPatches<'a> {
    pub fn new(backbone: &'a Backbone, range: Option<[f64; 2]>, cache: &'a dyn Cache) -> Self {
        let network = Digest::of(&backbone.network.save().bytes);
        Self { backbone, identity: Digest::of_value(&(RELEASE, DECODER, network, range)), cache }
    }

    pub fn get(&self, file: Digest, size: u32, decode: impl Fn() -> Result<Picture>) -> Result<Patches> {
        let key = Digest::of_value(&(self.identity, file, size));
        self.cache.get_or(key, || self.backbone.patches(&decode()?, size, 1))
    }
}
