// Oracle calls a function for a name that is no column, with or without parentheses. So every name must be found here.
#include "base/strings.h"
#include "compiler/guard/checking.h"
#include "compiler/guard/guard.h"
#include "compiler/guard/oracle_form.h"

namespace landfall::guard {
namespace {
constexpr std::string_view kPseudoColumns =
    " SYSDATE SYSTIMESTAMP CURRENT_DATE CURRENT_TIMESTAMP LOCALTIMESTAMP DBTIMEZONE SESSIONTIMEZONE USER ROWNUM ROWID"
    " LEVEL CONNECT_BY_ISLEAF ORA_ROWSCN ";
constexpr int kDeepestView = 16;

struct OutputColumn {
  std::string name;  // empty for an expression with no alias
  bool is_hidden = false;
  bool is_invisible = false;
};
using OutputColumns = std::vector<OutputColumn>;

struct NamedRows {
  catalog::Name name;  // an alias has no owner
  OutputColumns columns;
};

struct NameScope {
  const NameScope* outer = nullptr;
  std::vector<NamedRows> sources;
  std::vector<NamedRows> common_tables;
  // No column from further out is seen. Which are, in a WITH or FROM subquery, depends on Oracle's version.
  bool is_closed = false;
};

// A hidden column stays hidden while it is passed on as it is. Any other use of it is denied in the caller's own query,
// and hides every column of a view.
class OracleNames {
 public:
  OracleNames(const catalog::Estate& estate, const catalog::Hides& hides, std::map<catalog::Name, OutputColumns>& views,
              std::string owner = {}, int view_depth = 0)
      : estate_(estate), hides_(hides), views_(views), owner_(std::move(owner)), view_depth_(view_depth) {}

  std::set<std::string> used_hidden;
  std::map<std::uint32_t, std::string> tables;  // as they are to be spelt, by their offsets

  OutputColumns query(const tree::Query& query, const NameScope* outer) {
    NameScope scope{outer};
    for (const tree::CommonTable* table : query.with) add_common_table(*table, scope);
    NameScope inner{&scope};
    OutputColumns columns = body(*query.body, inner);
    // Only a bare name in ORDER BY is sure to mean an alias.
    for (const tree::OrderItem* item : query.order_by) {
      const auto* name = item->value->as<tree::Name>();
      if (name == nullptr || name->path.size() != 1 ||
          !std::ranges::contains(columns, name->path[0], &OutputColumn::name))
        pass(*item->value, inner);
    }
    for (const tree::Expr* bound : {query.offset, query.limit}) {
      if (bound != nullptr) use(*bound, {});
    }
    return columns;
  }

 private:
  OutputColumns closed_query(const tree::Query& inner, const NameScope& outer) {
    const NameScope closed{.outer = &outer, .is_closed = true};
    return query(inner, &closed);
  }

  void add_common_table(const tree::CommonTable& table, NameScope& scope) {
    NamedRows rows{{"", std::string(table.name)}};
    for (const std::string_view column : table.columns) rows.columns.push_back({std::string(column)});
    // With a list of columns it may read itself.
    if (!rows.columns.empty()) scope.common_tables.push_back(rows);
    OutputColumns columns = closed_query(*table.query, scope);
    if (!rows.columns.empty()) {
      use_all(columns);
      return;
    }
    scope.common_tables.push_back({rows.name, std::move(columns)});
  }

