#pragma once
#include <map>

#include "targets/bigquery/api.h"

namespace landfall::bigquery {
// What BigQuery says of a table or a view.
struct TableState {
  catalog::TargetName name;
  Json resource;  // null if there is none

  [[nodiscard]] bool exists() const { return !resource.is_null(); }
  [[nodiscard]] bool is_view() const { return text_at(resource, "/type") == "VIEW"; }
  [[nodiscard]] std::string shown() const { return name.schema + "." + name.name; }
  // Tells it from an earlier table of its name.
  [[nodiscard]] std::uint64_t created() const { return count_at(resource, "/creationTime"); }
  // The staging prefix of the run that put it into the live dataset.
  [[nodiscard]] std::string run_label() const;

  // The rest are not in a dataset's list.
  [[nodiscard]] std::uint64_t rows() const { return count_at(resource, "/numRows"); }
  [[nodiscard]] std::uint64_t modified() const { return count_at(resource, "/lastModifiedTime"); }
  // Rows that are being streamed in are not yet counted, and a copy leaves them out.
  [[nodiscard]] bool is_streamed_to() const { return !member_at(resource, "/streamingBuffer").is_null(); }
  // A hash of its columns, keys, arrangement, expiry and query.
  [[nodiscard]] std::string definition() const;
  // Changes with any row or definition.
  [[nodiscard]] std::string mark() const;
};

[[nodiscard]] Result<TableState> inspect(Api& api, const catalog::TargetName& name, const std::stop_token& stop = {});
// By name. None if there is no such dataset.
[[nodiscard]] Result<std::map<std::string, TableState>> list_tables(Api& api, const std::string& dataset,
                                                                    const std::stop_token& stop = {});
// How many requests about tables are made at once.
inline constexpr int kRequestsAtOnce = 8;
}  // namespace landfall::bigquery
