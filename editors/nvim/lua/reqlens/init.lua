-- The public interface, described in doc/reqlens.txt. The other modules are private.

local status = require("reqlens.status")

return {
  gaps = require("reqlens.commands").gaps,
  status = status.of_buffer,
  statusline = status.line,
}
