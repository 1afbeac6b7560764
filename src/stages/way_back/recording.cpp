#include "stages/way_back/recording.h"

#include <ranges>

#include "base/strings.h"
#include "catalog/native_script.h"
#include "stages/source_tables.h"

namespace landfall::stages {
namespace {
// Its columns are not known one by one.
bool has_computed_uniqueness(const catalog::Estate& estate, const catalog::Table& table) {
  const auto is_computed = [](const catalog::Index& index) {
    return index.unique && (index.filter || std::ranges::contains(index.keys, "", &catalog::IndexKey::column));
  };
  const auto is_native_index = [&](const catalog::NativeObject& object) {
    return object.table == table.name && std::ranges::any_of(object.statements, [](const auto& statement) {
             return statement.sql.starts_with("CREATE UNIQUE INDEX") || statement.sql.contains(" EXCLUDE USING ");
           });
  };
  return std::ranges::any_of(table.indexes, is_computed) ||
         (estate.native && std::ranges::any_of(estate.native->objects, is_native_index));
}

bool is_unique(const catalog::Table& table, const catalog::Column& column) {
  const auto in_constraint = [&](const catalog::Constraint& key) {
    return key.kind <= catalog::ConstraintKind::kUnique && std::ranges::contains(key.columns, column.name);
  };
  const auto in_index = [&](const catalog::Index& index) {
    return index.unique && std::ranges::contains(index.keys, column.name, &catalog::IndexKey::column);
  };
  return std::ranges::any_of(table.constraints, in_constraint) || std::ranges::any_of(table.indexes, in_index);
}

WayBack::Trait trait_of(const catalog::Table& table, const catalog::Column& column, bool may_be_unique) {
  if (column.computed || column.formula || column.type.declared == "rowversion") return WayBack::kComputed;
  if (column.identity && column.identity->always) return WayBack::kIdentityAlways;
  if (column.identity) return column.default_replaces_null ? WayBack::kIdentityOnNull : WayBack::kIdentity;
  if (may_be_unique || is_unique(table, column)) return WayBack::kUnique;
  return column.on_update ? WayBack::kAlwaysSet : WayBack::kPlain;
}
}  // namespace

Result<rows::Recorder*> recorder_of(rows::StagingArea& area) {
  if (auto* recorder = dynamic_cast<rows::Recorder*>(&area)) return recorder;
  return with_hint(fail(Failure::kBadInput, "cannot keep a way back from this kind of target"),
                   "It cannot record its changes. Cut over without --way-back.");
}

Result<WayBack> plan_way_back(rows::Source& source, const Plan& plan) {
  const SourceTables in_source(source);
  WayBack way_back{source.estate().dialect};
  for (const rows::TargetTable& planned : plan.blueprint.tables) {
    const catalog::Table& table = source.estate().tables[LF_TRY(in_source.position_of(planned))];
    const bool may_be_unique = has_computed_uniqueness(source.estate(), table);
    std::string& traits = way_back.traits.emplace_back();
    for (const catalog::Column& column : table.columns)
      traits += static_cast<char>(trait_of(table, column, may_be_unique));
  }
  return way_back;
}

std::string to_text(const WayBack& way_back) {
  return std::format("{}{}{}", std::to_underlying(way_back.dialect), way_back.traits.empty() ? "" : " ",
                     join(way_back.traits, " "));
}

Result<WayBack> parse_way_back(std::string_view text, const Plan& plan) {
  WayBack way_back{.traits = std::views::split(text, ' ') | std::views::drop(1) |
                             std::ranges::to<std::vector<std::string>>()};
  const auto columns_in = [](const rows::TargetTable& table) { return table.columns.size(); };
  if (text.empty() || text.front() < '0' || text.front() - '0' > std::to_underlying(catalog::Dialect::kPostgres) ||
      !std::ranges::equal(way_back.traits, plan.blueprint.tables, {}, &std::string::size, columns_in)) {
    return fail(Failure::kBadInput, "cannot read the way back of run {}", plan.blueprint.run);
  }
  way_back.dialect = static_cast<catalog::Dialect>(text.front() - '0');
  return way_back;
}

Result<> start_recording(const Context& context, const Plan& plan) {
  const auto area = LF_TRY(open_area(context, plan, {rows::Placement::kStaged, rows::Placement::kLive}));
  return LF_TRY(recorder_of(*area))->start_recording(context.stop);
}

Result<> stop_recording(const Context& context, const Plan& plan) {
  using enum rows::Placement;
  const auto area = LF_TRY(open_area(context, plan, {kStaged, kLive, kRolledBack}));
  return LF_TRY(recorder_of(*area))->stop_recording(context.stop);
}

Result<std::vector<std::string>> foresee_losses(const Context& context, const Plan& plan) {
  const auto area = LF_TRY(open_area(context, plan, {rows::Placement::kLive, rows::Placement::kRolledBack}));
  std::vector<std::string> losses;
  for (const std::size_t table : LF_TRY(LF_TRY(recorder_of(*area))->find_unrecorded())) {
    const catalog::TargetName& name = plan.blueprint.tables.at(table).name;
    losses.push_back(
        std::format("table {}.{} has been altered, so its changes may not all be recorded", name.schema, name.name));
  }
  losses.append_range(LF_TRY(area->additions()));
  return losses;
}
}  // namespace landfall::stages
