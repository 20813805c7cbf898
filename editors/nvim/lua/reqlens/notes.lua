-- Shows the server's messages. One that overflows the command line would stop at "Press ENTER" and
-- hold back the stub that it speaks of, so it goes in a window that takes no focus.

local M = {}

local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN, vim.log.levels.INFO, vim.log.levels.INFO }
local SHOWN_MS = 12000
local MAX_WIDTH = 72

local latest

local function close(window)
  if window then
    pcall(vim.api.nvim_win_close, window, true) -- The user may have closed it.
  end
end

--- A plugin that replaces `vim.notify` has its own place for messages.
local function notify_echoes()
  local source = type(vim.notify) == "function" and debug.getinfo(vim.notify, "S").source or ""
  return source:find("vim/_editor") ~= nil or source:find("vim/_core/") ~= nil
end

local function float(message)
  close(latest)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(message, "\n"))
  vim.bo[buffer].bufhidden = "wipe"
  local window = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "NE",
    row = 0,
    col = vim.o.columns,
    width = math.max(1, math.min(MAX_WIDTH, vim.o.columns - 2)),
    height = 1,
    style = "minimal",
    border = "rounded",
    focusable = false,
    noautocmd = true,
  })
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  latest = window
  vim.defer_fn(function()
    close(window)
  end, SHOWN_MS)
end

---@type lsp.Handler
function M.show_message(_, params)
  local message = params.message
  local fits = not message:find("\n") and vim.fn.strdisplaywidth(message) <= vim.v.echospace
  if fits or not notify_echoes() then
    vim.notify(message, LEVELS[params.type])
  else
    vim.lsp.log.warn(message)
    float(message)
  end
end

return M
