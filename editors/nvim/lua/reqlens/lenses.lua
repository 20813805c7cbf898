-- Shows code lenses and runs them. Neovim 0.12 keeps lenses fresh itself; 0.11 has to be told.

local places = require("reqlens.places")

local M = {}

local is_automatic = vim.lsp.codelens.enable ~= nil

local function is_wanted()
  return vim.g.reqlens_lenses ~= false and vim.g.reqlens_lenses ~= 0
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  if not is_wanted() then
    return
  end
  if is_automatic then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  local function refresh()
    if not vim.lsp.buf_is_attached(buffer, client.id) then
      return true -- Deletes the autocommand.
    end
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "InsertLeave", "TextChanged" }, { buffer = buffer, callback = refresh })
  refresh()
end

---@type lsp.Handler
function M.refresh_handler(err, params, context)
  if is_automatic then
    return vim.lsp.handlers["workspace/codeLens/refresh"](err, params, context)
  end
  local client = vim.lsp.get_client_by_id(context.client_id)
  if client and is_wanted() then
    for buffer in pairs(client.attached_buffers) do
      vim.lsp.codelens.refresh({ bufnr = buffer })
    end
  end
  return vim.NIL
end

---@param command lsp.Command
function M.show_references(command, context)
  local encoding = assert(vim.lsp.get_client_by_id(context.client_id)).offset_encoding
  local locations = command.arguments[3]
  if #locations == 0 then
    vim.notify("reqlens: " .. command.title)
  elseif #locations == 1 then
    places.jump(locations[1], encoding)
  else
    places.list("reqlens: " .. command.title, vim.lsp.util.locations_to_items(locations, encoding))
  end
end

return M
