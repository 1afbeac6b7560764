#include "stages/repair/table_repair.h"

#include <algorithm>
#include <unordered_map>

#include "base/cancellation.h"
#include "base/parallel.h"
#include "stages/verify/row_marks.h"

namespace landfall::stages {
namespace {
constexpr std::size_t kAddressesPerRemoval = 50'000;

class HashLogger final : public PartWatcher {
 public:
  explicit HashLogger(HashLog::Draft draft) : draft_(std::move(draft)) {}

  Result<> see(const rows::Batch& batch, std::span<const rows::Hash> hashes, const std::stop_token& /*stop*/) override {
    for (std::size_t row = 0; row < batch.size(); ++row) LF_TRY(draft_.add({hashes[row].high, batch.line(row)}));
    return {};
  }
  Result<> finish(Summary& /*summary*/) override { return draft_.finish(); }

 private:
  HashLog::Draft draft_;
};

// How many copies of a row are to be added, by its hash.
using WantedRows = std::unordered_map<std::uint64_t, std::int64_t>;

class TableRepairer {
 public:
  TableRepairer(const Context& context, const rows::TargetTable& table, const LoggedEnd& source,
                const LoggedEnd& target)
      : context_(context),
        table_(table),
        source_(source),
        target_(target),
        surplus_(context.differences_in_memory, context.scratch_folder),
        lacking_(context.differences_in_memory, context.scratch_folder),
        repair_{.counts = {to_string(table.source_name)}, .summary = target.summary} {}

  // A row that both ends have is matched copy for copy, so neither a key nor its uniqueness is needed.
  Result<> find_rows(const HashLog& log) {
    RowMarkSorter suspects(context_.differences_in_memory, context_.scratch_folder);
    LF_TRY(mark_suspects(log, suspects));
    RowMark unmatched;  // the copies of the current row that the source has and the target has not shown yet
    const auto close_row = [&] { return unmatched.weight > 0 ? lacking_.add({&unmatched, 1}) : Result<>(); };
    LF_TRY(suspects.drain([&](const RowMark& mark) -> Result<> {
      const auto [part, address] = mark.row;
      if (mark.key.high != unmatched.key.low) {
        LF_TRY(close_row());
        unmatched = {.key = {part, mark.key.high}};
      }
      if (mark.weight > 0 || unmatched.weight > 0) {
        unmatched.weight += mark.weight;
        return check_stop(context_.stop);
      }
      const RowMark extra{.key = {part, address}};
      return surplus_.add({&extra, 1});
    }));
    return close_row();
  }

  Result<TableRepair> rewrite(rows::Rewriter& rewriter) {
    Summariser summariser(table_, repair_.summary);
    LF_TRY(remove_surplus(rewriter, summariser));
    LF_TRY(add_lacking(rewriter));
    repair_.version = LF_TRY(rewriter.commit([&](const rows::Batch& batch) -> Result<> {
      repair_.counts.added += summariser.add(batch).size();
      return {};
    }));
    return std::move(repair_);
  }

 private:
  // Of the marks with one hash, the source's sort first.
  Result<> mark_suspects(const HashLog& log, RowMarkSorter& suspects) const {
    const rows::BucketDigests& buckets = source_.summary.digests;
    std::vector<char> is_suspect(buckets.buckets().size());
    for (const std::size_t bucket : buckets.differing(target_.summary.digests)) is_suspect[bucket] = 1;
    std::vector<RowMark> marks;
    for (const LoggedEnd* end : {&source_, &target_}) {
      const bool is_source = end == &source_;
      LF_TRY(log.scan(end->list, [&](std::size_t part, std::span<const HashLog::Entry> entries) {
        marks.clear();
        for (const auto& [hash, address] : entries) {
          if (is_suspect[buckets.bucket_of({hash})] != 0)
            marks.push_back({{hash, is_source ? 0U : 1U}, {part, address}, is_source ? 1 : -1});
        }
        return check_stop(context_.stop).and_then([&] { return suspects.add(marks); });
      }));
    }
    return {};
  }

