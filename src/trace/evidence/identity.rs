//! Which test a result is of. Each runner names a test in its own way, and the whole name must fit.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::paths;
use crate::evidence::Case;
use crate::files::Files;
use crate::syntax::{Family, FileFacts, Language, Testing, Unit, UnitId, UnitKind};
use crate::text::{self, WorkspacePath};
use crate::workspace::{Role, Snapshot};

/// A test, a class of tests, or for `None` a file.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub path: &'a WorkspacePath,
    pub facts: &'a FileFacts,
    pub unit: Option<UnitId>,
}

#[derive(Clone, Copy)]
pub(super) enum Fit<'a> {
    Test(Spot<'a>),
    /// The class that ran it, and the test in a base class.
    Inherited(Spot<'a>, Spot<'a>),
    /// It is in this class or file, under a name that the source does not have.
    Within(Spot<'a>),
    /// This class or file could not be run at all.
    Whole(Spot<'a>),
}

#[derive(Default)]
pub(super) struct Tests<'a> {
    /// By the name that their runner gives them, each with its package or crate.
    named: FxHashMap<String, Vec<(Spot<'a>, Arc<str>)>>,
    /// Classes, and Python's modules, by their last name.
    holders: FxHashMap<&'a str, Vec<Spot<'a>>>,
    /// Scripts' tests whose titles have placeholders.
    templates: Vec<(Regex, Spot<'a>)>,
    /// Scripts by their file's name, and Go's files by their package.
    files: FxHashMap<String, Vec<Spot<'a>>>,
    /// By file and symbol.
    methods: FxHashMap<(&'a str, &'a str), UnitId>,
}

impl<'a> Spot<'a> {
    /// Empty for a file.
    pub fn symbol(&self) -> &'a str {
        self.unit.map_or("", |id| &self.facts.units[id].symbol)
    }
}

impl<'a> Fit<'a> {
    pub fn spot(self) -> Spot<'a> {
        let (Self::Test(spot) | Self::Inherited(spot, _) | Self::Within(spot) | Self::Whole(spot)) =
            self;
        spot
    }
}

impl<'a> Tests<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let mut tests = Self::default();
        for (path, source) in snapshot.saved_sources().iter().filter(|it| it.1.role.is_checked()) {
            let Ok(facts) = &source.facts else { continue };
            if source.role == Role::Test
                || facts.units.iter().any(|it| it.testing != Testing::Nothing)
            {
                tests.add(snapshot.files(), Spot { path, facts, unit: None });
            }
        }
        tests
    }

    fn add(&mut self, files: &Files, file: Spot<'a>) {
        let Spot { path, facts, .. } = file;
        let family = facts.language.family;
        let (home, modules) = match family {
            Family::Go => (
                paths::in_go(files, path)
                    .unwrap_or(path.to_string())
                    .rsplit_once('/')
                    .unwrap_or_default()
                    .0
                    .to_owned(),
                String::new(),
            ),
            Family::Rust => in_rust(files, path),
            _ => Default::default(),
        };
        match family {
            Family::Python => self.holders.entry(path.stem()).or_default().push(file),
            Family::Script => self.files.entry(path.file_name().to_owned()).or_default().push(file),
            Family::Go => self.files.entry(home.clone()).or_default().push(file),
            _ => {}
        }
        let home: Arc<str> = home.into();
        for (id, unit) in facts.units.iter().enumerate() {
            let spot = Spot { unit: Some(id), ..file };
            let name = match family {
                _ if unit.kind == UnitKind::Class => {
                    self.holders.entry(unit.short_name()).or_default().push(spot);
                    continue;
                }
                Family::Python | Family::Java | Family::Php => {
                    self.methods.insert((path, &unit.symbol), id);
                    continue;
                }
                _ if !matches!(unit.testing, Testing::Case | Testing::Disabled) => continue,
                Family::Script => titles(facts, id),
                Family::Rust => format!("{modules}{}", unit.symbol.replace('.', "::")),
                _ => unit.symbol.to_string(),
            };
            self.templates.extend(
                template(&name).filter(|_| family == Family::Script).map(|pattern| (pattern, spot)),
            );
            self.named.entry(name).or_default().push((spot, home.clone()));
        }
    }

    /// `report` is the file that holds the case.
    pub fn fitting(&self, case: &Case, report: Option<&WorkspacePath>) -> Vec<Fit<'a>> {
        let ways: [&dyn Fn() -> Vec<Fit<'a>>; 5] = [
            &|| self.in_class(case, report),
            &|| self.in_go(case),
            &|| self.in_rust(case),
            &|| self.in_c(case, report),
            &|| self.in_script(case, report),
        ];
        ways.iter().map(|way| way()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn named(
        &self,
        name: &str,
        family: Family,
    ) -> impl Iterator<Item = &(Spot<'a>, Arc<str>)> + use<'_, 'a> {
        self.named
            .get(name)
            .into_iter()
            .flatten()
            .filter(move |it| it.0.facts.language.family == family)
    }

    /// pytest, Surefire and PHPUnit name a module or a class, and a method.
    fn in_class(&self, case: &Case, report: Option<&WorkspacePath>) -> Vec<Fit<'a>> {
        let is_whole = case.class.is_empty()
            || matches!(&*case.name, "" | "initializationError" | "classMethod")
            || case.name == case.class;
        let parts: Vec<&str> = if case.class.is_empty() { &case.name } else { &case.class }
            .split(['.', '\\', '$'])
            .collect();
        let method = case
            .name
            .split(['[', '(', '{', '@'])
            .next()
            .unwrap_or_default()
            .split(" with data set")
            .next()
            .unwrap_or_default()
            .trim();
        let likeness = |holder: &Spot| {
            let own: Vec<_> = holder.symbol().split('.').filter(|it| !it.is_empty()).collect();
            let outer = parts.strip_suffix(&own[..])?;
            match holder.facts.language.family {
                Family::Python => paths::likeness(&format!("{}.py", outer.join("/")), holder.path),
                Family::Java | Family::Php => {
                    let class = holder.facts.definitions.iter().find(|it| *it.name == *own[0])?;
                    let is_in_file =
                        case.file.as_ref().and_then(|file| paths::likeness(file, holder.path));
                    text::identifiers(&class.namespace)
                        .eq(outer.iter().copied())
                        .then_some(is_in_file.unwrap_or(0))
                }
                _ => None,
            }
        };
        let holders = self.holders.get(parts[parts.len() - 1]).into_iter().flatten();
        let holders = paths::best(
            holders.filter_map(|it| Some((likeness(it)?, it.path, *it))).collect(),
            report,
        );
        let fit = |holder: Spot<'a>| match self.method(holder, method) {
            _ if is_whole => Fit::Whole(holder),
            Some(test) => Fit::Test(test),
            None => self
                .inherited(holder, method, 0)
                .map_or(Fit::Within(holder), |test| Fit::Inherited(holder, test)),
        };
        let mut fits: Vec<_> = holders.into_iter().map(fit).collect();
        if fits.iter().any(|it| !matches!(it, Fit::Within(_))) {
            fits.retain(|it| !matches!(it, Fit::Within(_)));
        }
        fits
    }

    fn method(&self, holder: Spot<'a>, name: &str) -> Option<Spot<'a>> {
        let symbol = if holder.unit.is_some() {
            Cow::Owned(format!("{}.{name}", holder.symbol()))
        } else {
            Cow::Borrowed(name)
        };
        let methods: &FxHashMap<(&str, &str), UnitId> = &self.methods;
        Some(Spot { unit: Some(*methods.get(&(&**holder.path, &*symbol))?), ..holder })
    }

    fn inherited(&self, class: Spot<'a>, name: &str, depth: usize) -> Option<Spot<'a>> {
        const MAX_DEPTH: usize = 8;
        let own = class.facts.units[class.unit.filter(|_| depth < MAX_DEPTH)?].name;
        let mut bases = class.facts.definitions.iter().find(|it| it.range == own)?.bases.iter();
        bases.find_map(|base| {
            let namesakes: Vec<_> =
                self.holders.get(&**base)?.iter().filter(|it| it.unit.is_some()).collect();
            let base = **namesakes
                .iter()
                .find(|it| it.path == class.path)
                .or(namesakes.first().filter(|_| namesakes.len() == 1))?;
            self.method(base, name).or_else(|| self.inherited(base, name, depth + 1))
        })
    }

    /// The class is the package, and a subtest follows a slash.
    fn in_go(&self, case: &Case) -> Vec<Fit<'a>> {
        let package = if case.class.is_empty() {
            case.suites.last().map_or("", String::as_str)
        } else {
            &case.class
        };
        let name = case.name.split('/').next().unwrap_or_default();
        if matches!(name, "" | "TestMain" | "Failure" | "[build failed]" | "[setup failed]") {
            let files = self.files.get(package).into_iter().flatten();
            return files
                .filter(|it| it.facts.language.family == Family::Go)
                .map(|&it| Fit::Whole(it))
                .collect();
        }
        let is_in_package = |home: &str| {
            package.strip_suffix(home).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.named(name, Family::Go)
            .filter(|it| is_in_package(&it.1))
            .map(|it| Fit::Test(it.0))
            .collect()
    }

    /// The class is the binary. A macro's cases follow their function's name.
    fn in_rust(&self, case: &Case) -> Vec<Fit<'a>> {
        let binary = case.class.split("::bin/").next().unwrap_or_default().replace('-', "_");
        let names =
            std::iter::successors(Some(&*case.name), |name| Some(name.rsplit_once("::")?.0));
        let mut found = names.map(|name| {
            self.named(name, Family::Rust)
                .filter(|it| *it.1 == binary)
                .map(|it| Fit::Test(it.0))
                .collect::<Vec<_>>()
        });
        found.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// GoogleTest has `Instance/Suite/0` and `Name/0`. CTest, Catch2 and doctest have it all in the name.
    fn in_c(&self, case: &Case, report: Option<&WorkspacePath>) -> Vec<Fit<'a>> {
        let own = case.name.split('/').next().unwrap_or_default();
        let names = case
            .class
            .split('/')
            .map(|suite| format!("{suite}.{own}"))
            .chain([case.name.clone(), own.to_owned()]);
        let mut found = names.map(|name| {
            in_file(self.named(&name, Family::C).map(|it| it.0), case.file.as_deref(), report)
        });
        found.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// jest and vitest put the suites' titles in front of the test's, and Node's runner nests them.
    fn in_script(&self, case: &Case, report: Option<&WorkspacePath>) -> Vec<Fit<'a>> {
        let is_script = |name: &&str| {
            name.rsplit_once('.')
                .and_then(|it| Language::of_extension(it.1))
                .is_some_and(|it| it.family == Family::Script)
        };
        let whole =
            Some(if case.name.is_empty() { &*case.class } else { &case.name }).filter(is_script);
        if let Some((file, namesakes)) =
            whole.and_then(|file| Some((file, self.files.get(file.rsplit(['/', '\\']).next()?)?)))
        {
            return in_file(namesakes.iter().copied(), Some(file), report)
                .into_iter()
                .map(|it| Fit::Whole(it.spot()))
                .collect();
        }
        let file = case
            .file
            .as_deref()
            .or(Some(&*case.class).filter(|it| is_script(it) && *it != case.name));
        let suites =
            if case.class == "test" || case.name.is_empty() { &case.suites[..] } else { &[] };
        let own = if case.name.is_empty() { &case.class } else { &case.name };
        let title =
            plain(&suites.iter().chain([own]).map(String::as_str).collect::<Vec<_>>().join(" "));
        let exact = in_file(self.named(&title, Family::Script).map(|it| it.0), file, report);
        if !exact.is_empty() {
            return exact
                .into_iter()
                .map(|it| if case.name.is_empty() { Fit::Whole(it.spot()) } else { it })
                .collect();
        }
        in_file(
            self.templates.iter().filter(|it| it.0.is_match(&title)).map(|it| it.1),
            file,
            report,
        )
    }
}

