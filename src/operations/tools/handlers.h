// The tools' handlers, and the parameters that they share. table.cpp makes operations of them.
#pragma once
#include "operations/operation.h"

namespace landfall::operations::tools {
inline constexpr Parameter kOneTable{
    .name = "table", .placeholder = "TABLE", .summary = "As the source names it", .required = true};
inline constexpr Parameter kAnyTable{"table", ValueType::kText, "TABLE", "As the source names it; leave out for all"};
inline constexpr Parameter kObject{
    .name = "name", .placeholder = "NAME", .summary = "As the source names it", .required = true};
inline constexpr Parameter kAnyObject{"name", ValueType::kText, "NAME", "Show this object's converted SQL"};
inline constexpr Parameter kTryOut{"check", ValueType::kFlag, "", "Also install it in a sandbox"};

// definitions.cpp
Result<Outcome> describe_source(const Call& call);
Result<Outcome> get_ddl(const Call& call);
Result<Outcome> get_code(const Call& call);

// conversions.cpp
Result<Outcome> convert_source(const Call& call);
Result<Outcome> scan_app_sql(const Call& call);

// table_rows.cpp
Result<Outcome> sample_rows(const Call& call);
Result<Outcome> count_source_rows(const Call& call);
Result<Outcome> digest_source_rows(const Call& call);
Result<Outcome> count_target_rows(const Call& call);
Result<Outcome> digest_target_rows(const Call& call);

// queries.cpp, staging.cpp and artifacts.cpp
Result<Outcome> query_source(const Call& call);
Result<Outcome> query_target(const Call& call);
Result<Outcome> apply_ddl(const Call& call);
Result<Outcome> write_artifact(const Call& call);
}  // namespace landfall::operations::tools
