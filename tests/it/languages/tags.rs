//! Where a tag is put, and what is said of one that is nearly right.

use expect_test::expect;
use serde_json::json;

use crate::client::Editor;
use crate::fixture::{Project, text};

#[test]
fn tags_go_where_a_user_would_type_them() {
    let files = [
        (
            "a.ts",
            "export class A {\n\t/** Adds. */\n\t@logged\n\tadd() { return 1 + 1 }\n}\nexport const o = { sub() { return 1 + 1 } }\n",
        ),
        (
            "A.java",
            "class A {\n  /**\n   * Adds.\n   *\n   * @return two\n   */\n  @Override\n  public int add() { return 1 + 1; }\n}\n",
        ),
        (
            "a.php",
            "<?php\nclass A {\n    #[Route]\n    public function add() { return 1 + 1; }\n}\n",
        ),
        (
            "a.rs",
            "/// Adds.\n#[inline]\npub fn add() -> u8 { 1 + 1 }\n#[inline]\npub fn sub() -> u8 { 1 + 1 }\n",
        ),
        ("a.go", "package a\n\n// Add adds.\nfunc Add() int { return 1 + 1 }\n"),
        ("a.cpp", "template <class T>\nT add() { return 1 + 1; }\n"),
        (
            "b.rs",
            "/// - one\n///\npub fn add() -> u8 { 1 + 1 }\n/*! Inner. */\npub fn sub() -> u8 { 1 + 1 }\n",
        ),
        (
            "b.c",
            "/*! Adds. */\nint add() { return 1 + 1; }\n//! @return zero\nint sub() { return 1 - 1; }\n",
        ),
        ("a.vue", "<script setup>\nconst add = () => 1 + 1\n</script>\n"),
    ];
    let mut shown = String::new();
    for (file, source) in files {
        let project = Project::with_needs(&[json!({"id": "R_1"})], "");
        project.write(file, source.replace('\n', "\r\n"));
        let mut editor = Editor::start(&project);
        editor.open(file);
        for name in ["add", "Add(", "sub("]
            .into_iter()
            .filter(|name| source.contains(name) && !(file == "a.go" && *name == "add"))
        {
            editor.fix(file, name, "Tag with R_1");
        }
        editor.expect(file, &[]);
        let tagged = &editor.buffers[file].0;
        assert_eq!(tagged.matches('\n').count(), tagged.matches("\r\n").count());
        shown += &tagged.replace('\r', "").replace('\t', "→");
    }
    expect![[r#"
        export class A {
        →/**
        → * Adds.
        → *
        → * @spec R_1
        → */
        →@logged
        →add() { return 1 + 1 }
        }
        export const o = { /* @spec R_1 */ sub() { return 1 + 1 } }
        class A {
          /**
           * Adds.
           *
           * @return two
           * @spec R_1
           */
          @Override
          public int add() { return 1 + 1; }
        }
        <?php
        class A {
            /**
             * @spec R_1
             */
            #[Route]
            public function add() { return 1 + 1; }
        }
        /// Adds.
        ///
        /// @spec R_1
        #[inline]
        pub fn add() -> u8 { 1 + 1 }
        // @spec R_1
        #[inline]
        pub fn sub() -> u8 { 1 + 1 }
        package a

        // Add adds.
        // @spec R_1
        func Add() int { return 1 + 1 }
        // @spec R_1
        template <class T>
        T add() { return 1 + 1; }
        /// - one
        ///
        /// @spec R_1
        pub fn add() -> u8 { 1 + 1 }
        /*! Inner. */
        // @spec R_1
        pub fn sub() -> u8 { 1 + 1 }
        /*!
         * Adds.
         *
         * @spec R_1
         */
        int add() { return 1 + 1; }
        //! @return zero
        //! @spec R_1
        int sub() { return 1 - 1; }
        <script setup>
        // @spec R_1
        const add = () => 1 + 1
        </script>
    "#]]
    .assert_eq(&shown);
}

#[test]
fn a_near_miss_is_reported_with_what_was_meant() {
    let project = Project::with_needs(
        &[json!({"id": "comp_req__a__b"})],
        "//- /a.cpp\n// req- Id: comp_req__a__b\n// @need-id: comp_req__a__b\n// req-Id: COMP_REQ__a__b\n// req_id: some_variable\n// @specs comp_req__a__b",
    );
    let helps: Vec<_> =
        project.findings().iter().map(|finding| text(&finding["help"]).to_owned()).collect();
    assert_eq!(
        helps,
        ["req-Id:", "@need-ids:", "comp_req__a__b", "@spec"]
            .map(|meant| format!("did you mean `{meant}`?"))
    );
    let mut editor = Editor::start(&project);
    editor.open("a.cpp");
    editor.fix("a.cpp", "req- Id", "Change to `req-Id:`");
    editor.expect("a.cpp", &["unknown-requirement"; 3]);
}
