#include "targets/bigquery/table_load.h"

#include "base/quantities.h"

namespace landfall::bigquery {
namespace {
Json load_configuration(const Api& api, const catalog::TargetName& table, TableLoad::Mode mode) {
  constexpr std::array kDispositions{"WRITE_APPEND", "WRITE_TRUNCATE_DATA", "WRITE_TRUNCATE"};
  return {{"load",
           {{"destinationTable", api.reference_to(table)},
            {"sourceFormat", "AVRO"},
            {"useAvroLogicalTypes", true},
            {"decimalTargetTypes", Json::array({"NUMERIC", "BIGNUMERIC"})},
            {"createDisposition", mode == TableLoad::Mode::kReplaceTable ? "CREATE_IF_NEEDED" : "CREATE_NEVER"},
            {"writeDisposition", kDispositions.at(std::to_underlying(mode))},
            {"maxBadRecords", 0}}}};
}
}  // namespace

TableLoad::TableLoad(Jobs& jobs, const rows::TargetTable& shape, const catalog::TargetName& table, Mode mode,
                     std::string job_id, const std::stop_token& stop)
    : jobs_(jobs),
      id_(std::move(job_id)),
      paced_table_(mode == Mode::kAppend ? table_path(table) : ""),
      stop_(stop),
      writer_(shape),
      upload_(jobs.api(), jobs.describe(id_, load_configuration(jobs.api(), table, mode)), stop) {}

Result<> TableLoad::write(const rows::Batch& batch) {
  Result<> written = writer_.add(batch, [&](std::string_view bytes) { return upload_.write(bytes); });
  if (!written && written.error().failure == Failure::kBadInput) refused_row_ = writer_.rows();
  return written;
}

Result<std::uint64_t> TableLoad::commit() {
  LF_TRY(writer_.finish([&](std::string_view bytes) { return upload_.write(bytes); }));
  if (!paced_table_.empty()) LF_TRY(jobs_.pace(paced_table_, stop_));
  LF_TRY(upload_.finish());
  const Job job = LF_TRY(jobs_.await(id_, stop_));
  LF_TRY(job.outcome());
  const std::uint64_t loaded = rows_loaded_by(job);
  if (loaded == writer_.rows() || upload_.was_forestalled()) return loaded;
  return fail(Failure::kFailed, "BigQuery's job {} loaded {} of {}", id_, grouped(loaded),
              counted(writer_.rows(), "row"));
}
}  // namespace landfall::bigquery
