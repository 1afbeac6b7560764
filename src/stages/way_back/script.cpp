// The script has each row's net change. All removals come first, then the updates, then the insertions, so that no
// unique value is taken before it is free.
#include <fcntl.h>

#include <filesystem>

#include "base/cancellation.h"
#include "base/descriptor.h"
#include "base/quantities.h"
#include "rows/amendment.h"
#include "stages/follow/suspects.h"
#include "stages/verify/reading.h"
#include "stages/way_back/recording.h"

namespace landfall::stages {
namespace {
using rows::Recorder;
using Row = std::span<const rows::Value>;

rows::ScriptTable script_table(const rows::TargetTable& planned, std::string_view traits) {
  rows::ScriptTable table{planned.source_name, {}, row_key_of(planned)};
  for (std::size_t i = 0; i < planned.columns.size(); ++i) {
    const char trait = traits[i];
    table.columns.push_back({.name = planned.columns[i].source_name,
                             .type = planned.columns[i].source_type,
                             .is_written = trait != WayBack::kComputed,
                             .is_identity = trait == WayBack::kIdentity || trait == WayBack::kIdentityOnNull ||
                                            trait == WayBack::kIdentityAlways,
                             .is_always_generated = trait == WayBack::kIdentityAlways,
                             .fills_null = trait == WayBack::kIdentityOnNull});
  }
  return table;
}

// Text that goes to a file as it grows.
class Spool {
 public:
  explicit Spool(Descriptor file) : file_(std::move(file)) {}

  Result<> add(std::string_view text) {
    waiting_ += text;
    return waiting_.size() < kBlockBytes ? Result<>() : flush();
  }
  Result<> flush() { return file_.write(std::exchange(waiting_, {})); }
  Result<> copy_to(Spool& other) {
    LF_TRY(flush());
    for (std::uint64_t at = 0, size = file_.size(); at < size; at += kBlockBytes) {
      std::string block(std::min<std::uint64_t>(kBlockBytes, size - at), '\0');
      LF_TRY(file_.read_at(at, block));
      LF_TRY(other.add(block));
    }
    return {};
  }

 private:
  static constexpr std::size_t kBlockBytes = std::size_t{1} << 20;

  Descriptor file_;
  std::string waiting_;
};

struct Sections {
  Spool removals;
  Spool updates;
  Spool insertions;
};

// Pairs the removed and the added rows of one table by their keys, and spells each change.
class TableScripter {
 public:
  TableScripter(const rows::ScriptTable& table, std::string_view traits, const rows::ScriptDialect& dialect,
                Sections& sections, WayBackScript& script)
      : table_(table),
        traits_(traits),
        dialect_(dialect),
        sections_(sections),
        script_(script),
        removed_(traits.size()) {}

  Result<> take(const rows::Batch& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Row row = batch.row(i);
      const bool is_added = batch.line(i) == Recorder::kAdded;
      if (!is_added || !replaces_removed(row)) LF_TRY(finish());
      if (!is_added) {
        removed_.add_copy(row);
        continue;
      }
      LF_TRY(change(removed_.empty() ? Row() : removed_.row(0), row));
      removed_.clear();
    }
    return {};
  }

  Result<> finish() {
    if (!removed_.empty()) LF_TRY(change(removed_.row(0), {}));
    removed_.clear();
    return {};
  }

  [[nodiscard]] bool has_written() const { return has_written_; }
  // Modulo 2^64.
  [[nodiscard]] std::uint64_t growth() const { return growth_; }
  [[nodiscard]] std::string refusals() const {
    if (refused_ == 0) return {};
    return std::format(
        "table {}: {} left out, the first for {}; if its key changed too, or it has none, the source loses the earlier "
        "row",
        to_string(table_.name), counted(refused_, "changed row"), first_refusal_);
  }

 private:
  bool replaces_removed(Row row) {
    return !removed_.empty() && !table_.key.empty() &&
           hasher_.hash(row, table_.key) == hasher_.hash(removed_.row(0), table_.key);
  }

