#include <filesystem>

#include "base/files.h"
#include "operations/outcome.h"
#include "operations/settings.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
constexpr std::string_view kSettingsTemplate =
    R"(# Settings for landfall. A flag of the same name wins. Paths start from this file's folder.

# The folder with the Oracle DDL and the rows, or a database's URL with no password in it.
#source: export
#source_password: env:SOURCE_PASSWORD
#schemas: [APP]

# Tables to move or to leave out, by shell patterns.
#include: ["APP.*"]
#exclude: ["*_BACKUP"]

# What to do about rows that cannot arrive as they are. With no rule they stop the run, before it loads anything.
#rules:
#  nul: strip
#  ORDERS.SHIPPED.bad_dates: null
#skip_checks: true

# With no target, a private PostgreSQL in the workspace serves. The password goes in PGPASSWORD or ~/.pgpass.
#target: postgresql://owner@localhost:5432/database

# For a target of the form bigquery://PROJECT/DATASET.
#target_credentials: file:key.json
#max_bytes_billed: 50GB

#workspace: .landfall
#jobs: 4
#source_rate: 50MB
#target_rate: 50MB
#chunk_size: 32MB

# How to read the export, where it could be read in more than one way.
#owner: APP
#encoding: WINDOWS-1252
#delimiter: ";"
#decimal_mark: ","
#date_format: DD-MON-RR
#timestamp_format: DD-MON-RR HH24.MI.SSXFF
#timestamp_tz_format: DD-MON-RR HH24.MI.SSXFF TZR
#time_zone: Europe/Paris
#length_semantics: char
#lobs_are_whole: true
#empty_tables: [IMPORT_SCRATCH]
#define:
#  data_tablespace: USERS

# Target types that replace landfall's choices, by source type and by column.
#types:
#  DATE: timestamp(6)
#column_types:
#  ORDERS.QUANTITY: bigint

# For `landfall assess`. Packs also choose types for `convert` and `migrate`.
#app: app
#dictionary: dictionary.csv
#packs: packs

# Stored code. Autonomous transactions are refused unless dblink is chosen.
#autonomous: dblink
#overrides: overrides
#ccflags:
#  debug: "false"

# For `landfall agent`, `ask` and `eval`: docs/agents.md. With no model, none is called. The prices are made up.
#model: anthropic:claude-sonnet-5
#model_url: https://api.anthropic.com/v1
#model_key: env:ANTHROPIC_API_KEY
#role_models:
#  validator: anthropic:claude-opus-5
#model_prices:
#  anthropic:claude-sonnet-5: 3/15
#token_ceiling: 400000
#turn_limit: 12
#shape: hybrid
#plugin: plugin
#documents: docs

# Checked after cutover, and rolled back.
#app_role: app
#smoke_queries: ["SELECT count(*) FROM app.open_orders"]

# For a team: docs/teams.md. With none of these, whoever runs landfall holds every role.
#estate: billing
#store: postgresql://landfall@localhost:5432/control
#otlp_endpoint: http://localhost:4318
#otlp_authorization: env:OTLP_AUTHORIZATION
#roles:
#  admin: [lead_dba]
#  operator: ["group:dbas"]
#policy:
#  approval_minutes: 240
)";

Result<Outcome> handle_init(const Call& /*call*/) {
  const std::string file(kSettingsFileName);
  if (std::filesystem::exists(file)) return fail(Failure::kFailed, "\"{}\" already exists", file);
  LF_TRY(write_file(file, kSettingsTemplate));
  return Outcome{.data = {{"settings", file}},
                 .text = std::format("Wrote {}. Set its source, then run `landfall migrate`.\n", file)};
}
}  // namespace

Operation init_operation() {
  return {.name = "init",
          .summary = "Write a landfall.yaml that shows every setting",
          .action = control::Action::kBuild,
          .workspace = WorkspaceUse::kIfPresent,
          .handler = handle_init};
}
}  // namespace landfall::operations
