#include "targets/bigquery/table_reader.h"

#include <simdjson.h>

#include "base/percent.h"
#include "base/strings.h"
#include "compiler/googlesql/types.h"
#include "targets/bigquery/avro/cells.h"

namespace landfall::bigquery {
namespace {
// For each of the table's fields, its column in the shape.
using FieldColumns = std::vector<std::optional<std::size_t>>;

std::string standard_type(const Json& field) {
  const std::string type = text_at(field, "/type");
  if (text_at(field, "/mode") == "REPEATED") return "ARRAY";
  return type == "INTEGER" ? "INT64" : type == "FLOAT" ? "FLOAT64" : type == "BOOLEAN" ? "BOOL" : type;
}

Result<FieldColumns> match_fields(const TableState& table, const rows::TargetTable& shape) {
  if (!table.exists()) return fail(Failure::kFailed, "table {} does not exist", table.shown());
  std::map<std::string, std::pair<std::size_t, std::string>> fields;
  FieldColumns columns;
  for (const Json& field : member_at(table.resource, "/schema/fields")) {
    fields[to_lower(text_at(field, "/name"))] = {columns.size(), standard_type(field)};
    columns.emplace_back();
  }
  for (std::size_t i = 0; i < shape.columns.size(); ++i) {
    const rows::TargetColumn& column = shape.columns[i];
    if (column.computed) continue;
    const auto field = fields.find(column.target.name);
    if (field == fields.end() || field->second.second != googlesql::base_type(column.target.type))
      return fail(Failure::kFailed, "column {} is not of type {} on the target", column.source_name,
                  column.target.type.sql);
    columns[field->second.first] = i;
  }
  return columns;
}

class RowReader {
 public:
  RowReader(const TableState& table, const rows::TargetTable& shape, FieldColumns columns, RowRange range)
      : table_(table), shape_(shape), columns_(std::move(columns)), range_(range), batch_(shape.columns.size()) {}

  Result<> read(Api& api, const std::stop_token& stop, rows::BatchSink sink) {
    constexpr std::uint64_t kRowsPerPage = 100'000;
    // A page ends at about 10 MB, but holds at least one row, whose text may be six times its size.
    constexpr std::size_t kLargestPage = std::size_t{256} << 20;
    for (std::string place = std::format("startIndex={}", range_.first); range_.first < range_.end;) {
      const std::string path =
          std::format("{}/data?{}&maxResults={}&prettyPrint=false&formatOptions.useInt64Timestamp=true",
                      table_path(table_.name), place, std::min(range_.end - range_.first, kRowsPerPage));
      const http::Reply reply = LF_TRY(api.send(
          {.url = api.url_of(path), .time_limit = std::chrono::minutes(10), .largest_reply = kLargestPage}, stop));
      if (!reply.succeeded()) return std::unexpected(refusal_in(reply));
      const std::string token = LF_TRY(take_page(reply.body, sink));
      if (token.empty()) break;
      place = "pageToken=" + percent_encode(token);
    }
    if (range_.first >= std::min(range_.end, table_.rows())) return {};
    return passing(fail(Failure::kFailed, "BigQuery gave fewer rows of table {} than it counts", table_.shown()));
  }

 private:
  [[nodiscard]] std::unexpected<Error> malformed() const {
    return passing(fail(Failure::kFailed, "BigQuery gave malformed rows of table {}", table_.shown()));
  }

  // Returns the next page's token.
  Result<std::string> take_page(const std::string& body, rows::BatchSink sink) {
    simdjson::dom::object page;
    if (parser_.parse(body).get(page) != simdjson::SUCCESS) return malformed();
    const auto hand_on = [&]() -> Result<> {
      if (!batch_.empty()) LF_TRY(sink(batch_));
      batch_.clear();
      return {};
    };
    if (simdjson::dom::array rows; page["rows"].get(rows) == simdjson::SUCCESS) {
      for (const simdjson::dom::element row : rows) {
        if (range_.first == range_.end || !add_row(row)) return malformed();
        if (batch_.is_full()) LF_TRY(hand_on());
      }
    }
    LF_TRY(hand_on());
    std::string_view token;
    return std::string(page["pageToken"].get(token) == simdjson::SUCCESS ? token : "");
  }

  bool add_row(simdjson::dom::element row) {
    simdjson::dom::array cells;
    if (row["f"].get(cells) != simdjson::SUCCESS || cells.size() != columns_.size()) return false;
    const std::span<rows::Value> values = batch_.add_row(range_.first++);
    for (std::size_t field = 0; const simdjson::dom::element cell : cells) {
      const std::optional<std::size_t> column = columns_[field++];
      if (!column || cell["v"].is_null()) continue;
      std::string_view text;
      if (cell["v"].get(text) != simdjson::SUCCESS) return false;
      const std::optional<rows::Value> value = read_cell(text, shape_.columns[*column], batch_);
      if (!value) return false;
      values[*column] = *value;
    }
    return true;
  }

  const TableState& table_;
  const rows::TargetTable& shape_;
  FieldColumns columns_;
  RowRange range_;  // what is left to read
  simdjson::dom::parser parser_;
  rows::Batch batch_;
};
}  // namespace

Result<> read_rows(Api& api, const TableState& table, const rows::TargetTable& shape, RowRange range,
                   const std::stop_token& stop, rows::BatchSink sink) {
  return RowReader(table, shape, LF_TRY(match_fields(table, shape)), range).read(api, stop, sink);
}
}  // namespace landfall::bigquery
