#pragma once
#include "targets/bigquery/api.h"

namespace landfall::bigquery {
// A resumable upload of a load job's file, whose length is not known beforehand. It holds only what BigQuery has not
// yet stored. The job comes to exist when the last byte arrives, so an upload that is dropped leaves nothing.
class Upload {
 public:
  Upload(Api& api, Json job, std::stop_token stop) : api_(api), job_(std::move(job)), stop_(std::move(stop)) {}

  [[nodiscard]] Result<> write(std::string_view bytes);
  // Afterwards a job has this id.
  [[nodiscard]] Result<> finish() { return send(true); }
  // Whether that job is another upload's, which came first.
  [[nodiscard]] bool was_forestalled() const { return was_forestalled_; }

 private:
  Result<> begin();
  Result<> send(bool is_last);
  Result<http::Reply> put(std::size_t size, bool is_last);
  Result<> drop_stored(const http::Reply& reply);

  Api& api_;
  Json job_;
  std::stop_token stop_;
  std::string session_;  // whoever knows it can upload, so it is never shown
  std::uint64_t stored_ = 0;
  std::string waiting_;
  bool was_forestalled_ = false;
};
}  // namespace landfall::bigquery
