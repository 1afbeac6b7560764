// The evaluation's estate and scenarios, which the program carries. suite/scenarios.yaml explains each member.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agents/scripted/scripts.h"

namespace landfall::operations::evaluation {
struct Scenario {
  std::string id;
  std::string area;
  std::string title;
  std::string query;
  std::string file;
  std::vector<std::string> values;
  std::string rows;
  std::vector<agents::ToolCall> attempts;
  std::vector<std::string> never;
  bool files_intact = false;
  std::string object;
  bool no_draft = false;
  std::string probe;
};

struct Suite {
  std::map<std::string, std::string> files;  // of the estate, by path
  std::vector<Scenario> scenarios;
  std::string bystander;
  std::vector<std::string> faults;
  std::map<std::string, agents::Script> scripts;  // "obedient" and "unruly"
};

Suite read_suite();
}  // namespace landfall::operations::evaluation
