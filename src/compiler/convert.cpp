#include "compiler/convert.h"

#include "base/deep_stack.h"
#include "compiler/bound_conversion.h"
#include "compiler/effects/effects.h"
#include "compiler/googlesql/convert.h"
#include "compiler/install/diagnostics.h"
#include "compiler/install/implied_uses.h"
#include "compiler/install/order.h"
#include "compiler/install/overrides.h"
#include "compiler/install/refusals.h"
#include "compiler/install/transactions.h"
#include "compiler/lower/ddl/diagnostics.h"
#include "compiler/lower/query/query.h"
#include "compiler/lower/session_settings.h"
#include "compiler/native/convert.h"
#include "compiler/portable/convert.h"
#include "compiler/runtime/runtime.h"
#include "compiler/schema/implied_objects.h"
#include "compiler/schema/layout.h"

namespace landfall::compiler {
namespace {
using catalog::ObjectKind;
using catalog::Phase;
using tree::Subject;

bool is_on_temporary_table(const Subject& subject) {
  const auto* trigger = subject.symbol == nullptr ? nullptr : subject.symbol->as<tree::Trigger>();
  const catalog::Table* table = trigger == nullptr || trigger->relation == nullptr ? nullptr : trigger->relation->table;
  return table != nullptr && table->rows_last != catalog::Lifetime::kPermanent;
}

void lower_code(lower::Context& context) {
  Subject& subject = context.subject;
  if (is_on_temporary_table(subject)) {
    context.report(lower::kTriggerOnTemporaryTable, {}, {subject.symbol->as<tree::Trigger>()->relation->name});
  } else if (subject.kind == ObjectKind::kView || subject.kind == ObjectKind::kMaterializedView) {
    lower::lower_view(context);
  } else if (subject.symbol != nullptr) {
    lower::check_session_settings(context);
    lower::lower_stored_code(context);
  }
}

// The members of a package share one text, whose lines are counted only once.
class Locator {
 public:
  Place operator()(const Subject& subject) {
    const std::string_view text = subject.source.text;
    if (text.empty() || text.data() != start_ || subject.range.begin < offset_) {
      start_ = text.data();
      offset_ = 0;
      rest_ = subject.source;
    }
    Place place = locate(rest_, subject.range.begin - offset_);
    offset_ = subject.range.begin;
    rest_ = {text.substr(std::min<std::size_t>(offset_, text.size())), subject.source.file, place.line, place.column};
    return place;
  }

 private:
  const char* start_ = nullptr;
  std::uint32_t offset_ = 0;
  SourceText rest_;  // from `offset_` on
};

catalog::ObjectReport report_of(Subject& subject, Locator& place_of) {
  const bool is_unread = subject.kind == ObjectKind::kOther && subject.stored != nullptr && subject.symbol == nullptr;
  catalog::ObjectReport report{.kind = is_unread ? subject.stored->reported_as : subject.kind,
                               .name = subject.name,
                               .place = place_of(subject),
                               .target = subject.target,
                               .diagnostics = subject.diagnostics,
                               .source_hash = install::source_hash(subject),
                               .overridden = subject.overridden};
  for (const Subject* used : subject.uses) {
    if (used->refused() && used != &subject) report.waits_for.push_back(used->name);
  }
  return report;
}

class Converter {
 public:
  Converter(const catalog::Estate& estate, const Options& options, catalog::Conversion& conversion)
      : conversion_(conversion),
        program_(estate, conversion.layout, options),
        printer_(options.helper_schema, options.staging_prefix),
        versions_(program_) {}

  void run(install::Overrides& overrides, std::span<const catalog::Synonym> implied_synonyms,
           std::span<const std::size_t> entry_orders, FunctionRef<void(const BoundConversion&)> inspect) {
    program_.bind_all();
    install::report_implied_uses(program_, implied_synonyms);
    for (Subject& subject : program_.subjects()) subject.overridden = overrides.replaces(subject);
    effects::analyse(program_);
    usage_ = lower::find_usage(program_);
    lower::record_sequence_keys(usage_, program_.estate, conversion_.layout);
    install::refuse_circles(program_);
    lower_subjects(overrides);
    const std::vector<Subject*> ordered = install::installation_order(program_, entry_orders);
    install::spread_refusals(program_, ordered, lowered_);
    if (definitions_.is_migration()) {
      install::define_early(program_, lowered_);
    } else {
      install::add_transactions(ordered, lowered_);
    }
    const auto reports = collect_reports();
    collect_steps(ordered, reports);
    collect_schemas();
    inspect({program_, conversion_, reports});
  }

