// console probe: connects to the ends that a new estate's file names, and adds nothing.
#include "control/estates.h"
#include "control/workspace.h"
#include "operations/console/operations.h"
#include "operations/ends.h"
#include "operations/outcome.h"
#include "operations/settings.h"
#include "operations/target_settings.h"
#include "targets/registry.h"

namespace landfall::operations {
namespace {
Result<Outcome> handle_probe(const Call& call) {
  if (LF_TRY(control::find_estate(call.workspace->store(), call.workspace->estate())))
    return fail(Failure::kDenied, "there is an estate of that name");
  const std::unique_ptr<rows::Source> source = LF_TRY(open_source(call, call.arguments, ""));
  const catalog::Estate& estate = source->estate();
  if (estate.tables.empty()) {
    return with_hint(fail(Failure::kBadInput, "the source can be opened, but no table is to be seen in it"),
                     "Check the folder, or the schemas and the user's privileges.");
  }
  if (call.arguments.has(kTarget))
    LF_TRY(
        targets::open_target(call.arguments.text(kTarget), call.workspace->folder(), target_settings(call.arguments)));
  return Outcome{.data = {{"tables", estate.tables.size()},
                          {"stored_objects", estate.stored.size()},
                          {"target_answers", call.arguments.has(kTarget)}},
                 .text = "Tested the ends of a new estate.\n"};
}
}  // namespace

Operation probe_operation() {
  std::vector<Parameter> parameters = {kEstateFile, kSource, kSourcePassword, kTarget};
  parameters.append_range(reading_parameters());
  return {.name = "console probe",
          .summary = "Test the source and the target of an estate that is not added yet",
          .parameters = std::move(parameters),
          .action = control::Action::kGovern,
          .handler = handle_probe};
}
}  // namespace landfall::operations
