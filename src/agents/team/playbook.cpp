#include "agents/team/playbook.h"

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <ranges>
#include <set>

#include "base/embedded.h"
#include "base/files.h"
#include "base/strings.h"

namespace landfall {
std::span<const EmbeddedFile> plugin_files();
}

namespace landfall::agents {
namespace {
using Keys = std::initializer_list<std::string_view>;

constexpr std::string_view kToolPrefix = "mcp__plugin_landfall_landfall__";
constexpr std::size_t kLongestName = 64;
constexpr std::size_t kLongestDescription = 1024;
constexpr std::size_t kLongestCompatibility = 500;
constexpr std::size_t kLargestPage = std::size_t{256} << 10;

// A Markdown file that opens with YAML between two lines of dashes.
class Page {
 public:
  static Result<Page> read(const PluginFiles& files, const std::string& path, std::string_view name, Keys keys) {
    Page page;
    page.path_ = path;
    const auto file = files.find(path);
    if (file == files.end()) return fail(Failure::kBadInput, "the plugin has no {}", path);
    LF_TRY(page.split(file->second));
    std::set<std::string> seen;
    for (const auto& entry : page.front_) {
      const std::string& key = entry.first.Scalar();
      if (!is_one_of(key, keys)) {
        return with_hint(page.fault(std::format("unknown frontmatter key \"{}\"", key)),
                         std::format("The keys are: {}.", join(keys, ", ")));
      }
      if (!seen.insert(key).second) return page.fault(std::format("\"{}\" is given twice", key));
    }
    if (page.text("name") != name) return page.fault(std::format("its name must be \"{}\"", name));
    if (trim(page.text("description")).empty()) return page.fault("it has no description");
    LF_TRY(page.check_length("description", kLongestDescription));
    LF_TRY(page.check_length("compatibility", kLongestCompatibility));
    return page;
  }

  [[nodiscard]] const std::string& body() const { return body_; }

  // A YAML list, or words with commas between them.
  [[nodiscard]] std::vector<std::string> list(const char* key) const {
    std::vector<std::string> items;
    if (const YAML::Node node = front_[key]; node && node.IsSequence()) {
      for (const auto& item : node) items.push_back(item.Scalar());
    }
    for (const auto word : text(key) | std::views::split(',')) items.emplace_back(trim(std::string_view(word)));
    std::erase(items, "");
    return items;
  }

 private:
  Result<> split(std::string content) {
    if (content.size() > kLargestPage) return fault("it is larger than 256 KiB");
    if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
    if (!content.contains('\n')) std::ranges::replace(content, '\r', '\n');
    std::erase(content, '\r');
    content += '\n';
    const std::size_t opened = content.find('\n');
    const std::size_t closed = content.find("\n---", opened);
    if (trim(content.substr(0, opened)) != "---" || closed == std::string::npos)
      return fault("it must open with frontmatter between two lines of ---");
    try {
      front_ = YAML::Load(content.substr(opened, closed + 1 - opened));
    } catch (const YAML::Exception& error) {
      return fault(std::format("line {} is not valid YAML: {}", error.mark.line + 1, error.msg));
    }
    if (!front_.IsMap()) return fault("its frontmatter must be lines of the form \"key: value\"");
    body_ = trim(std::string_view(content).substr(content.find('\n', closed + 1)));
    return body_.empty() ? fault("it has no instructions") : Result<>();
  }

  [[nodiscard]] std::string text(const char* key) const {
    const YAML::Node node = front_[key];
    return node && node.IsScalar() ? node.Scalar() : "";
  }

  [[nodiscard]] Result<> check_length(const char* key, std::size_t longest) const {
    const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; };
    if (std::cmp_less_equal(std::ranges::count_if(text(key), starts_character), longest)) return {};
    return fault(std::format("its {} has more than {} characters", key, longest));
  }

  [[nodiscard]] std::unexpected<Error> fault(std::string_view message) const {
    return fail(Failure::kBadInput, "{}: {}", path_, message);
  }

  std::string path_;
  YAML::Node front_;
  std::string body_;
};

bool is_skill_name(std::string_view name) {
  const auto is_allowed = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || c == '-'; };
  return name.size() <= kLongestName && std::ranges::all_of(name, is_allowed) && !name.starts_with('-') &&
         !name.ends_with('-') && !name.contains("--");
}

Result<Skill> read_skill(const PluginFiles& files, const std::string& name) {
  if (!is_skill_name(name))
    return fail(Failure::kBadInput, "skill \"{}\" must be named in a-z, 0-9 and single hyphens between them", name);
  const std::string folder = std::format("skills/{}/", name);
  const Page page =
      LF_TRY(Page::read(files, folder + "SKILL.md", name,
                        {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}));
  Skill skill{.instructions = page.body()};
  for (const auto& [path, content] : files) {
    if (path.starts_with(folder + "references/")) skill.references[path.substr(folder.size())] = content;
  }
  return skill;
}

Result<RoleCard> read_role(const PluginFiles& files, std::string_view name) {
  const std::string path = name == kCoordinator ? "coordinator.md" : std::format("agents/{}.md", name);
  const Page page = LF_TRY(Page::read(
      files, path, name, {"name", "description", "tools", "skills", "model", "maxTurns", "disallowedTools", "color"}));
  RoleCard card{.prompt = page.body(), .skills = page.list("skills")};
  for (const std::string& tool : page.list("tools")) {
    if (tool.starts_with(kToolPrefix)) card.tools.push_back(tool.substr(kToolPrefix.size()));
  }
  return card;
}
}  // namespace

PluginFiles built_in_plugin() {
  PluginFiles files;
  for (const EmbeddedFile& file : plugin_files()) files.emplace(file.path, file.content);
  return files;
}

Result<PluginFiles> read_plugin(const std::string& folder) {
  PluginFiles files;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".md" || !entry.is_regular_file()) continue;
      if (entry.file_size() > kLargestPage)
        return fail(Failure::kBadInput, "{} is larger than 256 KiB", entry.path().string());
      files[entry.path().lexically_relative(folder)] = LF_TRY(read_file(entry.path()));
    }
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(Failure::kBadInput, "could not read the plugin in \"{}\": {}", folder, error.code().message());
  }
  return files;
}

Result<Playbook> read_playbook(const PluginFiles& files) {
  Playbook playbook;
  std::vector<std::string_view> roles(std::from_range, kSpecialists);
  roles.push_back(kCoordinator);
  for (const std::string_view role : roles) {
    RoleCard card = LF_TRY(read_role(files, role));
    for (const std::string& skill : card.skills) playbook.skills[skill] = LF_TRY(read_skill(files, skill));
    playbook.roles.emplace(role, std::move(card));
  }
  return playbook;
}
}  // namespace landfall::agents
