//! The ways by which a raised name leads to the project's own class.

use crate::fixture::check;

#[test]
fn tsconfig_says_which_imports_are_the_projects() {
    check(
        &["uncovered-raise"],
        r#"
//- /config/base.json
{"extends": "../tsconfig", "compilerOptions": {"baseUrl": "../src"}}
//- /tsconfig.json
{
  // The "base" is shared.
  "extends": ["@tsconfig/node", "./config/base"],
  "compilerOptions": {"paths": {"@core/*": ["gone/*", "lib/*"], /* exact */ "faults": ["errors.ts"],},},
}
//- /web/jsconfig.json
{"compilerOptions": {"paths": {"@web": ["./parts"]}}}
//- /web/parts/index.js
export class WebError extends Error {}
//- /src/errors.ts
export class AuthError extends Error {}
//- /src/lib/db.error.ts
export class DbError extends Error {}
//- /src/a.ts
import { AuthError } from "errors";
import { AuthError as Exact } from "faults";
import { DbError } from "@core/db.error.js";
import { WebError } from "@web";
import { AuthError as Unmapped } from "@app/errors";
import { DbError as Outside } from "pg";
throw new AuthError();
//        ^^^^^^^^^ uncovered-raise
throw new Exact();
//        ^^^^^ uncovered-raise
throw new DbError();
//        ^^^^^^^ uncovered-raise
throw new WebError();
//        ^^^^^^^^ uncovered-raise
throw new Unmapped();
throw new Outside();
"#,
    );
}

#[test]
fn a_class_is_found_under_a_name_from_another_file() {
    check(
        &["uncovered-raise"],
        r#"
//- /DefErr.ts
export default class DefErr extends Error {}
//- /late-error.js
module.exports = class LateError extends Error {}
//- /index.ts
export { default as Passed } from "./DefErr";
//- /a.ts
import Renamed from "./DefErr";
import Outside from "lib/DefErr";
import { Passed } from ".";
const Late = require("./late-error.js");
throw new Renamed();
//        ^^^^^^^ uncovered-raise
throw new Passed();
//        ^^^^^^ uncovered-raise
throw new Late();
//        ^^^^ uncovered-raise
throw new Outside();
//- /errors.hpp
struct Full {};
struct range_error {};
using Alias = Full;
using Second = Alias;
typedef ::Full Old;
using Standard = std::range_error;
//- /a.cpp
void f() {
  throw Alias();
  //    ^^^^^ uncovered-raise
  throw Second();
  //    ^^^^^^ uncovered-raise
  throw Old();
  //    ^^^ uncovered-raise
  throw Standard("");
}
"#,
    );
}

#[test]
fn importing_the_variants_of_an_enum_does_not_hide_it() {
    check(
        &["uncovered-raise"],
        r#"
//- /reqlens.toml
error_values = true
//- /lib.rs
pub enum StoreError { Full }
use StoreError::*;
fn f() {
    g().map_err(StoreError::from)?;
    //          ^^^^^^^^^^ uncovered-raise
    ensure!(fits(x, ','), StoreError::Full);
    //                    ^^^^^^^^^^ uncovered-raise
}
"#,
    );
}
