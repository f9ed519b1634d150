//! A trained head on its backbone.

use ocellus_artifact::{Cache, Floats, pack, stored, unpack};
use ocellus_backprop::{Grid, Weights, forward};
use ocellus_core::{Detection, Params, Part, Picture, Result, Value, params};
use ocellus_network::{Tile, tiles};
use rayon::prelude::*;

use super::backbone::Backbone;
use super::decode::{average_with_mirror, objects};
use super::export;
use super::head::{FIRST_LOGIT, Head, Standard};
use super::settings::HeadSettings;
use super::views::{Framing, mirrored};
use crate::model::{DetectorModel, ExportedBoxes, Sought, scaled_score};

const VERSION: u32 = 1;

pub struct NetworkDetector {
    pub(super) backbone: Backbone,
    pub(super) head: Head,
    pub(super) fitted: Fitted,
}

/// All that a model file holds beside the network.
pub struct Fitted {
    pub labels: Vec<String>,
    pub size: u32,
    /// Whether a picture's mirror image has a say too.
    pub mirror: bool,
    pub range: Option<[f64; 2]>,
    /// A logit.
    pub threshold: f32,
    pub standard: Standard,
    pub weights: Floats,
}
stored! { Fitted {
    labels: Vec<String>, size: u32, mirror: bool, range: Option<[f64; 2]>, threshold: f32, standard: Standard, weights: Floats,
} }

impl NetworkDetector {
    pub const PART: &str = "head";

    pub fn load(part: &Part) -> Result<Self> {
        let (fitted, backbone): (Fitted, _) = (unpack(part, VERSION)?, Backbone::load(part.child(0)?)?);
        let (head, channels) = (Head::new(backbone.channels(), fitted.labels.len()), backbone.channels());
        let Standard { means, factors } = &fitted.standard;
        let lengths = [&fitted.weights, means, factors].map(|values| values.0.len());
        let is_sound = lengths == [head.parameters.count(), channels, channels] && !fitted.labels.is_empty();
        (is_sound && (1..=HeadSettings::LARGEST_SIZE).contains(&fitted.size))
            .ok_or_else(|| part.damaged())?;
        Ok(Self { backbone, head, fitted })
    }

    /// The objects in a picture that is resized to `size`, with logits for scores.
    pub(super) fn logits(
        &self,
        picture: &Picture,
        size: f32,
        cache: Option<&dyn Cache>,
    ) -> Result<Vec<Detection>> {
        let Fitted { labels, mirror, weights, .. } = &self.fitted;
        let seen = Framing { backbone: &self.backbone, size, mirror: *mirror, seed: 0 }.plain(picture);
        let weights = self.head.parameters.with(&weights.0, false);
        let mut outputs = self.outputs(&seen, &weights, cache)?;
        if *mirror {
            average_with_mirror(&mut outputs, &self.outputs(&mirrored(&seen), &weights, cache)?);
        }
        let bounds = picture.shape.bounds();
        let (across, down) = (bounds.width / outputs.width as f32, bounds.height / outputs.height as f32);
        let found = objects(&outputs).into_iter().map(|(label, it)| {
            let rect = it.rect.scaled(across, down);
            Detection { label: labels[label].clone(), rect: rect.intersection(bounds), score: it.score }
        });
        Ok(found.filter(|it| it.rect.area() > 0.0).collect())
    }

    /// For each cell of a picture of whole patches, from the tile that answers for it.
    fn outputs(&self, picture: &Picture, weights: &Weights, cache: Option<&dyn Cache>) -> Result<Grid> {
        let patches =
            [picture.shape.width, picture.shape.height].map(|pixels| pixels / self.backbone.network.patch());
        let of_tile = |(tile, own): (Tile, Tile)| {
            let maps = self.backbone.maps(&self.backbone.network.cut(picture, tile), cache)?;
            let inputs = self.fitted.standard.apply(maps.part(maps.whole()));
            Ok((tile, own, forward(&self.head.layers, weights, inputs, None)))
        };
        let mut all = Grid::zeros(2 * patches[0], 2 * patches[1], FIRST_LOGIT + self.fitted.labels.len());
        for (tile, own, outputs) in tiles(patches).into_par_iter().map(of_tile).collect::<Result<Vec<_>>>()? {
            for (y, x) in
                itertools::iproduct!(2 * own.y..2 * (own.y + own.height), 2 * own.x..2 * (own.x + own.width))
            {
                let cell = (y - 2 * tile.y) * outputs.width + x - 2 * tile.x;
                all.rows.row_mut(y * all.width + x).assign(&outputs.rows.row(cell));
            }
        }
        Ok(all)
    }
}

impl DetectorModel for NetworkDetector {
    fn labels(&self) -> Vec<&str> {
        self.fitted.labels.iter().map(String::as_str).collect()
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.fitted.range
    }

    fn check(&self, sought: Sought) -> Result<()> {
        sought.check_order(&self.fitted.labels.join(", "))
    }

    /// Where `min_size` would be less than a patch, the picture is searched at a larger size.
    fn find(&self, picture: Picture, sought: Sought, cache: Option<&dyn Cache>) -> Result<Vec<Detection>> {
        let (usual, own) = (self.fitted.size as f32, picture.shape.bounds().size());
        let needed = sought
            .min_size
            .map_or(usual, |least| own * (self.backbone.network.patch() as f32 / least).min(2.0));
        let found = self.logits(&picture, needed.clamp(usual, HeadSettings::LARGEST_SIZE as f32), cache)?;

        let wanted = found.into_iter().filter(|it| sought.sizes().contains(&it.rect.size()));
        Ok(wanted
            .map(|it| Detection { score: scaled_score(it.score - self.fitted.threshold), ..it })
            .collect())
    }

    fn save(&self) -> Part {
        pack(Self::PART, VERSION, &self.fitted).with_children([self.backbone.save()])
    }

    fn export<'g>(&self, picture: Value<'g>) -> Result<ExportedBoxes<'g>> {
        let Fitted { labels, size, mirror, threshold, standard, weights, .. } = &self.fitted;
        let (graph, weights) = (picture.graph, self.head.parameters.with(&weights.0, false));
        let head = |maps: Value<'g>| {
            let inputs = (maps - graph.floats(&standard.means.0)) * graph.floats(&standard.factors.0);
            ocellus_backprop::export(&self.head.layers, &weights, inputs, self.backbone.channels())
        };
        let outputs =
            export::outputs(picture, &self.backbone, (*size, *mirror, FIRST_LOGIT + labels.len()), head)?;
        let found = export::objects(picture, outputs);
        let lead = found.scores - *threshold;
        Ok(ExportedBoxes { scores: lead / (lead * lead + 1.0).unary("Sqrt") * 0.5 + 0.5, ..found })
    }

    fn facts(&self) -> Params {
        params! { "size": self.fitted.size, "mirror": self.fitted.mirror }
    }
}
