#include "operations/agent/drafts/estate_code.h"

#include <re2/re2.h>

#include "base/strings.h"
#include "compiler/bound_conversion.h"
#include "compiler/dblink.h"
#include "operations/settings.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
bool can_be_overridden(catalog::ObjectKind kind) {
  using enum catalog::ObjectKind;
  return std::ranges::contains(std::array{kView, kMaterializedView, kFunction, kProcedure, kTrigger, kType}, kind);
}

std::vector<CodeObject> code_objects(const compiler::BoundConversion& bound) {
  std::map<std::size_t, CodeObject> by_index;
  for (const auto& [subject, index] : bound.objects) {
    if (!can_be_overridden(subject->kind)) continue;
    const Range range = subject->range;
    by_index[index] = {index, std::string(trim(subject->source.text.substr(range.begin, range.end - range.begin)))};
  }
  for (const catalog::Step& step : bound.conversion.steps) {
    if (step.object && by_index.contains(*step.object) && step.phase != catalog::Phase::kGrant)
      by_index[*step.object].converted += std::format("{}\n", trim(step.sql));
  }
  std::vector<CodeObject> objects;
  for (auto& [index, object] : by_index) objects.push_back(std::move(object));
  return objects;
}
}  // namespace

// By its text, since code that does not parse has no diagnostic for the pragma.
bool CodeObject::is_autonomous() const { return to_upper(source).contains("AUTONOMOUS_TRANSACTION"); }

Result<EstateCode> convert_estate(Migration& migration) {
  if (targets::engine_of(migration.run().target) != catalog::Engine::kPostgres)
    return fail(Failure::kBadInput, "drafts are only for a PostgreSQL target");
  const stages::Plan plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  EstateCode code{.estate = &LF_TRY(migration.source())->estate(),
                  .options = LF_TRY(compiler_options(LF_TRY(migration.settings())))};
  code.options.default_schema = "public";
  code.options.helper_schema = plan.blueprint.helper_schema;
  code.options.types.from_data = LF_TRY(types_chosen_from_data(&migration.workspace()));
  code.conversion =
      LF_TRY(compiler::convert_and_inspect(*code.estate, code.options, {}, [&](const compiler::BoundConversion& bound) {
        code.objects = code_objects(bound);
      }));
  return code;
}

Result<SandboxVerdict> try_in_sandbox(catalog::Conversion conversion, FunctionRef<bool(const catalog::Step&)> matters) {
  std::erase_if(conversion.steps, [](const catalog::Step& step) {
    return step.phase == catalog::Phase::kRefresh || step.phase == catalog::Phase::kStatement;
  });
  // Filling a view or planning a query can run a draft's code, which dblink would let out of the sandbox. It is
  // installed only where a step of no object names this server.
  for (catalog::Step& step : conversion.steps) {
    if (!step.object) RE2::GlobalReplace(&step.sql, "landfall_loopback", "landfall_no_loopback");
  }
  if (compiler::needs_dblink(conversion)) return fail(Failure::kFailed, "could not keep dblink out of the sandbox");
  const rows::Trial trial = LF_TRY(targets::make_sandbox()->try_out(conversion));
  SandboxVerdict verdict{.bodies_were_checked = trial.routines_were_checked};
  for (const rows::SandboxFault& fault : trial.faults) {
    if (matters(conversion.steps[fault.step])) verdict.faults.push_back(fault.message);
  }
  return verdict;
}
}  // namespace landfall::operations
