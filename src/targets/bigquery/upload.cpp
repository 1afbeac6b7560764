#include "targets/bigquery/upload.h"

namespace landfall::bigquery {
namespace {
constexpr std::size_t kUploadUnit = std::size_t{256} << 10;  // every piece but the last is a multiple
constexpr std::size_t kUploadPiece = std::size_t{8} << 20;
constexpr int kResumeIncomplete = 308;
constexpr int kDuplicate = 409;
}  // namespace

Result<> Upload::write(std::string_view bytes) {
  if (was_forestalled_) return {};
  waiting_ += bytes;
  return waiting_.size() < kUploadPiece ? Result<>() : send(false);
}

Result<> Upload::begin() {
  const std::string body = to_text(job_);
  const http::Reply reply = LF_TRY(api_.send(
      {.method = "POST",
       .url = api_.url_of("/jobs?uploadType=resumable", true),
       .headers = {{"Content-Type", "application/json"}, {"X-Upload-Content-Type", "application/octet-stream"}},
       .body = body},
      stop_));
  was_forestalled_ = reply.status == kDuplicate;
  if (was_forestalled_) return {};
  if (!reply.succeeded()) return std::unexpected(refusal_in(reply));
  session_ = reply.header("Location");
  if (is_same_service(api_.address().endpoint, session_)) return {};
  return fail(Failure::kFailed, "{} wants the rows to be uploaded to another service", api_.address().endpoint);
}

// With no bytes, it asks how many are stored.
Result<http::Reply> Upload::put(std::size_t size, bool is_last) {
  const std::string range = size == 0 ? "*" : std::format("{}-{}", stored_, stored_ + size - 1);
  const std::string total = is_last ? std::to_string(stored_ + waiting_.size()) : "*";
  return api_.send_once({.method = "PUT",
                         .url = session_,
                         .headers = {{"Content-Range", std::format("bytes {}/{}", range, total)}},
                         .body = std::string_view(waiting_).substr(0, size),
                         .time_limit = std::chrono::minutes(10)},
                        stop_);
}

// "Range: bytes=0-N" says what is stored, which may be less than was sent. With no such header, nothing is.
Result<> Upload::drop_stored(const http::Reply& reply) {
  const std::string range = reply.header("Range");
  constexpr std::string_view kStart = "bytes=0-";
  std::uint64_t stored = 0;
  if (range.starts_with(kStart) &&
      std::from_chars(range.data() + kStart.size(), range.data() + range.size(), stored).ec == std::errc())
    ++stored;
  if (stored < stored_ || stored > stored_ + waiting_.size())
    return passing(fail(Failure::kFailed, "BigQuery has lost its place in an upload"));
  waiting_.erase(0, stored - std::exchange(stored_, stored));
  return {};
}

Result<> Upload::send(bool is_last) {
  if (session_.empty() && !was_forestalled_) LF_TRY(begin());
  bool is_unsure = false;  // of what is stored
  for (Backoff backoff; !was_forestalled_ && (is_last || waiting_.size() >= kUploadPiece);) {
    const std::size_t size = is_unsure ? 0 : waiting_.size() - (is_last ? 0 : waiting_.size() % kUploadUnit);
    const Result<http::Reply> reply = put(size, is_last);
    const int status = reply ? reply->status : 0;
    if (is_last && reply && reply->succeeded()) return {};
    if (status == 404 || status == 410) return passing(fail(Failure::kFailed, "BigQuery has dropped an upload"));
    was_forestalled_ = status == kDuplicate;
    const bool has_asked = std::exchange(is_unsure, status != kResumeIncomplete);
    if (status == kResumeIncomplete) {
      const std::uint64_t before = stored_;
      LF_TRY(drop_stored(*reply));
      if (stored_ > before) backoff = {};
      if (stored_ == before && !has_asked)
        LF_TRY(backoff.wait({.message = "BigQuery stores nothing of an upload", .passing = true}, stop_));
    } else if (!was_forestalled_) {
      LF_TRY(reply ? backoff.wait(refusal_in(*reply), stop_, reply->retry_after())
                   : backoff.wait(reply.error(), stop_));
    }
  }
  return {};
}
}  // namespace landfall::bigquery