fn in_file<'a>(
    tests: impl Iterator<Item = Spot<'a>>,
    file: Option<&str>,
    report: Option<&WorkspacePath>,
) -> Vec<Fit<'a>> {
    match file {
        Some(file) => paths::best(
            tests
                .filter_map(|it| Some((paths::likeness(file, it.path)?, it.path, Fit::Test(it))))
                .collect(),
            report,
        ),
        None => tests.map(Fit::Test).collect(),
    }
}

/// A test's title, after those of its suites. A title can have dots of its own.
fn titles(facts: &FileFacts, id: UnitId) -> String {
    let own = |unit: &Unit| {
        let outer = unit.parent.map_or(0, |id| facts.units[id].symbol.len() + 1);
        unit.symbol.get(outer..).unwrap_or_default().replace("\\'", "'").replace("\\\"", "\"")
    };
    let outwards =
        std::iter::successors(Some(&facts.units[id]), |unit| Some(&facts.units[unit.parent?]));
    let mut titles: Vec<_> = outwards
        .filter(|unit| unit.testing != Testing::Nothing || unit.kind == UnitKind::Class)
        .map(own)
        .collect();
    titles.reverse();
    plain(&titles.join(" "))
}

fn plain(title: &str) -> String {
    title
        .split_whitespace()
        .filter(|word| !matches!(*word, ">" | "›"))
        .collect::<Vec<_>>()
        .join(" ")
}

