// The skills and the specialists, read from the same files that Claude Code reads as a plugin.
#pragma once
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace landfall::agents {
inline constexpr std::string_view kCoordinator = "coordinator";
inline constexpr std::array<std::string_view, 5> kSpecialists = {"schema-translator", "data-migrator",
                                                                 "plsql-converter", "appsql-rewriter", "validator"};

struct Skill {
  std::string instructions;
  std::map<std::string, std::string> references;  // by path, such as "references/dates.md"
};

struct RoleCard {
  std::string prompt;
  std::vector<std::string> tools;  // landfall's, by their own names
  std::vector<std::string> skills;
};

struct Playbook {
  std::map<std::string, Skill, std::less<>> skills;
  std::map<std::string, RoleCard, std::less<>> roles;  // the coordinator and every specialist
};

using PluginFiles = std::map<std::string, std::string>;  // by path from the plugin's folder

PluginFiles built_in_plugin();
// Only its Markdown files.
[[nodiscard]] Result<PluginFiles> read_plugin(const std::string& folder);
// Fails, naming the file, for a role or a skill that is missing and for frontmatter that the formats do not allow.
[[nodiscard]] Result<Playbook> read_playbook(const PluginFiles& files);
}  // namespace landfall::agents
