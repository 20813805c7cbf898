//! Keeps a [`Disk`] current, on a thread of its own.
//!
//! An event only says that it is time to look again: the loader then compares stamps. So a lost,
//! merged or reordered event cannot leave a wrong state behind.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;

use super::{Disk, Loader, MANIFEST, Snapshot};
use crate::config::Markup;
use crate::files;
use crate::problem::{Cause, Obstacle};
use crate::syntax::Language;

/// A burst of events is over after this long without one, or after `LONGEST_BURST` in all.
const QUIET: Duration = Duration::from_millis(25);
const LONGEST_BURST: Duration = Duration::from_millis(400);
/// Network mounts send no events, so needs.json and a few others are looked at this often. A problem that
/// lasts this long is no longer a build in progress.
const POLL: Duration = Duration::from_millis(1500);
/// Without watches, the rest between two looks at the whole project is this many times a look.
const BLIND_REST: u32 = 200;
/// How many files are parsed between two looks at what the open files are waiting for.
const BATCH: usize = 32;

pub enum Update {
    /// Once, before any requirement is read. The reading waits for the receiver to return.
    Listed(Box<Disk>),
    Disk(Box<Disk>),
    /// Source files are being read for the first time.
    Progress {
        done: usize,
        total: usize,
    },
    /// Sent once for as long as a problem lasts.
    Lasting(Obstacle),
}

/// Dropping it ends the thread.
pub struct Watch(Sender<Signal>);

enum Signal {
    Event(Event),
    Wanted(Vec<Box<str>>),
    Stop,
}

impl Watch {
    pub fn start(loader: Loader, send: impl Fn(Update) + Send + 'static) -> Self {
        let (sender, signals) = channel();
        let events = sender.clone();
        std::thread::spawn(move || {
            let on_event = move |event: notify::Result<Event>| {
                drop(events.send(Signal::Event(event.unwrap_or_default())))
            };
            let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
            let watcher = RecommendedWatcher::new(on_event, config).ok();
            Worker { loader, watcher, signals, send: Box::new(send), state: State::default() }
                .run();
        });
        Self(sender)
    }

    /// Asks for the sources to be read, and the definitions of these classes first.
    pub fn want(&self, names: Vec<Box<str>>) {
        self.0.send(Signal::Wanted(names)).ok();
    }

    /// For a change that the editor reports, in case the file system does not.
    pub fn touch(&self, path: PathBuf) {
        self.0.send(Signal::Event(Event::new(EventKind::Any).add_path(path))).ok();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.send(Signal::Stop).ok();
    }
}

struct Worker {
    loader: Loader,
    watcher: Option<RecommendedWatcher>,
    signals: Receiver<Signal>,
    send: Box<dyn Fn(Update)>,
    state: State,
}

#[derive(Default)]
struct State {
    watched: FxHashSet<PathBuf>,
    /// A folder could not be watched, so the whole project is polled.
    blind: bool,
    survey_time: Duration,
    /// When the first event that is not handled yet came.
    stale_since: Option<Instant>,
    touched: FxHashSet<PathBuf>,
    wanted: FxHashSet<Box<str>>,
    /// Each kind of problem that there is now, and since when unless it has been told.
    problems: Vec<(Cause, Option<Instant>)>,
    is_needed: bool,
    was_complete: bool,
    stopped: bool,
}

