//! A requirement document: the needs that are written in it, built or not.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::directive::{Directive, Scan};
use super::myst::Myst;
use super::spec::{Anchor, Fault};
use super::{Link, OpenSpecFile, Place, Requirement, Written, is_test_type, openspec, rst};
use crate::config::Markup;
use crate::sphinx::{NeedType, SphinxProject};
use crate::syntax::{Suppression, suppression_in};
use crate::text::{self, Text, TextRange, WorkspacePath};

/// Directives that take an `:id:` option without defining a need.
const NOT_NEEDS: [&str; 5] = ["needextend", "needimport", "needservice", "needextract", "youtube"];

#[derive(Debug, Default)]
pub struct Document {
    /// Kept only if the document has needs or anchors.
    pub text: Option<Arc<Text>>,
    /// In source order.
    pub needs: Vec<Arc<Requirement>>,
    /// The documents that it takes in with `include`.
    pub includes: Vec<WorkspacePath>,
    pub suppressions: Vec<Suppression>,
    /// Whether `anchors` were read. They are in OpenSpec and in specs.
    pub has_anchors: bool,
    pub anchors: Vec<Anchor>,
    pub faults: Vec<Fault>,
    /// The status in its front matter, if that says that its requirements are elsewhere.
    pub redirect: Option<Box<str>>,
}

impl Document {
    pub fn parse(
        path: &WorkspacePath,
        text: Arc<Text>,
        markup: Markup,
        project: Option<&SphinxProject>,
    ) -> Self {
        if let Some(file) = OpenSpecFile::of(path) {
            return Self { has_anchors: true, ..openspec::parse(path, file, text) };
        }
        let lines: Vec<&str> = text::lines(&text).collect();
        let mut scan = Scan::default();
        match markup {
            Markup::Rst => rst::scan(&text, &lines, None, 0, &mut scan),
            Markup::Myst => {
                let colon_fences = project.is_none_or(SphinxProject::has_colon_fences);
                Myst { text: &text, colon_fences }.scan(&lines, 0, None, 0, &mut scan);
            }
        }
        let included = |directive: &Directive| match directive.title.of(&text).strip_prefix('/') {
            Some(from_source_dir) => project?.source_dir.join(from_source_dir),
            None => path.parent().join(directive.title.of(&text)),
        };
        let includes = scan
            .directives
            .iter()
            .filter(|directive| &*directive.name == "include")
            .filter_map(included)
            .collect();
        let reader = NeedReader {
            path,
            text: &text,
            project,
            types: project.map(SphinxProject::types).unwrap_or_default(),
        };
        let needs: Vec<_> = scan
            .directives
            .into_iter()
            .filter_map(|directive| reader.need(directive))
            .map(Arc::new)
            .collect();
        Self { needs, includes, ..Self::default() }.finish(text, &scan.comments)
    }

    /// A suppression in one of `comments` covers all up to the end of the next requirement.
    pub(super) fn finish(self, text: Arc<Text>, comments: &[TextRange]) -> Self {
        let needs = &self.needs;
        let suppression = |&comment: &TextRange| {
            suppression_in(&text, comment, || {
                let is_before = |need: &Arc<Requirement>| {
                    need.written().is_some_and(|it| it.anchor.start() <= comment.end())
                };
                let next =
                    needs.get(needs.partition_point(is_before)).and_then(|need| need.written());
                TextRange::new(
                    comment.start(),
                    next.map_or(comment, |written| written.directive.range).end(),
                )
            })
        };
        let suppressions: Vec<_> = comments.iter().flat_map(suppression).collect();
        let keeps_text = !needs.is_empty() || !self.anchors.is_empty();
        Self { text: keeps_text.then_some(text), suppressions, ..self }
    }