  // Leaves a SELECT's sources in `scope`, for its ORDER BY.
  OutputColumns body(const tree::Node& node, NameScope& scope) {
    if (const auto* nested = node.as<tree::Query>()) return query(*nested, &scope);
    if (const auto* operation = node.as<tree::SetOperation>()) {
      NameScope left{&scope};
      NameScope right{&scope};
      OutputColumns columns = body(*operation->left, left);
      use_all(columns);
      use_all(body(*operation->right, right));
      return columns;
    }
    const auto& select = node.to<tree::Select>();
    for (const tree::TableRef* table : select.from) scope.sources.append_range(from(*table, scope));
    for (const tree::Expr* condition : {select.where, select.start_with, select.connect_by, select.having}) {
      if (condition != nullptr) use(*condition, scope);
    }
    for (const tree::Expr* group : select.group_by) pass(*group, scope);
    OutputColumns columns;
    for (const tree::SelectItem* item : select.items) {
      if (const auto* star = item->value->as<tree::Star>()) {
        columns.append_range(expand(*star, select, scope));
        continue;
      }
      columns.push_back(pass(*item->value, scope));
      if (!item->alias.empty()) columns.back().name = item->alias;
      if (is_listed(item->alias, kPseudoColumns)) use(columns.back());  // it could not be followed by that name
    }
    return columns;
  }

  static bool merges_columns(const tree::Node& node) {
    const auto* join = node.as<tree::Join>();
    return join != nullptr && (join->natural || !join->using_columns.empty() || merges_columns(*join->left) ||
                               merges_columns(*join->right));
  }

  static OutputColumns expand(const tree::Star& star, const tree::Select& select, const NameScope& scope) {
    if (std::ranges::any_of(select.from, [](const tree::TableRef* table) { return merges_columns(*table); }))
      deny("* is not allowed over a NATURAL or USING join; list the columns");
    OutputColumns columns;
    for (const NamedRows& source : scope.sources) {
      if (is_called(source, star.qualifier)) columns.append_range(source.columns);
    }
    std::erase_if(columns, [](const OutputColumn& column) { return column.is_invisible; });
    if (columns.empty()) deny("\"{}.*\" names no table of the query", join(star.qualifier, "."));
    return columns;
  }

  static bool is_called(const NamedRows& source, std::span<const tree::Identifier> path) {
    return path.empty() || (path.back() == source.name.name && path.size() <= 2 &&
                            (path.size() == 1 || path.front() == source.name.owner));
  }

  // `scope` holds the sources that come before it, which only a lateral subquery sees.
  std::vector<NamedRows> from(const tree::TableRef& table, const NameScope& scope, bool is_applied = false) {
    if (const auto* joined = table.as<tree::Join>()) return from_join(*joined, scope);
    NamedRows rows;
    if (const auto* derived = table.as<tree::DerivedTable>()) {
      rows.columns =
          derived->lateral || is_applied ? query(*derived->query, &scope) : closed_query(*derived->query, scope);
    } else {
      rows = from_name(table.to<tree::TableName>(), scope);
    }
    if (!table.alias.empty()) rows.name = {"", std::string(table.alias)};
    return {std::move(rows)};
  }

  std::vector<NamedRows> from_join(const tree::Join& joined, const NameScope& scope) {
    if (!joined.alias.empty() || !joined.partition_by.empty()) deny("this form of join is not allowed");
    NameScope sides{scope.outer, from(*joined.left, scope)};
    sides.sources.append_range(from(*joined.right, sides, joined.form > tree::Join::Form::kCross));
    if (joined.condition != nullptr) use(*joined.condition, sides);
    for (const NamedRows& source : sides.sources) {
      for (const OutputColumn& column : source.columns) {
        if (joined.natural || std::ranges::contains(joined.using_columns, column.name)) use(column);
      }
    }
    return std::move(sides.sources);
  }

  NamedRows from_name(const tree::TableName& table, const NameScope& scope) {
    for (const tree::Clause* clause : table.clauses) use(*clause, {});
    if (table.path.size() > 2) deny("\"{}\" is no table's name", join(table.path, "."));
    const catalog::Name written{table.path.size() == 2 ? std::string(table.path[0]) : "",
                                std::string(table.path.back())};
    for (const NameScope* level = &scope; level != nullptr; level = level->outer) {
      const auto found = std::ranges::find(level->common_tables, written, &NamedRows::name);
      if (found != level->common_tables.end()) return *found;
    }
    if (written.name == "DUAL" && is_one_of(written.owner, {"", "SYS"})) return {written, {{"DUMMY"}}};
    const catalog::Name name = resolve(written);
    tables[table.range.begin] = std::format(R"("{}"."{}")", name.owner, name.name);
    // Once a synonym is spelt as its table, it can no longer qualify a column.
    return {name, columns_of(name)};
  }

