// The four guards. Each runs after policy and ahead of the handler, fails closed, and says why.
#pragma once
#include "compiler/guard/guard.h"
#include "operations/migration.h"

namespace landfall::operations::tools {
inline constexpr Parameter kSql{.name = "sql", .placeholder = "SQL", .summary = "The SQL", .required = true};
inline constexpr Parameter kArtifactPath{
    .name = "path", .placeholder = "PATH", .summary = "Relative to the artifacts folder", .required = true};
inline constexpr Parameter kContent{.name = "content",
                                    .type = ValueType::kDocument,
                                    .placeholder = "TEXT",
                                    .summary = "The file's text",
                                    .required = true};
inline constexpr std::string_view kArtifactsFolder = "artifacts";

// Gives an operation that has no guard the one that its name, action and parameters call for, if any.
void add_guard(Operation& operation);

// A denial as that of the guard named; any other error stays as it is.
struct DeniedBy {
  std::string_view guard;
  Error operator()(Error error) const;
};
inline constexpr DeniedBy kSourceGuard{"source"};
inline constexpr DeniedBy kTargetGuard{"target"};
inline constexpr DeniedBy kArtifactGuard{"artifact"};

// Handlers get their statements from these, so none can run text that has not passed.
[[nodiscard]] Result<catalog::CheckedStatement> admit_source_query(const Call& call);
[[nodiscard]] Result<catalog::CheckedStatement> admit_target_query(const Call& call);
[[nodiscard]] Result<guard::CheckedDdl> admit_ddl(const Migration& migration, const rows::Blueprint& blueprint,
                                                  std::string_view sql);
}  // namespace landfall::operations::tools