  Result<> remove_surplus(rows::Rewriter& rewriter, Summariser& summariser) {
    std::size_t part = 0;
    std::vector<std::uint64_t> addresses;
    const auto remove = [&]() -> Result<> {
      if (addresses.empty()) return {};
      return rewriter.remove(target_.end.parts[part].slice, std::exchange(addresses, {}),
                             [&](const rows::Batch& batch) {
                               summariser.remove(batch);
                               repair_.counts.removed += batch.size();
                               return context_.target_cap.admit(batch, context_.stop);
                             });
    };
    LF_TRY(surplus_.drain([&](const RowMark& mark) -> Result<> {
      if (mark.key.high != part || addresses.size() == kAddressesPerRemoval) LF_TRY(remove());
      part = mark.key.high;
      addresses.push_back(mark.key.low);
      return {};
    }));
    return remove();
  }

  // As many parts at a time as their wanted rows fit in memory.
  Result<> add_lacking(rows::Rewriter& rewriter) {
    std::vector<std::pair<std::size_t, WantedRows>> parts;
    std::size_t held = 0;
    const auto add = [&]() -> Result<> {
      LF_TRY(run_in_parallel(parts.size(), context_.jobs, context_.stop, [&](std::size_t i, const auto& stop) {
        return copy_rows(source_.end.parts[parts[i].first], parts[i].second, rewriter, stop);
      }));
      parts.clear();
      held = 0;
      return {};
    };
    LF_TRY(lacking_.drain([&](const RowMark& mark) -> Result<> {
      if (parts.empty() || parts.back().first != mark.key.high) {
        if (held >= context_.differences_in_memory) LF_TRY(add());
        parts.emplace_back(mark.key.high, WantedRows());
      }
      parts.back().second[mark.key.low] = mark.weight;
      ++held;
      return {};
    }));
    return add();
  }

  Result<> copy_rows(const TablePart& part, WantedRows& wanted, rows::Rewriter& rewriter, const std::stop_token& stop) {
    ComparableRows comparable(table_);
    rows::RowHasher hasher;
    rows::Batch found(table_.columns.size());  // borrows from the batch at hand
    Result<> written;
    const auto write = [&]() -> Result<> {
      LF_TRY(context_.target_cap.admit(found, stop));
      const std::scoped_lock lock(writing_);
      if (!has_failed_) written = rewriter.insert(found);
      has_failed_ |= !written;
      found.clear();
      return written;
    };
    const Result<Remarks> read = part.read(stop, [&](const rows::Batch& batch) -> Result<> {
      for (std::size_t row = 0; row < batch.size(); ++row) {
        const auto entry = wanted.find(hasher.hash(comparable(batch.row(row))).high);
        if (entry == wanted.end()) continue;
        for (; entry->second > 0; --entry->second) {
          std::ranges::copy(batch.row(row), found.add_row().begin());
          if (found.is_full()) LF_TRY(write());
        }
        wanted.erase(entry);
      }
      return found.empty() ? Result<>() : write();
    });
    LF_TRY(read);
    return wanted.empty() ? Result<>() : fail(Failure::kFailed, "its rows changed while they were being compared");
  }

  const Context& context_;
  const rows::TargetTable& table_;
  const LoggedEnd& source_;
  const LoggedEnd& target_;
  RowMarkSorter surplus_;  // keyed by the target's part and the address
  RowMarkSorter lacking_;  // keyed by the source's part and the hash, and weighted by the copies
  TableRepair repair_;
  std::mutex writing_;
  bool has_failed_ = false;  // the rewriter is spent
};
}  // namespace

std::unique_ptr<PartWatcher> log_hashes(HashLog& log, std::size_t list, std::size_t part) {
  return std::make_unique<HashLogger>(HashLog::Draft(log, list, part));
}

Result<TableRepair> rewrite_differences(const Context& context, const rows::TargetTable& table, const HashLog& log,
                                        const LoggedEnd& source, const LoggedEnd& target, rows::Rewriter& rewriter) {
  TableRepairer repairer(context, table, source, target);
  LF_TRY(repairer.find_rows(log));
  return repairer.rewrite(rewriter);
}

Result<TableRepair> repair_table(const Context& context, const Plan& plan, rows::StagingArea& area, std::size_t table,
                                 const HashLog& log, const LoggedEnd& source, const LoggedEnd& target) {
  TableRepairer repairer(context, plan.blueprint.tables[table], source, target);
  LF_TRY(repairer.find_rows(log));
  return repairer.rewrite(*LF_TRY(area.begin_rewrite(table, target.end.version, context.stop)));
}
}  // namespace landfall::stages
