// A chunk's job id names the run, the very table and the chunk, so BigQuery itself loads it at most once. Jobs cannot
// be listed by name, so each success is then entered in the dataset as an empty table whose name says the same.
#include <re2/re2.h>

#include <set>

#include "compiler/googlesql/names.h"
#include "compiler/googlesql/types.h"
#include "targets/bigquery/area.h"
#include "targets/bigquery/table_load.h"
#include "targets/bigquery/table_reader.h"

namespace landfall::bigquery {
namespace {
// Its name ends in the number of rows.
Result<> enter_receipt(Api& api, catalog::TargetName receipt, std::uint64_t rows, const std::stop_token& stop) {
  receipt.name += std::to_string(rows);
  LF_TRY(api.call("POST", dataset_path(receipt.schema) + "/tables", {{"tableReference", api.reference_to(receipt)}},
                  409, stop));
  return {};
}

class ChunkLoad final : public rows::ChunkWriter {
 public:
  ChunkLoad(Jobs& jobs, const rows::TargetTable& shape, const catalog::TargetName& table, std::string job_id,
            catalog::TargetName receipt, const std::stop_token& stop)
      : api_(jobs.api()),
        load_(jobs, shape, table, TableLoad::Mode::kAppend, std::move(job_id), stop),
        receipt_(std::move(receipt)),
        stop_(stop) {}

  Result<> write(const rows::Batch& batch) override { return load_.write(batch); }
  Result<> commit() override { return enter_receipt(api_, receipt_, LF_TRY(load_.commit()), stop_); }
  [[nodiscard]] std::optional<std::uint64_t> refused_row() const override { return load_.refused_row(); }

 private:
  Api& api_;
  TableLoad load_;
  catalog::TargetName receipt_;
  std::stop_token stop_;
};

// What BigQuery bills for a value, besides the bytes of a STRING or BYTES.
std::uint64_t logical_size(const catalog::TypeChoice& type) {
  using enum catalog::Storage;
  switch (type.storage) {
    case kDecimal: return googlesql::base_type(type) == "NUMERIC" ? 16 : 32;
    case kBoolean: return 1;
    case kText:
    case kFixedText:
    case kBinary: return 2;
    case kUuid:
    case kInterval: return 22;
    default: return 8;
  }
}
}  // namespace

std::vector<rows::Objection> Area::find_objections(std::size_t table, const rows::Batch& batch) const {
  return AvroWriter(blueprint_.tables[table]).try_out(batch);
}

rows::Space Area::estimate_space(std::size_t table, std::uint64_t /*rows*/,
                                 std::span<const rows::ColumnExtent> columns) const {
  rows::Space space;
  for (std::size_t i = 0; i < columns.size(); ++i)
    space.table_bytes +=
        columns[i].values * logical_size(blueprint_.tables[table].columns[i].target.type) + columns[i].bytes;
  return space;
}

Result<std::unique_ptr<rows::ChunkWriter>> Area::begin_chunk(std::size_t table, std::size_t chunk,
                                                             const std::stop_token& stop) {
  const TableState state = LF_TRY(inspect(api_, staged(blueprint_.tables[table].name), stop));
  if (!state.exists()) return fail(Failure::kFailed, "table {} does not exist", state.shown());
  const std::string work = std::format("{}_{}_{}", table, state.created(), chunk);
  catalog::TargetName receipt{staging_, std::format("{}receipt_{}_", googlesql::kRecordPrefix, work)};
  Jobs::Attempt attempt = LF_TRY(jobs_.settle(std::format("{}load_{}", blueprint_.staging_prefix, work), stop));
  if (!attempt.success)
    return std::make_unique<ChunkLoad>(jobs_, blueprint_.tables[table], state.name, std::move(attempt.id),
                                       std::move(receipt), stop);
  LF_TRY(enter_receipt(api_, std::move(receipt), rows_loaded_by(*attempt.success), stop));
  return nullptr;
}

Result<std::vector<rows::Receipt>> Area::receipts() {
  static const RE2 kReceipt(std::format(R"({}receipt_(\d+)_(\d+)_(\d+)_(\d+))", googlesql::kRecordPrefix));
  const std::map<std::string, TableState> present = LF_TRY(list_tables(api_, staging_));
  std::vector<rows::Receipt> receipts;
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (const auto& [name, state] : present) {
    rows::Receipt receipt;
    std::uint64_t created = 0;
    if (!RE2::FullMatch(name, kReceipt, &receipt.table, &created, &receipt.chunk, &receipt.rows)) continue;
    if (receipt.table >= blueprint_.tables.size()) continue;
    const auto table = present.find(blueprint_.tables[receipt.table].name.name);
    if (table != present.end() && table->second.created() == created &&
        seen.emplace(receipt.table, receipt.chunk).second)
      receipts.push_back(receipt);
  }
  return receipts;
}

// A slice's holder is its dataset. The last one has no end, so that rows which are not yet counted are read too.
Result<std::vector<rows::Slice>> Area::split(std::size_t table) {
  constexpr std::uint64_t kSliceBytes = std::uint64_t{32} << 20;
  const TableState state = LF_TRY(locate(table, LF_TRY(record()).state, {}));
  if (!state.exists()) return fail(Failure::kFailed, "table {} does not exist", state.shown());
  const std::uint64_t count = count_at(state.resource, "/numBytes") / kSliceBytes + 1;
  const std::uint64_t rows = state.rows() / count + 1;
  std::vector<rows::Slice> slices;
  for (std::uint64_t first = 0; first == 0 || first < state.rows(); first += rows)
    slices.push_back({table, state.name.schema,
                      std::format("{} {}", first, first + rows < state.rows() ? first + rows : UINT64_MAX)});
  return slices;
}

Result<> Area::read(const rows::Slice& slice, rows::Addresses /*addresses*/, const std::stop_token& stop,
                    rows::BatchSink sink) {
  const rows::TargetTable& shape = blueprint_.tables[slice.table];
  RowRange range;
  if (!RE2::FullMatch(slice.range, R"((\d+) (\d+))", &range.first, &range.end))
    return fail(Failure::kFailed, "a slice is malformed");
  return read_rows(api_, LF_TRY(inspect(api_, {slice.holder, shape.name.name}, stop)), shape, range, stop, sink);
}
}  // namespace landfall::bigquery
