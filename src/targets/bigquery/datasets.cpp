#include "targets/bigquery/datasets.h"

#include "base/strings.h"
#include "compiler/googlesql/quoting.h"
#include "targets/bigquery/table_state.h"

namespace landfall::bigquery {
namespace {
constexpr auto kStateNames =
    std::to_array<std::string_view>({"absent", "staged", "promoting", "undoing", "live", "withdrawing", "rolled_back"});

Result<> set_project_access(Api& api, const std::string& dataset, const std::string& label, bool is_open) {
  const Json resource = LF_TRY(api.call("GET", dataset_path(dataset), {}, 0));
  if (TableState{{}, resource}.run_label() != label) return {};
  Json access = Json::array();
  for (const Json& entry : member_at(resource, "/access")) {
    if (!is_one_of(text_at(entry, "/specialGroup"), {"projectReaders", "projectWriters"})) access.push_back(entry);
  }
  if (is_open) {
    access.push_back({{"role", "READER"}, {"specialGroup", "projectReaders"}});
    access.push_back({{"role", "WRITER"}, {"specialGroup", "projectWriters"}});
  }
  if (access.size() != member_at(resource, "/access").size())
    LF_TRY(api.call("PATCH", dataset_path(dataset), {{"access", access}}, 0));
  return {};
}
}  // namespace

std::string RunRecord::text() const {
  return to_text(
      {{"landfall", kStateNames.at(std::to_underlying(state))}, {"run", run}, {"plan", plan}, {"cutovers", cutovers}});
}

Result<RunRecord> read_record(Api& api, const std::string& dataset) {
  const Json resource = LF_TRY(api.find(dataset_path(dataset)));
  if (resource.is_null()) return RunRecord();
  const Json stored = parse_reply(text_at(resource, "/description"));
  const auto* state = std::ranges::find(kStateNames, text_at(stored, "/landfall"));
  if (state == kStateNames.end()) return RunRecord{RunRecord::State::kStaged};
  return RunRecord{static_cast<RunRecord::State>(state - kStateNames.begin()), text_at(stored, "/run"),
                   text_at(stored, "/plan"), count_at(stored, "/cutovers"), count_at(resource, "/creationTime")};
}

Result<> create_closed_dataset(Jobs& jobs, const std::string& dataset, const std::string& label, Json resource) {
  Api& api = jobs.api();
  resource["datasetReference"] = {{"projectId", api.address().project}, {"datasetId", dataset}};
  resource["location"] = jobs.location();
  resource["labels"][googlesql::kRunLabel] = label;
  if (LF_TRY(api.find(dataset_path(dataset))).is_null()) LF_TRY(api.call("POST", "/datasets", resource, 409));
  return set_project_access(api, dataset, label, false);
}

Result<> open_dataset(Api& api, const std::string& dataset, const std::string& label) {
  return set_project_access(api, dataset, label, true);
}
}  // namespace landfall::bigquery
