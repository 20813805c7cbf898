//! Every test here drives the real binary, on a project in a temporary folder.

mod additions;
mod api;
mod audit;
mod catalogue;
mod cli;
mod client;
mod docs;
mod documents;
mod drafts;
mod editing;
mod fixture;
mod languages;
mod manifest;
mod markdown;
mod matrix;
mod navigation;
mod openspec;
mod python;
mod rules;
mod scan;
mod surface;
mod watching;