  [[nodiscard]] catalog::Name resolve(const catalog::Name& written) const {
    std::set<catalog::Name> found;
    const auto fits = [&](const catalog::Name& name) {
      return name.name == written.name && (written.owner.empty() || name.owner == written.owner);
    };
    for (const catalog::Table& table : estate_.tables) {
      if (fits(table.name)) found.insert(table.name);
    }
    for (const catalog::StoredObject& object : estate_.stored) {
      if (is_view(object) && fits(object.name)) found.insert(object.name);
    }
    // In a view, a name with no owner is the view's owner's or a synonym, and Oracle is the one to resolve it.
    if (view_depth_ > 0 && written.owner.empty()) {
      std::erase_if(found, [&](const catalog::Name& name) { return name.owner != owner_; });
    }
    for (const catalog::Synonym& synonym : estate_.synonyms) {
      const bool is_seen =
          view_depth_ == 0 || !written.owner.empty() || is_one_of(synonym.name.owner, {owner_, "PUBLIC"});
      if (!fits(synonym.name) || !is_seen) continue;
      if (!synonym.link.empty()) deny("synonym \"{}\" leads through a database link", to_string(synonym.name));
      found.insert({synonym.target.owner.empty() ? synonym.name.owner : synonym.target.owner, synonym.target.name});
    }
    if (found.empty()) deny("\"{}\" is no table or view of the estate", to_string(written));
    if (found.size() > 1) deny("several owners have \"{}\"; name one", written.name);
    return *found.begin();
  }

  static bool is_view(const catalog::StoredObject& object) {
    return object.kind == catalog::ObjectKind::kView || object.kind == catalog::ObjectKind::kMaterializedView;
  }

  OutputColumns columns_of(const catalog::Name& name) {
    OutputColumns columns;
    if (const auto table = std::ranges::find(estate_.tables, name, &catalog::Table::name);
        table != estate_.tables.end()) {
      const bool has_hidden =
          std::ranges::any_of(table->columns, [&](const auto& each) { return hides_(name, each.name); });
      for (const catalog::Column& column : table->columns) {
        columns.push_back(
            {column.name, hides_(name, column.name) || (has_hidden && column.computed), column.invisible});
      }
      return columns;
    }
    if (const auto known = views_.find(name); known != views_.end()) return known->second;
    const auto view = std::ranges::find_if(
        estate_.stored, [&](const catalog::StoredObject& object) { return is_view(object) && object.name == name; });
    if (view == estate_.stored.end()) deny("\"{}\" is no table or view of the estate", to_string(name));
    if (view_depth_ >= kDeepestView) deny("views are nested too deeply");
    try {
      return views_[name] = columns_of_view(*view);
    } catch (const Denial& denial) {
      if (view_depth_ > 0) throw;
      deny("in view \"{}\", {}", to_string(name), denial.reason);
    }
  }

  OutputColumns columns_of_view(const catalog::StoredObject& view) {
    Arena arena;
    std::vector<std::string> names;
    OracleNames inside(estate_, hides_, views_, view.name.owner, view_depth_ + 1);
    OutputColumns columns = inside.query(read_oracle_view(view.origin.code.text, arena, names), nullptr);
    if (!names.empty() && names.size() != columns.size()) deny("its columns are no longer those of its tables");
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!names.empty()) columns[i].name = names[i];
      columns[i].is_hidden |= !inside.used_hidden.empty() || hides_(view.name, columns[i].name);
    }
    return columns;
  }

