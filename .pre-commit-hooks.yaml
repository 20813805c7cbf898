# Both hooks check the whole project: editing a requirement or deleting a file can open a gap in a
# file that the commit does not touch.
- id: reqlens
  name: reqlens
  description: Find code that no requirement accounts for. Builds reqlens on first use.
  entry: reqlens check
  # pre-commit's `rust` would ignore Cargo.lock; the wheel's build honours it.
  language: python
  pass_filenames: false
  always_run: true

- id: reqlens-system
  name: reqlens
  description: Find code that no requirement accounts for, with the reqlens that is on PATH.
  entry: reqlens check
  language: system
  pass_filenames: false
  always_run: true
