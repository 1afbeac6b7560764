#include "operations/run/traces.h"

#include "base/http/client.h"
#include "base/http/url.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/sha256.h"
#include "operations/settings.h"

namespace landfall::operations {
namespace {
using control::Event;

Json attribute(std::string_view key, std::string_view value) {
  return {{"key", key}, {"value", {{"stringValue", value}}}};
}

class Trace {
 public:
  explicit Trace(const Migration& migration) : run_(migration.run().id), estate_(migration.workspace().estate()) {}

  // `number` is that of the event that names the span; 0 for the whole run.
  void add(std::int64_t number, std::string_view name, const Event& first, control::Microseconds end,
           std::optional<std::int64_t> parent) {
    constexpr int kInternal = 1;
    constexpr int kError = 2;
    Json span = {{"traceId", sha256(run_).substr(0, 32)},
                 {"spanId", span_id(number)},
                 {"name", name},
                 {"kind", kInternal},
                 {"startTimeUnixNano", std::format("{}000", first.began)},
                 {"endTimeUnixNano", std::format("{}000", end)},
                 {"attributes",
                  {attribute("landfall.run", run_), attribute("landfall.estate", estate_),
                   attribute("landfall.actor", first.actor)}}};
    if (parent) span["parentSpanId"] = span_id(*parent);
    if (name == to_string(control::RunState::kFailed)) span["status"] = {{"code", kError}};
    spans.push_back(std::move(span));
  }

  Json spans = Json::array();

 private:
  [[nodiscard]] std::string span_id(std::int64_t number) const {
    return sha256(std::format("{} {}", run_, number)).substr(0, 16);
  }

  std::string run_;
  std::string estate_;
};

Json spans_of(const Migration& migration, std::span<const Event> fresh, std::span<const Event> history) {
  Trace trace(migration);
  const Event* state = &history.front();
  bool has_ended = false;
  for (const Event& event : history.subspan(1)) {
    const bool is_fresh = std::ranges::binary_search(fresh, event.number, {}, &Event::number);
    if (is_fresh && event.kind == Event::kActivity)
      trace.add(event.number, event.detail, event, event.ended, state->number);
    if (event.kind != Event::kState) continue;
    if (is_fresh) trace.add(state->number, to_string(state->state), *state, event.ended, 0);
    if (is_finished(event.state) && !std::exchange(has_ended, true) && is_fresh)
      trace.add(0, "migration", history.front(), event.ended, std::nullopt);
    state = &event;
  }
  return std::move(trace.spans);
}
}  // namespace

Result<> export_traces(const Migration& migration, const Arguments& settings, std::span<const Event> fresh,
                       std::span<const Event> history) {
  const Json spans = spans_of(migration, fresh, history);
  if (spans.empty()) return {};
  const Json scope = {{"scope", {{"name", "landfall"}}}, {"spans", spans}};
  const Json resource = {{"resource", {{"attributes", Json::array({attribute("service.name", "landfall")})}}},
                         {"scopeSpans", Json::array({scope})}};
  const std::string body = to_text({{"resourceSpans", Json::array({resource})}});

  std::string endpoint = settings.text(kOtlpEndpoint);
  if (endpoint.ends_with('/')) endpoint.pop_back();
  http::Request request{.method = "POST",
                        .url = endpoint.ends_with("/v1/traces") ? endpoint : endpoint + "/v1/traces",
                        .headers = {{"Content-Type", "application/json"}},
                        .body = body,
                        .time_limit = std::chrono::seconds(3)};
  if (settings.has(kOtlpAuthorization)) {
    LF_TRY(http::parse_url_for_secrets(request.url));
    request.headers.emplace_back("Authorization",
                                 LF_TRY(read_secret(settings.text(kOtlpAuthorization), kOtlpAuthorization.name)).text);
  }
  const http::Reply reply = LF_TRY(http::Client().send(request));
  if (!reply.succeeded()) return fail(Failure::kFailed, "the collector answered with status {}", reply.status);
  return {};
}
}  // namespace landfall::operations
