//! Seeded properties of the editor. A failure names its seed.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::Editor;
use crate::fixture::{Project, needs_json, text};

const SEEDS: u64 = 12;

const PROJECT: &str = r#"
//- /errors.py
class DoorError(Exception): ...
class KeyLost(DoorError): ...
//- /door.py
#!/usr/bin/env python
"""Doors 😀."""
from errors import DoorError, KeyLost as Lost

class Door:
    # @spec R_1
    def open(self, key):
        if not key: raise Lost()
        return key * 2

    @retry
    def shut(self):
        """Shuts it."""
        try:
            self.move(-1)
        except OSError as error:
            raise DoorError(
                "stuck"
            ) from error

    # @spec R_77
    def lock(self): return self.a + 1
//- /latch.ts
export class LatchError extends Error {}
/** Lifts it. */
export function lift(a: number) {
  if (a < 0) throw new LatchError();
  return a + 1;
}
export const drop = (a: number) => { log(a); return a - 1 };
//- /hinge.rs
/// @Spec R_1
#[inline]
pub fn swing(a: u8) -> u8 { let b = a + 1; log(b); b * 2 }
//- /Bolt.java
public class Bolt {
  static class Jam extends RuntimeException {}
  @Deprecated public int slide(int a) { if (a > 1) throw new Jam(); return a + 1; }
}
//- /knob.go
package knob

//go:noinline
func Turn(a int) int { b := a + 1; log(b); return b * 2 }
//- /frame.cpp
struct Warped {};
int fit(int a) {
  if (a) throw Warped();
  return a + 1;
}
//- /sill.php
<?php
class Rot extends Exception {}
function sand($a) { if ($a) throw new Rot(); return $a + 1; }
//- /docs/index.rst
Doors
=====

.. req:: Opening
   :id: R_1
   :source_doc: errors.py

   The door signals ``KeyLost``.
//- /specs/doors/spec.md
- **FR-001**: A latch lifts.
"#;

const SNIPPETS: [&str; 18] = [
    "\n",
    "\r\n",
    "    ",
    "\"\"\"",
    "(",
    "}",
    "😀",
    "/*",
    "`",
    "DoorError",
    "# @spec FR-001\n",
    "// @spec R_2\n",
    "\nraise KeyLost()\n",
    "\nclass Jam(Exception): ...\n",
    "\ndef more(a):\n    return a + 1\n",
    "\n# reqlens: ignore[uncovered-raise] why\n",
    "\n.. req:: More\n   :id: R_2\n   :source_doc: door.py\n\n   LatchError\n",
    "\n- **FR-002**: Rot\n",
];

fn paths() -> impl Iterator<Item = &'static str> + Clone {
    PROJECT.lines().filter_map(|line| line.strip_prefix("//- /"))
}

fn edit_at_random(editor: &mut Editor, random: &mut Rng, path: &str) {
    let content = editor.text_of(path);
    // No editor puts its cursor between the two halves of a line end.
    let place = |at: usize| content[..content.floor_char_boundary(at)].trim_end_matches('\r').len();
    let start = place(random.usize(..=content.len()));
    let end = if random.bool() { start } else { place(start + random.usize(..30)).max(start) };
    editor.splice(
        path,
        start..end,
        random.choice(SNIPPETS).filter(|_| random.u8(..4) > 0).unwrap_or_default(),
    );
}

fn shown(editor: &mut Editor) -> BTreeMap<&'static str, Vec<Value>> {
    editor.settle();
    paths().map(|path| (path, editor.diagnostics(path))).collect()
}

#[test]
fn after_any_edits_the_findings_are_those_of_a_fresh_start_and_once_saved_those_of_check() {
    for seed in 0..SEEDS {
        let (mut random, project) = (Rng::with_seed(seed), Project::new(PROJECT));
        let mut editor = Editor::start(&project);
        paths().for_each(|path| editor.open(path));
        for _ in 0..60 {
            let path = paths().nth(random.usize(..paths().count())).unwrap();
            edit_at_random(&mut editor, &mut random, path);
            // Else edits pile up, and are analysed as one.
            if random.u8(..4) > 0 {
                editor.diagnostics(path);
            }
        }
        let mut fresh = Editor::start(&project);
        paths().for_each(|path| fresh.open_with(path, &editor.text_of(path)));
        assert_eq!(shown(&mut editor), shown(&mut fresh), "seed {seed}");
        paths().for_each(|path| editor.save(path));
        assert_equals_check(&mut editor, &project, seed);
    }
}

