-- Takes the user to one place, or lists several in the quickfix window.

local M = {}

local USUAL_STUB_LINES = 12

---@param location lsp.Location
---@param encoding string
---@return boolean
function M.jump(location, encoding)
  local buffer = vim.uri_to_bufnr(location.uri)
  -- Without 'hidden', a window cannot leave unsaved work.
  if vim.bo.modified and not vim.o.hidden and #vim.fn.win_findbuf(buffer) == 0 then
    vim.cmd.split()
  end
  local shown = vim.lsp.util.show_document(location, encoding, { reuse_win = true, focus = true })
  if shown then
    vim.cmd("normal! zz")
  end
  return shown
end

---@type lsp.Handler
function M.show_document(err, params, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if not client or params.external then
    return vim.lsp.handlers["window/showDocument"](err, params, context)
  end
  local shown = M.jump({ uri = params.uri, range = params.selection }, client.offset_encoding)
  -- The cursor is on the prompt that ends the stub. Centred in a low window, it would hide the head.
  if shown and vim.api.nvim_win_get_height(0) < 2 * USUAL_STUB_LINES then
    vim.cmd("normal! zb")
  end
  return { success = shown }
end

--- Repeating a command replaces its list, so that it does not push the user's others off the stack.
function M.list(title, items)
  local is_repeat = vim.fn.getqflist({ title = 0 }).title == title
  if #items > 0 or is_repeat then
    vim.fn.setqflist({}, is_repeat and "r" or " ", { title = title, items = items })
    vim.cmd(#items > 0 and "botright copen" or "cclose")
  end
end

return M