    /// The innermost need around `offset`.
    pub fn need_at(&self, offset: usize) -> Option<&Arc<Requirement>> {
        let begun = self.needs.partition_point(|need| {
            need.written().is_some_and(|written| written.directive.range.start() <= offset)
        });
        let around = self.needs[..begun]
            .iter()
            .rev()
            .filter_map(|need| Some((need, &need.written()?.directive)));
        let mut around = around.take_while(|(_, it)| offset <= it.outer_end.max(it.range.end()));
        around.find(|(_, directive)| directive.range.touches(offset)).map(|(need, _)| need)
    }
}

struct NeedReader<'a> {
    path: &'a WorkspacePath,
    text: &'a str,
    project: Option<&'a SphinxProject>,
    types: Vec<NeedType>,
}

impl NeedReader<'_> {
    /// Extensions can declare types, so any directive with an ID is taken for a need.
    fn need(&self, directive: Directive) -> Option<Requirement> {
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[:{](?:np|need_part)[:}]`\(([\w-]+)\)").expect("valid pattern")
        });
        let text = self.text;
        let value = |name| directive.value(text, name);
        if NOT_NEEDS.contains(&&*directive.name)
            || directive.is_literal()
            || value("delete").is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
        {
            return None;
        }
        let title = text::one_line(directive.title.of(text));
        let body = dedented(text, directive.body);
        let (id, anchor) = match value("id") {
            // A template's ID is known only to the build.
            Some(id) if id.contains(['{', ' ', '\n']) => return None,
            Some(id) => (id.to_owned(), TextRange::within(text, id)),
            None => (self.generated_id(&directive, &title, &body)?, directive.title),
        };
        let declared_links = self.project.map(SphinxProject::link_names).unwrap_or_default();
        let link = |name: &str, value: &str| {
            let targets: Box<[Box<str>]> =
                value.split([',', ';', '|']).map(|id| id.trim().into()).collect();
            let is_id = |id: &str| id.contains('_') && id.chars().all(text::is_identifier_char);
            let is_link = name == "links"
                || declared_links.contains(&name)
                || (!matches!(name, "id" | "status" | "tags" | "layout" | "style")
                    && targets.iter().all(|id| is_id(id)));
            (is_link && !value.is_empty()).then(|| Link { kind: name.into(), targets })
        };
        Some(Requirement {
            id: id.into(),
            kind: (*directive.name).into(),
            title: title.into(),
            status: value("status").unwrap_or_default().into(),
            source_doc: value("source_doc").map(Box::from).into_iter().collect(),
            links: directive
                .fields
                .iter()
                .filter_map(|field| link(field.name.of(text), field.value.of(text)))
                .collect(),
            parts: PART.captures_iter(&body).map(|part| part[1].into()).collect(),
            text: body.into(),
            is_test_case: is_test_type(&directive.name),
            is_external: false,
            is_modified: false,
            spec: None,
            place: Place::Written(Box::new(Written { path: self.path.clone(), anchor, directive })),
        })
    }

    /// The ID that Sphinx-Needs gives a need that has none.
    fn generated_id(&self, directive: &Directive, title: &str, body: &str) -> Option<String> {
        let kind = self.types.iter().find(|kind| *kind.directive == *directive.name)?;
        let project = self
            .project
            .filter(|project| project.uses_needs() && project.setting("id_required") != true)?;
        let hashed = if title.is_empty() { body } else { title };
        let mut hash = sha1_smol::Sha1::from(hashed).digest().to_string().to_uppercase();
        if project.setting("id_from_title") == true {
            hash = format!("{}_{hash}", title.to_uppercase().replace(' ', "_"));
        }
        let length = project.setting("id_length").as_u64().unwrap_or(5) as usize;
        Some(kind.prefix.chars().chain(hash.chars().take(length)).collect())
    }
}

fn dedented(text: &str, body: TextRange) -> String {
    let margin = body.start().saturating_sub(text::line_start(text, body.start()));
    let lines = text::lines(body.of(text))
        .map(|line| line[margin.min(text::indentation(line).len())..].trim_end());
    lines.collect::<Vec<_>>().join("\n")
}
