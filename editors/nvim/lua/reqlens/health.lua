-- `:checkhealth reqlens`

local M = {}

local health = vim.health

local function check_binary(cmd)
  if type(cmd) ~= "table" then
    return health.info("`cmd` is a function, so the binary was not checked")
  end
  local path = vim.fn.exepath(cmd[1])
  if path == "" then
    return health.error(("`%s` is not an executable, nor on PATH"):format(cmd[1]), {
      "Install it: in a clone of reqlens, run `cargo install --locked --path .` or `pip install .`",
      "Or name it: vim.lsp.config('reqlens', { cmd = { '/path/to/reqlens', 'serve' } })",
    })
  end
  local started, process = pcall(vim.system, { path, "--version" }, { text = true })
  local result = started and process:wait(5000) or { stderr = tostring(process) }
  if result.code ~= 0 then
    return health.error(("`%s --version` failed: %s"):format(path, vim.trim(result.stderr or "")))
  end
  health.ok(("%s at %s"):format(vim.trim(result.stdout), path))
end

local function check_enabled()
  if not vim.lsp.is_enabled then
    return -- Before 0.11.2 there is no way to ask.
  end
  if vim.lsp.is_enabled("reqlens") then
    health.ok("enabled")
  else
    health.warn("not enabled", "Add vim.lsp.enable('reqlens') to your init.lua")
  end
end

local function check_projects()
  local clients = vim.lsp.get_clients({ name = "reqlens" })
  if #clients == 0 then
    health.info("no server is running; one starts when you open a source file or a document")
  end
  for _, client in ipairs(clients) do
    for _, project in ipairs(require("reqlens.status").projects(client)) do
      local reports = { loaded = health.ok, stale = health.warn }
      local report = project.quiet and health.info or reports[project.state] or health.error
      report(("%s: %s"):format(vim.uri_to_fname(project.root), project.message))
    end
  end
end

function M.check()
  health.start("Set-up")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("reqlens needs Neovim 0.11 or later")
  end
  check_binary(vim.lsp.config.reqlens.cmd)
  check_enabled()
  health.start("Projects")
  check_projects()
end

return M