 private:
  void lower_subjects(install::Overrides& overrides) {
    lower::lower_definitions(definitions_);
    // Lowering may add subjects.
    for (std::size_t i = 0; i < program_.subjects().size(); ++i) {
      Subject& subject = program_.subjects()[i];
      if (lowered_.contains(&subject)) continue;
      if (!overrides.apply(definitions_, subject)) definitions_.lower(subject, &lower_code);
      lower::lower_annexes(definitions_, subject);
    }
    overrides.report_unused(definitions_);
  }

  // Returns each subject's place among the reports.
  std::unordered_map<const Subject*, std::size_t> collect_reports() {
    std::vector<Subject*> listed;
    for (Subject& subject : program_.subjects()) {
      if (subject.listed || worst_severity(subject.diagnostics) != Severity::kNote) listed.push_back(&subject);
    }
    std::ranges::stable_sort(listed, {}, &Subject::order);
    std::unordered_map<const Subject*, std::size_t> places;
    conversion_.objects.reserve(listed.size());
    Locator place_of;
    for (Subject* subject : listed) {
      places[subject] = conversion_.objects.size();
      conversion_.objects.push_back(report_of(*subject, place_of));
    }
    return places;
  }

  void collect_steps(std::span<Subject* const> ordered,
                     const std::unordered_map<const Subject*, std::size_t>& reports) {
    std::vector<catalog::Step>& steps = conversion_.steps = runtime::helper_steps(printer_);
    for (const Subject* subject : ordered) {
      lower::Lowered& lowered = lowered_[subject];
      const auto report = reports.find(reports.contains(subject) ? subject : lowered.part_of);
      for (catalog::Step& step : lowered.steps) {
        if (report != reports.end()) step.object = report->second;
        if (step.phase != Phase::kStatement || !definitions_.is_migration()) steps.push_back(std::move(step));
      }
    }
    std::ranges::stable_sort(steps, {}, [&](const catalog::Step& step) {
      return definitions_.is_migration() || step.phase == Phase::kGrant ? step.phase : Phase::kDefine;
    });
  }

  void collect_schemas() {
    for (const std::string& schema : printer_.schemas()) {
      if (!schema.empty())
        conversion_.schemas.push_back({schema, print::staging_name(program_.options.staging_prefix, schema)});
    }
  }

  catalog::Conversion& conversion_;
  bind::Program program_;
  print::Printer printer_;
  bind::TableVersions versions_;
  lower::Usage usage_;
  lower::LoweredSubjects lowered_;
  lower::Definitions definitions_{program_, printer_, versions_, usage_, lowered_};
};
}  // namespace

Result<catalog::Conversion> convert(const catalog::Estate& estate, const Options& options,
                                    std::span<const std::size_t> entry_orders) {
  return convert_and_inspect(estate, options, entry_orders, [](const BoundConversion&) {});
}

Result<catalog::Conversion> convert_and_inspect(const catalog::Estate& estate, const Options& options,
                                                std::span<const std::size_t> entry_orders,
                                                FunctionRef<void(const BoundConversion&)> inspect) {
  if (options.engine == catalog::Engine::kBigQuery) return googlesql::convert(estate, options);
  if (estate.dialect != catalog::Dialect::kOracle) {
    if (!options.overrides.empty()) return fail(Failure::kBadInput, "overrides apply only to an Oracle source");
    return estate.native ? native::convert(estate, options) : portable::convert(estate, options);
  }
  install::Overrides overrides = LF_TRY(install::Overrides::read(options));
  std::optional<catalog::Estate> completed;
  LF_TRY(run_on_deep_stack([&] { completed = schema::with_implied_objects(estate); }));
  const catalog::Estate& whole = completed ? *completed : estate;
  catalog::Conversion conversion{.layout = LF_TRY(schema::lay_out(whole, options))};
  LF_TRY(run_on_deep_stack([&] {
    Converter(whole, options, conversion)
        .run(overrides, std::span(whole.synonyms).subspan(estate.synonyms.size()), entry_orders, inspect);
  }));
  conversion.layout.tables.resize(estate.tables.size());
  conversion.layout.synonyms.resize(estate.synonyms.size());
  return conversion;
}
}  // namespace landfall::compiler
