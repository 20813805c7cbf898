if vim.g.loaded_reqlens or vim.fn.has("nvim-0.11") == 0 then
  return
end
vim.g.loaded_reqlens = true

local SUBCOMMANDS = { "gaps", "log", "restart", "status" }

vim.api.nvim_create_user_command("Reqlens", function(command)
  local name = command.args == "" and "status" or command.args
  if not vim.list_contains(SUBCOMMANDS, name) then
    local message = ("reqlens: there is no command `%s`; try %s"):format(name, table.concat(SUBCOMMANDS, ", "))
    return vim.notify(message, vim.log.levels.ERROR)
  end
  require("reqlens.commands")[name]()
end, {
  nargs = "?",
  desc = "List the gaps, show the state or the log, or restart the server",
  complete = function(typed)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, SUBCOMMANDS)
  end,
})

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("reqlens", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "reqlens" then
      require("reqlens.lenses").attach(client, event.buf)
    end
  end,
})
