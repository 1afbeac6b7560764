// The models that the settings name.
#pragma once
#include <map>
#include <memory>

#include "agents/scripted/scripts.h"
#include "agents/team/conversation.h"
#include "operations/operation.h"

namespace landfall::operations {
inline constexpr std::string_view kScriptedProvider = "scripted:";

// Opens each model once. Opening sends nothing.
class Models {
 public:
  // `scripts` are the stand-ins that "scripted:NAME" may name, besides an obedient one that drafts nothing.
  explicit Models(Arguments settings, std::map<std::string, agents::Script> scripts = {})
      : settings_(std::move(settings)), scripts_(std::move(scripts)) {}

  // --model-url and --model-key serve the provider of --model, and no other.
  [[nodiscard]] Result<agents::Model*> open(const std::string& name);

 private:
  [[nodiscard]] Result<std::unique_ptr<agents::Model>> open_scripted(const std::string& name);

  Arguments settings_;
  std::map<std::string, agents::Script> scripts_;
  std::vector<std::unique_ptr<agents::ScriptedServer>> servers_;
  std::map<std::string, std::unique_ptr<agents::Model>> open_;
};

[[nodiscard]] Result<agents::Ledger> make_ledger(const Arguments& settings);
int turn_limit(const Arguments& settings);
// A flag could send a key elsewhere or run a command, so a caller from afar gets only the settings file's model.
[[nodiscard]] Result<> check_model_flags(const Call& call);
// The most that a model which works for this caller may see.
control::DataClass ceiling_for_models(const Call& call);
}  // namespace landfall::operations
