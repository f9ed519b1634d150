//! Which of a source's files names the classes of a folder of YOLO files, and which folder a YAML file stands for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ocellus_core::{At, DataError, Result};
use ocellus_dataset::{Source, Suspect, names, path_from, text};

use super::settings::{Settings, is_list, is_yaml};
use super::splits::Places;

/// The splits of one data set lie at most so many folders below their common one.
const MOST_LEVELS: usize = 2;

pub struct Candidates {
    all: Vec<Candidate>,
    /// For each folder with text files, the position of its candidate, or of two that are as likely and disagree.
    choices: HashMap<String, Result<usize, [usize; 2]>>,
}

struct Candidate {
    file: String,
    settings: Result<Settings>,
}

/// From the least to the most likely to be meant.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// YAML whose splits are not here.
    Foreign,
    OnlyNames,
    List,
    /// `data.yaml`, whose splits are not here.
    Moved,
    WithSplits,
    Usual,
}

impl Candidates {
    /// A file that the user has `given` is the only one.
    pub fn new(source: &Source, given: Option<&str>) -> Self {
        let others =
            source.other_files.iter().map(String::as_str).filter(|file| is_yaml(file) || is_list(file));
        let places = Places::new(source);
        let candidate = |file: &str| {
            let settings = read(source, file).transpose()?.map(|settings| places.complete(settings));
            Some(Candidate { file: file.into(), settings })
        };
        let all = given
            .and_then(candidate)
            .map_or_else(|| others.filter_map(candidate).collect_vec(), |it| vec![it]);
        let texts =
            source.other_files.iter().filter(|file| !all.is_empty() && names::extension(file) == "txt");
        let choices = texts
            .map(|file| names::parent(file))
            .unique()
            .map(|folder| (folder.into(), choose(&all, folder)));
        Self { choices: choices.collect(), all }
    }

    pub fn of(&self, folder: &str) -> Result<Option<&Settings>> {
        match self.choices.get(folder) {
            None => Ok(None),
            Some(&Ok(position)) => self.all[position].settings.as_ref().map(Some).map_err(Clone::clone),
            Some(&Err(rivals)) => {
                Err(DataError::UnclearNames { files: rivals.map(|it| self.all[it].file.clone()) }.into())
            }
        }
    }

    /// A list in the very folder that says otherwise than the file that is used.
    pub fn overruled(&self, folder: &str) -> Option<Suspect> {
        let used = self.of(folder).ok()??;
        let differs =
            |list: &&Settings| list.names.iter().any(|(class, name)| used.names.get(class) != Some(name));
        let lists = self.all.iter().filter(|it| is_list(&it.file) && names::parent(&it.file) == folder);
        let list = lists.filter_map(|it| it.settings.as_ref().ok()).find(differs)?;
        Some(Suspect::new(
            &list.file,
            format!("it names the classes otherwise than {}, which is used", used.file),
        ))
    }
}

impl Candidate {
    fn standing(&self) -> Standing {
        let splits = self.settings.as_ref().map_or(&[][..], |settings| &settings.splits);
        let is_here = splits.iter().any(|path| path.found.is_some());
        match names::stem(&self.file).to_lowercase().as_str() {
            _ if is_list(&self.file) => Standing::List,
            "data" | "dataset" if is_here || splits.is_empty() => Standing::Usual,
            "data" | "dataset" => Standing::Moved,
            _ if is_here => Standing::WithSplits,
            _ if splits.is_empty() => Standing::OnlyNames,
            _ => Standing::Foreign,
        }
    }
}

/// One above the folder goes before one in another branch, which may be of another data set.
fn choose(all: &[Candidate], folder: &str) -> Result<usize, [usize; 2]> {
    let rank = |&position: &usize| {
        let (home, standing) = (names::parent(&all[position].file), all[position].standing());
        let shared =
            home.split('/').zip(folder.split('/')).take_while(|(a, b)| a == b && !a.is_empty()).count();
        (standing != Standing::Foreign, names::ancestors(folder).contains(home), standing, shared)
    };
    let (best, names) =
        ((0..all.len()).max_set_by_key(rank), |at: usize| all[at].settings.as_ref().map(|it| &it.names));
    best.iter()
        .find(|&&other| names(other) != names(best[0]))
        .map_or(Ok(best[0]), |&other| Err([best[0], other]))
}

fn read(source: &Source, file: &str) -> Result<Option<Settings>> {
    source.read(file).and_then(|bytes| Settings::parse(file, &text(&bytes)?)).at(file)
}

/// If `path` is a YAML file, the source that it stands for and its own path in that: its folder, unless its splits are
/// elsewhere on this machine.
pub fn source_of_settings(path: &Path) -> Result<Option<(Source, String)>> {
    let beside = Source::beside(path);
    if !is_yaml(beside.name()) || !path.is_file() {
        return Ok(None);
    }
    let (folder, name) = (path.with_file_name("."), beside.name().to_owned());
    let (own, settings) = (Source::open(&folder)?, read(&beside, &name)?.unwrap_or_default());
    let settings = Places::new(&own).complete(settings);
    let root =
        settings.splits.iter().all(|path| path.found.is_none()).then(|| common_root(&folder, &settings));
    match root.flatten().and_then(|root| Some((path_from(&root, path)?, root))) {
        Some((file, root)) => Ok(Some((Source::open(&root)?, file))),
        None => Ok(Some((own, name))),
    }
}

/// The folder that holds the pictures and the box files of all splits.
fn common_root(folder: &Path, settings: &Settings) -> Option<PathBuf> {
    let home = |path: PathBuf| {
        let is_pictures =
            |it: &&Path| it.file_name().is_some_and(|it| names::is_picture_folder(&it.to_string_lossy()));
        let below = if path.is_file() { Some(&*path) } else { path.ancestors().find(is_pictures) };
        below.and_then(Path::parent).unwrap_or(&path).to_owned()
    };
    let homes = settings
        .splits
        .iter()
        .filter_map(|it| folder.join(&it.written).canonicalize().ok())
        .map(home)
        .collect_vec();
    let holds_all = |root: &&Path| root.parent().is_some() && homes.iter().all(|home| home.starts_with(root));
    homes.first()?.ancestors().take(MOST_LEVELS + 1).find(holds_all).map(Path::to_owned)
}
