import { Administration } from "./administration.js";
import { Changes } from "./changes.js";
import { Chat } from "./chat.js";
import { Core } from "./core.js";
import { Graph } from "./graph.js";
import { Imports } from "./imports.js";
import { Records } from "./memories.js";
import { Packs } from "./packs.js";
import { Screen } from "./screen.js";
import { Search } from "./search.js";
import { Settings } from "./settings.js";
import { Status } from "./status.js";
import { Tasks } from "./tasks.js";
import { Timeline } from "./timeline.js";
import { Topics } from "./topics.js";
import { Vault } from "./vault.js";

export const NAVIGATION = [
  [
    { name: "chat", label: "Chat", icon: "message-circle", View: Chat },
    { name: "search", label: "Search", icon: "search", View: Search },
  ],
  [
    { name: "memories", label: "Memories", icon: "layers", View: Records },
    { name: "changes", label: "What changed", icon: "arrow-right-left", View: Changes },
    { name: "core", label: "Core memory", icon: "user-round", View: Core },
    { name: "topics", label: "Topics", icon: "book-open", View: Topics },
    { name: "timeline", label: "Timeline", icon: "clock", View: Timeline },
    { name: "graph", label: "Graph", icon: "waypoints", View: Graph },
    { name: "tasks", label: "Tasks", icon: "list-tree", View: Tasks },
    { name: "vault", label: "Vault", icon: "lock", View: Vault },
  ],
  [
    { name: "import", label: "Import", icon: "upload", View: Imports },
    { name: "packs", label: "Packs", icon: "package", View: Packs },
    { name: "screen", label: "Screen", icon: "monitor", View: Screen, needs: "can_watch" },
    { name: "status", label: "Status", icon: "activity", View: Status },
    { name: "settings", label: "Settings", icon: "settings", View: Settings },
    { name: "users", label: "Users and keys", icon: "key-round", View: Administration, needs: "admin" },
  ],
];