/// What a title such as `adds %i` or `adds ${n}` can become. One with no word of its own could be anything.
fn template(title: &str) -> Option<Regex> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%[sdifjoOp#$]|\$\{[^}]*\}|\$[a-zA-Z_][\w.]*").expect("valid pattern")
    });
    let pieces: Vec<_> = title
        .contains(['%', '$'])
        .then(|| PLACEHOLDER.split(title).map(regex::escape).collect())?;
    let has_word = pieces.iter().any(|piece| piece.contains(char::is_alphabetic));
    Regex::new(&format!("^{}$", pieces.join(".*"))).ok().filter(|_| pieces.len() > 1 && has_word)
}

/// The binary that a file's tests are in, as cargo-nextest names it, and the modules around them.
fn in_rust(files: &Files, path: &WorkspacePath) -> (String, String) {
    let declared = paths::nearest(files, path, "Cargo.toml").and_then(|(folder, manifest)| {
        let name =
            manifest.parse::<toml::Table>().ok()?.get("package")?.get("name")?.as_str()?.to_owned();
        Some((name, path.inside(&folder)?))
    });
    let by_layout = || {
        path.rfind("/src/").or(path.rfind("/tests/")).map(|at| {
            (path[..at].rsplit('/').next().unwrap_or_default().to_owned(), &path[at + 1..])
        })
    };
    let (package, inside) = declared.or_else(by_layout).unwrap_or_default();
    let parts: Vec<_> = inside.trim_end_matches(".rs").split('/').collect();
    let (binary, modules) = match parts[..] {
        ["tests", target, ref modules @ ..] => (format!("{package}::{target}"), modules),
        ["src", "bin", _, ref modules @ ..] | [_, ref modules @ ..] => (package, modules),
        [] => (package, &[][..]),
    };
    let modules = modules
        .iter()
        .filter(|it| !matches!(**it, "lib" | "main" | "mod"))
        .map(|it| format!("{it}::"));
    (binary.replace('-', "_"), modules.collect())
}
