//! Each kind of file that users write reads the same however it is saved.

use crate::fixture::{Project, assert_holds};

const PROJECT: &str = r#"
//- /reqlens.toml
exclude = ["alt/größe.py"]
[surface]
layers = [
  { name = "wire", kind = "grpc-service", paths = ["a.proto"] },
  { name = "client", kind = "grpc-client", paths = ["tür.py"], receiver = "stub" },
  { name = "rest", kind = "openapi", paths = ["api.yaml", "api.json"] },
  { name = "ui", kind = "http-calls", paths = ["ui.js"] },
]
allow = [{ layer = "rest", key = "GET /fermé", reason = "Déjà vu." }]
//- /needs.json
{"needs": {
  "R_1": {"title": "Tür", "content": "Signals TürError.", "source_doc": "tür.py"},
  "R_2": {"source_doc": "déplacé.py"}
}}
//- /docs/index.rst
.. req:: Tür
   :id: R_1
   :source_doc: tür.py

   Signals TürError.
//- /specs/doors/spec.md
# Doors
- **FR-001**: Türen öffnen.
- **FR-001**: Twice.
//- /openspec/specs/keys/spec.md
## Requirements
### Requirement: Schlüssel
It SHALL turn.
#### Scenario: One
- **WHEN** turned
//- /sdk-compliance.yaml
sdk: python
api_coverage: full
features:
  door.open: {status: implemented, note: "Café", symbols: [öffne, gone]}
//- /.gitignore
ignoré.py
//- /.sdk-parse-ignore
privé.py
//- /.opsx-ignore
privé.py
//- /results.xml
<testsuite name="é">
<testcase classname="test_door" name="test_öffne"><failure/></testcase>
</testsuite>
//- /a.proto
service A { // Clé
  rpc Open(B) returns (B);
  rpc Shut(B) returns (B);
}
//- /api.yaml
paths:
  /fermé: {get: {}}
//- /api.json
{"paths":
  {"/clé": {"get": {}}}}
//- /ui.js
fetch("/clé");
fetch("/nulle-part");
//- /tür.py
class TürError(Exception): ...
def öffne(stub):
    """@spec openspec/specs/keys/spec.md#requirement-schlüssel"""
    stub.Open()
    raise TürError()
//- /test_door.py
# @spec R_1
def test_öffne(): ...
//- /privé.py
def hidden(a): return a + 1
//- /ignoré.py
raise OSError
//- /alt/größe.py
raise OSError
"#;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

fn results(project: &Project) -> String {
    let commands = [
        &["check", "--format", "json"][..],
        &["matrix", "--format", "json", "--junit", "results.xml"],
        &["surface", "--format", "json"],
    ];
    let outputs = commands.map(|arguments| project.run(arguments));
    outputs
        .iter()
        .map(|output| format!("{} {}{}", output.code, output.stdout, output.stderr))
        .collect()
}

#[test]
fn line_ends_marks_encodings_and_blank_lines_change_nothing() {
    let clean = results(&Project::new(PROJECT));
    assert_holds(
        &clean,
        &[
            "déplacé.py",
            "duplicate-id",
            "stale-symbol",
            "\"failed\"",
            "Déjà vu.",
            "`GET /nulle-part` has no route",
            "Shut",
        ],
    );
    assert!(
        !["ignoré", "größe", "hidden", "unknown-requirement"]
            .iter()
            .any(|part| clean.contains(part)),
        "{clean}"
    );
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&str, Save); 6] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16 from PowerShell", |text| utf16(text, u16::to_le_bytes)),
        ("big-endian UTF-16", |text| utf16(text, u16::to_be_bytes)),
        ("Latin-1", |text| text.chars().map(|c| c as u8).collect()),
        ("blank lines", |text| format!("\n \n{text}\n\t\n\n").into()),
    ];
    for (way, save) in ways {
        let project = Project::new(PROJECT);
        for path in PROJECT.lines().filter_map(|line| line.strip_prefix("//- /")) {
            project.write(path, save(&project.read(path)));
        }
        // Lines above move the rest.
        let placeless = |all: &str| {
            all.lines()
                .filter(|line| {
                    !["line\"", "column\"", ".md:", ".yaml:"].iter().any(|it| line.contains(it))
                })
                .collect::<String>()
        };
        let (found, expected) = (results(&project), clean.clone());
        if way == "blank lines" {
            assert_eq!(placeless(&found), placeless(&expected), "{way}");
        } else {
            assert_eq!(found, expected, "{way}");
        }
    }
}