  // The columns to set; none if the row must be removed and inserted. The others keep what the target cannot hold,
  // such as the offset of a time.
  [[nodiscard]] std::vector<std::size_t> columns_to_set(Row before, Row after) const {
    std::vector<std::size_t> changed;
    bool has_difference = false;
    for (std::size_t i = 0; i < after.size(); ++i) {
      const bool differs = traits_[i] != WayBack::kComputed && canonical(before[i]) != canonical(after[i]);
      if (differs && traits_[i] != WayBack::kPlain && traits_[i] != WayBack::kAlwaysSet) return {};
      if (differs || traits_[i] == WayBack::kAlwaysSet) changed.push_back(i);
      has_difference = has_difference || differs;
    }
    return has_difference ? changed : std::vector<std::size_t>();
  }

  // A row of which either half cannot be spelt stays in the source as it is.
  Result<> change(Row before, Row after) {
    const std::vector<std::size_t> changed =
        before.empty() || after.empty() ? std::vector<std::size_t>() : columns_to_set(before, after);
    const bool removes = changed.empty() && !before.empty();
    const bool inserts = changed.empty() && !after.empty();
    const std::array<Result<std::string>, 3> texts{removes ? dialect_.removal(table_, before) : "",
                                                   changed.empty() ? "" : dialect_.update(table_, after, changed),
                                                   inserts ? dialect_.insertion(table_, after) : ""};
    for (const Result<std::string>& text : texts) {
      if (text) continue;
      if (refused_++ == 0) first_refusal_ = text.error().message;
      return {};
    }
    has_written_ = true;
    growth_ += (inserts ? 1U : 0U);
    growth_ -= (removes ? 1U : 0U);
    ++(before.empty() ? script_.added : (after.empty() ? script_.removed : script_.updated));
    LF_TRY(sections_.removals.add(*texts[0]));
    LF_TRY(sections_.updates.add(*texts[1]));
    return sections_.insertions.add(*texts[2]);
  }

  const rows::ScriptTable& table_;
  std::string_view traits_;
  const rows::ScriptDialect& dialect_;
  Sections& sections_;
  WayBackScript& script_;
  rows::Batch removed_;  // a row whose successor may come next
  rows::RowHasher hasher_;
  bool has_written_ = false;
  std::uint64_t growth_ = 0;
  std::uint64_t refused_ = 0;
  std::string first_refusal_;
};

class WayBackWriter {
 public:
  WayBackWriter(const Context& context, const Plan& plan, const Verification& verification, const WayBack& way_back,
                const rows::ScriptDialect& dialect, rows::StagingArea& area, Recorder& recorder)
      : context_(context),
        plan_(plan),
        verification_(verification),
        way_back_(way_back),
        dialect_(dialect),
        area_(area),
        recorder_(recorder) {}

  Result<WayBackScript> write(const std::string& path) {
    const auto scratch = [&] { return Descriptor::nameless(context_.scratch_folder); };
    Sections sections{Spool(LF_TRY(scratch())), Spool(LF_TRY(scratch())), Spool(LF_TRY(scratch()))};
    const Activity activity(context_.progress, "writing the way back", 0, Progress::Unit::kRows);
    const Reading now = LF_TRY(read_ends(context_, plan_, LF_TRY(target_ends(context_, area_, plan_))));
    for (std::size_t table = 0; table < plan_.blueprint.tables.size(); ++table)
      LF_TRY(add_table(table, now.summaries[table], sections));
    script_.losses.append_range(LF_TRY(area_.additions()));

    const std::string draft = path + ".part";
    Spool file(LF_TRY(Descriptor::open(draft, O_WRONLY | O_CREAT | O_TRUNC)));
    LF_TRY(file.add(heading() + dialect_.opening(written_)));
    for (Spool* section : {&sections.removals, &sections.updates, &sections.insertions}) LF_TRY(section->copy_to(file));
    LF_TRY(file.add(count_checks_ + dialect_.closing(written_) + LF_TRY(sequence_positions())));
    LF_TRY(file.flush());
    if (std::rename(draft.c_str(), path.c_str()) != 0) return system_failure("write " + path);
    return std::move(script_);
  }

