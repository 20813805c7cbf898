//! One requirement, whatever format it came from.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Directive, Spec, Stage};
use crate::config;
use crate::text::{self, TextRange, WorkspacePath};

pub type RequirementId = Box<str>;

#[derive(Debug, Default)]
pub struct Requirement {
    pub id: RequirementId,
    /// The need type: `comp_req`.
    pub kind: Arc<str>,
    pub title: Box<str>,
    /// Empty if unset.
    pub status: Arc<str>,
    pub text: Box<str>,
    /// As written; one entry can hold several paths.
    pub source_doc: Box<[Box<str>]>,
    pub links: Box<[Link]>,
    /// The IDs of its parts, which a tag names as `ID.part`.
    pub parts: Box<[Box<str>]>,
    pub is_test_case: bool,
    /// It belongs to another project.
    pub is_external: bool,
    /// The build changed it after reading its directive, as `needextend` does.
    pub is_modified: bool,
    pub place: Place,
    /// `None` for a Sphinx need.
    pub spec: Option<Box<Spec>>,
}

#[derive(Debug)]
pub struct Link {
    pub kind: Arc<str>,
    pub targets: Box<[RequirementId]>,
}

#[derive(Debug, Default)]
pub enum Place {
    #[default]
    Unknown,
    /// What needs.json says. The page is relative to the source folder; the line is only a hint.
    Built {
        docname: Arc<str>,
        doctype: Arc<str>,
        line: u32,
    },
    Url(Box<str>),
    Written(Box<Written>),
}

#[derive(Debug)]
pub struct Written {
    pub path: WorkspacePath,
    /// Its ID, or its title if the ID is generated.
    pub anchor: TextRange,
    pub directive: Directive,
}

impl Requirement {
    /// What tells it from every other: its ID, and its spec if it has one.
    pub fn key(&self) -> Cow<'_, str> {
        self.spec
            .as_ref()
            .map_or(Cow::from(&*self.id), |spec| format!("{}#{}", spec.name, self.id).into())
    }

    /// Its ID, or its title where the ID is only made from that.
    pub fn label(&self) -> &str {
        if self.spec.as_ref().is_some_and(|spec| !spec.has_id) { &self.title } else { &self.id }
    }

    /// It is in a spec, and not in the archive.
    pub fn is_current_spec(&self) -> bool {
        self.spec.as_ref().is_some_and(|spec| spec.stage != Stage::Archived)
    }

    pub fn written(&self) -> Option<&Written> {
        match &self.place {
            Place::Written(written) => Some(written),
            _ => None,
        }
    }

    /// Whether it can account for code.
    pub fn covers(&self, config: &config::Needs) -> bool {
        self.why_not_covering(config).is_none()
    }

    pub fn why_not_covering(&self, config: &config::Needs) -> Option<&'static str> {
        match &config.types {
            _ if self.is_external => Some("it is external"),
            _ if self.spec.is_some() && !self.is_current_spec() => Some("it is archived"),
            _ if self.spec.is_some() => (&*self.status == "removed").then_some("it is removed"),
            _ if config.retires(&self.status) => Some("its status retires it"),
            Some(types) if !types.iter().any(|kind| **kind == *self.kind) => {
                Some("its type is not in `needs.types`")
            }
            None if self.is_test_case => Some("it is a test case"),
            _ => None,
        }
    }

    pub fn names(&self, name: &str) -> bool {
        [&self.title, &self.text]
            .iter()
            .any(|prose| text::whole_words(prose, name).next().is_some())
    }
}

/// Goes by the words of a type's name or title: `tc`, `unit_test` and `Test Case`, but not `test_req`.
pub fn is_test_type(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_test = |word| {
        matches!(
            word,
            "test"
                | "tests"
                | "tc"
                | "testcase"
                | "testrun"
                | "testsuite"
                | "testfile"
                | "unittest"
        )
    };
    name.split(['_', '-', ' ']).any(is_test) && !name.contains("req")
}
