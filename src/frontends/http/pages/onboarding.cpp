// The wizard keeps nothing: each step's form carries the answers of those before it.
#include "frontends/http/core/onboarding.h"

#include "base/strings.h"
#include "frontends/http/core/offers.h"
#include "frontends/http/pages/handlers.h"

namespace landfall::console {
namespace {
constexpr auto kWizardSteps = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"kind", "Kind"}, {"source", "Source"}, {"target", "Target and people"}, {"confirm", "Confirm"}});

bool is_asked_at(std::string_view step, std::string_view name) {
  const bool is_of_target = name.starts_with("target_") || (name.ends_with('s') && name != "schemas");
  return name != "engine" && step == (is_of_target ? "target" : "source");
}

Result<wire::Response> wizard_page(Exchange& exchange, std::string_view step, const wire::Fields& answers, Json data,
                                   int status = 200) {
  const Reach& reach = exchange.console.options.reach;
  const std::vector<std::string_view> secrets(std::from_range, reach.secrets);
  data.update({{"answers", Json::object()},
               {"carried", Json::array()},
               {"is_export", answers["engine"] == "export"},
               {"is_team", exchange.console.provider != nullptr},
               {"folders", join(reach.folders, ", ")},
               {"hosts", join(reach.hosts, ", ")},
               {"targets", join(reach.targets, ", ")},
               {"secrets", choices_of(secrets, answers["secret"])}});
  for (const auto& [name, value] : answers.values) {
    data["answers"][name] = value;
    if (!is_asked_at(step, name)) data["carried"].push_back({{"name", name}, {"value", value}});
  }
  for (std::string_view mark = "done"; const auto& [name, label] : kWizardSteps) {
    data["phases"].push_back({{"name", label}, {"mark", name == step ? "current" : mark}});
    if (name == step) mark = "waiting";
  }
  data["step"][std::string(step)] = true;
  return show_page(exchange, {"onboarding", "Add an estate", std::move(data), "", status});
}

// Only what is sound goes back into the form, since a field that is refused may hold a secret that was pasted there.
wire::Fields sound_answers(const Exchange& exchange, wire::Fields answers) {
  std::erase_if(answers.values,
                [&](const auto& field) { return !is_sound_answer(exchange, field.first, field.second); });
  return answers;
}
}  // namespace

Result<wire::Response> get_onboarding(Exchange& exchange) {
  LF_TRY(check_may_onboard(exchange));
  const wire::Fields answers = sound_answers(exchange, {{{"engine", exchange.request.query["engine"]}}});
  return wizard_page(exchange, answers["engine"].empty() ? "kind" : "source", answers, Json::object());
}

Result<wire::Response> post_onboarding(Exchange& exchange) {
  LF_TRY(check_may_onboard(exchange));
  const std::string wanted = exchange.form["step"];
  exchange.form.values.erase("step");
  const operations::Arguments answers = LF_TRY(arguments_from_fields(exchange.form, onboarding_parameters()));
  const wire::Fields shown = sound_answers(exchange, exchange.form);
  if (!is_one_of(wanted, {"target", "confirm", "create"}))
    return wizard_page(exchange, "source", shown, Json::object());

  const Onboarding test = wanted == "target" ? Onboarding::kTestSource : Onboarding::kTest;
  const Result<Json> found = onboard(exchange, answers, wanted == "create" ? Onboarding::kCreate : test);
  if (!found) {
    const Refusal refusal = refusal_for(exchange, found.error());
    return wizard_page(exchange, wanted == "target" ? "source" : "target", shown, refusal.to_json(), refusal.status);
  }
  if (wanted == "create") return redirect_to("/estates/" + found->at("name").get<std::string>());
  return wizard_page(exchange, wanted, shown, {{"found", *found}});
}
}  // namespace landfall::console