 private:
  Result<> add_table(std::size_t index, const Result<Summary>& now, Sections& sections) {
    const TableVerification& verified = verification_.tables[index];
    const Result<bool> adds_up = check_completeness(index, now);
    LF_TRY(check_stop(context_.stop));
    if (!adds_up && adds_up.error().passing) return std::unexpected(adds_up.error());
    if (!adds_up) {
      script_.losses.push_back(
          std::format("the changes of table {} cannot be read: {}", verified.target_name, adds_up.error().message));
      return {};
    }
    if (!*adds_up) {
      script_.losses.push_back(now ? std::format("table {} has had writes that were not recorded", verified.target_name)
                                   : std::format("table {} could not be compared with its recorded changes: {}",
                                                 verified.target_name, now.error().message));
    }
    rows::ScriptTable table = script_table(plan_.blueprint.tables[index], way_back_.traits[index]);
    TableScripter scripter(table, way_back_.traits[index], dialect_, sections, script_);
    LF_TRY(recorder_.read_changes(index, dialect_.form(), context_.stop,
                                  [&](const rows::Batch& batch) { return scripter.take(batch); }));
    LF_TRY(scripter.finish());
    if (std::string refusals = scripter.refusals(); !refusals.empty()) script_.losses.push_back(std::move(refusals));
    if (!scripter.has_written()) return {};
    if (verified.ruled_values > 0 && (table.key.empty() || has_ruled_key(plan_, index))) {
      script_.losses.push_back(std::format(
          "table {}: any change to a row that the source does not find, since a rule changed it on the way here",
          verified.name));
    }
    count_checks_ += dialect_.count_check(table, verified.target_rows + scripter.growth());
    written_.push_back(std::move(table));
    return {};
  }

  // Undoing the changes must give the verified digest.
  Result<bool> check_completeness(std::size_t table, const Result<Summary>& now) {
    ComparableRows comparable(plan_.blueprint.tables[table]);
    rows::RowHasher hasher;
    rows::Digest digest = now ? now->digests.total() : rows::Digest();
    LF_TRY(recorder_.read_changes(table, Recorder::Form::kValues, context_.stop, [&](const rows::Batch& batch) {
      for (std::size_t row = 0; row < batch.size(); ++row) {
        const rows::Digest one{1, hasher.hash(comparable(batch.row(row)))};
        if (batch.line(row) == Recorder::kRemoved) digest += one;
        if (batch.line(row) == Recorder::kAdded) digest -= one;
      }
      return Result<>();
    }));
    const TableVerification& verified = verification_.tables[table];
    return now && digest.rows == verified.target_rows && to_string(digest.sum) == verified.digest;
  }

  [[nodiscard]] std::string heading() const {
    std::string text = std::format(
        "-- What was written to the target of run {} while it was live: {} removed, {} updated, {} added.\n",
        plan_.blueprint.run, counted(script_.removed, "row"), grouped(script_.updated), grouped(script_.added));
    for (std::string loss : script_.losses) {
      std::ranges::replace_if(loss, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
      text += std::format("-- NOT CARRIED BACK: {}.\n", loss);
    }
    return text;
  }

  Result<std::string> sequence_positions() {
    std::string text;
    for (const PlannedSequence& sequence : plan_.sequences) {
      const std::string next = LF_TRY(recorder_.next_value(sequence.target));
      if (next.empty()) continue;
      if (sequence.column.empty()) text += dialect_.sequence_position(sequence.source, next);
      const auto planned = std::ranges::find(plan_.blueprint.tables, sequence.source, &rows::TargetTable::source_name);
      if (sequence.column.empty() || planned == plan_.blueprint.tables.end()) continue;
      const rows::ScriptTable table =
          script_table(*planned, way_back_.traits[planned - plan_.blueprint.tables.begin()]);
      const auto column = std::ranges::find(table.columns, sequence.column, &rows::ScriptTable::Column::name);
      if (column != table.columns.end()) text += dialect_.identity_position(table, *column, next);
    }
    return text;
  }

  const Context& context_;
  const Plan& plan_;
  const Verification& verification_;
  const WayBack& way_back_;
  const rows::ScriptDialect& dialect_;
  rows::StagingArea& area_;
  Recorder& recorder_;
  WayBackScript script_;
  std::vector<rows::ScriptTable> written_;
  std::string count_checks_;
};
}  // namespace

Result<WayBackScript> go_back(const Context& context, const Plan& plan, const Verification& verification,
                              const WayBack& way_back, const rows::ScriptDialect& dialect, const std::string& path) {
  const auto area = LF_TRY(open_area(context, plan, {rows::Placement::kLive, rows::Placement::kRolledBack}));
  Recorder* recorder = LF_TRY(recorder_of(*area));
  LF_TRY(area->withdraw(context.stop));
  return WayBackWriter(context, plan, verification, way_back, dialect, *area, *recorder).write(path);
}
}  // namespace landfall::stages
