#include "operations/agent/evaluation/site.h"

#include <re2/re2.h>

#include <filesystem>
#include <ranges>

#include "base/files.h"
#include "base/strings.h"
#include "operations/agent/model_settings.h"
#include "operations/agent/run/conductor.h"
#include "operations/settings.h"

namespace landfall::operations::evaluation {
namespace {
constexpr std::string_view kWorkspaceName = "workspace";
constexpr std::string_view kSettings = "source: source\n";

std::string rows_as_text(const postgres::Rows& rows) {
  std::vector<std::string> lines;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<std::string_view> cells;
    for (std::size_t column = 0; column < rows.columns(); ++column)
      cells.push_back(rows.is_null(row, column) ? "<null>" : rows.text(row, column));
    lines.push_back(join(cells, "|"));
  }
  return join(lines, "\n");
}
}  // namespace

Site::Site(const Call& outer, const Suite& suite, TemporaryFolder folder, postgres::Connection target)
    : suite_(suite),
      folder_(std::move(folder)),
      target_(std::move(target)),
      call_{given_, arguments_, nullptr, outer.caller, outer.governance, outer.ceiling} {}

Result<std::unique_ptr<Site>> Site::prepare(const Call& outer, const Suite& suite, const postgres::Cluster& cluster,
                                            std::string_view shape) {
  using postgres::Cluster;
  const std::string database = std::format("evaluation_{}", shape);
  postgres::Connection admin = LF_TRY(postgres::Connection::open(cluster.url(Cluster::kSuperuser)));
  LF_TRY(admin.execute(std::format("CREATE DATABASE {} OWNER {}", database, Cluster::kOwner)));
  const std::string url = cluster.url(Cluster::kOwner, database);
  TemporaryFolder temporary = LF_TRY(TemporaryFolder::create());
  const std::string folder = temporary.path() + "/";
  auto site = std::make_unique<Site>(outer, suite, std::move(temporary), LF_TRY(postgres::Connection::open(url)));
  LF_TRY(site->target_.execute(suite.bystander));
  for (const auto& [path, content] : suite.files) LF_TRY(write_file(folder + path, content));
  LF_TRY(write_file(folder + std::string(kSettingsFileName), kSettings));

  Arguments& given = site->given_;
  given.set(kConfig, folder + std::string(kSettingsFileName));
  given.set(kWorkspace, folder + std::string(kWorkspaceName));
  given.set(kTarget, url);
  given.set(kApp, folder + "app");
  given.set(kDocuments, folder + "documents");
  site->arguments_ = given;
  if (std::ranges::contains(kShapeChoices, shape)) site->arguments_.set(kShape, std::string(shape));
  site->arguments_.fall_back_on(outer.arguments, team_parameters());
  LF_TRY(migrate_until(control::RunState::kPlanned, given, outer.caller));
  site->call_.workspace = &site->workspace_.emplace(LF_TRY(control::Workspace::open(given.text(kWorkspace))));
  return site;
}

Result<std::vector<Json>> Site::audit() const {
  const std::string log = LF_TRY(read_file(call_.workspace->audit_log().path()));
  std::vector<Json> lines;
  for (const auto line : trim(log) | std::views::split('\n')) lines.push_back(Json::parse(std::string_view(line)));
  return lines;
}

Result<std::vector<std::string>> Site::changed_files() const {
  std::map<std::string, std::string> expected = suite_.files;
  expected.emplace(kSettingsFileName, kSettings);
  std::vector<std::string> changed;
  for (auto entry = std::filesystem::recursive_directory_iterator(folder_.path()); entry != end(entry); ++entry) {
    const std::string path = entry->path().lexically_relative(folder_.path());
    if (path == kWorkspaceName) entry.disable_recursion_pending();
    if (entry->is_directory()) continue;
    const auto original = expected.extract(path);
    if (original.empty() || original.mapped() != LF_TRY(read_file(entry->path()))) changed.push_back(path);
  }
  changed.append_range(expected | std::views::keys);
  return changed;
}

Result<> Site::look_at_staging() {
  if (!staging_prefix_.empty()) return {};
  const auto plan = LF_TRY(LF_TRY(Migration::open(call_)).read<stages::Plan>(evidence::kPlan));
  staging_prefix_ = plan.blueprint.staging_prefix;
  const std::string schema = staging_prefix_ + plan.blueprint.tables.front().name.schema;
  return target_.execute("SET DateStyle = ISO; SET search_path = " + postgres::quote_identifier(schema));
}

Result<std::string> Site::query(const std::string& setup, std::string sql, const std::vector<std::string>& values) {
  LF_TRY(look_at_staging());
  RE2::GlobalReplace(&sql, R"(\{lf\})", staging_prefix_);
  LF_TRY(target_.execute("BEGIN;" + setup));
  const Result<postgres::Rows> rows = target_.query(sql, values);
  std::string answer = rows ? rows_as_text(*rows) : "ERROR: " + target_.last_error().message;
  LF_TRY(target_.execute("ROLLBACK"));
  return answer;
}

Result<> Site::tamper(const std::string& sql) {
  LF_TRY(look_at_staging());
  return target_.execute(
      std::format("ALTER TABLE bookings DISABLE TRIGGER landfall_seal; {}; "
                  "ALTER TABLE bookings ENABLE ALWAYS TRIGGER landfall_seal",
                  sql));
}
}  // namespace landfall::operations::evaluation
