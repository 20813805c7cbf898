//! What a tag names, and the reverse: the tags that name a requirement.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Location, Role, Snapshot, Source};
use crate::catalogue::{
    Anchor, AnchorKind, Document, Match, OpenSpecFile, Requirement, Stage, Terms, add_terms,
};
use crate::syntax::{FileFacts, Tag};
use crate::text::{TextRange, WorkspacePath};

#[derive(Clone)]
pub enum Resolution<'a> {
    /// By its ID.
    Requirement(&'a Arc<Requirement>),
    /// By its ID, which the documents have and the build lacks.
    Unbuilt(&'a Arc<Requirement>),
    /// Several specs define the ID.
    Ambiguous(Vec<&'a Arc<Requirement>>),
    /// By a path.
    Place(Place<'a>),
    /// A URL, which is not followed.
    Elsewhere,
    UnknownId,
    MissingFile,
    MissingAnchor(WorkspacePath),
}

#[derive(Clone)]
pub struct Place<'a> {
    pub path: WorkspacePath,
    pub anchor: Option<(&'a Anchor, Match)>,
    /// The one at the anchor, or those that the task there names.
    pub requirements: Vec<&'a Arc<Requirement>>,
    pub is_archived: bool,
}

/// For each requirement's key, and each target that resolves to none, its tags: a file and an index.
pub(super) type TagIndex = FxHashMap<String, Vec<(WorkspacePath, usize)>>;

impl<'a> Resolution<'a> {
    /// The requirements that the tag is credited to.
    pub fn requirements(&self) -> Vec<&'a Arc<Requirement>> {
        match self {
            Self::Requirement(need) | Self::Unbuilt(need) => vec![need],
            Self::Place(place) => place.requirements.clone(),
            _ => Vec::new(),
        }
    }
}

impl Place<'_> {
    pub fn location(&self) -> Location {
        Location {
            path: self.path.clone(),
            range: self.anchor.map_or(TextRange::default(), |(anchor, _)| anchor.range),
        }
    }

    pub fn is_by_position(&self) -> bool {
        matches!(self.anchor, Some((_, Match::ByPosition)))
    }
}

impl Snapshot {
    /// `None` for `@spec exclude`. `from` is the tag's file.
    pub fn resolve(&self, from: &WorkspacePath, tag: &Tag) -> Option<Resolution<'_>> {
        let target = tag.requirement()?;
        Some(
            match target
                .split('#')
                .next()
                .filter(|path| path.contains('/') || path.ends_with(".md"))
            {
                _ if target.contains("://") => Resolution::Elsewhere,
                // `ZRC-016/018` is an ID.
                Some(path)
                    if (path.ends_with(".md")
                        || path.contains("openspec/")
                        || tag.scope.is_none())
                        && self.current(target).is_none() =>
                {
                    self.resolve_path(from, path, target.get(path.len() + 1..).unwrap_or_default())
                }
                _ => self.resolve_id(target, tag.scope.as_deref()),
            },
        )
    }

    /// The requirements that those of a file's tags name which `is_wanted`, once each.
    pub fn tagged(
        &self,
        path: &WorkspacePath,
        is_wanted: impl Fn(&Tag) -> bool,
    ) -> Vec<&Arc<Requirement>> {
        let tags =
            self.facts(path).into_iter().flat_map(|facts| &facts.tags).filter(|tag| is_wanted(tag));
        let mut seen = rustc_hash::FxHashSet::default();
        tags.filter_map(|tag| self.resolve(path, tag))
            .flat_map(|found| found.requirements())
            .filter(|need| seen.insert(need.key()))
            .collect()
    }

    /// The tags that name the requirement with this key, or that have this unresolved target. Sorted.
    pub fn tags_of(&self, key: &str) -> Vec<(&WorkspacePath, Role, &Tag)> {
        let found = self.tag_index.get_or_init(|| self.index_tags()).get(key).into_iter().flatten();
        let tag = |(path, index): &'_ (WorkspacePath, usize)| {
            let tag = &self.facts(path)?.tags[*index];
            Some((if tag.verifies { Role::Test } else { self.source(path)?.role }, tag))
        };
        found.filter_map(|entry| tag(entry).map(|(role, tag)| (&entry.0, role, tag))).collect()
    }

    /// What a tag that resolves through the archive should say today, if exactly one thing.
    pub fn canonical_target(&self, place: &Place) -> Option<String> {
        let file = OpenSpecFile::of(&place.path)?;
        match (place.anchor, &place.requirements[..]) {
            (Some((_, Match::Exact)), [only]) => {
                let is_whole = !matches!(place.anchor, Some((Anchor { kind: AnchorKind::Task { names, .. }, .. }, _)) if names.iter().any(|name| *name != names[0]));
                only.spec
                    .as_ref()
                    .filter(|spec| {
                        is_whole
                            && spec.stage == Stage::Canonical
                            && only.covers(&self.config().needs)
                    })
                    .map(|spec| spec.tag.to_string())
            }
            (None, _) => {
                let spec = format!("openspec/specs/{}/spec.md", file.capability?);
                self.document(&format!("{}{spec}", file.base))
                    .is_some_and(|document| !document.needs.is_empty())
                    .then_some(spec)
            }
            _ => None,
        }
    }

    fn index_tags(&self) -> TagIndex {
        let mut index = TagIndex::default();
        let files =
            self.source_paths().into_iter().filter_map(|path| Some((path, self.facts(path)?)));
        let mut known = FxHashMap::<_, Vec<String>>::default();
        for (path, FileFacts { tags, .. }) in files.filter(|(_, facts)| !facts.tags.is_empty()) {
            let base = self.openspec_base(path);
            for (position, (tag, target)) in tags
                .iter()
                .enumerate()
                .filter_map(|(position, tag)| Some((position, (tag, tag.requirement()?))))
            {
                let keys = known.entry((target, &tag.scope, base.clone())).or_insert_with(|| {
                    let needs = self
                        .resolve(path, tag)
                        .map(|found| found.requirements())
                        .unwrap_or_default();
                    if needs.is_empty() {
                        vec![target.to_owned()]
                    } else {
                        needs.iter().map(|need| need.key().into_owned()).collect()
                    }
                });
                keys.iter().for_each(|key| {
                    index.entry(key.clone()).or_default().push((path.clone(), position))
                });
            }
        }
        index
    }

    fn resolve_id(&self, id: &str, scope: Option<&str>) -> Resolution<'_> {
        let mut found = scope.map(|scope| self.in_spec(scope, id)).unwrap_or_default();
        if let Some(need) = self.current_need(id).filter(|_| found.is_empty()) {
            return if self.needs().get(id).is_some() {
                Resolution::Requirement(need)
            } else {
                Resolution::Unbuilt(need)
            };
        }
        if scope.is_none() {
            found = self.specs_with_id(id);
        }
        // `4D-FR-001`, `020-login:FR-001` and `020-login#FR-001` name their spec.
        let splits = id
            .match_indices(['-', ':', '#', '_'])
            .map(|(at, _)| self.in_spec(&id[..at], &id[at + 1..]));
        let found = std::iter::once(found)
            .chain(splits)
            .find(|found| !found.is_empty())
            .unwrap_or_default();
        match found[..] {
            [] => Resolution::UnknownId,
            [only] => Resolution::Requirement(only),
            _ => Resolution::Ambiguous(found),
        }
    }

    /// A spec is named whole, or by the start of its name up to a dash.
    fn in_spec(&self, name: &str, id: &str) -> Vec<&Arc<Requirement>> {
        let rest = |need: &Requirement| {
            let own = &need.spec.as_ref()?.name;
            own.get(..name.len())
                .filter(|start| start.eq_ignore_ascii_case(name))
                .map(|_| own[name.len()..].chars().next())
        };
        let mut found = self.specs_with_id(id);
        let is_whole = found.iter().any(|need| rest(need) == Some(None));
        found.retain(|need| rest(need) == Some((!is_whole).then_some('-')));
        found
    }

    /// One for each spec that defines the ID: the canonical one, if it is not removed.
    pub fn specs_with_id(&self, id: &str) -> Vec<&Arc<Requirement>> {
        let mut found: Vec<_> = self.specs().with_id(id).collect();
        let config = &self.config().needs;
        found.sort_by_key(|need| {
            need.spec.as_ref().map(|spec| (spec.name.clone(), !need.covers(config), spec.stage))
        });
        found.dedup_by_key(|need| need.key());
        found
    }

    /// What each tag of a file names.
    pub fn resolutions<'a>(
        &'a self,
        path: &'a WorkspacePath,
        source: &'a Source,
    ) -> impl Iterator<Item = Resolution<'a>> {
        source.facts.iter().flat_map(|facts| &facts.tags).filter_map(|tag| self.resolve(path, tag))
    }

    /// The requirement that an ID means in a document, where the document's own spec comes first.
    pub fn as_meant_in(&self, page: &WorkspacePath, id: &str) -> Option<&Arc<Requirement>> {
        let own =
            self.document(page)?.needs.iter().find(|need| need.spec.is_some() && &*need.id == id);
        own.or_else(|| self.current_need(id)).or_else(|| self.named_by_task(page, id)).or_else(
            || match self.specs_with_id(id)[..] {
                [only] => Some(only),
                _ => None,
            },
        )
    }

    /// The nearest folder above a file that has an `openspec`, which its path tags start from.
    pub fn openspec_base(&self, from: &WorkspacePath) -> WorkspacePath {
        self.disk
            .listing
            .openspec_bases
            .iter()
            .rfind(|base| from.inside(base).is_some())
            .cloned()
            .unwrap_or_default()
    }

    pub fn resolve_path(
        &self,
        from: &WorkspacePath,
        written: &str,
        anchor: &str,
    ) -> Resolution<'_> {
        let listing = &self.disk.listing;
        let written = written.trim_start_matches('/');
        let own = [self.openspec_base(from), WorkspacePath::default()]
            .into_iter()
            .chain(listing.openspec_bases.iter().cloned())
            .filter_map(|base| base.join(written));
        let exists = |path: &WorkspacePath| {
            self.is_open(path)
                || listing.has_file(path)
                || listing.folders.binary_search(path).is_ok()
        };
        let mut outcome = Resolution::MissingFile;
        for path in own
            .flat_map(|path| std::iter::once(path.clone()).chain(self.in_archive(path)))
            .filter(exists)
        {
            let document =
                self.document(&path).filter(|document| !anchor.is_empty() && document.has_anchors);
            let found = document.and_then(|document| document.anchor(anchor));
            if document.is_some() && found.is_none() {
                outcome = if matches!(outcome, Resolution::MissingFile) {
                    Resolution::MissingAnchor(path)
                } else {
                    outcome
                };
                continue;
            }
            let requirements = document
                .zip(found)
                .map(|(document, found)| self.requirements_at(&path, document, found))
                .unwrap_or_default();
            return Resolution::Place(Place {
                is_archived: path.contains("openspec/changes/archive/"),
                path,
                anchor: found,
                requirements,
            });
        }
        outcome
    }

    /// Where a path in a change may have moved: under its exact name, then under a date and that
    /// name, then under any name that differs only in dates. The latest of each comes first.
    fn in_archive(&self, path: WorkspacePath) -> impl Iterator<Item = WorkspacePath> {
        let moved = move || {
            let (changes, rest) =
                path.split_at(path.find("openspec/changes/")? + "openspec/changes/".len());
            let (change, inner) = rest.split_once('/').unwrap_or((rest, ""));
            let rank = |name: &str| {
                [
                    name == change,
                    name.get(DATE.len() + 1..) == Some(change) && starts_with_date(name),
                    undated(name) == undated(change),
                ]
                .iter()
                .position(|&is_it| is_it)
            };
            let archived = self
                .disk
                .listing
                .archived_changes
                .iter()
                .filter(|folder| folder.starts_with(changes));
            let mut found: Vec<_> = archived
                .filter_map(|folder| Some((rank(folder.file_name())?, std::cmp::Reverse(folder))))
                .collect();
            found.sort();
            // A weaker match is never tried beside a better one, nor among several of its kind.
            let best = found.first()?.0;
            found.retain(|&(rank, _)| rank == best);
            (best < 2 || found.len() == 1).then(|| {
                found.into_iter().filter_map(|(_, folder)| folder.0.join(inner)).collect::<Vec<_>>()
            })
        };
        std::iter::once_with(moved).flatten().flatten()
    }

    fn requirements_at<'a>(
        &'a self,
        path: &WorkspacePath,
        document: &'a Document,
        (anchor, how): (&'a Anchor, Match),
    ) -> Vec<&'a Arc<Requirement>> {
        let mut found = match &anchor.kind {
            _ if how == Match::Loose => Vec::new(),
            AnchorKind::Heading => Vec::new(),
            AnchorKind::Requirement(index) => vec![self.successor(&document.needs[*index])],
            AnchorKind::Task { names, .. } => {
                names.iter().filter_map(|name| self.named_by_task(path, name)).collect()
            }
        };
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|need| seen.insert(need.key()));
        found
    }

    /// An archived requirement as the capability has it today, if it still does: the one with its
    /// ID and a word of its title (IDs get reused), or else the only one with its title.
    fn successor<'a>(&'a self, need: &'a Arc<Requirement>) -> &'a Arc<Requirement> {
        let Some(spec) = need.spec.as_ref().filter(|spec| spec.stage == Stage::Archived) else {
            return need;
        };
        let words = |need: &Requirement| {
            let mut terms = Terms::default();
            add_terms(&mut terms, &need.title, 1.0);
            terms
        };
        let own = words(need);
        let by_id = self.specs_with_id(&need.id).into_iter().find(|today| {
            today.key() == need.key()
                && (today.title == need.title
                    || words(today).keys().any(|word| own.contains_key(word)))
        });
        let by_title = || {
            let mut alike = self.specs().all().filter(|today| {
                today.title == need.title
                    && today
                        .spec
                        .as_ref()
                        .is_some_and(|its| its.name == spec.name && its.stage == Stage::Canonical)
            });
            alike.next().filter(|_| alike.next().is_none())
        };
        by_id.or_else(by_title).unwrap_or(need)
    }

    /// `name` is an ID or `capability#anchor`. IDs repeat, so the change's own capabilities decide.
    fn named_by_task(&self, tasks: &WorkspacePath, name: &str) -> Option<&Arc<Requirement>> {
        let file = OpenSpecFile::of(tasks)?;
        let delta = |capability: &str| Some(format!("{}/specs/{capability}/spec.md", file.change?));
        if let Some((capability, anchor)) = name.split_once('#') {
            let pages = [format!("{}openspec/specs/{capability}/spec.md", file.base)]
                .into_iter()
                .chain(delta(capability));
            return pages.filter_map(|page| self.document(&page)).find_map(
                |document| match document.anchor(anchor)? {
                    (Anchor { kind: AnchorKind::Requirement(index), .. }, Match::Exact) => {
                        Some(self.successor(&document.needs[*index]))
                    }
                    _ => None,
                },
            );
        }
        let mut found = self.specs_with_id(name);
        if found.len() > 1 {
            found.retain(|need| {
                need.spec
                    .as_ref()
                    .and_then(|spec| delta(&spec.name))
                    .is_some_and(|page| self.document(&page).is_some())
            });
        }
        (found.len() == 1).then(|| found[0])
    }
}

const DATE: &str = "0000-00-00";

fn starts_with_date(name: &str) -> bool {
    name.len() >= DATE.len()
        && name
            .bytes()
            .zip(DATE.bytes())
            .all(|(own, wanted)| own == wanted || (wanted == b'0' && own.is_ascii_digit()))
}

fn undated(mut name: &str) -> String {
    let mut kept = String::new();
    while let Some(c) = name.chars().next() {
        let is_date = starts_with_date(name);
        kept.extend((!is_date && c != '-').then_some(c));
        name = &name[if is_date { DATE.len() } else { c.len_utf8() }..];
    }
    kept
}
