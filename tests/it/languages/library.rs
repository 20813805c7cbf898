//! Library calls that throw.

use crate::fixture::{Project, check};

#[test]
fn a_library_call_that_names_the_class_is_a_raise() {
    check(
        &["uncovered-raise"],
        r#"
//- /A.java
class Gone extends Exception {
  void f() {
    a.orElseThrow(() -> new Gone("x"));
    //                      ^^^^ uncovered-raise
    a.orElseThrow(Gone::new);
    //            ^^^^ uncovered-raise
    a.orElseThrow(() -> { log(1, 2); return new Gone(); });
    //                                          ^^^^ uncovered-raise
    a.orElseThrow();
    log("orElseThrow(Gone::new)"); // orElseThrow(Gone::new)
  }
}
//- /a.ts
class Gone extends Error {}
Promise.reject<void>(new Gone());
//                       ^^^^ uncovered-raise
new Promise((_, reject) => reject(new Gone()));
//                                    ^^^^ uncovered-raise
list.reject(new Gone());
Promise.reject(error);
//- /a.cpp
struct Gone {};
void f() {
  std::throw_with_nested(Gone("x"));
  //                     ^^^^ uncovered-raise
  BOOST_THROW_EXCEPTION(Gone{});
  //                    ^^^^ uncovered-raise
}
//- /a.php
<?php
class Gone extends Exception {}
throw_if(has($a, ')'), new Gone);
//                         ^^^^ uncovered-raise
throw_unless($a, Gone::class, 'x');
//               ^^^^ uncovered-raise
throw_if(new Gone, $error);
"#,
    );
}

#[test]
fn audit_sees_no_library_call() {
    let project = Project::with_needs(
        &[],
        "//- /a.js\nclass Gone extends Error {}\nPromise.reject(new Gone());",
    );
    assert_eq!(project.subjects("uncovered-raise"), ["Gone"]);
    let verdict = project.run(&["audit", "a.js"]).json();
    assert_eq!(verdict["classification"], "non-behavioral");
    project.write("b.js", "Promise.reject(new Gone());\nthrow error;");
    assert_eq!(project.run(&["audit", "b.js"]).json()["raise_site_coverage"]["total"], 0);
}
