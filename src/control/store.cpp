#include "control/store.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "control/store_format.h"

namespace landfall::control {
namespace {
Result<RunState> stored_state(const std::string& name) {
  if (const auto state = parse_run_state(name)) return *state;
  return fail(Failure::kFailed, "the run store holds an unknown state \"{}\"", name);
}

// Format 1 kept only the label, which under sudo is "ana (as root)".
std::vector<std::string> stored_requesters(const std::string& lines, const std::string& label) {
  if (!lines.empty()) return lines | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
  constexpr std::string_view kAs = " (as ";
  const std::size_t as = label.find(kAs);
  if (as == std::string::npos) return {label};
  return {label.substr(0, as), label.substr(as + kAs.size(), label.size() - as - kAs.size() - 1)};
}

template <class T>
std::optional<T> first_of(std::vector<T> items) {
  return items.empty() ? std::nullopt : std::optional(std::move(items.front()));
}
}  // namespace

Result<Store> Store::open(const std::string& location, std::string_view estate) {
  Database::Handle database = LF_TRY(Database::open(location));
  LF_TRY(upgrade_store(*database));
  return Store(std::move(database), estate);
}

Result<Run> Store::start_run(const Identity& requester, std::string_view source, std::string_view target,
                             Documents first_evidence, const Run* parent) {
  constexpr std::size_t kIdLength = 7;  // short enough to type back
  Run run{.id = "r" + random_word(kIdLength),
          .requester = requester.label(),
          .started = now(),
          .source = std::string(source),
          .target = std::string(target),
          .requesters = requester.names()};
  if (parent != nullptr) {
    run.parent = parent->id;
    run.requesters.append_range(parent->requesters);
  }
  LF_TRY(atomically([&]() -> Result<> {
    LF_TRY(database_->execute(
        "INSERT INTO runs (id, state, requester, started, source, target, estate, parent, requesters) "
        "VALUES (?,?,?,?,?,?,?,?,?)",
        {run.id, to_string(run.state), run.requester, run.started, source, target, estate_, run.parent,
         join(run.requesters, "\n")}));
    for (const auto& [name, body] : first_evidence) LF_TRY(put_evidence(run, name, body));
    return add_event(run, {}, run.requester);
  }));
  return run;
}

Result<std::optional<Run>> Store::latest_run() {
  return select_runs("AND parent = '' ORDER BY number DESC LIMIT 1", {estate_}).transform(first_of<Run>);
}

Result<std::optional<Run>> Store::find_run(std::string_view id) {
  return select_runs("AND id = ?", {estate_, id}).transform(first_of<Run>);
}

Result<std::vector<Run>> Store::runs(std::int64_t most) {
  return select_runs("ORDER BY number DESC LIMIT ?", {estate_, most});
}

Result<std::vector<Run>> Store::unfinished_runs() {
  return select_runs("AND state NOT IN ('COMPLETE', 'ROLLED_BACK', 'DISCARDED') ORDER BY number DESC", {estate_});
}

Result<std::vector<Run>> Store::select_runs(std::string_view clause, Database::Values values) {
  const std::string sql = std::format(
      "SELECT id, state, requester, started, source, target, parent, requesters FROM runs WHERE estate = ? {}", clause);
  std::vector<Run> runs;
  for (const Database::Row& row : LF_TRY(database_->query(sql, values))) {
    const RunState state = LF_TRY(stored_state(row[1]));
    runs.push_back(
        {row[0], state, row[2], std::stoll(row[3]), row[4], row[5], row[6], stored_requesters(row[7], row[2])});
  }
  return runs;
}

Result<std::vector<Event>> Store::events(const Run& run) {
  std::vector<Event> events;
  for (const Database::Row& row : LF_TRY(database_->query("SELECT kind, detail, began, ended, once, number, time, "
                                                          "state, actor FROM events WHERE run = ? ORDER BY number",
                                                          {run.id}))) {
    const RunState state = LF_TRY(stored_state(row[7]));
    events.push_back({row[0], row[1], std::stoll(row[2]), std::stoll(row[3]), row[4], std::stoll(row[5]),
                      std::stoll(row[6]), state, row[8]});
  }
  return events;
}

Result<> Store::add_event(const Run& run, Event event, std::string_view actor) {
  if (event.ended == 0) event.began = event.ended = precise_now();
  return database_->execute(
      "INSERT INTO events (run, time, state, actor, kind, detail, once, began, ended) VALUES (?,?,?,?,?,?,?,?,?) "
      "ON CONFLICT DO NOTHING",
      {run.id, now(), to_string(run.state), actor, event.kind, event.detail, event.once, event.began, event.ended});
}

Result<> Store::advance(Run& run, RunState to, std::string_view actor, std::string_view detail) {
  if (to == RunState::kApproved) return fail(Failure::kDenied, "run {} cannot be APPROVED with no approval", run.id);
  LF_TRY(atomically([&]() -> Result<> {
    LF_TRY(record_transition(run, to, actor, detail));
    if (to != RunState::kCutover) return close_approval(run, "void");
    if (!LF_TRY(open_approval(run))) return fail(Failure::kDenied, "run {} has no approval", run.id);
    return close_approval(run, "used");
  }));
  run.state = to;
  return {};
}

Result<> Store::approve(Run& run, const Approval& approval) {
  LF_TRY(atomically([&]() -> Result<> {
    const auto& [statement, signature] = approval.consent;
    const auto is_repeat = [&](const Approval& earlier) { return earlier.consent.statement == statement; };
    if (!statement.empty() && std::ranges::any_of(LF_TRY(approvals(run)), is_repeat))
      return fail(Failure::kDenied, "this approval has been given before, and each counts only once");
    LF_TRY(record_transition(run, RunState::kApproved, approval.approver, {}));
    LF_TRY(close_approval(run, "void"));
    return database_->execute("INSERT INTO approvals VALUES (?,'open',?,?,?,?,?,?,?,?)",
                              {run.id, approval.approver, approval.granted, approval.expires, approval.covers.plan,
                               approval.covers.code, approval.covers.verification, statement, signature});
  }));
  run.state = RunState::kApproved;
  return {};
}

Result<std::optional<Approval>> Store::open_approval(const Run& run) {
  std::vector<Approval> all = LF_TRY(approvals(run));
  std::erase_if(all, [](const Approval& approval) { return approval.status != "open"; });
  return first_of(std::move(all));
}

Result<std::vector<Approval>> Store::approvals(const Run& run) {
  std::vector<Approval> all;
  for (const Database::Row& row : LF_TRY(database_->query(
           "SELECT approver, granted, expires, plan_hash, code_hash, verification_hash, statement, signature, status "
           "FROM approvals WHERE run = ? ORDER BY granted",
           {run.id}))) {
    all.push_back({row[0], std::stoll(row[1]), std::stoll(row[2]), {row[3], row[4], row[5]}, {row[6], row[7]}, row[8]});
  }
  return all;
}

Result<> Store::put_evidence(const Run& run, std::string_view name, std::string_view body) {
  return database_->execute(
      "INSERT INTO evidence VALUES (?,?,?) ON CONFLICT (run, name) DO UPDATE SET body = excluded.body",
      {run.id, name, body});
}

Result<std::optional<std::string>> Store::evidence(const Run& run, std::string_view name) {
  auto rows = LF_TRY(database_->query("SELECT body FROM evidence WHERE run = ? AND name = ?", {run.id, name}));
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front().front());
}

// An approval may be given again, as when the first has expired.
Result<> Store::record_transition(Run run, RunState to, std::string_view actor, std::string_view detail) {
  if (!is_allowed(run.state, to) && (run.state != to || to != RunState::kApproved))
    return fail(Failure::kDenied, "run {} cannot go from {} to {}", run.id, to_string(run.state), to_string(to));
  const auto moved = LF_TRY(database_->query("UPDATE runs SET state = ? WHERE id = ? AND state = ? RETURNING id",
                                             {to_string(to), run.id, to_string(run.state)}));
  if (moved.empty()) return fail(Failure::kDenied, "run {} is no longer {}", run.id, to_string(run.state));
  run.state = to;
  return add_event(run, {.detail = std::string(detail)}, actor);
}

Result<> Store::close_approval(const Run& run, std::string_view status) {
  return database_->execute("UPDATE approvals SET status = ? WHERE run = ? AND status = 'open'", {status, run.id});
}
}  // namespace landfall::control
