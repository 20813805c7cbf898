//! Needs read from reStructuredText and MyST.

use serde_json::json;

use crate::fixture::{Project, assert_holds, text};

/// The IDs of the form `YES_n` or `NOT_n` in `fixture` that resolve.
fn resolving(fixture: &str) -> Vec<String> {
    let words = fixture.split(|c: char| !c.is_alphanumeric() && c != '_');
    let ids: Vec<&str> =
        words.filter(|word| word.starts_with("YES_") || word.starts_with("NOT_")).collect();
    let tags: String = ids.iter().map(|id| format!("# @spec {id}\n")).collect();
    let unknown =
        Project::new(&format!("{fixture}\n//- /a.py\n{tags}")).subjects("unknown-requirement");
    ids.into_iter().map(str::to_owned).filter(|id| !unknown.contains(id)).collect()
}

#[test]
fn rst() {
    let fixture = "
//- /docs/conf.py
extensions = ['sphinx_needs']
exclude_patterns = ['parts', 'old.rst']
//- /docs/index.rst
.. req:: A title that
   goes on
   :id: YES_1

   .. spec:: Nested
      :id: YES_2

.. only:: html

\t.. req:: Tabs
\t\t:id: YES_3

- .. req:: In a list
     :id: YES_4

.. .. req:: Commented
   :id: NOT_1

..
   .. req:: In a comment
      :id: NOT_2

Write it so::

   .. req:: Literal
      :id: NOT_3

.. code-block:: rst

   .. req:: Code
      :id: NOT_4

.. needextend:: x
   :id: NOT_5

..

   .. req:: After an empty comment
      :id: YES_5

.. include:: parts/a.rst
//- /docs/parts/a.rst
.. req:: Included
   :id: YES_6
//- /docs/old.rst
.. req:: Excluded
   :id: NOT_6
//- /README.rst
.. req:: Outside the docs
   :id: NOT_7";
    assert_eq!(resolving(fixture), ["YES_1", "YES_2", "YES_3", "YES_4", "YES_5", "YES_6"]);
}

#[test]
fn myst() {
    let fixture = "
//- /conf.py
extensions = ['sphinx_needs', 'myst_parser']
//- /index.md
````md
```{req} Example
:id: NOT_1
```
````
````{req} After a fence
:id: YES_1

```{spec} Nested
---
id: \"YES_2\"
---
```
````
<!--
```{req} Commented
:id: NOT_2
```
-->
:::{req} Colon fences are off
:id: NOT_3
:::

    ```{req} Indented code
    :id: NOT_4
    ```

```{eval-rst}
.. req:: Embedded
   :id: YES_3
```";
    assert_eq!(resolving(fixture), ["YES_1", "YES_2", "YES_3"]);
    let with_colons =
        fixture.replace("//- /index.md", "myst_enable_extensions = ['colon_fence']\n//- /index.md");
    assert_eq!(resolving(&with_colons), ["YES_1", "YES_2", "NOT_3", "YES_3"]);
}

#[test]
fn check_goes_by_the_build_and_names_what_it_lacks() {
    let project = Project::with_needs(
        &[json!({"id": "R_1", "source_doc": "a.py"})],
        "//- /a.py\nclass AuthError(Exception): ...\nraise AuthError()\n//- /index.rst\n.. req:: AuthError\n   :id: R_2",
    );
    let findings = project.findings();
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0]["rule"], "uncovered-raise");
    assert_holds(text(&findings[0]["help"]), &["`R_2` in index.rst", "rebuild"]);
}
