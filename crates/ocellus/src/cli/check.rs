//! `ocellus check`.

use std::path::PathBuf;

use clap::Args;
use ocellus::Result;
use ocellus::artifact::Store;
use ocellus::data::{BoxSet, Source, audit_boxes, holds_boxes};

use crate::draw::Album;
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
        let audit = ocellus::data::audit(&Source::open(&self.data)?, &Store::forgetful())?;
        self.format.print(&audit, &audit)
    }

    fn boxes(self) -> Result<()> {
        let (audit, BoxSet { source, dataset, .. }) = audit_boxes(&self.data)?;
        self.format.print(&audit, &audit)?;
        let Some(mut album) = self.draw.as_deref().map(Album::new) else { return Ok(()) };
        for sample in dataset.train.iter().chain(&dataset.test) {
            let boxes = sample.boxes.iter().map(|it| (it.rect, (!it.ignored).then_some(it.class.index())));
            album.add(&source, &sample.path, boxes);
        }
        album.write()
    }
}
