//! A fault finder as nodes of a graph.

use ocellus_core::graph::Attribute::{self, Text};
use ocellus_core::{Result, Value};
use ocellus_picture::export::resize;

use crate::{Backbone, FaultFinder, Scale};

impl FaultFinder {
    /// The anomaly that [`inspect`](Self::inspect) gives, and its map at the picture's size.
    pub fn export<'g>(&self, picture: Value<'g>) -> Result<[Value<'g>; 2]> {
        let map = |Scale { size, bank, usual }: &Scale| {
            Ok((bank.export(self.backbone.export(picture, *size)?) / (usual * self.threshold)).unsqueeze(0))
        };
        let maps = self.scales.iter().map(map).collect::<Result<Vec<_>>>()?;
        let score =
            |map: &Value<'g>| map.reshape(&[-1]).greatest(Self::WORST_PATCHES)[0].reduce("ReduceMean", 0);
        let anomaly = maps.iter().map(score).reduce(Value::max).expect("there is a scale");
        let resized = |map: Value<'g>, like: Value<'g>| map.resize(like.size(), &[("mode", Text("linear"))]);
        let map = maps
            .into_iter()
            .reduce(|coarse, fine| fine.max(resized(coarse, fine)))
            .expect("there is a scale");
        Ok([anomaly, resized(map, picture).at(0, 0).at(0, 0)])
    }
}

impl Backbone {
    /// The unit vectors, by picture, row and column.
    fn export<'g>(&self, picture: Value<'g>, size: u32) -> Result<Value<'g>> {
        let (network, blocks) = (&self.network, Vec::from_iter(self.blocks()));
        let sums =
            network.export_tiled(resize(picture, network.export_size(picture, size)), size, 1, |tiles| {
                let maps = network.export(tiles, &blocks)?.into_iter().map(|map| map.places());
                Ok(maps.reduce(|sum, map| sum + map).expect("there is a block"))
            })?;
        let window = [("kernel_shape", Attribute::sizes(&[3; 2])), ("pads", Attribute::sizes(&[1; 4]))];
        let around =
            sums.transpose(&[0, 3, 1, 2]).apply("AveragePool", &[], &window).transpose(&[0, 2, 3, 1]);
        Ok((around * Self::NEIGHBOURHOOD + sums * (1.0 - Self::NEIGHBOURHOOD)).unit_length())
    }
}
