// What a model may do: the operations of one role, as tools. The MCP server and the built-in agent both come this way,
// so each call meets the same policy, guards and audit log.
#pragma once
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/rpc/tools.h"
#include "operations/parameter.h"

namespace landfall::operations::tools {
inline constexpr std::string_view kEveryTool = "all";
inline constexpr std::string_view kReader = "reader";  // the tools that change nothing
inline constexpr std::string_view kCoordinator = "coordinator";
inline constexpr std::string_view kSchemaTranslator = "schema-translator";
inline constexpr std::string_view kDataMigrator = "data-migrator";
inline constexpr std::string_view kPlsqlConverter = "plsql-converter";
inline constexpr std::string_view kAppSqlRewriter = "appsql-rewriter";
inline constexpr std::string_view kValidator = "validator";

std::span<const std::string_view> role_names();

struct ToolboxSettings {
  std::string role = std::string(kEveryTool);
  std::string actor;  // for the audit log, such as "ann (through claude-sonnet-5)"
  // The operator's own flags: --source, --target, --workspace, --config, --app and the like. Each goes to every
  // operation that has such a parameter, and no tool's argument can replace or add to them.
  Arguments fixed;
};

// Fails for an unknown role. Opens nothing yet. Each call takes and frees the workspace's lock as a command does, so
// the process must not hold that lock itself. A tool outside the role is denied, and the attempt is audited.
[[nodiscard]] Result<std::unique_ptr<rpc::Tools>> open_toolbox(ToolboxSettings settings);
}  // namespace landfall::operations::tools