#[test]
fn once_the_docs_are_built_the_editor_agrees_with_check() {
    for seed in 0..SEEDS / 3 {
        let (mut random, project) = (Rng::with_seed(seed), Project::with_needs(&[], PROJECT));
        let mut editor = Editor::start(&project);
        paths().for_each(|path| editor.open(path));
        let mut need = |id| json!({"id": id, "title": "A", "content": random.choice(["DoorError", "Jam", "Rot"]), "source_doc": paths().nth(random.usize(..12)).unwrap_or("gone.py")});
        let needs = [need("R_1"), need("R_2"), need("R_77")];
        let directive = |need: &Value| {
            format!(
                ".. comp_req:: A\n   :id: {}\n   :source_doc: {}\n\n   {}\n\n",
                text(&need["id"]),
                text(&need["source_doc"]),
                text(&need["content"])
            )
        };
        editor.splice(
            "docs/index.rst",
            0..editor.text_of("docs/index.rst").len(),
            &needs.iter().map(directive).collect::<String>(),
        );
        (0..10).for_each(|_| edit_at_random(&mut editor, &mut random, "door.py"));
        paths().for_each(|path| editor.save(path));
        project.write("needs.json", needs_json(&needs));
        assert_equals_check(&mut editor, &project, seed);
    }
}

#[track_caller]
fn assert_equals_check(editor: &mut Editor, project: &Project, seed: u64) {
    // Without a requirement, `check` refuses and the editor is silent.
    let output = project.run(&["check", "--format", "json"]);
    let findings = if output.code == 2 {
        Vec::new()
    } else {
        output.json()["diagnostics"].as_array().unwrap().clone()
    };
    for path in paths() {
        let own = findings.iter().filter(|it| it["path"] == path);
        let expected: Vec<_> = own
            .map(|it| {
                (
                    it["rule"].clone(),
                    it["line"].as_u64().unwrap() - 1,
                    text(&it["message"]).to_owned(),
                )
            })
            .collect();
        let row = |it: &Value| {
            (
                it["code"].clone(),
                it["range"]["start"]["line"].as_u64().unwrap(),
                text(&it["message"]).split("\nhelp: ").next().unwrap().to_owned(),
            )
        };
        editor.wait(&format!("seed {seed}: {expected:?} in {path}"), |editor| {
            editor.current(path).filter(|found| found.iter().map(row).eq(expected.clone()))
        });
    }
}

fn is_well_formed(path: &str, content: &str) -> bool {
    let grammar = match path.rsplit('.').next().unwrap() {
        "py" => tree_sitter_python::LANGUAGE,
        "ts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "rs" => tree_sitter_rust::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "cpp" => tree_sitter_cpp::LANGUAGE,
        "php" => tree_sitter_php::LANGUAGE_PHP,
        _ => return true,
    };
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&grammar.into()).unwrap();
    !parser.parse(content, None).unwrap().root_node().has_error()
}

#[test]
fn any_quick_fix_removes_its_finding_and_keeps_the_syntax() {
    let mut applied = 0;
    for seed in 0..SEEDS {
        let (mut random, project) = (Rng::with_seed(seed), Project::new(PROJECT));
        for path in paths() {
            let mut content = project.read(path);
            for (old, new) in [("\n", "\r\n"), ("    ", "\t")] {
                content = if random.bool() { content.replace(old, new) } else { content };
            }
            project.write(path, if random.bool() { content.trim_end() } else { &content });
        }
        let mut editor = Editor::start(&project);
        paths().for_each(|path| editor.open(path));
        for _ in 0..20 {
            let all = shown(&mut editor)
                .into_iter()
                .flat_map(|(path, found)| found.into_iter().map(move |it| (path, it)));
            let Some((path, finding)) = random.choice(all.collect::<Vec<_>>()) else { break };
            let actions = editor.request(
                "textDocument/codeAction",
                json!({"textDocument": {"uri": editor.uri(path)}, "range": finding["range"]}),
            );
            let own: Vec<_> = actions
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["diagnostics"][0] == finding)
                .collect();
            let Some(action) = random.choice(own) else { continue };
            let count = |editor: &mut Editor| {
                shown(editor)[path].iter().filter(|it| it["message"] == finding["message"]).count()
            };
            let before = count(&mut editor);
            editor.carry_out(action);
            if editor.text_of(path).contains("TODO: say why") {
                editor.replace(path, "TODO: say why", "it is internal");
            }
            let context =
                format!("seed {seed}: {} gave\n{}", action["title"], editor.text_of(path));
            assert!(count(&mut editor) < before, "{context}");
            assert!(is_well_formed(path, &editor.text_of(path)), "{context}");
            applied += 1;
        }
    }
    assert!(applied > 100, "only {applied} fixes were tried");
}
