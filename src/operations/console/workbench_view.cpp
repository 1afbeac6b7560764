// console code and console application: the workbench, a part at a time. Each gives {"current": false} until
// `console convert` has brought it up to date.
#include "operations/console/operations.h"
#include "operations/console/workbench.h"
#include "operations/outcome.h"

namespace landfall::operations {
namespace {
constexpr Parameter kWorkbenchObject{"object", ValueType::kText, "ID",
                                     "One object, by its id or name, with its source and its conversion"};

Result<Json> code_json(const Call& call, Stored workbench) {
  const Arguments& arguments = call.arguments;
  const Stored objects = workbench["objects"];
  if (arguments.has(kWorkbenchObject)) {
    const std::string id = arguments.text(kWorkbenchObject);
    for (const Stored object : objects) {
      if (stored_text(object, "id") == id || stored_text(object, "name") == id)
        return Json{{"object", copy_stored(object)},
                    {"dialect", stored_text(workbench, "dialect")},
                    {"engine", stored_text(workbench, "engine")}};
    }
    return fail(Failure::kBadInput, "the estate has no such object now");
  }
  Json page = page_of(matching_objects(objects, arguments), arguments.number(kViewPage).value_or(1),
                      [](Stored object) { return copy_stored(object, {"source", "sql"}); });
  std::map<std::string_view, std::size_t> counts;
  for (const Stored object : objects) ++counts[stored_text(object, "status")];
  for (const std::string_view status : kStatusChoices) page["counts"][std::string(status)] = counts[status];
  return page;
}

Result<Json> patch_json(const Call& call, Stored workbench) {
  const Stored stored = workbench["application"];
  if (stored.is_null()) return Json{{"application", nullptr}};
  const std::string_view whole = stored_text(stored, "patch");
  const std::string_view shown =
      call.ceiling == control::DataClass::kPersonal ? whole : stored_text(stored, "masked_patch");
  Json application = copy_stored(stored, {"patch", "masked_patch"});
  application.update({{"patch", shown}, {"masked", shown != whole}});
  return Json{{"application", std::move(application)}};
}

template <Result<Json> (*kDescribe)(const Call&, Stored)>
Result<Outcome> handle_workbench_view(const Call& call) {
  const auto workbench = LF_TRY(current_workbench(call));
  Outcome outcome{.data = workbench ? LF_TRY(kDescribe(call, workbench->root())) : Json::object(),
                  .text = "Showed converted code.\n"};
  outcome.data["current"] = workbench != nullptr;
  return outcome;
}
}  // namespace

std::vector<Operation> workbench_view_operations() {
  return {{.name = "console code",
           .summary = "A page of the converted objects, or one of them beside its source",
           .parameters = with_workbench_settings({kViewSearch, kViewStatus, kViewPage, kWorkbenchObject}),
           .handler = handle_workbench_view<code_json>},
          {.name = "console application",
           .summary = "The patch that rewrites the application's SQL, and what it leaves to a person",
           .parameters = with_workbench_settings({}),
           .handler = handle_workbench_view<patch_json>}};
}
}  // namespace landfall::operations
