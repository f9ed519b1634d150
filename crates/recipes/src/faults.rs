//! The pipeline for good pictures.

use itertools::Itertools;
use ocellus_core::{DataError, NetworkError, Registry, Result};
use ocellus_dataset::InspectionSet;
use ocellus_train::AnomalySettings;

use crate::network::{Backbone, DEFAULT_NETWORK};
use crate::options::{Effort, Pretrained, TrainOptions};
use crate::recipe::{Recipe, written};

/// Each has about three times the patches of the one before. From the third on, pictures are tiled.
const SIZES: [u32; 4] = [252, 448, 784, 1344];
/// With more, the model file would exceed 40 MB.
const PATCHES_AT_ALL_SIZES: usize = 12_000;
/// Enlarging adds no detail, but more patches to a fault, which helps up to this.
const MOST_ENLARGEMENT: f32 = 1.5;

pub fn fault_finder(
    name: &str,
    set: &InspectionSet,
    options: &TrainOptions,
    registry: &Registry,
) -> Result<Recipe> {
    let (count, path) = (set.train.len(), set.source.path());
    // What the run will refuse is no reason for a download.
    (count >= 2).ok_or_else(|| DataError::FewGoodPictures { count }.at(path.display()))?;
    options.threshold.map(AnomalySettings::false_alarm_rate).transpose()?;
    let network = match &options.pretrained {
        Pretrained::Auto => DEFAULT_NETWORK,
        Pretrained::Network(name) => name,
        Pretrained::Never => return Err(NetworkError::Unwanted.into()),
    };
    let usual = AnomalySettings::new(written(path), Backbone::open(network, true, registry)?.settings);
    let own_sizes = set.train.iter().map(|it| it.facts.fingerprint.shape.bounds().size());
    let sizes = sizes(own_sizes.sorted_by(f32::total_cmp).collect_vec()[count / 2], options.effort);
    let settings = AnomalySettings {
        patches: (sizes.len() == SIZES.len()).then_some(PATCHES_AT_ALL_SIZES),
        sizes,
        all_sizes: options.effort == Effort::Thorough,
        threshold: options.threshold.unwrap_or(usual.threshold),
        group: options.group,
        skip_unreadable: options.skip_unreadable,
        videos: options.videos,
        ..usual
    };
    let mut recipe = Recipe::new(name, format!("{count} good pictures"), options.seed);
    recipe.file.anomalies.insert(name.into(), settings);
    Ok(recipe)
}

/// For pictures that are usually of their `own` size.
fn sizes(own: f32, effort: Effort) -> Vec<u32> {
    let useful = SIZES.partition_point(|&size| size as f32 <= MOST_ENLARGEMENT * own);
    SIZES[..useful.clamp(1, effort.pick([1, 3, 4]))].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn larger_pictures_and_more_effort_allow_finer_patches() {
        assert_eq!([64.0, 320.0, 4000.0].map(|own| sizes(own, Effort::Normal).len()), [1, 2, 3]);
        assert_eq!([Effort::Quick, Effort::Thorough].map(|effort| sizes(4000.0, effort).len()), [1, 4]);
    }
}
