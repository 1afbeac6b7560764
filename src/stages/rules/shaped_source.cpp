#include "stages/rules/shaped_source.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "rows/change_log.h"

namespace landfall::stages {
namespace {
using catalog::ConstraintKind;
using catalog::ObjectKind;

Result<> check_patterns(const catalog::Estate& estate, const Selection& selection, std::span<const Rule> rules) {
  for (const auto* patterns : {&selection.include, &selection.exclude}) {
    for (const std::string& pattern : *patterns) {
      const auto is_named = [&](const auto& object) { return matches(pattern, object.name); };
      if (std::ranges::any_of(estate.tables, is_named) || std::ranges::any_of(estate.left_out, is_named)) continue;
      return fail(Failure::kBadInput, "the pattern \"{}\" matches no table", pattern);
    }
  }
  for (const Rule& rule : rules) {
    const auto is_reached = [&](const catalog::Table& table) {
      return std::ranges::any_of(table.columns,
                                 [&](const auto& column) { return matches(rule.pattern, table.name, column.name); });
    };
    if (!estate.tables.empty() && std::ranges::none_of(estate.tables, is_reached))
      return fail(Failure::kBadInput, "the rule \"{}.{}\" matches no table or column", rule.pattern,
                  to_string(rule.fault));
    const bool is_offered = (rule.fault != Fault::kLongKeys || estate.dialect == catalog::Dialect::kOracle) &&
                            (rule.fault != Fault::kOrphans || !estate.native);
    if (!is_offered)
      return fail(Failure::kBadInput, "there is no rule \"{}\" for this kind of source", to_string(rule.fault));
  }
  return {};
}

class ShapedSource final : public rows::Source, public rows::Logged {
 public:
  ShapedSource(std::unique_ptr<rows::Source> whole, const Selection& selection, std::span<const Rule> rules)
      : whole_(std::move(whole)), estate_(whole_->estate()) {
    select_tables(selection);
    for (catalog::Table& table : estate_.tables) {
      keep_orphans(table, rules);
      hash_long_keys(table, rules);
    }
  }

  [[nodiscard]] bool is_live() const override { return whole_->is_live(); }
  [[nodiscard]] std::string snapshot() const override { return whole_->snapshot(); }
  [[nodiscard]] std::optional<rows::FreezeScripts> freeze_scripts() const override { return whole_->freeze_scripts(); }
  [[nodiscard]] const catalog::Estate& estate() const override { return estate_; }
  [[nodiscard]] std::span<const Diagnostic> diagnostics() const override { return whole_->diagnostics(); }
  [[nodiscard]] bool empty_text_is_null() const override { return whole_->empty_text_is_null(); }
  [[nodiscard]] rows::ChangeLog* change_log() override { return change_log_of(*whole_); }
  Result<std::string> fingerprint() override { return whole_->fingerprint(); }
  Result<bool> is_unchanged_since(const std::string& earlier) override { return whole_->is_unchanged_since(earlier); }

  Result<std::vector<rows::Chunk>> chunks(std::size_t table, std::uint64_t chunk_bytes) override {
    std::vector<rows::Chunk> chunks = LF_TRY(whole_->chunks(positions_.at(table), chunk_bytes));
    for (rows::Chunk& chunk : chunks) chunk.table = table;
    return chunks;
  }

  Result<> read(const rows::Chunk& chunk, rows::BatchSink sink) override {
    rows::Chunk of_whole = chunk;
    of_whole.table = positions_.at(chunk.table);
    return whole_->read(of_whole, sink);
  }

  Result<rows::ColumnTraits> traits(std::size_t table, std::size_t column) override {
    return whole_->traits(positions_.at(table), column);
  }

  [[nodiscard]] std::vector<rows::Notice> notices() const override {
    std::vector<rows::Notice> notices = notices_;
    notices.append_range(whole_->notices());
    return notices;
  }

 private:
  void select_tables(const Selection& selection) {
    std::set<catalog::Name> gone;
    for (std::size_t i = 0; i < estate_.tables.size(); ++i) {
      const catalog::Name& name = estate_.tables[i].name;
      if (selection.takes(name)) {
        positions_.push_back(i);
      } else {
        gone.insert(name);
        estate_.left_out.push_back({ObjectKind::kTable, name, "it is not among the chosen tables"});
      }
    }
    if (gone.empty()) return;
    notices_.push_back(
        {.message = std::format("the patterns leave out {} of {} tables, which are neither moved nor verified",
                                gone.size(), estate_.tables.size())});
    std::erase_if(estate_.tables, [&](const catalog::Table& table) { return gone.contains(table.name); });
    std::erase_if(estate_.grants, [&](const catalog::Grant& grant) { return gone.contains(grant.object); });
    for (catalog::Table& table : estate_.tables) {
      std::erase_if(table.constraints, [&](const catalog::Constraint& key) {
        if (key.kind != ConstraintKind::kForeignKey || !gone.contains(key.parent)) return false;
        note(table, key.columns, std::format("the foreign key is left out with its parent, {}", to_string(key.parent)));
        return true;
      });
    }
  }

