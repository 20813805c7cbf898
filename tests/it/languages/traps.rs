//! Code that misleads a grammar, or a simple reading of its tree.

use serde_json::json;

use super::BOTH;
use crate::fixture::{Project, check};

#[test]
fn a_binary_file_is_passed_over_by_check_and_blocks_audit() {
    let project = Project::with_needs(&[], "//- /a.py");
    project.write("clip.ts", [0x47, 0, 0, 1, 0, 0]);
    assert_eq!(project.run(&["check"]).code, 0);
    assert_eq!(
        project.run(&["audit", "clip.ts"]).json()["blockers"],
        json!(["source_file unresolved: clip.ts"])
    );
}

#[test]
fn a_syntax_error_hides_neither_a_throw_nor_its_class() {
    for (file, source) in [
        ("a.ts", "function f( { if (\nclass Own extends Error {}\n) ]] throw new Own();"),
        (
            "A.java",
            "class A { void f( { int[ } }\nclass Own extends Exception { void g() { if ( throw new Own(); } }",
        ),
        ("a.cpp", "MACRO(a, {) class Own : public B {};\n<<< void f() { throw Own(); }"),
        ("a.php", "<?php function f( { [ \nclass Own extends E {}\n if ( throw new Own();"),
    ] {
        let project = Project::with_needs(&[], &format!("//- /{file}\n{source}"));
        assert_eq!(project.subjects("uncovered-raise"), ["Own"], "{file}");
    }
}

#[test]
fn conditionals_hide_no_function() {
    let project = Project::with_needs(
        &[],
        r#"
//- /a.cpp
struct Full {};
int first(int a) {
#if defined(A) && \
    defined(B)
  if (a) { // }
#elif C
  if (a == '}') {
#else /* neither
  { */
  if (!a) {
    throw Full();
#endif
    step();
  }
#ifdef D
  else if (a > 1)
#else
  else
#endif
    step();
}
#if 0
#if A
int dead() { throw Full(); }
#else
int dead() { throw Full(); }
#endif
#else
int second() {
#endif
  return 1 + 1;
}
int third() { return 1 + 1; }
"#,
    );
    assert_eq!(project.subjects("missing-spec-tag"), ["first", "second", "third"]);
    assert_eq!(project.subjects("uncovered-raise"), ["Full"]);
}

#[test]
fn macros_neither_hide_nor_pass_for_functions() {
    let project = Project::with_needs(
        &[],
        r#"
//- /a.c
DEFINE_LIST(jobs, job, entry)

// @spec exclude glue
int tagged(void) { return 1 + 1; }
EXPORTED(int wrapped(int a)) { return a + 1; }
UNUSED(static int hidden(void)) { return 1 + 1; }
void atomic(void) { p = (_Atomic int*) &q; step(); }
//- /b.hpp
struct IO {
  IO() { open(); close(); }
  int peek() const LIFETIME_BOUND { return 1 + 1; }
  ON_EVENT(close) { a(); b(); }
};
namespace detail {
struct Wide {
  void add() {
    LIB_IF_CONSTEVAL { a(); return; }
    LIB_IF_CONSTEXPR(same<long, unsigned long>::value) { a(); } else { b(); }
  }
};
int inner() { return 1 + 1; }
}
"#,
    );
    assert_eq!(project.subjects("missing-spec-tag"), ["wrapped", "atomic", "IO.IO", "IO.peek"]);
}

#[test]
fn rust_error_values_follow_nested_imports_and_carriers() {
    check(
        &["uncovered-raise"],
        r#"
//- /reqlens.toml
error_values = true
//- /src/io.rs
pub struct Error;
pub struct Full;
pub struct Closed;
//- /src/lib.rs
use std::io::{self, Read};
use {outside::Closed, crate::io::{Full as Over}};
fn f() {
    Err(io::Error::other("x"));
    Err(Closed);
    Err(From::from(Over));
    //             ^^^^ uncovered-raise
    Err(Some(Over));
    //       ^^^^ uncovered-raise
}
//- /src/testutil.rs
fn f() { Err(Full) }
"#,
    );
}

#[test]
fn a_chained_delegation_is_plumbing_and_a_call_around_a_block_is_not() {
    check(
        BOTH,
        r#"
//- /a.rs
impl Builder {
    pub fn wide(&mut self, yes: bool) -> &mut Self { self.inner.wide(yes); self }
    pub fn run(&self) { block_on(async { a().await; b().await }) }
    //     ^^^ missing-spec-tag
}
//- /a.ts
export class Query { typed<T>() { return this as Query<T>; } }
export class Filter { eq(v) { this.add(`eq.${v}`); return this; } }
//                    ^^ missing-spec-tag
//- /A.java
class A {
  public void start() { run(new Task() { void go() { a(); b(); } }); }
  //          ^^^^^ missing-spec-tag
}
"#,
    );
}

#[test]
fn a_class_may_be_named_in_a_script_without_case() {
    let project =
        Project::with_needs(&[], "//- /A.java\nclass 错误 { void f() { throw new 错误(); } }");
    assert_eq!(project.subjects("uncovered-raise"), ["错误"]);
}

#[test]
fn deep_nesting_loses_no_throw() {
    let depth = 3000;
    let (open, close) = ("if (a) { throw new Own();\n".repeat(depth), "}".repeat(depth));
    let project = Project::with_needs(&[], &format!("//- /a.ts\nclass Own {{}}\n{open}{close}"));
    assert_eq!(project.subjects("uncovered-raise").len(), depth);
}
