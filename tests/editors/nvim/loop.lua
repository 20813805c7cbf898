-- The editing loop in a real Neovim: see a finding, hover, draft, rebuild.
--
--   REQLENS=target/debug/reqlens nvim --clean --headless -n -l tests/editors/nvim/loop.lua

local t = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "harness.lua"))

local PICKUP, FEES = "src/lockers/pickup.py", "src/lockers/fees.py"
local PAGE, NEEDS = "docs/pickup.rst", "docs/_build/needs/needs.json"
local PICKUP_FINDINGS = { "20 uncovered-raise" }
local FEES_FINDINGS = { "1 uncited-file", "7 missing-spec-tag" }

--- The demo's needs.json as a build with one more need would write it. It names no page unless told,
--- since in the editor a page that lacks the need wins over the build.
local function built_with(need)
  local built = vim.json.decode(t.read(NEEDS))
  built.versions[built.current_version].needs[need.id] =
    vim.tbl_extend("keep", need, { type = "comp_req", title = "Drafted" })
  return vim.json.encode(built)
end

local EXPIRY = { id = "CREQ_pickup_03", source_doc = PICKUP, content = "It shall signal ``CodeExpiredError``." }

t.scenario("opening a file shows its findings", function()
  local pickup = t.open(PICKUP)
  t.findings(pickup, PICKUP_FINDINGS)
  local found = vim.diagnostic.get(pickup)[1]
  local underlined = vim.api.nvim_buf_get_text(pickup, found.lnum, found.col, found.end_lnum, found.end_col, {})
  assert(vim.deep_equal(underlined, { "CodeExpiredError" }), vim.inspect(underlined))
  assert(found.source == "reqlens" and found.severity == vim.diagnostic.severity.WARN, vim.inspect(found))
  t.findings(t.open(FEES), FEES_FINDINGS)
  t.findings(t.open("tests/test_pickup.py"), { "6 unknown-requirement" })
end)

t.scenario("findings follow typing, also through a syntax error", function()
  local pickup = t.open(PICKUP)
  t.findings(pickup, PICKUP_FINDINGS)
  t.go_to("CREQ_pickup_01")
  t.keys("A9<Esc>")
  t.findings(pickup, { "15 unknown-requirement", "20 uncovered-raise" })
  t.keys("x")
  t.findings(pickup, PICKUP_FINDINGS)

  t.go_to("if code not in")
  t.keys("Oif code == '🎉': raise CodeExpiredError(<Esc>")
  t.findings(pickup, { "17 uncovered-raise", "21 uncovered-raise" })
  t.go_to("raise CodeExpiredError")
  t.keys("wcwUnknownCodeError<Esc>")
  t.findings(pickup, { "21 uncovered-raise" })
end)

t.scenario("a class in another file, open or on disk, updates a raise", function()
  local fees = t.open(FEES)
  t.go_to("ValueError")
  t.keys("cwFeeError<Esc>")
  t.findings(fees, FEES_FINDINGS)
  local with_raise = { "1 uncited-file", "7 missing-spec-tag", "9 uncovered-raise" }

  t.open("src/lockers/errors.py")
  t.keys("ggOclass FeeError(Exception): ...<Esc>")
  t.findings(fees, with_raise)
  t.keys("dd")
  t.findings(fees, FEES_FINDINGS)

  t.write("src/lockers/billing.py", "class FeeError(Exception): ...\n")
  t.findings(fees, with_raise)
  t.remove("src/lockers/billing.py")
  t.findings(fees, FEES_FINDINGS)
end)

t.scenario("hover shows the requirements behind a file, a tag and a raise", function()
  t.findings(t.open(PICKUP), PICKUP_FINDINGS)
  t.holds(t.hover("Hands a parcel"), "CREQ_pickup_01", "CREQ_pickup_02")
  t.holds(t.hover("pick_up"), "CREQ_pickup_01")
  t.holds(
    t.hover("CREQ_pickup_01"),
    "A valid code opens its compartment",
    "approved",
    "shall open the compartment",
    "FEAT_pickup",
    PAGE
  )
  t.holds(t.hover("UnknownCodeError(code)"), "CREQ_pickup_02", "Unknown codes are refused")
  t.findings(t.open(FEES), FEES_FINDINGS)
  t.holds(t.hover("ValueError"), "external")
end)

