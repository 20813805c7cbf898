//! Source code that is there, or should be, and that was not read as code.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Role, Snapshot, Source};
use crate::git::{Repo, Tracked};
use crate::syntax::Language;
use crate::text::{self, WorkspacePath};

const LANGUAGES: &[(&str, &[&str])] = &[
    ("Ada", &["adb", "ads"]),
    ("Astro", &["astro"]),
    ("C#", &["cs"]),
    ("Clojure", &["clj", "cljs"]),
    ("CUDA", &["cu"]),
    ("Cython", &["pyx"]),
    ("Dart", &["dart"]),
    ("Elixir", &["ex"]),
    ("Elm", &["elm"]),
    ("Erlang", &["erl"]),
    ("F#", &["fs"]),
    ("Fortran", &["f90", "f95"]),
    ("Groovy", &["groovy"]),
    ("Haskell", &["hs"]),
    ("Julia", &["jl"]),
    ("Kotlin", &["kt"]),
    ("Lua", &["lua"]),
    ("Nim", &["nim"]),
    ("Objective-C or MATLAB", &["m", "mm"]),
    ("OCaml", &["ml"]),
    ("Perl", &["pl", "pm"]),
    ("R", &["r", "R"]),
    ("Ruby", &["rb"]),
    ("Scala", &["scala"]),
    ("Solidity", &["sol"]),
    ("Swift", &["swift"]),
    ("Verilog", &["v", "sv"]),
    ("VHDL", &["vhd", "vhdl"]),
    ("Visual Basic", &["vb"]),
    ("Zig", &["zig"]),
];

impl Snapshot {
    /// The product's files in a language that is not parsed, each with the language.
    pub fn in_unread_languages(&self) -> impl Iterator<Item = (&WorkspacePath, &'static str)> {
        let plain =
            self.saved_sources().iter().filter(|(_, source)| source.role == Role::TAGS_ONLY);
        plain.filter_map(|(path, _)| {
            Some((path, LANGUAGES.iter().find(|it| it.1.contains(&path.extension()))?.0))
        })
    }

    /// The product's scripts of which the grammar could read only a part.
    pub fn misparsed(&self) -> impl Iterator<Item = &WorkspacePath> {
        let is_misparsed = |source: &Source| {
            source.role == Role::Product
                && source.facts.as_ref().is_ok_and(|facts| facts.is_misparsed)
        };
        self.saved_sources()
            .iter()
            .filter(move |(_, source)| is_misparsed(source))
            .map(|(path, _)| path)
    }

    /// Whether `name` stands in code that was not read, so that no finding may say that it is absent.
    pub fn may_be_in_unread_code(&self, name: &str) -> bool {
        struct Words(FxHashSet<Box<str>>);
        let saved = self.saved();
        let words = saved.derived(|| {
            let paths = saved.in_unread_languages().map(|(path, _)| path).chain(saved.misparsed());
            let mut words = FxHashSet::default();
            for content in paths.filter_map(|path| saved.text(path)) {
                words.extend(text::identifiers(&content).map(Box::from));
            }
            Words(words)
        });
        text::identifiers(name).last().is_some_and(|word| words.0.contains(word))
    }

    /// What git tracks as the product's source and the disk does not show, by reason.
    pub fn tracked_and_unseen(&self) -> BTreeMap<&'static str, Vec<WorkspacePath>> {
        let mut unseen = BTreeMap::<_, Vec<_>>::new();
        for (name, state) in Repo::tracked_in(self.root()) {
            if self.listing().has_file(&name) {
                continue;
            }
            let Some(path) = WorkspacePath::from_root(&name) else { continue };
            let is_product =
                |language| Role::of(&self.disk, &path, language, None) == Role::Product;
            let is_source = || Language::of_extension(path.extension()).is_some_and(is_product);
            let on_disk = path.absolute(self.root());
            let is_left_out = || {
                path.join("a").is_some_and(|it| {
                    self.config().exclude.matches(&it) || self.config().is_vendored(&it)
                })
            };
            let reason = match state {
                Tracked::Submodule if !on_disk.join(".git").exists() && !is_left_out() => {
                    "it is a submodule that is not checked out"
                }
                Tracked::Sparse if is_source() && !on_disk.exists() => {
                    "the sparse checkout leaves it out"
                }
                Tracked::File if is_source() && on_disk.is_file() => {
                    "git tracks it, and an ignore file matches it"
                }
                _ => continue,
            };
            unseen.entry(reason).or_default().push(path);
        }
        unseen
    }
}