impl Worker {
    fn run(mut self) {
        self.guarded_reload();
        let (mut last_poll, mut last_reload) = (Instant::now(), Instant::now());
        while !self.state.stopped {
            let wait = if self.state.stale_since.is_some() {
                QUIET
            } else {
                POLL.saturating_sub(last_poll.elapsed())
            };
            let is_quiet = match self.signals.recv_timeout(wait) {
                Ok(signal) => {
                    self.note(signal);
                    false
                }
                Err(RecvTimeoutError::Timeout) => true,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let mut is_due = self
                .state
                .stale_since
                .is_some_and(|since| is_quiet || since.elapsed() > LONGEST_BURST);
            if last_poll.elapsed() >= POLL {
                last_poll = Instant::now();
                is_due |= self.loader.has_changed()
                    || (self.state.blind
                        && last_reload.elapsed() > self.state.survey_time * BLIND_REST);
            }
            if is_due {
                self.guarded_reload();
                last_reload = Instant::now();
            }
            self.tell_problems();
        }
    }

    /// After a fault, the next event brings another try.
    fn guarded_reload(&mut self) {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.reload())).ok();
    }

    fn reload(&mut self) {
        self.state.stale_since = None;
        let started = Instant::now();
        let is_first = self.state.survey_time.is_zero();
        self.loader.survey(&std::mem::take(&mut self.state.touched), |disk| {
            if is_first {
                (self.send)(Update::Listed(Box::new(disk.clone())))
            }
        });
        self.state.survey_time = started.elapsed();
        if !self.state.was_complete {
            self.publish();
        }
        // A file can have appeared in a folder just before the watch on it began.
        if self.rearm() {
            self.state.stale_since.get_or_insert_with(Instant::now);
        }
        if !self.state.was_complete {
            // A project without requirements costs no parsing until something asks for it.
            let disk = self.loader.disk();
            self.state.is_needed |= Snapshot::of(disk.clone()).has_work();
            if !self.state.is_needed {
                return;
            }
            self.read_in_batches();
        }
        self.state.was_complete = self.state.stopped || self.loader.read_sources(usize::MAX);
        self.publish();
    }

    /// Hands out early states, so that open files need not wait for the rest.
    fn read_in_batches(&mut self) {
        let total = self.loader.unread();
        while !self.state.stopped && !self.loader.read_sources(BATCH) {
            (self.send)(Update::Progress { done: total - self.loader.unread(), total });
            while let Ok(signal) = self.signals.try_recv() {
                self.note(signal);
            }
            if self.loader.settle(std::mem::take(&mut self.state.wanted)) {
                self.publish();
            }
        }
    }

    fn publish(&self) {
        let disk = self.loader.disk();

        // The first diagnostics do not wait for the indexes, and no later keystroke does.
        let send = || (self.send)(Update::Disk(Box::new(disk.clone())));
        if !disk.is_complete() {
            return send();
        }
        disk.shelves.warm();
        send();
    }

    fn note(&mut self, signal: Signal) {
        let event = match signal {
            Signal::Event(event) => event,
            Signal::Wanted(names) => {
                if !std::mem::replace(&mut self.state.is_needed, true) {
                    self.state.stale_since.get_or_insert_with(Instant::now);
                }
                return self.state.wanted.extend(names);
            }
            Signal::Stop => return self.state.stopped = true,
        };
        let changes_names = !matches!(
            event.kind,
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any)
        );
        // An overflow or an error comes without a path.
        let mut matters = event.paths.is_empty();
        for path in event.paths.into_iter().filter(|_| !event.kind.is_access()) {
            // The watch on a folder ends with the folder, even if a new one takes its name.
            let was_folder = changes_names && self.state.watched.contains(&path);
            if was_folder {
                self.state.watched.retain(|folder| !folder.starts_with(&path));
            }
            if was_folder || self.matters(&path, changes_names) {
                matters = true;
                self.state.touched.insert(path);
            }
        }
        if matters {
            self.state.stale_since.get_or_insert_with(Instant::now);
        }
    }

    fn matters(&self, path: &Path, changes_names: bool) -> bool {
        let disk = self.loader.disk();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if matches!(
            &*name,
            MANIFEST
                | super::LOCK_FILE
                | "go.mod"
                | "needs.json"
                | ".gitignore"
                | ".ignore"
                | ".opsx-ignore"
                | ".sdk-parse-ignore"
        ) || self.loader.config_override() == Some(path)
            || disk.shelves.import_paths().any(|it| it == path)
        {
            return true;
        }
        if changes_names
            && path.parent().is_some_and(|folder| self.state.watched.contains(folder))
            && path.is_dir()
        {
            return true;
        }
        let Some(path) = crate::text::WorkspacePath::below(disk.files.root(), path) else {
            return false;
        };
        if disk.config.surface.reads(&path) {
            return true;
        }
        let extension = path.extension();
        let is_read = Language::of_extension(extension).is_some()
            || Markup::of_extension(extension).is_some()
            || disk.sources.contains_key(&path)
            || disk.is_document(&path)
            || matches!(extension, "toml" | "json");
        (changes_names || is_read) && disk.files.listing().admits(&path)
    }

    /// Watches folders and never files, since an atomic rename ends the watch on a file. Returns
    /// whether any watch is new.
    fn rearm(&mut self) -> bool {
        let disk = self.loader.disk();
        let listed =
            disk.files.listing().folders.iter().map(|folder| folder.absolute(disk.files.root()));
        let config = self.loader.config_override().and_then(files::existing_folder);
        let wanted: FxHashSet<PathBuf> =
            listed.chain(disk.shelves.watched_folders().cloned()).chain(config).collect();
        let Some(watcher) = &mut self.watcher else {
            self.state.blind = true;
            return false;
        };
        // inotify pays for each folder, ignored ones too; the others watch a tree for the price of one.
        let per_folder = cfg!(target_os = "linux");
        let needs_watch = |folder: &&PathBuf| {
            per_folder || **folder == disk.files.root() || !folder.starts_with(disk.files.root())
        };
        for folder in self.state.watched.difference(&wanted).filter(needs_watch) {
            watcher.unwatch(folder).ok();
        }
        let mut any_new = false;
        for folder in wanted.difference(&self.state.watched).filter(needs_watch) {
            let mode = if per_folder || *folder != disk.files.root() {
                RecursiveMode::NonRecursive
            } else {
                RecursiveMode::Recursive
            };
            watcher.unwatch(folder).ok();
            let outcome = watcher.watch(folder, mode);
            self.state.blind |=
                outcome.is_err_and(|error| matches!(error.kind, notify::ErrorKind::MaxFilesWatch));
            any_new = true;
        }
        self.state.watched = wanted;
        any_new
    }

    fn tell_problems(&mut self) {
        let current = &self.loader.disk().obstacles;
        self.state
            .problems
            .retain(|(kind, _)| current.iter().any(|problem| problem.cause == *kind));
        for problem in current {
            match self.state.problems.iter_mut().find(|(kind, _)| *kind == problem.cause) {
                Some((_, since)) if since.is_some_and(|since| since.elapsed() >= POLL) => {
                    *since = None;
                    (self.send)(Update::Lasting(problem.clone()));
                }
                Some(_) => {}
                None => self.state.problems.push((problem.cause, Some(Instant::now()))),
            }
        }
    }
}
