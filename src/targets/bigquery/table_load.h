#pragma once
#include "targets/bigquery/avro/avro_writer.h"
#include "targets/bigquery/jobs.h"
#include "targets/bigquery/upload.h"

namespace landfall::bigquery {
// One load job: all its rows arrive, or none. Borrows the jobs and the shape. After a failure it is spent.
class TableLoad {
 public:
  enum class Mode : std::uint8_t {
    kAppend,
    kReplaceRows,  // the table keeps its definition
    kReplaceTable  // which is made from the file's schema
  };

  TableLoad(Jobs& jobs, const rows::TargetTable& shape, const catalog::TargetName& table, Mode mode, std::string job_id,
            const std::stop_token& stop);

  [[nodiscard]] Result<> write(const rows::Batch& batch);
  // Returns how many rows the job with this id has loaded.
  [[nodiscard]] Result<std::uint64_t> commit();
  [[nodiscard]] std::optional<std::uint64_t> refused_row() const { return refused_row_; }

 private:
  Jobs& jobs_;
  std::string id_;
  std::string paced_table_;
  std::stop_token stop_;
  AvroWriter writer_;
  Upload upload_;
  std::optional<std::uint64_t> refused_row_;
};

inline std::uint64_t rows_loaded_by(const Job& job) { return count_at(job.statistics, "/load/outputRows"); }
}  // namespace landfall::bigquery
