-- Runs scenarios in a headless Neovim against the binary that $REQLENS names.
-- Each scenario gets a fresh copy of fixtures/demo and a server of its own.

local M = {}

local TIMEOUT_MS = 20000

local repository = vim.fs.normalize(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2)) .. "/../../../..")
local binary = vim.fn.exepath(vim.env.REQLENS or "")
assert(binary ~= "", "set REQLENS to the path of the reqlens binary")
binary = vim.fs.abspath(binary)

local passed, failed = 0, 0
local root, client
-- By buffer: the document version that the server last published diagnostics for.
local published = {}

local function say(line)
  io.stdout:write(line, "\n")
end

--- Waits for `probe()` to equal `expected`.
function M.eventually(what, expected, probe)
  local actual
  local met = vim.wait(TIMEOUT_MS, function()
    actual = probe()
    return vim.deep_equal(actual, expected)
  end, 5)
  if not met then
    error(("%s: expected %s, got %s"):format(what, vim.inspect(expected), vim.inspect(actual)), 0)
  end
end

function M.holds(text, ...)
  for _, part in ipairs({ ... }) do
    assert(text:find(part, 1, true), ("%q is not in:\n%s"):format(part, text))
  end
end

function M.path(relative)
  return vim.fs.joinpath(root, relative)
end

function M.read(relative)
  local file = assert(io.open(M.path(relative), "rb"))
  local content = file:read("*a")
  file:close()
  return content
end

--- Writes in place, behind the editor's back.
function M.write(relative, content)
  vim.fn.mkdir(vim.fs.dirname(M.path(relative)), "p")
  local file = assert(io.open(M.path(relative), "wb"))
  assert(file:write(content))
  assert(file:close())
end

function M.remove(relative)
  vim.fs.rm(M.path(relative), { recursive = true })
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function attach(buffer)
  local id = vim.lsp.start({
    name = "reqlens",
    cmd = { binary, "serve" },
    root_dir = root,
    handlers = {
      ["textDocument/publishDiagnostics"] = function(err, params, context)
        published[vim.uri_to_bufnr(params.uri)] = params.version
        return vim.lsp.diagnostic.on_publish_diagnostics(err, params, context)
      end,
    },
  }, { bufnr = buffer })
  client = assert(vim.lsp.get_client_by_id(id), "the server did not start")
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = { "python", "rst" },
  callback = function(event)
    attach(event.buf)
  end,
})

function M.open(relative)
  vim.cmd.edit(vim.fn.fnameescape(M.path(relative)))
  M.eventually("server started", true, function()
    return client and client.initialized
  end)
  return vim.api.nvim_get_current_buf()
end

function M.keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "ntx", false)
end

function M.go_to(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search("\\V\\C" .. text, "cW") > 0, text .. " is not in the buffer")
end

--- Waits until the buffer's latest text shows these findings, each as "line rule".
function M.findings(buffer, expected)
  M.eventually("findings in " .. vim.fn.bufname(buffer), expected, function()
    if published[buffer] ~= vim.lsp.util.buf_versions[buffer] then
      return "none for the latest text"
    end
    local diagnostics = vim.diagnostic.get(buffer)
    table.sort(diagnostics, function(a, b)
      return a.lnum < b.lnum or (a.lnum == b.lnum and a.code < b.code)
    end)
    return vim.tbl_map(function(diagnostic)
      return ("%d %s"):format(diagnostic.lnum + 1, diagnostic.code)
    end, diagnostics)
  end)
end

--- The text of the window that hovering over `text` opens.
function M.hover(text)
  M.go_to(text)
  vim.b.lsp_floating_preview = nil
  vim.lsp.buf.hover()
  M.eventually("hover window for " .. text, true, function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local window = vim.b.lsp_floating_preview
  local shown = M.text(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return shown
end

--- Opens the code action menu at `text`, and picks the entry that starts with `title`.
function M.fix(text, title)
  M.go_to(text)
  local menu, choose
  vim.ui.select = function(items, _, on_choice)
    menu, choose = items, on_choice
  end
  vim.lsp.buf.code_action()
  M.eventually("code action menu at " .. text, true, function()
    return menu ~= nil
  end)
  local titles = {}
  for index, item in ipairs(menu) do
    if vim.startswith(item.action.title, title) then
      return choose(item, index)
    end
    titles[index] = item.action.title
  end
  error(("%q is not among %s"):format(title, vim.inspect(titles)), 0)
end

--- Waits for a file to be in the current window, and returns its buffer.
function M.on_screen(relative)
  M.eventually("file on screen", M.path(relative), function()
    return vim.api.nvim_buf_get_name(0)
  end)
  return vim.api.nvim_get_current_buf()
end

local function set_up()
  root = vim.fn.tempname()
  vim.fn.mkdir(root, "p")
  root = assert(vim.uv.fs_realpath(root))
  local demo = vim.fs.joinpath(repository, "fixtures/demo")
  for name, kind in vim.fs.dir(demo, { depth = math.huge }) do
    if kind == "file" then
      vim.fn.mkdir(vim.fs.dirname(M.path(name)), "p")
      assert(vim.uv.fs_copyfile(vim.fs.joinpath(demo, name), M.path(name)))
    end
  end
end

local function tear_down()
  vim.cmd("silent %bwipeout!")
  local stopping = client
  client, published = nil, {}
  if stopping then
    stopping:stop()
    M.eventually("server left", true, function()
      return vim.lsp.get_client_by_id(stopping.id) == nil
    end)
  end
end

function M.scenario(name, body)
  set_up()
  local ran, fault = xpcall(body, debug.traceback)
  local left, late_fault = pcall(tear_down)
  if ran and left then
    passed = passed + 1
    say("ok    " .. name)
  else
    failed = failed + 1
    say(("FAIL  %s\n%s"):format(name, fault or late_fault))
  end
end

function M.finish()
  say(("nvim: %d passed, %d failed"):format(passed, failed))
  vim.cmd.cquit({ count = failed == 0 and 0 or 1, bang = true })
end

vim.o.report = 9999
vim.o.showmode = false
vim.opt.shortmess:append("FW")

return M
