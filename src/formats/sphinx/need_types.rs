//! What a need's type says of it, going by the words of the type's name or title.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::model::Nature;

const TEST_WORDS: &str = "test tests tc testcase testrun testsuite testfile unittest";
const OTHER_TYPES: &str = "person people team release milestone sprint role author employee organisation \
    organization meeting document";

/// `tc`, `unit_test` and `Test Case` are test cases, and `test_req` is not.
pub fn nature_of(name: &str) -> Nature {
    let name = name.to_ascii_lowercase();
    let is_test = |word: &str| TEST_WORDS.split(' ').any(|known| known == word);
    if name.split(['_', '-', ' ']).any(is_test) && !name.contains("req") {
        Nature::TestCase
    } else if OTHER_TYPES.split(' ').any(|known| known == name.strip_suffix('s').unwrap_or(&name)) {
        Nature::Other
    } else {
        Nature::Requirement
    }
}

/// The fields of Sphinx-Needs itself, as against a project's own.
pub fn is_core_field(name: &str) -> bool {
    const CORE: &str = "id type type_name type_prefix type_color type_style title full_title content description \
        status docname doctype lineno lineno_content source_doc arch collapse hide delete layout style signature \
        constraints constraints_error constraints_passed constraints_results content_id external_css external_url \
        has_dead_links has_forbidden_dead_links id_complete id_parent is_external is_import is_modified is_need \
        is_part jinja_content modifications parent_need parent_needs parts post_content pre_content section_name \
        sections target_id title_from_content remote-url";
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CORE.split(' ').collect());
    NAMES.contains(name)
}
