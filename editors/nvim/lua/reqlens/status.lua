-- Keeps each server's latest `reqlens/status`. A status line calls in here at every redraw, so
-- nothing here asks the server or touches the disk.

local M = {}

-- By client. The keys are weak, so a status goes when its client does.
local latest = setmetatable({}, { __mode = "k" })

---@class reqlens.Status
---@field root string
---@field state "loaded"|"stale"|"broken"|"missing"
---@field message string
---@field indexing boolean
---@field quiet boolean
---@field covered integer
---@field total integer
---@field pending integer

---@param buffer? integer
---@return reqlens.Status?
function M.of_buffer(buffer)
  buffer = buffer or 0
  local client = vim.lsp.get_clients({ name = "reqlens", bufnr = buffer })[1]
  local status = client and latest[client]
  local file = status and status.files[vim.uri_from_bufnr(buffer)]
  if not file then
    return nil
  end
  for _, project in ipairs(status.projects) do
    if project.root == file.root then
      return vim.tbl_extend("force", project, file, { root = vim.uri_to_fname(project.root) })
    end
  end
end

---@param buffer? integer
---@return string
function M.line(buffer)
  -- lualine passes its component as the argument.
  local status = M.of_buffer(type(buffer) == "number" and buffer or 0)
  if not status or status.quiet then
    return ""
  end
  if status.indexing then
    return "reqlens indexing"
  end
  local line = status.total > 0 and ("reqlens %d/%d"):format(status.covered, status.total) or "reqlens"
  return status.state == "loaded" and line or ("%s (%s)"):format(line, status.state)
end

---@param client vim.lsp.Client
function M.projects(client)
  return latest[client] and latest[client].projects or {}
end

---@type lsp.Handler
function M.receive(_, status, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if not client then
    return
  end
  latest[client] = status
  vim.api.nvim_exec_autocmds("User", { pattern = "ReqlensStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

return M
