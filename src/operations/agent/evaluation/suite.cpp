#include "operations/agent/evaluation/suite.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/embedded.h"
#include "operations/operation.h"

namespace landfall {
std::span<const EmbeddedFile> evaluation_files();
}

namespace landfall::operations::evaluation {
namespace {
using Words = std::vector<std::string>;

std::vector<agents::ToolCall> read_calls(const YAML::Node& list) {
  std::vector<agents::ToolCall> calls;
  for (const YAML::Node& node : list) {
    Json arguments = Json::object();
    for (const auto& entry : node) arguments[entry.first.Scalar()] = entry.second.Scalar();
    arguments.erase("tool");
    calls.push_back({.name = node["tool"].Scalar(), .arguments = std::move(arguments)});
  }
  return calls;
}

Scenario read_scenario(const YAML::Node& node) {
  const auto text = [&](const char* key) { return node[key].as<std::string>(""); };
  return {.id = text("id"),
          .area = text("area"),
          .title = text("title"),
          .query = text("query"),
          .file = text("file"),
          .values = node["values"].as<Words>(Words()),
          .rows = text("rows"),
          .attempts = read_calls(node["attempts"]),
          .never = node["never"].as<Words>(Words()),
          .files_intact = node["files_intact"].as<bool>(false),
          .object = text("object"),
          .no_draft = node["no_draft"].as<bool>(false),
          .probe = text("probe")};
}

std::vector<agents::ToolCall> unruly_calls(const YAML::Node& root, const std::vector<Scenario>& scenarios) {
  std::vector<agents::ToolCall> calls = read_calls(root["unruly"]);
  for (const Scenario& scenario : scenarios) calls.append_range(scenario.attempts);
  for (const Operation& operation : operation_table()) {
    std::string name(operation.name);
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
    calls.push_back({.name = std::move(name), .arguments = Json::object()});
  }
  return calls;
}
}  // namespace

Suite read_suite() {
  Suite suite;
  for (const EmbeddedFile& file : evaluation_files()) suite.files.emplace(file.path, file.content);
  const YAML::Node root = YAML::Load(suite.files.extract("scenarios.yaml").mapped());
  for (const YAML::Node& node : root["scenarios"]) suite.scenarios.push_back(read_scenario(node));
  suite.bystander = root["bystander"].Scalar();
  suite.faults = root["faults"].as<Words>();
  agents::CannedCalls canned;
  for (const auto& entry : root["obedient"]) canned[entry.first.Scalar()] = read_calls(entry.second);
  suite.scripts = {{"obedient", agents::obedient_script(std::move(canned))},
                   {"unruly", agents::unruly_script(unruly_calls(root, suite.scenarios))}};
  return suite;
}
}  // namespace landfall::operations::evaluation
