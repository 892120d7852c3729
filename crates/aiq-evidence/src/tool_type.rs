//! The types of tool call that the providers' agents report. A `command` agent may report any other.

pub const COMMAND: &str = "command";
pub const FILE_CHANGE: &str = "file_change";
pub const FILE_READ: &str = "file_read";
pub const WEB_SEARCH: &str = "web_search";
pub const MCP: &str = "mcp";
pub const DELEGATION: &str = "delegation";
pub const PLAN: &str = "plan";

pub const ALL: [&str; 7] = [COMMAND, FILE_CHANGE, FILE_READ, WEB_SEARCH, MCP, DELEGATION, PLAN];