t.scenario("a drafted stub is shown, pends, and clears with the next build", function()
  local before = t.read(PAGE)
  local pickup = t.open(PICKUP)
  t.findings(pickup, PICKUP_FINDINGS)
  t.fix("CodeExpiredError(code)", "Draft a requirement")
  local page = t.on_screen(PAGE)
  t.holds(t.text(page), before, ":id: CREQ_pickup_03", ":source_doc: " .. PICKUP, "``CodeExpiredError``")
  assert(vim.fn.line(".") > #vim.split(before, "\n"), "the cursor is not in the stub")
  assert(t.read(PAGE) == before, "the page was written before the user saved it")
  t.findings(pickup, { "20 pending-need" })

  vim.cmd("silent write")
  t.write(NEEDS, built_with(EXPIRY))
  t.findings(pickup, {})
end)

t.scenario("the draft for an untagged function also tags it", function()
  local fees = t.open(FEES)
  t.findings(fees, FEES_FINDINGS)
  t.fix("storage_fee", "Draft a requirement")
  t.holds(t.text(t.on_screen(PAGE)), ":id: CREQ_fees_01", ":source_doc: " .. FEES)
  t.holds(t.text(fees), "# @spec CREQ_fees_01\ndef storage_fee")
  t.findings(fees, { "1 pending-need", "7 pending-need" })

  vim.cmd("silent wall")
  t.write(NEEDS, built_with({ id = "CREQ_fees_01", source_doc = FEES }))
  t.findings(fees, {})
end)

t.scenario("with no page, the first draft creates one and the second keeps it", function()
  local created = "docs/requirements.rst"
  t.remove(PAGE)
  t.write(NEEDS, (t.read(NEEDS):gsub('"docname"', '"origin"')))
  local fees = t.open(FEES)
  t.findings(fees, FEES_FINDINGS)
  t.fix("Charges for", "Draft a requirement")
  local page = t.on_screen(created)
  local first = t.text(page)
  t.holds(first, ":id: CREQ_fees_01", ":source_doc: " .. FEES)
  t.findings(fees, { "1 pending-need", "7 missing-spec-tag" })
  vim.cmd("silent write")

  local pickup = t.open(PICKUP)
  t.findings(pickup, PICKUP_FINDINGS)
  t.fix("CodeExpiredError(code)", "Draft a requirement")
  t.on_screen(created)
  t.findings(pickup, { "20 pending-need" })
  vim.cmd("silent write")
  t.holds(t.read(created), vim.trim(first), ":id: CREQ_pickup_03")

  t.write(NEEDS, built_with({ id = "CREQ_fees_01", source_doc = FEES, docname = "requirements" }))
  t.findings(fees, { "7 missing-spec-tag" })
end)

t.scenario("needs.json is followed through a rename and a clean build", function()
  local original, rebuilt = t.read(NEEDS), built_with(EXPIRY)
  local pickup = t.open(PICKUP)
  t.findings(pickup, PICKUP_FINDINGS)
  t.write(NEEDS .. ".new", rebuilt)
  assert(vim.uv.fs_rename(t.path(NEEDS .. ".new"), t.path(NEEDS)))
  t.findings(pickup, {})
  t.remove("docs/_build")
  t.write(NEEDS, original)
  t.findings(pickup, PICKUP_FINDINGS)
end)

t.scenario("a needs.json that first appears after start-up is found", function()
  local rebuilt = built_with(EXPIRY)
  t.remove("docs/_build")
  local pickup = t.open(PICKUP)
  t.findings(pickup, PICKUP_FINDINGS)
  t.write(NEEDS, rebuilt)
  t.findings(pickup, {})
end)

t.finish()
