//! `ocellus check`.

use std::path::PathBuf;

use clap::Args;
use ocellus::Result;
use ocellus::artifact::MemoryCache;
use ocellus::data::{BoxSet, Source, holds_boxes};

use crate::draw::Drawings;
use crate::print::Format;

#[derive(Args)]
pub struct Check {
    /// Labelled pictures or boxes, laid out as for `train`
    data: PathBuf,
    /// For boxes, also write each picture, with its boxes drawn, into DIR
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        if self.draw.is_some() || holds_boxes(&self.data) {
            return self.boxes();
        }
        let audit = ocellus::data::audit(&Source::open(&self.data)?, &MemoryCache::default())?;
        self.format.print(&audit, &audit)
    }

    fn boxes(self) -> Result<()> {
        let set = BoxSet::open(&self.data, &MemoryCache::default())?;
        let (audit, BoxSet { source, dataset, .. }) = (set.audit(), set);
        self.format.print(&audit, &audit)?;
        let Some(mut drawings) = self.draw.as_deref().map(Drawings::new) else { return Ok(()) };
        for sample in dataset.train.iter().chain(&dataset.test) {
            let boxes = sample.boxes.iter().map(|it| (it.rect, (!it.ignored).then_some(it.class.index())));
            drawings.add(&source, &sample.path, boxes);
        }
        drawings.write()
    }
}
