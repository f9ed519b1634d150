//! Heat maps of the pictures that a report shows.

use itertools::Itertools;
use ocellus_anomaly::{FaultFinder, Inspection};
use ocellus_artifact::Cache;
use ocellus_core::{Gallery, Result, Shape, Thumbnail};
use ocellus_dataset::{InspectionSet, Specimen};
use ocellus_picture::resize;
use rayon::prelude::*;

use super::inspect::inspect;
use crate::samples::spread;

const SIDE: f32 = 291.0;
const MOST_KINDS: usize = 8;
const EACH_ERROR: usize = 3;
const MOST_SUSPECTS: usize = 9;

/// For typical finds, the worst misses and the worst false alarms: the picture, its heat map, and the good picture that is most
/// like it.
pub fn beside_good_pictures(
    set: &InspectionSet,
    range: Option<[f64; 2]>,
    mut inspected: Vec<(&Specimen, &Inspection)>,
    good: &[&Specimen],
) -> Result<Vec<Gallery>> {
    inspected.sort_by(|a, b| b.1.anomaly.total_cmp(&a.1.anomaly));
    let those = |is_faulty: bool, is_anomalous: bool| {
        inspected
            .iter()
            .filter(move |(it, said)| it.fault.is_some() == is_faulty && said.is_anomalous() == is_anomalous)
    };
    let kinds =
        those(true, true).into_group_map_by(|(it, _)| &it.fault).into_iter().sorted_by_key(|(kind, _)| *kind);
    let found = spread(&kinds.map(|(_, all)| all[all.len() / 2]).collect_vec(), MOST_KINDS)
        .into_iter()
        .map(|it| ("Found", it));
    let missed = those(true, false).rev().take(EACH_ERROR).map(|it| ("Missed", it));
    let alarms = those(false, true).take(EACH_ERROR).map(|it| ("False alarm", it));
    let gallery = |(case, &(specimen, inspection)): (&str, &(&Specimen, &Inspection))| {
        let unlike = |other: &&&Specimen| {
            let [own, other] = [specimen, other].map(|it| &it.facts.fingerprint);
            let proportion = |it: Shape| it.width as f32 / it.height as f32;
            own.cell_difference(other)
                * (1.0 + 4.0 * (proportion(own.shape) / proportion(other.shape)).ln().abs())
        };
        let others = good.iter().filter(|other| other.sample.path != specimen.sample.path);
        let nearest = others.min_by(|a, b| unlike(a).total_cmp(&unlike(b)));
        let plain = shown(set, range, specimen, "the picture".into())?;
        let mut thumbnails = vec![plain.clone(), heat_map(plain, inspection, inspection.anomaly)];
        thumbnails
            .extend(nearest.map(|it| shown(set, range, it, "the nearest good picture".into())).transpose()?);
        let title = specimen.fault.as_ref().map_or(case.into(), |kind| format!("{case}: {kind}"));
        Ok(Gallery { title, total: 1, thumbnails })
    };
    found.chain(missed).chain(alarms).collect_vec().into_par_iter().map(gallery).collect()
}

/// Each comes with its anomaly when it was held out.
pub fn suspects(
    finder: &FaultFinder,
    set: &InspectionSet,
    suspects: &[(&Specimen, f64)],
    cache: &dyn Cache,
) -> Result<Gallery> {
    let first = suspects.iter().take(MOST_SUSPECTS).map(|(it, _)| *it).collect_vec();
    let thumbnail = |(&(specimen, anomaly), inspection): (&(&Specimen, f64), Inspection)| {
        Ok(heat_map(shown(set, finder.range, specimen, String::new())?, &inspection, anomaly))
    };
    let thumbnails =
        suspects.iter().zip(inspect(finder, set, &first, cache)?).map(thumbnail).collect::<Result<_>>()?;
    Ok(Gallery { title: "Suspects among the good pictures".into(), total: suspects.len(), thumbnails })
}

fn shown(
    set: &InspectionSet,
    range: Option<[f64; 2]>,
    specimen: &Specimen,
    caption: String,
) -> Result<Thumbnail> {
    let picture = set.picture(&specimen.sample.path, range)?;
    let sides = [picture.shape.width, picture.shape.height].map(|side| side as f32);
    let [width, height] = sides.map(|side| (side * SIDE / sides[0].max(sides[1])).round().max(1.0) as usize);
    Ok(Thumbnail { path: specimen.sample.path.clone(), caption, picture: resize(&picture, width, height) })
}

fn heat_map(plain: Thumbnail, inspection: &Inspection, anomaly: f64) -> Thumbnail {
    Thumbnail {
        caption: format!("anomaly {anomaly:.2}"),
        picture: inspection.drawn_on(&plain.picture),
        ..plain
    }
}
