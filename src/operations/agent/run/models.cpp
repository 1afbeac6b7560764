#include "operations/agent/run/models.h"

#include "agents/model/client.h"
#include "base/secret.h"
#include "control/policy.h"
#include "operations/agent/model_settings.h"

namespace landfall::operations {
namespace {
// A stand-in under its own name, so that no figure of it can pass for a provider's.
class RenamedModel final : public agents::Model {
 public:
  RenamedModel(std::string name, std::unique_ptr<agents::Model> model)
      : name_(std::move(name)), model_(std::move(model)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::uint64_t estimate(const agents::Prompt& prompt) const override { return model_->estimate(prompt); }
  Result<agents::Reply> complete(const agents::Prompt& prompt, const std::stop_token& stop) override {
    return model_->complete(prompt, stop);
  }

 private:
  std::string name_;
  std::unique_ptr<agents::Model> model_;
};

Result<std::string> read_model_key(const Arguments& settings) {
  if (!settings.has(kModelKey)) return "";
  Secret key = LF_TRY(read_secret(settings.text(kModelKey), kModelKey.name));
  if (key.text.empty()) return fail(Failure::kBadInput, "there is no key in {}", key.origin);
  return std::move(key.text);
}
}  // namespace

Result<agents::Model*> Models::open(const std::string& name) {
  std::unique_ptr<agents::Model>& model = open_[name];
  if (model) return model.get();
  if (name.starts_with(kScriptedProvider)) {
    model = LF_TRY(open_scripted(name));
    return model.get();
  }
  agents::Endpoint endpoint{.model = name};
  const agents::Provider* provider = LF_TRY(agents::find_provider(name));
  if (settings_.text(kModel).starts_with(std::format("{}:", provider->name))) {
    endpoint.url = settings_.text(kModelUrl);
    endpoint.key = LF_TRY(read_model_key(settings_));
  }
  model = LF_TRY(agents::open_model(std::move(endpoint)));
  return model.get();
}

Result<std::unique_ptr<agents::Model>> Models::open_scripted(const std::string& name) {
  scripts_.try_emplace("obedient", agents::obedient_script({}));
  const auto script = scripts_.find(name.substr(kScriptedProvider.size()));
  if (script == scripts_.end()) {
    return with_hint(fail(Failure::kBadInput, "this command has no such scripted model"),
                     "There is scripted:obedient, and for `landfall eval` also scripted:unruly.");
  }
  servers_.push_back(LF_TRY(agents::ScriptedServer::start(script->second)));
  return std::make_unique<RenamedModel>(
      name, LF_TRY(agents::open_model({.model = "anthropic:" + script->first, .url = servers_.back()->url()})));
}

Result<agents::Ledger> make_ledger(const Arguments& settings) {
  agents::Ledger::Prices prices;
  for (const auto& [model, price] : settings.mapping(kModelPrices)) prices[model] = LF_TRY(agents::parse_price(price));
  return agents::Ledger(settings.number(kTokenCeiling).value_or(agents::kDefaultTokenCeiling), std::move(prices));
}

int turn_limit(const Arguments& settings) { return settings.count(kTurnLimit).value_or(agents::kDefaultTurnLimit); }

Result<> check_model_flags(const Call& call) {
  if (call.caller.identity().is_local) return {};
  for (const Parameter& parameter : team_parameters()) {
    if (call.given.has(parameter) && parameter.name != kShape.name)
      return fail(Failure::kDenied, "denied: only the settings file or the command line may set \"{}\"",
                  parameter.name);
  }
  return {};
}

control::DataClass ceiling_for_models(const Call& call) {
  return std::min(call.ceiling, call.governance->model_ceiling);
}
}  // namespace landfall::operations
