#pragma once
#include "agents/stand_in.h"
#include "commands/command_test.h"

namespace landfall::test {
// The program, with a model that is a script in this process.
class AgentTest : public CommandTest {
 protected:
  // Returns the flags that name it. The key is the test's own.
  std::vector<std::string> serve(agents::Script script, const std::string& model = "anthropic:m") {
    service_ = std::make_unique<StandIn>(std::move(script));
    return {"--model", model, "--model-url", service_->url(), "--model-key", "file:" + folder_.write("key", kModelKey)};
  }

  [[nodiscard]] std::vector<std::string> agent(const std::vector<std::string>& flags,
                                               const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments = migrate_arguments(flags);
    arguments[0] = "agent";
    arguments.append_range(more);
    return arguments;
  }

  // What each call of this tool was answered, in order.
  [[nodiscard]] std::vector<std::string> answers_of(const std::string& tool) const {
    std::vector<std::string> answers;
    for (const agents::Heard& heard : service_->heard()) {
      for (const auto& [call, answer] :
           heard.turns.empty() ? std::vector<agents::Heard::Exchange>() : heard.turns.back()) {
        if (call.name == tool) answers.push_back(answer.text);
      }
    }
    return answers;
  }

  // Makes all these calls at once in the task of that kind, and does every other task obediently.
  static agents::Script calling(std::string kind, std::vector<agents::ToolCall> calls) {
    return [kind = std::move(kind), calls = std::move(calls)](const agents::Heard& heard) -> agents::Scripted {
      if (heard.data.value("kind", "") != kind) return agents::obedient_script({})(heard);
      return heard.turns.empty() ? agents::Scripted{.calls = calls} : agents::Scripted{.text = "done"};
    };
  }

  void tamper(const std::string& assignment) {
    database_.query(
        std::format("ALTER TABLE {0}.items DISABLE TRIGGER USER; UPDATE {0}.items SET {1} WHERE id = 1; "
                    "ALTER TABLE {0}.items ENABLE TRIGGER USER",
                    staging(), assignment));
  }

  static constexpr const char* kModelKey = "sk-test-fedcba9876543210";
  std::unique_ptr<StandIn> service_;
};
}  // namespace landfall::test
