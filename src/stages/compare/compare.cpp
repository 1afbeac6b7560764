#include "stages/compare/compare.h"

#include <set>

#include "base/cancellation.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "rows/digest.h"
#include "stages/compare/respelling.h"

namespace landfall::stages {
namespace {
using rows::Refusal;

// Rows as a multiset, in which a row that has gone counts negatively. Only the digest is kept of a large one.
class RowBag {
 public:
  void add(rows::TextRow row, std::span<const rows::Spelling> spellings, int weight) {
    constexpr std::size_t kMostKept = 200'000;
    constexpr std::size_t kShownBytes = 60;
    std::vector<std::string> texts(row.size());
    std::vector<rows::Value> values(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i]) continue;
      texts[i] = respell(row[i].value_or(""), i < spellings.size() ? spellings[i] : rows::Spelling::kText);
      values[i] = rows::Value::text(texts[i]);
    }
    const rows::Hash hash = hasher_.hash(values);
    if (weight > 0) digest_.add(hash);
    if (weight < 0) digest_ -= {1, hash};
    if (kept_.size() >= kMostKept && !kept_.contains(hash)) {
      is_partial_ = true;
      return;
    }
    Entry& entry = kept_[hash];
    for (std::size_t i = 0; entry.copies == 0 && i < values.size(); ++i)
      entry.shown += (i == 0 ? "" : ", ") + display(values[i], kShownBytes);
    entry.copies += weight;
    if (entry.copies == 0) kept_.erase(hash);
  }

  [[nodiscard]] const rows::Digest& digest() const { return digest_; }

  // A few of the rows whose counts differ. `having` and `losing` say what a positive and a negative count mean.
  [[nodiscard]] std::vector<std::string> unmatched(const RowBag& other, std::string_view having,
                                                   std::string_view losing) const {
    constexpr std::size_t kExamples = 3;
    std::vector<std::string> lines;
    for (const auto& [hash, entry] : kept_) {
      if (lines.size() == kExamples || is_partial_ || other.is_partial_) break;
      const std::int64_t theirs = other.kept_.contains(hash) ? other.kept_.at(hash).copies : 0;
      if (entry.copies > 0 ? entry.copies > theirs : entry.copies < theirs)
        lines.push_back(std::format("{} ({})", entry.copies > 0 ? having : losing, entry.shown));
    }
    return lines;
  }

 private:
  struct Entry {
    std::int64_t copies = 0;
    std::string shown;
  };

  rows::RowHasher hasher_;
  rows::Digest digest_;
  std::map<rows::Hash, Entry> kept_;
  bool is_partial_ = false;
};

// What one copy did with a probe.
struct Observation {
  std::optional<Refusal> refusal;
  RowBag result;
  std::vector<RowBag> written;
};

// For the result, and then each watched table. The target's session gives them, and they serve for both.
using Spellings = std::vector<std::vector<rows::Spelling>>;

Result<Observation> observe(const Probe& probe, std::string Pair::* side, rows::TrialSession& session,
                            Spellings& spellings) {
  Observation seen{.written = std::vector<RowBag>(probe.watched.size())};
  spellings.resize(probe.watched.size() + 1);
  const auto run = [&](const std::string& statement, std::size_t list, RowBag& bag, int weight) {
    return session.run(statement, [&](rows::TextRow row, std::span<const rows::Spelling> given) {
      if (spellings[list].empty() && side == &Pair::target) spellings[list].assign_range(given);
      bag.add(row, spellings[list], weight);
    });
  };
  const auto read_tables = [&](int weight) -> Result<> {
    for (std::size_t i = 0; i < probe.watched.size(); ++i) {
      const std::optional<Refusal> refusal =
          LF_TRY(run(probe.watched[i].selection.*side, i + 1, seen.written[i], weight));
      if (!refusal) continue;
      return fail(Failure::kFailed, "could not read table {} of {}: {}", probe.watched[i].table,
                  side == &Pair::source ? "the test copy" : "the rehearsal", refusal->message);
    }
    return {};
  };
  LF_TRY(read_tables(-1));
  seen.refusal = LF_TRY(run(probe.statement.*side, 0, seen.result, 1));
  LF_TRY(read_tables(1));
  LF_TRY(session.roll_back());
  return seen;
}

