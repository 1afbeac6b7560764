#include "compiler/schema/column_types.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/schema/type_overrides.h"
#include "compiler/schema/type_table.h"

namespace landfall::schema {
namespace {
using catalog::Storage;
using catalog::TypeChoice;

enum class ChosenBy : std::uint8_t { kTable, kData, kUser };

struct TypedColumn {
  const catalog::Table* table;
  const catalog::Column* column;
  TypeChoice choice;
  ChosenBy chosen_by = ChosenBy::kTable;
  bool is_child = false;  // of a foreign key
  std::size_t leader;     // towards the representative of the columns that foreign keys join it to

  [[nodiscard]] std::string name() const { return to_string(table->name) + "." + column->name; }
};

// Types of one family compare with each other without a cast.
Storage family_of(Storage storage) { return is_integer(storage) ? Storage::kInt64 : storage; }

class TypeChooser {
 public:
  TypeChooser(const catalog::Estate& estate, const catalog::TypeOverrides& overrides)
      : estate_(estate), overrides_(overrides), finder_(overrides) {}

  Result<std::vector<std::vector<TypeChoice>>> choose() {
    for (const auto& [type, target] : overrides_.by_type) LF_TRY(parse_target_type(target));
    for (const catalog::Table& table : estate_.tables) {
      first_columns_.emplace(table.name, columns_.size());
      for (const catalog::Column& column : table.columns) LF_TRY(add(table, column));
    }
    LF_TRY(finder_.check_all_are_used());
    for (const auto& [leader, members] : joined_columns()) LF_TRY(reconcile(members));
    std::vector<std::vector<TypeChoice>> choices;
    auto next = columns_.begin();
    for (const catalog::Table& table : estate_.tables) {
      for (TypeChoice& choice : choices.emplace_back(table.columns.size())) choice = std::move((next++)->choice);
    }
    return choices;
  }

 private:
  Result<> add(const catalog::Table& table, const catalog::Column& source) {
    TypedColumn& column =
        columns_.emplace_back(&table, &source, choose_type(source.type), ChosenBy::kTable, false, columns_.size());
    const std::optional<OverrideFinder::Found> found = finder_.find(table, source);
    if (!found) return {};
    return replace(column, found->type, found->is_from_data ? ChosenBy::kData : ChosenBy::kUser, found->reason);
  }

  static Result<> replace(TypedColumn& column, std::string_view text, ChosenBy chosen_by, std::string_view reason) {
    TypeChoice choice = LF_TRY(parse_target_type(text));
    const catalog::Type& type = column.column->type;
    const bool is_known = !type.declared.empty();
    if (is_known && !can_store(type, choice.storage)) {
      // What a migration saw may be older than the definition.
      if (chosen_by == ChosenBy::kData) return {};
      return fail(Failure::kBadInput, "column {} is {}, which cannot be stored as {}", column.name(), type.declared,
                  choice.sql);
    }
    choice.reason = reason;
    choice.confidence =
        chosen_by == ChosenBy::kUser ? catalog::Confidence::kCheckData : catalog::Confidence::kConfident;
    choice.is_override = true;
    column.choice = std::move(choice);
    column.chosen_by = chosen_by;
    return {};
  }

  std::size_t leader_of(std::size_t column) {
    while (columns_[column].leader != column)
      column = columns_[column].leader = columns_[columns_[column].leader].leader;
    return column;
  }

  std::optional<std::size_t> find_column(const catalog::Name& table, std::string_view name) const {
    const auto first = first_columns_.find(table);
    if (first == first_columns_.end() || first->second == columns_.size()) return std::nullopt;
    const catalog::Table& found = *columns_[first->second].table;
    const catalog::Column* column = found.name == table ? found.find_column(name) : nullptr;
    if (column == nullptr) return std::nullopt;
    return first->second + static_cast<std::size_t>(column - found.columns.data());
  }

  std::map<std::size_t, std::vector<TypedColumn*>> joined_columns() {
    std::set<std::size_t> joined;
    for (const catalog::Table& table : estate_.tables) {
      for (const catalog::Constraint& key : table.constraints) {
        for (std::size_t i = 0; i < std::min(key.columns.size(), key.parent_columns.size()); ++i) {
          const auto child = find_column(table.name, key.columns[i]);
          const auto parent = find_column(key.parent, key.parent_columns[i]);
          if (!child || !parent || child == parent) continue;
          columns_[*child].is_child = true;
          columns_[leader_of(*child)].leader = leader_of(*parent);
          joined.insert({*child, *parent});
        }
      }
    }
    std::map<std::size_t, std::vector<TypedColumn*>> groups;
    for (const std::size_t column : joined) groups[leader_of(column)].push_back(&columns_[column]);
    return groups;
  }

  // The user's choice leads. What the data suggested leads only if it held for the parent keys, whose values include
  // the children's.
  static const TypedColumn* find_model(const std::vector<TypedColumn*>& group) {
    const auto by_user = std::ranges::find(group, ChosenBy::kUser, &TypedColumn::chosen_by);
    if (by_user != group.end()) return *by_user;
    const TypedColumn* model = nullptr;
    for (const TypedColumn* member : group) {
      if (member->is_child) continue;
      if (member->chosen_by != ChosenBy::kData) return nullptr;
      model = member;
    }
    return model;
  }

  static Result<> reconcile(const std::vector<TypedColumn*>& group) {
    const TypedColumn* model = find_model(group);
    if (model == nullptr) {
      for (TypedColumn* member : group) member->choice = choose_type(member->column->type);
      const auto decimal = std::ranges::find(group, Storage::kDecimal, [](auto* m) { return m->choice.storage; });
      if (decimal == group.end()) return {};
      model = *decimal;
    }
    for (TypedColumn* member : group) LF_TRY(follow(*member, *model));
    return {};
  }

  static Result<> follow(TypedColumn& member, const TypedColumn& model) {
    const Storage wanted = model.choice.storage;
    if (family_of(member.choice.storage) == family_of(wanted)) return {};
    if (member.chosen_by == ChosenBy::kUser) {
      return fail(Failure::kBadInput, "a foreign key joins {} and {}, which cannot be {} and {}", member.name(),
                  model.name(), member.choice.sql, model.choice.sql);
    }
    if (!can_store(member.column->type, wanted)) return {};
    member.choice = wanted == Storage::kDecimal ? choose_numeric(member.column->type) : model.choice;
    member.choice.reason = std::format("a foreign key joins it to {}, which is {}", model.name(), model.choice.sql);
    return {};
  }

  const catalog::Estate& estate_;
  const catalog::TypeOverrides& overrides_;
  OverrideFinder finder_;
  std::vector<TypedColumn> columns_;
  std::map<catalog::Name, std::size_t> first_columns_;
};
}  // namespace

Result<std::vector<std::vector<TypeChoice>>> choose_column_types(const catalog::Estate& estate,
                                                                 const catalog::TypeOverrides& overrides) {
  return TypeChooser(estate, overrides).choose();
}
}  // namespace landfall::schema
