#include "compiler/googlesql/views/views.h"

#include "base/deep_stack.h"
#include "base/strings.h"
#include "compiler/bind/program.h"
#include "compiler/bind/query/diagnostics.h"
#include "compiler/googlesql/diagnostics.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/googlesql/types.h"
#include "compiler/googlesql/views/translator.h"
#include "compiler/print/printer.h"
#include "compiler/schema/layout.h"

namespace landfall::googlesql {
namespace {
Sort sort_of_column(const catalog::Column& column, const catalog::TypeChoice& type) {
  using catalog::Storage;
  using enum catalog::TypeKind;
  const auto if_among = [&](std::initializer_list<catalog::TypeKind> kinds, Sort sort) {
    return std::ranges::contains(kinds, column.type.kind) ? sort : Sort::kOpaque;
  };
  switch (type.storage) {
    case Storage::kInt64: return Sort::kInteger;
    case Storage::kDecimal: return base_type(type) == "NUMERIC" ? Sort::kNumeric : Sort::kBigNumeric;
    case Storage::kFloat64: return if_among({kFloat32, kFloat64}, Sort::kFloat);
    case Storage::kBoolean: return if_among({kBoolean}, Sort::kTruth);
    case Storage::kText:
    case Storage::kFixedText: return if_among({kText, kFixedText, kLargeText}, Sort::kText);
    case Storage::kBinary: return if_among({kBinary, kLargeBinary}, Sort::kBytes);
    case Storage::kTimestamp: return Sort::kDateTime;
    case Storage::kInstant: return Sort::kInstant;
    default: return Sort::kOpaque;
  }
}

class ViewConverter {
 public:
  explicit ViewConverter(Build& build) : build_(build) {
    for (const catalog::TargetSchema& dataset : build.conversion.schemas) {
      datasets_.claim(dataset.live);
      datasets_.claim(dataset.staging);
    }
  }

  // Each is converted once, when it is first needed.
  const std::optional<std::vector<Output>>& convert(const tree::Relation& view) {
    const auto [entry, is_new] = views_.try_emplace(&view);
    if (!is_new) return entry->second;
    tree::Subject& subject = *view.subject;
    // The binder's notes, and what it says of materialized views, are about PostgreSQL.
    std::erase_if(subject.diagnostics, [&](const Diagnostic& found) {
      return found.spec->severity == Severity::kNote || found.spec == &bind::kRefreshPolicy ||
             found.spec == &bind::kBuildDeferred;
    });
    if (!subject.refused() && (view.view == nullptr || view.columns.empty()))
      subject.report(kNoGoogleForm, subject.source, {}, {"a view whose columns are not known"});
    const Rows staged = subject.refused() ? Rows() : translate(view, build_.is_migration());
    const catalog::TargetName& name = target_of(view);
    build_.begin(subject.kind, subject.name, {subject.stored->origin.code, 0, subject.diagnostics}, name);
    if (subject.refused()) return entry->second;

    build_.note_name(view.name, name.name);
    if (subject.kind == catalog::ObjectKind::kMaterializedView) build_.report(kNotMaterialized);
    std::vector<std::string> options{
        build_.description_option(subject.stored->comment, "the view", kLongestTableDescription)};
    catalog::Step step{.sql = statement(build_.staged(name), options, staged),
                       .object = build_.conversion.objects.size() - 1,
                       .creates = {{catalog::Creation::Kind::kView, name}}};
    options.push_back(run_label_option(build_.options.staging_prefix));
    if (build_.is_migration()) step.live_sql = statement(name, options, translate(view, false));
    build_.conversion.steps.push_back(std::move(step));
    return entry->second = staged.columns;
  }

 private:
  [[nodiscard]] const catalog::TargetName& target_of(const tree::Relation& view) const {
    return build_.conversion.layout.stored[view.subject->stored - build_.estate.stored.data()];
  }

  Rows translate(const tree::Relation& view, bool is_staged) {
    const auto relations = [&](const tree::Relation& relation) -> std::optional<Rows> {
      const std::optional<std::vector<Output>> columns =
          relation.table != nullptr ? columns_of(*relation.table) : convert(relation);
      if (!columns) return std::nullopt;
      const catalog::TargetName& name =
          relation.table != nullptr
              ? build_.conversion.layout.tables[build_.created.at(relation.table->name).table].target
              : target_of(relation);
      return Rows{print::words(quote_path(is_staged ? build_.staged(name) : name)), *columns};
    };
    return Translator(*view.subject, relations, datasets_).view(view);
  }

  [[nodiscard]] std::optional<std::vector<Output>> columns_of(const catalog::Table& table) const {
    const auto created = build_.created.find(table.name);
    if (created == build_.created.end()) return std::nullopt;
    std::vector<Output> columns;
    for (const catalog::Column& column : table.columns) {
      const catalog::ColumnLayout* stored = build_.find_column(created->second.table, column.name);
      if (stored == nullptr) {
        columns.emplace_back();
        continue;
      }
      columns.push_back({stored->name, sort_of_column(column, stored->type), stored->type.scale.value_or(0)});
    }
    return columns;
  }

  static std::string statement(const catalog::TargetName& name, std::vector<std::string> options, const Rows& rows) {
    std::erase(options, "");
    return std::format("CREATE VIEW {}{} AS\n{};", quote_path(name),
                       options.empty() ? "" : std::format(" OPTIONS ({})", join(options, ", ")),
                       print::Printer("", "").print(rows.doc));
  }

  Build& build_;
  Names datasets_;
  std::map<const tree::Relation*, std::optional<std::vector<Output>>> views_;
};
}  // namespace

Result<> convert_views(Build& build) {
  if (std::ranges::none_of(build.estate.stored, is_view)) return {};
  // The binder's types are Oracle's. It gets them from a layout with none of the user's choices, which are BigQuery's.
  const compiler::Options binding{.default_schema = "public", .compilation_flags = build.options.compilation_flags};
  const catalog::Layout layout = LF_TRY(schema::lay_out(build.estate, binding));
  return run_on_deep_stack([&] {
    const print::DocStore docs;
    bind::Program program(build.estate, layout, binding);
    std::vector<tree::Relation*> views;
    for (tree::Subject& subject : program.subjects()) {
      if (subject.stored == nullptr || !is_view(*subject.stored)) continue;
      if (auto* view = subject.symbol == nullptr ? nullptr : subject.symbol->as<tree::Relation>()) {
        views.push_back(view);
      } else {
        build.begin(subject.kind, subject.name, subject.stored->origin);
        build.report(kNoGoogleForm, {"a view that could not be read"});
      }
    }
    for (tree::Relation* view : views) program.complete(*view);
    ViewConverter converter(build);
    for (const tree::Relation* view : views) converter.convert(*view);
  });
}
}  // namespace landfall::googlesql
