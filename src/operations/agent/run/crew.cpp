#include "operations/agent/run/crew.h"

#include <algorithm>

#include "base/strings.h"
#include "operations/agent/model_settings.h"
#include "operations/tools/toolbox.h"

namespace landfall::operations {
namespace {
static_assert(kShapeChoices == agents::kShapeNames);

agents::Shape shape_in(const Arguments& settings) {
  if (!settings.has(kShape)) return agents::Shape::kHybrid;
  return static_cast<agents::Shape>(std::ranges::find(kShapeChoices, settings.text(kShape)) - kShapeChoices.begin());
}

// A context holds one provider's messages as they came, so the roles that share it share a model.
Result<std::string> model_of(std::string_view role, const Arguments& settings, agents::Shape shape) {
  const std::map<std::string, std::string> chosen = settings.mapping(kRoleModels);
  const bool is_shared = agents::shares_context(shape, role);
  if (is_shared && role != agents::kCoordinator && chosen.contains(std::string(role))) {
    return with_hint(fail(Failure::kBadInput, "the {} has no model of its own in the shape {}", role,
                          kShapeChoices.at(std::to_underlying(shape))),
                     "It works in the coordinator's context there. Choose --shape subagents.");
  }
  const auto found = chosen.find(std::string(is_shared ? agents::kCoordinator : role));
  return found == chosen.end() ? settings.text(kModel) : found->second;
}

Result<> check_offered(const agents::RoleCard& card, std::string_view role, rpc::Tools& toolbox) {
  const std::vector<rpc::Tool> allowed = toolbox.list();
  for (const std::string& tool : card.tools) {
    if (!std::ranges::contains(allowed, tool, &rpc::Tool::name))
      return fail(Failure::kBadInput, "the plugin gives the {} the tool \"{}\", which its role does not have", role,
                  tool);
  }
  return {};
}
}  // namespace

Result<Crew> assemble_crew(const Arguments& settings, const Arguments& fixed, Models& models, Caller& caller) {
  const agents::PluginFiles files =
      settings.has(kPlugin) ? LF_TRY(agents::read_plugin(settings.text(kPlugin))) : agents::built_in_plugin();
  Crew crew{.playbook = std::make_unique<agents::Playbook>(LF_TRY(agents::read_playbook(files)))};
  crew.team = {.shape = shape_in(settings),
               .playbook = crew.playbook.get(),
               .turn_limit = turn_limit(settings),
               .progress = &caller.progress(),
               .stop = caller.stop_token()};
  for (const auto& [role, model] : settings.mapping(kRoleModels)) {
    if (!crew.playbook->roles.contains(role)) {
      return with_hint(fail(Failure::kBadInput, "there is no role \"{}\"", role),
                       std::format("The roles are {} and {}.", join(agents::kSpecialists, ", "), agents::kCoordinator));
    }
    if (!settings.has(kModel)) return fail(Failure::kBadInput, "--role-models needs --model, for the other roles");
  }
  if (!settings.has(kModel)) return crew;
  for (const auto& [role, card] : crew.playbook->roles) {
    agents::Model* model = LF_TRY(models.open(LF_TRY(model_of(role, settings, crew.team.shape))));
    crew.toolboxes.push_back(LF_TRY(
        tools::open_toolbox({.role = role, .actor = std::format("{} as {}", model->name(), role), .fixed = fixed})));
    LF_TRY(check_offered(card, role, *crew.toolboxes.back()));
    crew.team.members[role] = {model, crew.toolboxes.back().get()};
  }
  return crew;
}
}  // namespace landfall::operations
