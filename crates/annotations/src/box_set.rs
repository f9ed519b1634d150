//! Pictures with their boxes.

use std::path::Path;

use itertools::Itertools;
use ocellus_artifact::{Cache, MemoryCache};
use ocellus_core::{Annotation, At, ClassId, Dataset, Rect, Result, Sample};
use ocellus_dataset::{
    Audit, Clue, Entry, Facts, Grouping, Groups, Source, Split, Survey, Suspect, spelling, warn_of,
};

use crate::collect;
use crate::reading::Reading;
use crate::record::{LabelledBox, Record};
use crate::scope::Scope;
use crate::validate::{check_usable, validate};

pub struct BoxSet {
    /// Its pictures are those of the data set.
    pub source: Source,
    /// Its classes are the boxes' labels. Without a given test split, all samples are in `train`.
    pub dataset: Dataset,
    pub suspects: Vec<Suspect>,
    /// Of the training and then the test samples.
    pub pictures: Vec<(Entry, Facts)>,
}

/// [`BoxSet::open`] without a cache, with its warnings.
pub fn read_boxes(path: &Path) -> Result<BoxSet> {
    BoxSet::open(path, Grouping::default(), &MemoryCache::default()).map(BoxSet::warned)
}

impl BoxSet {
    /// Reads a box file, or those in a folder or archive, and checks every box against its picture.
    ///
    /// An odd box is clipped or left out and becomes a suspect; an unreadable picture is skipped. Neither is fatal.
    pub fn open(path: &Path, grouping: Grouping, cache: &dyn Cache) -> Result<Self> {
        let (scope, mut suspects) = (Scope::open(path)?.without_masks(), Vec::new());
        let records = collect::records(&scope, &mut suspects).at(path.display())?;
        Self::new(scope.source, settled(records), suspects, grouping, cache)
    }

    /// The pictures of `source`, in their order, each with the label and the box of its objects.
    pub fn of(
        source: Source,
        objects: Vec<Vec<(String, Rect)>>,
        grouping: Grouping,
        cache: &dyn Cache,
    ) -> Result<Self> {
        let mut reading = Reading::new(source.name());
        reading.count("box");
        for (picture, objects) in source.pictures().iter().zip(objects) {
            reading.records.push(Record::of(picture));
            (1..)
                .zip(objects)
                .for_each(|(number, (label, rect))| reading.add(number, Ok((&label, rect, false))));
        }
        let records = reading.records;
        Self::new(source, records, Vec::new(), grouping, cache)
    }

    fn new(
        source: Source,
        records: Vec<Record>,
        mut suspects: Vec<Suspect>,
        grouping: Grouping,
        cache: &dyn Cache,
    ) -> Result<Self> {
        let survey = Survey::new(&source, records.iter().map(|record| record.picture.clone()).collect());
        let range = survey.range(train_count(&records), cache)?;
        let (readable, unreadable) = survey.examine(records, None, range, cache)?;
        let skipped = unreadable.skipped().collect_vec();
        let (records, facts): (Vec<_>, Vec<_>) = readable
            .into_iter()
            .map(|(record, facts)| (validate(record, facts.fingerprint.shape, &source, &mut suspects), facts))
            .unzip();
        check_usable(records.iter(), &skipped, &suspects).at(source.path().display())?;
        let training = train_count(&records);
        let entry = |(at, record): (usize, &Record)| Entry {
            group: record.group.clone(),
            ..Entry::unlabelled(&record.picture, if at < training { Split::Train } else { Split::Test })
        };
        let pictures = records.iter().enumerate().map(entry).zip(facts).collect_vec();
        let dataset = Dataset { skipped, range, ..dataset(&records, &pictures, grouping) };
        suspects
            .extend(spelling::lookalikes(&dataset.classes).map(|remark| Suspect::new(source.name(), remark)));
        let source = source.narrowed(records.into_iter().map(|record| record.picture).sorted().collect());
        Ok(Self { source, dataset, suspects, pictures })
    }

    /// The same set, once the log has said what was left out of it.
    #[must_use]
    pub fn warned(self) -> Self {
        warn_of(&self.dataset.skipped);
        if let Some(first) = self.suspects.first() {
            let count = self.suspects.len();
            tracing::warn!("`ocellus check` lists {count} suspect boxes or files, such as {first}");
        }
        self
    }

    /// The test split, or all pictures if there is none.
    pub fn test_samples(&self) -> &[Sample] {
        if self.dataset.test_given { &self.dataset.test } else { &self.dataset.train }
    }

    pub fn clues(&self) -> Vec<Clue<'_>> {
        clues(&self.pictures)
    }

    /// What `ocellus check` lists.
    pub fn audit(&self) -> Audit {
        let Dataset { train, test, classes, skipped, .. } = &self.dataset;
        let samples =
            || train.iter().map(|it| (it, Split::Train)).chain(test.iter().map(|it| (it, Split::Test)));

        let labels = samples().flat_map(|(sample, split)| {
            sample.boxes.iter().map(move |it| (&*classes[it.class.index()], split))
        });
        let numbers = samples().map(|(sample, _)| sample.group).collect();
        let groups = Groups {
            numbers,
            test_seen: self.dataset.test_seen.clone(),
            summary: self.dataset.groups.clone(),
        };
        let pictures = Audit::of(&self.clues(), groups, labels);
        Audit { has_boxes: true, unreadable: skipped.clone(), suspects: self.suspects.clone(), ..pictures }
    }
}

fn clues(pictures: &[(Entry, Facts)]) -> Vec<Clue<'_>> {
    pictures.iter().map(|(entry, facts)| Clue { entry, facts }).collect()
}

/// Each for training or for the test, and in that order.
fn settled(records: Vec<Record>) -> Vec<Record> {
    let has_test = records.iter().any(|record| record.split == Some(Split::Test));
    let settle =
        |it: Record| Record { split: Some(it.split.unwrap_or(Split::Train).settled(has_test)), ..it };
    records.into_iter().map(settle).sorted_by_key(|record| record.split).collect()
}

/// Those for training come first. A lone split is all that there is, whatever its name.
fn train_count(records: &[Record]) -> usize {
    match records.partition_point(|record| record.split != Some(Split::Test)) {
        0 => records.len(),
        count => count,
    }
}

fn dataset(records: &[Record], pictures: &[(Entry, Facts)], grouping: Grouping) -> Dataset {
    let labels = records.iter().flat_map(|record| &record.boxes).map(|object| &object.label);
    let classes = labels.unique().sorted().map(ToString::to_string).collect_vec();
    let class = |label: &str| ClassId::new(classes.partition_point(|class| class.as_str() < label));
    let annotation =
        |it: &LabelledBox| Annotation { rect: it.rect, class: class(&it.label), ignored: it.ignored };
    let train_count = train_count(records);
    let Groups { numbers, test_seen, summary: groups } =
        Groups::new(&clues(pictures), train_count, &classes, grouping);
    let sample = |(record, (_, facts), group): (&Record, &(Entry, Facts), u32)| {
        let boxes = record.boxes.iter().map(annotation).collect_vec();
        let class = boxes.first().map(|first| first.class).unwrap_or_default();
        Sample { path: record.picture.clone(), digest: facts.digest, class, group, boxes }
    };
    let mut train = itertools::izip!(records, pictures, numbers).map(sample).collect_vec();
    let test = train.split_off(train_count);
    let test_given = !test.is_empty();
    Dataset { classes, train, test, test_given, test_seen, groups, ..Dataset::default() }
}
