//! What counts as a raise, a unit, plumbing and a tag in Python.

use serde_json::json;

use crate::fixture::{NO_NEEDS, Project, check};

#[test]
fn every_form_of_raise() {
    check(
        &["uncovered-raise"],
        r#"
//- /app/__init__.py
//- /app/errors.py
class AuthError(Exception): ...
class error(OSError): ...
class Builder: ...
//- /app/client.py
from . import errors
from app.errors import Builder, error, AuthError as Denied
import app.errors as e
def f(self, exc):
    raise errors.AuthError("x")
    #            ^^^^^^^^^ uncovered-raise
    raise e.AuthError from exc
    #       ^^^^^^^^^ uncovered-raise
    raise Denied.from_status(401)
    #     ^^^^^^ uncovered-raise
    raise (
        Denied()
    #   ^^^^^^ uncovered-raise
    )
    if exc: raise error("x")
    #             ^^^^^ uncovered-raise
    raise ValueError() if exc else Denied()
    #                              ^^^^^^ uncovered-raise
    raise Builder.make()
    raise self.error("a method")
    raise exc
    raise
    # raise Denied()
    "raise Denied()"
    f"{exc["raise Denied()"]:'>3} raise Denied()"
"#,
    );
}

#[test]
fn a_namesake_from_outside_is_external() {
    check(
        &["uncovered-raise"],
        "
//- /src/app/__init__.py
from .errors import HTTPError
//- /src/app/errors.py
class HTTPError(Exception): ...
class TimeoutError(Exception): ...
//- /src/app/outside.py
import urllib.error
from requests import HTTPError
raise HTTPError()
raise urllib.error.HTTPError()
raise TimeoutError()
//- /src/app/inside.py
from app import HTTPError
from .errors import *
raise HTTPError()
#     ^^^^^^^^^ uncovered-raise
raise TimeoutError()
#     ^^^^^^^^^^^^ uncovered-raise
",
    );
}

#[test]
fn plumbing_and_private_code_need_no_tag() {
    check(
        &["missing-spec-tag"],
        r#"
//- /a.py
class Store:
    def __init__(self, path):
        super().__init__()
        self.path = path or "."
    def __len__(self):
        return self.a + self.b
    @property
    def size(self):
        return self.a + self.b
    def name(self):
        return self._name
    def set_name(self, name):
        self._name = name
    @typing.overload
    def get(self, key: int): ...
    @abc.abstractmethod
    def flush(self): return 1 + 1
    def todo(self):
        """Later."""
        raise NotImplementedError
    async def close(self):
        await self.file.close()
    def _helper(self): return 1 + 1
    @retry(3)
    async def load(self):
    #         ^^^^ missing-spec-tag
        def inner(): return 1 + 1
        return inner()
    def total(self):
    #   ^^^^^ missing-spec-tag
        return sum(x for x in self.items)
class Pool:
    def __init__(self, size):
    #   ^^^^^^^^ missing-spec-tag
        for _ in range(size):
            self.grow()
class _Hidden:
    def run(self): return 1 + 1
if True:
    def guarded(): return 1 + 1
    #   ^^^^^^^ missing-spec-tag
"#,
    );
}

#[test]
fn a_tag_belongs_to_the_unit_that_it_documents() {
    let project = Project::with_needs(
        &[json!({"id": "R_1"})],
        r#"
//- /a.py
#!/usr/bin/env python
# @spec R_1

def after_file_tag(): return 1 + 1
# @spec R_1
# and more words
@decorated
def above(): return 1 + 1
def docstring():
    """Adds.

    @need-ids: R_1
    """
    return 1 + 1
def opening():
    # req-Id: R_1
    return 1 + 1
def trailing():  # @spec R_1
    return 1 + 1
def excluded():
    # @spec exclude glue for a library
    return 1 + 1
def in_a_string():
    return "@spec R_1" + "x"
def in_examples():
    """Use it so::

        # @spec R_1

    ```
    @spec R_1
    ```
    >>> x  # @spec R_1
    """
    return 1 + 1
# @spec R_1
class Tagged:
    @staticmethod
    def method(): return 1 + 1
    # @spec R_1
    def second(self): return 1 + 1
"#,
    );
    assert_eq!(
        project.subjects("missing-spec-tag"),
        ["after_file_tag", "in_a_string", "in_examples", "Tagged.method"]
    );
    project.write("reqlens.toml", "tags.inherit = true");
    assert_eq!(project.subjects("missing-spec-tag"), [""; 0]);
}

