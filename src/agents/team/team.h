// The coordinator and its specialists, in one of three shapes. They are handed tasks and tools, and decide nothing
// about a run.
#pragma once
#include <array>
#include <functional>
#include <map>
#include <span>

#include "agents/team/conversation.h"
#include "agents/team/journal.h"
#include "agents/team/playbook.h"

namespace landfall::agents {
enum class Shape : std::uint8_t {
  kSubagents,  // the coordinator delegates each task to a specialist in a fresh context
  kSkills,     // one context takes on each role in turn, with only that role's skills and tools
  kHybrid,     // likewise, but the validator has a fresh context
};
inline constexpr std::array<std::string_view, 3> kShapeNames = {"subagents", "skills", "hybrid"};

// Whether the role works in the coordinator's context, and so with its model.
bool shares_context(Shape shape, std::string_view role);

struct Member {
  Model* model = nullptr;
  rpc::Tools* tools = nullptr;
};

struct TeamSettings {
  Shape shape = Shape::kHybrid;
  const Playbook* playbook = nullptr;
  std::map<std::string, Member, std::less<>> members;  // one for each role; borrowed
  int turn_limit = kDefaultTurnLimit;
  Progress* progress = nullptr;
  std::stop_token stop;
};

// A copy goes on from the same context, apart from the original.
class Team {
 public:
  using Keep = std::function<Result<>(const Journal&)>;

  // `keep` is called after every call of a model and every task.
  Team(TeamSettings settings, Journal journal, Keep keep)
      : settings_(std::move(settings)), journal_(std::move(journal)), keep_(std::move(keep)) {}

  // Skips the tasks that the journal has as done. A model's failure is recorded there and is no error; only a stop or
  // a failure of `keep` is.
  [[nodiscard]] Result<> work(std::string_view phase, std::span<const Task> tasks);
  [[nodiscard]] const Journal& journal() const { return journal_; }

 private:
  [[nodiscard]] Seat seat_for(std::string_view role) const;
  [[nodiscard]] Result<std::string> hold(const Seat& seat, bool is_shared, Message brief);
  void perform(std::string_view phase, const Task& task, const std::string& advice);
  void delegate(std::string_view phase, std::span<const Task* const> tasks);
  void record(std::string_view phase, const Task& task, const Result<std::string>& words);
  Result<> keep_journal();

  TeamSettings settings_;
  Journal journal_;
  Keep keep_;
  Result<> kept_;                 // the first failure of `keep_`
  std::vector<Message> context_;  // the coordinator's
};
}  // namespace landfall::agents
