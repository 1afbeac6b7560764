#include "targets/bigquery/table_state.h"

#include "base/sha256.h"
#include "compiler/googlesql/quoting.h"

namespace landfall::bigquery {
std::string TableState::run_label() const {
  return text_at(resource, std::format("/labels/{}", googlesql::kRunLabel).c_str());
}

std::string TableState::definition() const {
  // Unlike `Json`, this sorts an object's members.
  nlohmann::json parts;
  for (const char* path : {"/type", "/schema", "/view/query", "/tableConstraints", "/timePartitioning",
                           "/rangePartitioning", "/clustering", "/expirationTime"})
    parts.push_back(nlohmann::json(member_at(resource, path)));
  return sha256(parts.dump());
}

std::string TableState::mark() const {
  return sha256(
      std::format("{} {} {} {} {} {}", shown(), created(), modified(), rows(), is_streamed_to(), definition()));
}

Result<TableState> inspect(Api& api, const catalog::TargetName& name, const std::stop_token& stop) {
  return TableState{name, LF_TRY(api.find(table_path(name), stop))};
}

Result<std::map<std::string, TableState>> list_tables(Api& api, const std::string& dataset,
                                                      const std::stop_token& stop) {
  std::map<std::string, TableState> tables;
  for (Json& table : LF_TRY(api.list(dataset_path(dataset) + "/tables", "/tables", stop))) {
    const std::string name = text_at(table, "/tableReference/tableId");
    tables[name] = {{dataset, name}, std::move(table)};
  }
  return tables;
}
}  // namespace landfall::bigquery