#[test]
fn a_half_typed_line_costs_no_other_its_finding() {
    let broken = [
        "x = call(1,",
        "x = [",
        "if x",
        "x.",
        "x = ",
        "def g(",
        "def",
        "class",
        "for a in",
        "x = 'open",
        "\"\"\"",
        "else:",
        "try:",
        "x = 1)",
        "lambda",
        "@",
        "x y z",
        "return not",
        "with open(",
        "f\"{",
        "import",
        "while x ==:",
    ];
    for line in broken {
        let project = Project::new(&format!(
            "{NO_NEEDS}//- /a.py
class Early(Exception): ...
class Client:
    def first(self):
        y = 1
        {line}
        raise Early()
    def second(self):
        \"\"\"Doc.\"\"\"
        y = 2
        raise Late()
class Late(Exception): ..."
        ));
        assert_eq!(project.subjects("uncovered-raise"), ["Early", "Late"], "{line}");
        assert_eq!(
            project.subjects("missing-spec-tag"),
            ["Client.first", "Client.second"],
            "{line}"
        );
    }
}

#[test]
fn valid_code_that_the_grammar_misreads() {
    let source = "class E(Exception): ...\nclass A:\n    def f[T=int](self):\n        x = (1 +\n  2)\n        try: pass\n        except A, B: raise E()\n    def g(self): return 1 + 1\n";
    for newline in ["\n", "\r\n", "\r"] {
        let project = Project::new(NO_NEEDS);
        project.write("a.py", source.replace('\n', newline));
        assert_eq!(project.subjects("missing-spec-tag"), ["A.f", "A.g"]);
        let raise = project
            .findings()
            .into_iter()
            .find(|finding| finding["rule"] == "uncovered-raise")
            .unwrap();
        assert_eq!((&raise["line"], &raise["column"]), (&json!(7), &json!(28)));
    }
}

#[test]
fn depth_neither_aborts_nor_passes() {
    let project = Project::new(NO_NEEDS);
    let nested: String = (0..520).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect();
    project.write("deep.py", format!("{nested}{}'s'\n", " ".repeat(520)));
    project.write("long.py", format!("def f():\n    return g({}1)\n", "1 + ".repeat(5000)));
    assert_eq!(project.subjects("unreadable-file"), ["deep.py"]);
    assert_eq!(project.subjects("missing-spec-tag"), ["f"]);
}

#[test]
fn encodings_give_the_same_place() {
    let source = "#\nclass E(Exception): ...\nx = 'é'; raise E()\n";
    let latin1 = |text: String| text.chars().map(|c| c as u8).collect::<Vec<u8>>();
    let files = [
        format!("\u{feff}{}", source.replace('\n', "\r\n")).into_bytes(),
        source.replace('é', "🎉").into_bytes(),
        latin1(source.into()),
        latin1(source.replace('#', "# -*- coding: latin-1 -*-")),
        format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for bytes in files {
        let project = Project::new(NO_NEEDS);
        project.write("a.py", bytes);
        let raise = project.findings().pop().unwrap();
        assert_eq!([&raise["line"], &raise["column"], &raise["end_column"]], [3, 16, 17]);
    }
}

#[test]
fn aliases_are_followed_and_namesakes_are_not() {
    check(
        &["uncovered-raise"],
        "
//- /shop/__init__.py
from .errors import StockError as OutOfStock
//- /shop/errors.py
class StockError(Exception): ...
Shortage = StockError
//- /shop/json.py
class JSONDecodeError(Exception): ...
//- /tests/fakes.py
class HTTPError(Exception): ...
//- /shop/fixtures/cart.py
# Order IDs are generated here; do not edit the prefix.
import json
from shop import OutOfStock, errors
from ..compat import HTTPError
raise OutOfStock()
#     ^^^^^^^^^^ uncovered-raise
raise errors.Shortage()
#            ^^^^^^^^ uncovered-raise
raise json.JSONDecodeError()
raise HTTPError()
",
    );
}
