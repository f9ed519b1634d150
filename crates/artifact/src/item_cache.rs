//! Per-picture values, stored in chunks, so that ten new pictures cost ten pictures' work.

use std::collections::HashMap;
use std::marker::PhantomData;

use ocellus_core::{Digest, RELEASE, Result};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cache::ITEMS;
use crate::{Artifact, Cache, to_bytes};

/// The values of one recipe, each under a key such as a picture's digest.
pub struct ItemCache<'a, T> {
    cache: &'a dyn Cache,
    folder: String,
    values: PhantomData<fn() -> T>,
}

/// The keys of a chunk. They have a file of their own, so that a lookup reads only the chunks that it needs.
#[derive(Serialize, Deserialize)]
struct Index(Vec<Digest>);

#[derive(Serialize, Deserialize)]
struct Chunk<T>(Vec<T>);
crate::artifact!(Index, "index");

impl<T: Serialize + DeserializeOwned> Artifact for Chunk<T> {
    const KIND: &'static str = "chunk";
}

pub const INDEX_SUFFIX: &str = ".index";

/// The positions at which each key is still wanted.
type Wanted = HashMap<Digest, Vec<usize>>;

impl<'a, T> ItemCache<'a, T> {
    /// `recipe` stands for all that shapes a value besides its key, such as a preparation.
    pub fn new(cache: &'a dyn Cache, recipe: &impl Serialize) -> Self {
        let folder = format!("{ITEMS}/{}", Digest::of_value(&(RELEASE, recipe)));
        Self { cache, folder, values: PhantomData }
    }
}

impl<T: Serialize + DeserializeOwned + Clone + Send> ItemCache<'_, T> {
    /// Hands `take` the value of every key, with the key's position, in no set order. What the cache lacks
    /// comes from `compute`, which is given up to `batch` positions at a time; each batch is stored at once.
    pub fn visit(
        &self,
        keys: &[Digest],
        batch: usize,
        mut compute: impl FnMut(&[usize]) -> Result<Vec<T>>,
        mut take: impl FnMut(usize, T),
    ) -> Result<()> {
        let mut wanted = Wanted::with_capacity(keys.len());
        for (position, key) in keys.iter().enumerate() {
            wanted.entry(*key).or_default().push(position);
        }
        let mut deliver = |wanted: &mut Wanted, index: Index, chunk: Chunk<T>| {
            for (key, value) in index.0.iter().zip(chunk.0) {
                let positions = wanted.remove(key).unwrap_or_default();
                let copies = std::iter::repeat_n(value, positions.len());
                positions.into_iter().zip(copies).for_each(|(position, value)| take(position, value));
            }
        };

        let names = self.cache.list(&self.folder);
        let stems: Vec<_> = names.iter().filter_map(|name| name.strip_suffix(INDEX_SUFFIX)).collect();
        for stems in stems.chunks(rayon::current_num_threads()) {
            let found: Vec<_> = stems.par_iter().filter_map(|stem| self.read(stem, &wanted)).collect();
            found.into_iter().for_each(|(index, chunk)| deliver(&mut wanted, index, chunk));
        }

        let mut missing: Vec<usize> = wanted.values().map(|positions| positions[0]).collect();
        missing.sort_unstable();
        for positions in missing.chunks(batch.max(1)) {
            let index = Index(positions.iter().map(|&position| keys[position]).collect());
            let chunk = Chunk(compute(positions)?);
            assert_eq!(chunk.0.len(), positions.len(), "one value is computed per position");
            self.write(&index, &chunk)?;
            deliver(&mut wanted, index, chunk);
        }
        Ok(())
    }

    /// The value of every key, in order; see [`visit`](Self::visit).
    pub fn get(
        &self,
        keys: &[Digest],
        batch: usize,
        compute: impl FnMut(&[usize]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut values = vec![None; keys.len()];
        self.visit(keys, batch, compute, |position, value| values[position] = Some(value))?;
        Ok(values.into_iter().flatten().collect())
    }

    /// Stores, as one chunk, values that came about in the course of other work.
    pub fn put(&self, values: impl Iterator<Item = (Digest, T)>) -> Result<()> {
        let (keys, values): (Vec<_>, _) = values.unzip();
        if keys.is_empty() { Ok(()) } else { self.write(&Index(keys), &Chunk(values)) }
    }

    fn write(&self, index: &Index, chunk: &Chunk<T>) -> Result<()> {
        let name = format!("{}/{}", self.folder, Digest::of(&to_bytes(index)));
        self.cache.write(name.clone(), to_bytes(chunk))?;
        self.cache.write(name + INDEX_SUFFIX, to_bytes(index))
    }

    fn read(&self, stem: &str, wanted: &Wanted) -> Option<(Index, Chunk<T>)> {
        let name = format!("{}/{stem}", self.folder);
        let index_name = format!("{name}{INDEX_SUFFIX}");
        let index: Index = self.cache.peek(&index_name)?;
        let chunk = index.0.iter().any(|key| wanted.contains_key(key)).then(|| self.cache.peek(&name))??;
        self.cache.keep(vec![name, index_name]);
        Some((index, chunk))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_release_has_other_entries() {
        let folder = ItemCache::<u8>::new(&crate::MemoryCache::default(), &"recipe").folder;
        let of_release = |release| format!("{ITEMS}/{}", Digest::of_value(&(release, "recipe")));
        assert!(folder == of_release(RELEASE) && folder != of_release("0.0.1"));
    }

    #[test]
    fn only_new_keys_are_computed_and_each_once() {
        let cache = crate::MemoryCache::new(1000);
        let fetch = |numbers: &[u8]| {
            let keys: Vec<_> = numbers.iter().map(|&number| Digest::of(&[number])).collect();
            let mut computed = Vec::new();
            let values = ItemCache::new(&cache, &"twice").get(&keys, 2, |positions| {
                computed.extend(positions.iter().map(|&position| numbers[position]));
                Ok(positions.iter().map(|&position| numbers[position] * 2).collect())
            });
            (values.unwrap(), computed)
        };
        assert_eq!(fetch(&[1, 2, 3, 1]), (vec![2, 4, 6, 2], vec![1, 2, 3]));
        assert_eq!(fetch(&[4, 3, 1]), (vec![8, 6, 2], vec![4]));
    }
}
