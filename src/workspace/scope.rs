//! Which files are product code, which are tests, and which are left out.

use super::Disk;
use crate::config::Config;
use crate::files::Listing;
use crate::syntax::{Family, FileFacts, Language};
use crate::text::WorkspacePath;

const GENERATED_ENDINGS: [&str; 8] =
    ["_pb2.py", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".min.js", ".bundle.js", ".d.ts"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Product,
    Test,
    /// It wants no requirement, and its tags count. The reason fits after "not checked:".
    Auxiliary(&'static str),
    /// It only lends its class definitions. The reason fits there too.
    Unchecked(&'static str),
}

impl Role {
    pub const VENDORED: Self = Self::Unchecked("it is vendored or generated");
    pub const TAGS_ONLY: Self = Self::Auxiliary("reqlens reads only its tags");
    pub const GENERATED: Self = Self::Unchecked("it is generated");

    /// `facts` is `None` if the file could not be analysed.
    pub(super) fn of(
        disk: &Disk,
        path: &WorkspacePath,
        language: &Language,
        facts: Option<&FileFacts>,
    ) -> Self {
        let (config, listing) = (&*disk.config, disk.files.listing());
        if config.exclude.matches(path) {
            return Self::Unchecked("`exclude` matches it");
        }
        if listing.is_in_nested_project(path) {
            return Self::Unchecked("it belongs to a project with its own reqlens.toml");
        }
        if config.is_vendored(path) {
            return Self::VENDORED;
        }
        if !config.asks_for(path.file_name())
            && let Some(role) = Self::of_tool(path, facts, listing)
        {
            return role;
        }
        let holds_cases = config.tests.is_none() && facts.is_some_and(|facts| facts.is_test_suite);
        if holds_cases || Self::is_test(path, language, config) {
            return Self::Test;
        }
        match &config.include {
            Some(include) if !include.matches(path) => {
                Self::Unchecked("`include` does not match it")
            }
            _ => match super::auxiliary::reason(path, listing, config) {
                Some(reason) => Self::Auxiliary(reason),
                None if language.family == Family::Plain => Self::TAGS_ONLY,
                None => Self::Product,
            },
        }
    }

    /// The role of a file that a tool writes or reads.
    fn of_tool(path: &WorkspacePath, facts: Option<&FileFacts>, listing: &Listing) -> Option<Self> {
        let beside = |name: &str| path.parent().join(name).is_some_and(|it| listing.has_file(&it));
        if facts.is_some_and(|facts| facts.generated)
            || GENERATED_ENDINGS.iter().any(|it| path.ends_with(it))
        {
            return Some(Self::GENERATED);
        }
        if path.file_name() == "conf.py"
            && ["index.rst", "index.md", "source/index.rst", "source/index.md"]
                .into_iter()
                .any(beside)
        {
            return Some(Self::Unchecked("it configures Sphinx"));
        }
        // `webpack.config.js`, `.eslintrc.js`, `build.rs`
        let configures_tool = (path.stem().ends_with(".config")
            && !path.folders().any(|name| name == "src"))
            || path.stem().starts_with('.')
            || (path.file_name() == "build.rs" && beside("Cargo.toml"));
        configures_tool.then_some(Self::Unchecked("it configures a tool"))
    }

    pub fn is_test(path: &WorkspacePath, language: &Language, config: &Config) -> bool {
        match &config.tests {
            Some(tests) => tests.matches(path),
            None => path.in_test_folder() || (language.is_test_file)(path),
        }
    }

    /// Whether its tags are read and reported on.
    pub fn is_checked(self) -> bool {
        !matches!(self, Self::Unchecked(_))
    }
}

/// The language of a file that is read as a source. Of a file in no language that reqlens parses,
/// only the tags matter, so one that is left out is not read at all.
pub(super) fn language_of(disk: &Disk, path: &WorkspacePath) -> Option<&'static Language> {
    Language::of_extension(path.extension()).or_else(|| {
        let plain = Language::plain_for(path)?;
        (!disk.is_document(path) && Role::of(disk, path, plain, None).is_checked()).then_some(plain)
    })
}
