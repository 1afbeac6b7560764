#pragma once
#include <mutex>

#include "agents/scripted/scripts.h"
#include "support/must.h"

namespace landfall::test {
// A scripted model service that remembers what it was asked.
class StandIn {
 public:
  explicit StandIn(agents::Script script)
      : server_(must(agents::ScriptedServer::start([this, script = std::move(script)](const agents::Heard& heard) {
          const std::scoped_lock lock(mutex_);
          heard_.push_back(heard);
          return script(heard);
        }))) {}

  [[nodiscard]] std::string url() const { return server_->url(); }
  [[nodiscard]] std::vector<agents::Heard> heard() const {
    const std::scoped_lock lock(mutex_);
    return heard_;
  }
  // Every request, end to end.
  [[nodiscard]] std::string all_text() const {
    std::string text;
    for (const agents::Heard& each : heard()) text += each.body;
    return text;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<agents::Heard> heard_;
  std::unique_ptr<agents::ScriptedServer> server_;
};

inline agents::ToolCall call_of(std::string tool, Json arguments = Json::object()) {
  return {.name = std::move(tool), .arguments = std::move(arguments)};
}
inline agents::Script always(agents::Scripted answer) {
  return [answer = std::move(answer)](const agents::Heard&) { return answer; };
}
}  // namespace landfall::test