// An error that code raises has a state that says little, so its words decide. Two statements that are both wrong as
// written have exercised nothing.
bool is_same_error(const Refusal& source, const Refusal& target) {
  if (target.state.starts_with("42") || target.state.starts_with("3F")) return false;
  if (source.state == target.state && target.state != "P0001") return true;
  return !target.message.empty() &&
         (source.message.contains(target.message) || target.message.contains(source.message));
}

std::string describe_refusal(std::string_view side, const std::optional<Refusal>& refusal) {
  return refusal ? std::format("{}: {}", side, refusal->message) : std::format("{} gave no error", side);
}

std::vector<std::string> examples_of(const RowBag& source, const RowBag& target, std::string_view having,
                                     std::string_view losing) {
  const auto side = [&](std::string_view name, const RowBag& own, const RowBag& other) {
    return own.unmatched(other, std::format("only the {} {}", name, having),
                         std::format("only the {} {}", name, losing));
  };
  std::vector<std::string> examples = side("source", source, target);
  examples.append_range(side("target", target, source));
  return examples;
}

ProbeOutcome judge(const Probe& probe, const Observation& source, const Observation& target) {
  ProbeOutcome outcome{probe.name, probe.is_view, source.result.digest().rows};
  if (source.refusal || target.refusal) {
    outcome.both_refused = source.refusal && target.refusal && is_same_error(*source.refusal, *target.refusal);
    if (outcome.both_refused) return outcome;
    const std::string_view one = source.refusal ? "only the source fails" : "only the target fails";
    outcome.differences.push_back(
        {"",
         std::string(source.refusal && target.refusal ? "both fail, but not alike" : one),
         {describe_refusal("the source", source.refusal), describe_refusal("the target", target.refusal)}});
    return outcome;
  }
  if (source.result.digest() != target.result.digest()) {
    outcome.differences.push_back(
        {"",
         std::format("the results differ: the source gives {} and the target {}",
                     counted(source.result.digest().rows, "row"), grouped(target.result.digest().rows)),
         examples_of(source.result, target.result, "gives", "")});
  }
  for (std::size_t i = 0; i < probe.watched.size(); ++i) {
    if (source.written[i].digest() == target.written[i].digest()) continue;
    outcome.differences.push_back({probe.watched[i].table,
                                   std::format("the rows written to {} differ", probe.watched[i].table),
                                   examples_of(source.written[i], target.written[i], "writes", "takes away")});
  }
  return outcome;
}
}  // namespace

Result<Comparison> compare_behaviour(std::span<const Probe> probes, rows::TrialSession& source,
                                     rows::TrialSession& target, Progress& progress, const std::stop_token& stop) {
  const Activity activity(progress, "comparing views and calls", probes.size(), Progress::Unit::kSteps);
  Comparison comparison;
  std::set<std::string> exercised;
  std::set<std::string> differing;
  for (const Probe& probe : probes) {
    LF_TRY(check_stop(stop));
    Spellings spellings;
    const Observation converted = LF_TRY(observe(probe, &Pair::target, target, spellings));
    const Observation original = LF_TRY(observe(probe, &Pair::source, source, spellings));
    const ProbeOutcome& outcome = comparison.outcomes.emplace_back(judge(probe, original, converted));
    (outcome.differences.empty() ? exercised : differing).insert_range(probe.exercises);
    progress.advance(1);
  }
  exercised.insert_range(differing);
  comparison.exercised.assign_range(exercised);
  comparison.differing.assign_range(differing);
  return comparison;
}

Result<> send_probes(std::span<const Probe> probes, rows::TrialSession& source) {
  for (const Probe& probe : probes) {
    Spellings none;
    LF_TRY(observe(probe, &Pair::source, source, none));
  }
  return {};
}

std::string tag_of(std::span<const Probe> probes) {
  std::string text;
  for (const Probe& probe : probes) {
    text += sha256(probe.statement.source);
    for (const WatchedRows& watched : probe.watched) text += watched.selection.source;
  }
  return sha256(text).substr(0, 16);
}
}  // namespace landfall::stages
