//! Finds the modules of a crate that use each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// A path such as `crate::a::B`, in its segments.
type Name = Vec<String>;

/// A line for each use that lies on a cycle, in the crate whose root file is `root`.
pub fn cycles(root: &Path) -> Result<Vec<String>> {
    let mut modules = Modules::default();
    modules.read(root, vec!["crate".into()])?;
    // A use counts between the two modules where the paths part, so that folders form no cycle either.
    let edges = modules.0.iter().flat_map(|(from, module)| module.uses.iter().map(move |used| (from, used)));
    let edges = edges.filter_map(|(from, used)| {
        let to = modules.home(from, used)?;
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let [from, to] = [from, &to].map(|name| name[..name.len().min(shared + 1)].join("::"));
        (from != to).then_some((from, to))
    });
    let mut edges: BTreeSet<_> = edges.collect();
    // What is left once no use starts or ends a chain lies on a cycle.
    let mut before = BTreeSet::new();
    while before != edges {
        before = edges.clone();
        edges.retain(|(a, b)| before.iter().any(|it| it.1 == *a) && before.iter().any(|it| it.0 == *b));
    }
    Ok(edges.iter().map(|(from, to)| format!("{}: {from} uses {to}, in a cycle", root.display())).collect())
}

#[derive(Default)]
struct Modules(BTreeMap<Name, Module>);

#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// What each name that a `use` brings in stands for.
    imports: BTreeMap<String, Name>,
    /// The paths that the code names. A re-export alone is no use.
    uses: Vec<Name>,
}

impl Modules {
    fn read(&mut self, file: &Path, name: Name) -> Result<()> {
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&std::fs::read_to_string(file)?)?);
        let owns_folder = name.len() == 1 || file.ends_with("mod.rs");
        let folder = if owns_folder { file.with_file_name("") } else { file.with_extension("") };
        for child in &module.children {
            let file = Some(folder.join(child).with_extension("rs")).filter(|file| file.exists());
            let name = [&name[..], std::slice::from_ref(child)].concat();
            self.read(&file.unwrap_or(folder.join(child).join("mod.rs")), name)?;
        }
        self.0.insert(name, module);
        Ok(())
    }

    /// The module that defines what `path` means in the module `at`; none if another crate does.
    fn home(&self, at: &[String], path: &[String]) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else { return Some(at.to_vec()) };
        match (first.as_str(), self.0[at].imports.get(first)) {
            ("crate", _) => self.home(&at[..1], rest),
            ("self", _) => self.home(at, rest),
            ("super", _) => self.home(&at[..at.len() - 1], rest),
            _ if self.0[at].children.contains(first) => self.home(&[at, &path[..1]].concat(), rest),
            (_, Some(full)) if full[0] == *first || !self.is_ours(at, &full[0]) => None,
            (_, Some(full)) => self.home(at, &[full, rest].concat()),
            _ => Some(at.to_vec()),
        }
    }

    fn is_ours(&self, at: &[String], start: &String) -> bool {
        ["crate", "self", "super"].contains(&start.as_str()) || self.0[at].children.contains(start)
    }
}

impl Module {
    fn import(&mut self, before: &[String], tree: &UseTree, is_use: bool) {
        let then = |segment: &syn::Ident| [before, &[segment.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(path) => return self.import(&then(&path.ident), &path.tree, is_use),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(before, it, is_use));
            }
            UseTree::Name(name) => (name.ident.to_string(), then(&name.ident)),
            UseTree::Rename(name) => (name.rename.to_string(), then(&name.ident)),
            UseTree::Glob(_) => ("*".into(), before.to_vec()),
        };
        self.uses.extend(is_use.then(|| path.clone()));
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for Module {
    /// Tests may use anything.
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let name = item.ident.to_string();
        self.children.extend((item.content.is_none() && !name.ends_with("tests")).then_some(name));
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(&[], &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is a variable, or came in through a `use`.
        let segments: Name = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.uses.extend((segments.len() > 1).then_some(segments));
        visit::visit_path(self, path);
    }
}

#[cfg(test)]
mod tests {
    fn check(files: &[(&str, &str)]) -> usize {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("a")).unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        super::cycles(&folder.path().join("lib.rs")).unwrap().len()
    }

    #[test]
    fn a_cycle_is_found_through_re_exports_paths_and_folders() {
        let root = ("lib.rs", "mod a; mod b; pub use a::A; pub use b::B;");
        assert_eq!(check(&[root, ("a.rs", "use crate::B;"), ("b.rs", "")]), 0);
        assert_eq!(check(&[root, ("a.rs", "use crate::B;"), ("b.rs", "fn f(_: super::A) {}")]), 2);
        let folder = [("a/mod.rs", "mod x; mod y;"), ("a/x.rs", "use crate::B;"), ("a/y.rs", "")];
        assert_eq!(check(&[&[root, ("b.rs", "use crate::a::y::Y;")], &folder[..]].concat()), 2);
        assert_eq!(check(&[("lib.rs", "mod b; use b::B; const C: u8 = 1;"), ("b.rs", "use crate::C;")]), 2);
    }
}