  void keep_orphans(catalog::Table& table, std::span<const Rule> rules) {
    for (catalog::Constraint& key : table.constraints) {
      if (key.kind != ConstraintKind::kForeignKey || !key.validated) continue;
      if (!is_ruled(rules, Fault::kOrphans, table, key.columns)) continue;
      key.validated = false;
      note(table, key.columns, "by the rule orphans=keep, the foreign key holds for new rows only");
    }
  }

  // A key that is replaced by a unique index stays unique, but no foreign key can refer to it.
  void hash_long_keys(catalog::Table& table, std::span<const Rule> rules) {
    std::vector<std::string> long_columns;
    for (const catalog::Column& column : table.columns) {
      if (may_be_long(column.type) && is_ruled(rules, Fault::kLongKeys, table, {&column.name, 1}))
        long_columns.push_back(column.name);
    }
    std::erase_if(table.constraints, [&](const catalog::Constraint& key) {
      const bool is_key = key.kind == ConstraintKind::kPrimaryKey || key.kind == ConstraintKind::kUnique;
      if (!is_key || !key.enabled || std::ranges::find_first_of(key.columns, long_columns) == key.columns.end())
        return false;
      const std::string name =
          key.name.empty() ? std::format("{}_{}_KEY", table.name.name, key.columns.front()) : key.name;
      std::erase_if(table.indexes, [&](const catalog::Index& index) { return index.name.name == name; });
      catalog::Index& index = table.indexes.emplace_back(
          catalog::Index{.name = {table.name.owner, name}, .unique = true, .origin = key.origin, .serial = key.serial});
      for (const std::string& column : key.columns) index.keys.push_back({column});
      for (catalog::Column& column : table.columns)
        column.not_null |= key.kind == ConstraintKind::kPrimaryKey && std::ranges::contains(key.columns, column.name);
      return true;
    });
    for (catalog::Index& index : table.indexes) {
      for (catalog::IndexKey& key : index.keys) {
        if (!std::ranges::contains(long_columns, key.column)) continue;
        note(table, {&key.column, 1},
             std::format("by the rule long_keys=hash, index {} holds the column's hash, so searches by the column no "
                         "longer use it",
                         index.name.name));
        key.expression = {
            std::format(R"(CASE WHEN "{0}" IS NOT NULL THEN STANDARD_HASH("{0}", 'SHA256') END)", key.column),
            index.origin.code.place};
        key.column.clear();
      }
    }
  }

  // A rule for a whole table leaves the indexes of its short columns alone.
  static bool may_be_long(const catalog::Type& type) {
    using enum catalog::TypeKind;
    constexpr int kShortLength = 500;
    return (type.kind == kText || type.kind == kFixedText || type.kind == kBinary) &&
           type.length.value_or(kShortLength + 1) > kShortLength;
  }

  static bool is_ruled(std::span<const Rule> rules, Fault fault, const catalog::Table& table,
                       std::span<const std::string> columns) {
    return std::ranges::any_of(
        columns, [&](const auto& column) { return !choice_for(rules, fault, table.name, column).empty(); });
  }

  void note(const catalog::Table& table, std::span<const std::string> columns, std::string message) {
    notices_.push_back({.table = to_string(table.name), .column = join(columns, ", "), .message = std::move(message)});
  }

  std::unique_ptr<rows::Source> whole_;
  catalog::Estate estate_;
  std::vector<std::size_t> positions_;  // of each table in the whole estate
  std::vector<rows::Notice> notices_;
};
}  // namespace

bool Selection::takes(const catalog::Name& table) const {
  const auto is_match = [&](const std::string& pattern) { return matches(pattern, table); };
  return (include.empty() || std::ranges::any_of(include, is_match)) && std::ranges::none_of(exclude, is_match);
}

Result<std::unique_ptr<rows::Source>> shape_source(std::unique_ptr<rows::Source> source, const Selection& selection,
                                                   std::span<const Rule> rules) {
  if (selection.include.empty() && selection.exclude.empty() && rules.empty()) return source;
  LF_TRY(check_patterns(source->estate(), selection, rules));
  return std::make_unique<ShapedSource>(std::move(source), selection, rules);
}
}  // namespace landfall::stages
