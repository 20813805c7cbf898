//! Which files the rules report on.

use super::Listing;
use crate::config::Config;
use crate::syntax::Language;
use crate::text::WorkspacePath;

const NOT_WRITTEN_HERE: [&str; 12] = [
    "dist",
    "_static",
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "generated",
    "_generated",
    "__generated__",
];

const VENDORED: &str = "it is vendored or generated";

const GENERATED_ENDINGS: [&str; 8] =
    ["_pb2.py", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".min.js", ".bundle.js", ".d.ts"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Product,
    Test,
    /// It only lends its class definitions. The reason fits after "not checked:".
    Unchecked(&'static str),
}

impl Role {
    pub const VENDORED: Self = Self::Unchecked(VENDORED);
    pub const GENERATED: Self = Self::Unchecked("it is generated");

    pub(super) fn of(
        path: &WorkspacePath,
        language: &Language,
        says_generated: bool,
        config: &Config,
        listing: &Listing,
    ) -> Self {
        let is_test = Self::is_test(path, language, config);
        if let Some(reason) = why_left_out(path, config, listing) {
            return Self::Unchecked(reason);
        }
        let asked_for =
            config.include.as_ref().is_some_and(|include| include.spells_out(path.file_name()));
        if !asked_for
            && (says_generated || GENERATED_ENDINGS.iter().any(|ending| path.ends_with(ending)))
        {
            return Self::GENERATED;
        }
        let beside =
            |name: &str| path.parent().join(name).is_some_and(|page| listing.has_file(&page));
        if !asked_for
            && path.file_name() == "conf.py"
            && ["index.rst", "index.md", "source/index.rst", "source/index.md"]
                .into_iter()
                .any(beside)
        {
            return Self::Unchecked("it configures Sphinx");
        }
        // `webpack.config.js`, `.eslintrc.js`, `build.rs`
        let configures_tool = path.stem().ends_with(".config")
            && !path.folders().any(|name| name == "src")
            || path.stem().starts_with('.')
            || (path.file_name() == "build.rs" && beside("Cargo.toml"));
        if !asked_for && configures_tool {
            return Self::Unchecked("it configures a tool");
        }
        match &config.include {
            _ if is_test => Self::Test,
            Some(include) if !include.matches(path) => {
                Self::Unchecked("`include` does not match it")
            }
            _ => Self::Product,
        }
    }

    pub fn is_test(path: &WorkspacePath, language: &Language, config: &Config) -> bool {
        match &config.tests {
            Some(tests) => tests.matches(path),
            None => path.in_test_folder() || (language.is_test_file)(path),
        }
    }

    pub fn is_checked(self) -> bool {
        !matches!(self, Self::Unchecked(_))
    }
}

/// What leaves out source files and documents alike.
pub(super) fn why_left_out(
    path: &WorkspacePath,
    config: &Config,
    listing: &Listing,
) -> Option<&'static str> {
    let asked_for =
        |name: &str| config.include.as_ref().is_some_and(|include| include.spells_out(name));
    if config.exclude.matches(path) {
        Some("`exclude` matches it")
    } else if listing.nested_projects.iter().any(|nested| path.inside(nested).is_some()) {
        Some("it belongs to a project with its own reqlens.toml")
    } else if path.folders().any(|name| NOT_WRITTEN_HERE.contains(&name) && !asked_for(name)) {
        Some(VENDORED)
    } else {
        None
    }
}
