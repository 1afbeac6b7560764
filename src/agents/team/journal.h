// What the models of a run have done and used, in a form that outlasts the process.
#pragma once
#include <string>
#include <vector>

#include "agents/team/ledger.h"

namespace landfall::agents {
// A piece of work that code has found for a model.
struct Task {
  std::string id;  // the same in every process for the same work
  std::string role;
  std::string title;
  std::string instruction;
  Json data;  // from the estate, so not to be trusted
  std::vector<Image> images;
};

struct TaskRecord {
  std::string id;
  std::string phase;
  std::string role;
  std::string title;
  bool is_done = false;
  std::string words;  // the model's last; or else why it is not done
};

struct Journal {
  Ledger ledger;
  std::vector<TaskRecord> tasks;
  std::vector<std::string> problems;  // of this process's calls

  // Null if it has not been tried.
  [[nodiscard]] const TaskRecord* find(std::string_view task) const;
  [[nodiscard]] bool is_done(std::string_view task) const { return find(task) != nullptr && find(task)->is_done; }
  void record(TaskRecord task);
  void note_problem(const std::string& problem);

  [[nodiscard]] Json describe() const;
  // Takes up the accounts and the tasks of an earlier `describe`.
  void restore(const Json& described);
};
}  // namespace landfall::agents
