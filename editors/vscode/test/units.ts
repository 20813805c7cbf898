// The tests that need no editor. tests/editors/vscode has those that do.

import "./locate";
import "./refresher";
import "./rows";
import "./schema";
import "./summary";
