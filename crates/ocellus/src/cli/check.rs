//! `ocellus check`.

use std::path::{Path, PathBuf};

use clap::Args;
use ocellus::Result;
use ocellus::artifact::MemoryCache;
use ocellus::core::DataError;
use ocellus::data::{BoxSet, Source, holds_boxes};

use super::draw::Drawings;
use super::flags::Group;
use super::print::Format;

#[derive(Args)]
pub struct Check {
    /// Labelled pictures or boxes, laid out as for `train`
    data: PathBuf,
    /// For boxes, also write each picture, with its boxes drawn, into DIR
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    related: Group,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let (group, cache) = (self.related.group, &MemoryCache::default());
        let audit = if self.draw.is_some() || holds_boxes(&self.data) {
            let set = BoxSet::open(&self.data, group, cache)?;
            self.draw.iter().try_for_each(|folder| draw(&set, folder))?;
            set.audit()
        } else {
            ocellus::data::audit(&Source::open(&self.data)?, group, cache)?
        };
        self.format.print(&audit, &audit)?;
        (!audit.has_faults()).ok_or_else(|| DataError::HasFaults.at(self.data.display()))
    }
}

fn draw(BoxSet { source, dataset, .. }: &BoxSet, folder: &Path) -> Result<()> {
    let mut drawings = Drawings::new(folder);
    for sample in dataset.train.iter().chain(&dataset.test) {
        let boxes = sample.boxes.iter().map(|it| {
            (it.rect, (!it.ignored).then_some(it.class.index()), dataset.classes[it.class.index()].clone())
        });
        drawings.add(source, &sample.path, boxes);
    }
    drawings.write()
}
