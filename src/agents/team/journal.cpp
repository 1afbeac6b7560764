#include "agents/team/journal.h"

#include <algorithm>

namespace landfall::agents {
const TaskRecord* Journal::find(std::string_view task) const {
  const auto found = std::ranges::find(tasks, task, &TaskRecord::id);
  return found == tasks.end() ? nullptr : &*found;
}

void Journal::record(TaskRecord task) {
  const auto found = std::ranges::find(tasks, task.id, &TaskRecord::id);
  (found == tasks.end() ? tasks.emplace_back() : *found) = std::move(task);
}

void Journal::note_problem(const std::string& problem) {
  if (!std::ranges::contains(problems, problem)) problems.push_back(problem);
}

Json Journal::describe() const {
  Json described = ledger.describe();
  described["tasks"] = Json::array();
  for (const TaskRecord& task : tasks) {
    described["tasks"].push_back({{"id", task.id},
                                  {"phase", task.phase},
                                  {"role", task.role},
                                  {"title", task.title},
                                  {"done", task.is_done},
                                  {"words", task.words}});
  }
  described["problems"] = problems;
  return described;
}

void Journal::restore(const Json& described) {
  ledger.restore(described);
  tasks.clear();
  for (const Json& task : described.at("tasks"))
    tasks.push_back(
        {task.at("id"), task.at("phase"), task.at("role"), task.at("title"), task.at("done"), task.at("words")});
}
}  // namespace landfall::agents
