#include "targets/bigquery/api.h"

#include <sodium.h>

#include "base/pause.h"
#include "base/percent.h"
#include "base/strings.h"

namespace landfall::bigquery {
Result<> Backoff::wait(Error error, const std::stop_token& stop, std::optional<std::chrono::seconds> asked) {
  constexpr int kMostWaits = 8;
  constexpr std::chrono::seconds kLongestAskedWait(120);
  if (!error.passing || failures_ == kMostWaits) return std::unexpected(std::move(error));
  const std::chrono::milliseconds pause((75 + randombytes_uniform(50)) << failures_++);
  return pause_for(std::max<std::chrono::milliseconds>(pause, std::min(asked.value_or({}), kLongestAskedWait)), stop);
}

bool is_passing_reason(std::string_view reason) {
  return is_one_of(reason, {"rateLimitExceeded", "backendError", "internalError", "badGateway", "jobRateLimitExceeded",
                            "jobBackendError", "jobInternalError"});
}

Error refusal_in(const http::Reply& reply) {
  const Json body = parse_reply(reply.body);
  const std::string reason = text_at(body, "/error/errors/0/reason");
  const std::string message = text_at(body, "/error/message").substr(0, 1000);
  const bool is_busy = reply.status == 408 || reply.status == 429 || (reply.status >= 500 && reply.status != 501);
  return {
      .message = std::format("BigQuery answered with status {}{}{}{}{}", reply.status, reason.empty() ? "" : ", ",
                             reason, message.empty() ? "" : ": ", message),
      .hint = reply.status == 401 ? "Check --target-credentials: a token may have expired, or a key been revoked." : "",
      .passing = is_passing_reason(reason) || (is_busy && reason != "quotaExceeded")};
}

std::string Api::url_of(std::string_view path, bool uploads) const {
  return std::format("{}{}/bigquery/v2/projects/{}{}", address_.endpoint, uploads ? "/upload" : "", address_.project,
                     path);
}

Result<> Api::sign_in() {
  for (Backoff backoff;;) {
    const Result<std::string> token = sign_in_.token({});
    if (token) return {};
    LF_TRY(backoff.wait(token.error(), {}));
  }
}

// A request whose token is refused has had no effect, so it is made again with a new one.
Result<http::Reply> Api::send_once(http::Request request, const std::stop_token& stop) {
  constexpr int kMostTokens = 4;
  request.headers.emplace_back("Authorization", "");
  for (int tokens = 1;; ++tokens) {
    const std::string token = LF_TRY(sign_in_.token(stop).transform_error([](Error error) {
      error.failure = Failure::kFailed;
      return error;
    }));
    request.headers.back().second = "Bearer " + token;
    http::Reply reply = LF_TRY(client_.send(request, stop));
    if (reply.status != 401 || tokens == kMostTokens) return reply;
    sign_in_.forget(token);
  }
}

Result<http::Reply> Api::send(const http::Request& request, const std::stop_token& stop) {
  for (Backoff backoff;;) {
    Result<http::Reply> reply = send_once(request, stop);
    if (reply && (reply->succeeded() || !refusal_in(*reply).passing)) return reply;
    LF_TRY(reply ? backoff.wait(refusal_in(*reply), stop, reply->retry_after()) : backoff.wait(reply.error(), stop));
  }
}

Result<Json> Api::call(const char* method, std::string_view path, const Json& body, int tolerated,
                       const std::stop_token& stop) {
  const std::string text = body.is_null() ? "" : to_text(body);
  http::Request request{.method = method, .url = url_of(path), .body = text, .largest_reply = std::size_t{64} << 20};
  if (!text.empty()) request.headers.emplace_back("Content-Type", "application/json");
  const http::Reply reply = LF_TRY(send(request, stop));
  if (reply.status == tolerated) return Json();
  if (!reply.succeeded()) return std::unexpected(refusal_in(reply));
  Json answer = parse_reply(request.method == "DELETE" ? "{}" : reply.body);
  if (!answer.is_object())
    return passing(fail(Failure::kFailed, "the reply from {} is not BigQuery's JSON", address_.endpoint));
  return answer;
}

Result<> Api::remove(std::string_view path, const std::stop_token& stop) {
  LF_TRY(call("DELETE", path, {}, 404, stop));
  return {};
}

Result<std::vector<Json>> Api::list(std::string_view path, const char* items, const std::stop_token& stop) {
  std::vector<Json> all;
  for (std::string query;;) {
    const Json page = LF_TRY(find(std::format("{}?maxResults=1000{}", path, query), stop));
    all.append_range(member_at(page, items));
    const std::string next = text_at(page, "/nextPageToken");
    if (next.empty()) return all;
    query = "&pageToken=" + percent_encode(next);
  }
}

Json Api::reference_to(const catalog::TargetName& table) const {
  return {{"projectId", address_.project}, {"datasetId", table.schema}, {"tableId", table.name}};
}

std::string dataset_path(std::string_view dataset) { return "/datasets/" + percent_encode(dataset); }
std::string table_path(const catalog::TargetName& table) {
  return dataset_path(table.schema) + "/tables/" + percent_encode(table.name);
}
}  // namespace landfall::bigquery
