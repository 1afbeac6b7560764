#include "targets/bigquery/jobs.h"

#include <sodium.h>

#include "base/pause.h"
#include "base/percent.h"
#include "base/quantities.h"

namespace landfall::bigquery {
using namespace std::chrono_literals;

Result<> Job::outcome() const {
  if (reason.empty()) return {};
  return std::unexpected(Error{.message = std::format("BigQuery's job {} failed, {}: {}", id, reason, message),
                               .hint = reason == "quotaExceeded"
                                           ? "Run the command again once the quota has refilled; finished work stays."
                                           : "",
                               .passing = is_passing_reason(reason)});
}

std::string Jobs::new_stem() {
  return std::format("landfall_{:08x}{:08x}{:08x}{:08x}", randombytes_random(), randombytes_random(),
                     randombytes_random(), randombytes_random());
}

Json Jobs::describe(const std::string& id, Json configuration) const {
  configuration["labels"] = {{"tool", "landfall"}};
  return {{"jobReference", {{"projectId", api_.address().project}, {"jobId", id}, {"location", location_}}},
          {"configuration", std::move(configuration)}};
}

Result<std::optional<Job>> Jobs::await_if_there(const std::string& id, const std::stop_token& stop) {
  for (auto pause = 5ms;; pause = std::min(pause * 2, 2000ms)) {
    const Json job = LF_TRY(api_.find(std::format("/jobs/{}?location={}", id, location_), stop));
    if (job.is_null()) return std::nullopt;
    if (text_at(job, "/status/state") == "DONE") {
      Job done{id, text_at(job, "/status/errorResult/reason"),
               text_at(job, "/status/errorResult/message").substr(0, 1000), member_at(job, "/statistics")};
      if (done.reason.empty() && !member_at(job, "/status/errorResult").is_null()) done.reason = "for no stated reason";
      return done;
    }
    LF_TRY(pause_for(pause, stop));
  }
}

// A job may be unknown for a moment after it was accepted, or after its id was refused as used.
Result<Job> Jobs::await(const std::string& id, const std::stop_token& stop) {
  for (Backoff backoff;;) {
    if (std::optional<Job> job = LF_TRY(await_if_there(id, stop))) return *std::move(job);
    LF_TRY(backoff.wait({.message = std::format("BigQuery took the job {}, but does not show it", id), .passing = true},
                        stop));
  }
}

Result<Jobs::Attempt> Jobs::settle(const std::string& stem, const std::stop_token& stop) {
  for (int number = 0;; ++number) {
    Attempt attempt{std::format("{}_{}", stem, number)};
    attempt.success = LF_TRY(await_if_there(attempt.id, stop));
    if (!attempt.success || attempt.success->reason.empty()) return attempt;
  }
}

Result<Job> Jobs::run(const std::string& stem, const Json& query, const std::stop_token& stop) {
  for (Backoff backoff;;) {
    Attempt attempt = LF_TRY(settle(stem, stop));
    if (attempt.success) return *std::move(attempt.success);
    LF_TRY(api_.call("POST", "/jobs", describe(attempt.id, {{"query", query}}), 409, stop));
    Job job = LF_TRY(await(attempt.id, stop));
    if (!is_passing_reason(job.reason)) return job;
    LF_TRY(backoff.wait(job.outcome().error(), stop));
  }
}

Result<Job> Jobs::run_statement(const std::string& stem, const std::string& sql, const std::stop_token& stop) {
  return run(stem, {{"query", sql}, {"useLegacySql", false}}, stop);
}

// BigQuery rounds up to a megabyte, and bills at least ten for each table.
Result<std::uint64_t> Jobs::price(const std::string& sql, std::size_t tables, const std::stop_token& stop) {
  constexpr std::uint64_t kMegabyte = std::uint64_t{1} << 20;
  const Json configuration = {{"dryRun", true},
                              {"query", {{"query", sql}, {"useLegacySql", false}, {"useQueryCache", false}}}};
  const Json job = LF_TRY(api_.call("POST", "/jobs", describe(new_stem(), configuration), 0, stop));
  return (count_at(job, "/statistics/totalBytesProcessed") / kMegabyte + 1 + 10 * tables) * kMegabyte;
}

std::uint64_t Jobs::unspent() {
  const std::scoped_lock lock(mutex_);
  return unspent_;
}

Result<std::vector<std::vector<std::string>>> Jobs::query(const std::string& sql, std::uint64_t price,
                                                          const std::stop_token& stop) {
  {
    const std::scoped_lock lock(mutex_);
    if (price > unspent_) {
      return fail(Failure::kFailed, "the query could be billed for {}, and {} is left of max_bytes_billed",
                  byte_size(static_cast<double>(price)), byte_size(static_cast<double>(unspent_)));
    }
    unspent_ -= price;
  }
  const Job job = LF_TRY(
      run(new_stem(), {{"query", sql}, {"useLegacySql", false}, {"maximumBytesBilled", std::to_string(price)}}, stop));
  {
    const std::scoped_lock lock(mutex_);
    unspent_ += price - std::min(price, count_at(job.statistics, "/query/totalBytesBilled"));
  }
  LF_TRY(job.outcome());
  return results(job.id, stop);
}

Result<std::vector<std::vector<std::string>>> Jobs::results(const std::string& id, const std::stop_token& stop) {
  std::vector<std::vector<std::string>> rows;
  std::string token;
  for (Backoff backoff;;) {
    const std::string path = std::format("/queries/{}?location={}&formatOptions.useInt64Timestamp=true{}{}", id,
                                         location_, token.empty() ? "" : "&pageToken=", percent_encode(token));
    const Json page = LF_TRY(api_.call("GET", path, {}, 0, stop));
    if (member_at(page, "/jobComplete") != true) {
      LF_TRY(backoff.wait({.message = std::format("BigQuery's job {} has no result", id), .passing = true}, stop));
      continue;
    }
    for (const Json& row : member_at(page, "/rows")) {
      std::vector<std::string>& cells = rows.emplace_back();
      for (const Json& cell : member_at(row, "/f")) cells.push_back(text_at(cell, "/v"));
    }
    token = text_at(page, "/pageToken");
    if (!token.empty()) continue;
    if (text_at(page, "/totalRows") == std::to_string(rows.size())) return rows;
    return passing(fail(Failure::kFailed, "BigQuery gave only a part of the result of job {}", id));
  }
}

// A table takes five changes in ten seconds, of which its creation was one. After the first few, loads are spread
// evenly, since one may arrive later than its turn.
Result<> Jobs::pace(const std::string& table, const std::stop_token& stop) {
  constexpr std::size_t kLoadsInWindow = 4;
  const auto now = std::chrono::steady_clock::now();
  auto turn = now;
  {
    const std::scoped_lock lock(mutex_);
    auto& recent = recent_loads_[table];
    if (recent.size() == kLoadsInWindow) {
      turn = std::max({turn, recent.front() + 10s, recent.back() + 2500ms});
      recent.pop_front();
    }
    recent.push_back(turn);
  }
  return pause_for(turn - now, stop);
}
}  // namespace landfall::bigquery