  // A name with several meanings is Oracle's to refuse; it is hidden if any of them is.
  static OutputColumn find_column(const tree::Name& name, const NameScope& scope) {
    const std::string_view wanted = name.path.back();
    const auto qualifier = name.path.first(name.path.size() - 1);
    if (qualifier.empty() && !name.quoted && is_listed(wanted, kPseudoColumns)) return {std::string(wanted)};
    std::optional<OutputColumn> found;
    bool is_qualifier_taken = false;
    for (const NameScope* level = &scope; level != nullptr; level = level->outer) {
      if (found || is_qualifier_taken || level->is_closed) break;
      for (const NamedRows& source : level->sources) {
        if (!is_called(source, qualifier)) continue;
        is_qualifier_taken = !qualifier.empty();
        if (is_qualifier_taken && wanted == "ROWID") return {"ROWID"};
        for (const OutputColumn& column : source.columns) {
          if (column.name == wanted && (!found || column.is_hidden)) found = {column.name, column.is_hidden};
        }
      }
    }
    if (!found) deny("\"{}\" is no column of the query's tables, so it could be a function", join(name.path, "."));
    return *found;
  }

  // An expression in a place where a bare column is no use of it.
  OutputColumn pass(const tree::Expr& value, const NameScope& scope) {
    if (const auto* name = value.as<tree::Name>()) return find_column(*name, scope);
    use(value, scope);
    return {};
  }

  void use(const OutputColumn& column) {
    if (column.is_hidden) used_hidden.insert(column.name);
  }

  void use_all(const OutputColumns& columns) {
    for (const OutputColumn& column : columns) use(column);
  }

  void use(const tree::Node& node, const NameScope& scope) {
    const auto* call = node.as<tree::Call>();
    const auto* subquery = node.as<tree::Subquery>();
    if (const auto* name = node.as<tree::Name>()) {
      use(find_column(*name, scope));
    } else if (const auto* nested = node.as<tree::Query>()) {
      use_all(query(*nested, &scope));
    } else if (subquery != nullptr && subquery->use == tree::Subquery::Use::kExists) {
      query(*subquery->query, &scope);
    } else if (const auto* test = node.as<tree::Test>()) {
      pass(*test->operand, scope);
    } else {
      const bool counts = call != nullptr && call->callee->to<tree::Name>().path[0] == "COUNT";
      tree::for_each_child(node, [&](const tree::Node& child) {
        if (counts && child.is<tree::Argument>()) {
          pass(*child.to<tree::Argument>().value, scope);
        } else if (call == nullptr || &child != call->callee) {
          use(child, scope);
        }
      });
    }
  }

  const catalog::Estate& estate_;
  const catalog::Hides& hides_;
  std::map<catalog::Name, OutputColumns>& views_;
  std::string owner_;  // of the view that is being read
  int view_depth_;
};
}  // namespace

Result<> check_oracle_form(std::string_view sql) {
  return run_check(sql, [&] {
    Arena arena;
    read_oracle_query(sql, arena);
  });
}

Result<catalog::CheckedStatement> check_oracle_query(std::string_view sql, const catalog::Estate& estate,
                                                     const catalog::Hides& hides) {
  catalog::CheckedStatement checked;
  LF_TRY(run_check(sql, [&] {
    Arena arena;
    std::map<catalog::Name, OutputColumns> views;
    OracleNames names(estate, hides, views);
    for (const OutputColumn& column : names.query(read_oracle_query(sql, arena), nullptr)) {
      checked.outputs.push_back(column.name.empty() ? std::format("COLUMN{}", checked.outputs.size() + 1)
                                                    : column.name);
      checked.hidden_outputs.push_back(column.is_hidden);
    }
    checked.used_columns = std::move(names.used_hidden);
    checked.text = respell_oracle_query(sql, names.tables);
  }));
  LF_TRY(checked.check_use_of(checked.used_columns));
  return checked;
}
}  // namespace landfall::guard
