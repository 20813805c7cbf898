-- The subcommands of `:Reqlens`.

local places = require("reqlens.places")
local status = require("reqlens.status")

local M = {}

local QUICKFIX_TYPES = { error = "E", warning = "W", info = "I", hint = "N" }

local function say(message, level)
  vim.notify("reqlens: " .. message, level)
end

--- The running servers. If there are none, the user is told.
local function servers()
  local clients = vim.lsp.get_clients({ name = "reqlens" })
  if #clients == 0 then
    say("no server is running; open a file of the project, or see :checkhealth reqlens", vim.log.levels.WARN)
  end
  return clients
end

local function quickfix_item(gap, encoding)
  local item = vim.lsp.util.locations_to_items({ gap.location }, encoding)[1]
  item.text = ("%s [%s]"):format(gap.message, gap.rule)
  item.type = QUICKFIX_TYPES[gap.severity]
  return item
end

--- Adds an overview's gaps to `items`, and to `doubts` each reason why some may be lacking.
local function collect(overview, encoding, items, doubts)
  for _, project in ipairs(overview.projects) do
    if project.state == "broken" or project.state == "missing" then
      table.insert(doubts, project.message)
    elseif project.indexing then
      table.insert(doubts, "still indexing, so the list may be incomplete")
    end
    for _, gap in ipairs(project.gaps) do
      table.insert(items, quickfix_item(gap, encoding))
    end
  end
end

function M.gaps()
  local clients = servers()
  local items, doubts, waiting = {}, {}, #clients
  local function answered()
    waiting = waiting - 1
    if waiting > 0 then
      return
    end
    places.list("reqlens: gaps", items)
    if #doubts > 0 then
      say(table.concat(doubts, "\n"), vim.log.levels.WARN)
    elseif #items == 0 then
      say("no gaps")
    end
  end
  for _, client in ipairs(clients) do
    local is_sent = client:request("reqlens/overview", { requirements = false }, function(err, overview)
      if err then
        table.insert(doubts, err.message)
      else
        collect(overview, client.offset_encoding, items, doubts)
      end
      answered()
    end)
    if not is_sent then
      table.insert(doubts, "a server has stopped; see :Reqlens log")
      answered()
    end
  end
end

function M.status()
  for _, client in ipairs(servers()) do
    for _, project in ipairs(status.projects(client)) do
      say(("%s: %s"):format(vim.fn.fnamemodify(vim.uri_to_fname(project.root), ":~"), project.message))
    end
  end
end

function M.log()
  vim.cmd("tabnew + " .. vim.fn.fnameescape(vim.lsp.log.get_filename()))
end

--- Also starts a server that has crashed, or was not installed when the file was opened.
function M.restart()
  local old = vim.lsp.get_clients({ name = "reqlens" })
  local function have_left()
    return not vim.iter(old):any(function(client)
      return vim.lsp.get_client_by_id(client.id)
    end)
  end
  for _, force in ipairs({ false, true }) do
    for _, client in ipairs(old) do
      client:stop(force)
    end
    if vim.wait(2000, have_left, 10) then
      break
    end
  end
  vim.lsp.enable("reqlens")
  -- Early releases of 0.11 do not attach to the buffers that are already open.
  vim.cmd.doautoall("nvim.lsp.enable FileType")
end

return M
