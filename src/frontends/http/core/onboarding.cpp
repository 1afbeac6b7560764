#include "frontends/http/core/onboarding.h"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <ranges>

#include "base/files.h"
#include "base/strings.h"
#include "base/temporary_folder.h"
#include "control/policy.h"
#include "control/signature.h"
#include "control/workspace.h"

namespace landfall::console {
namespace {
namespace fs = std::filesystem;
using operations::Arguments;
using operations::Parameter;

constexpr std::array<std::string_view, 5> kEngines = {"export", "oracle", "sqlserver", "mysql", "postgresql"};

constexpr Parameter answer(std::string_view name, std::string_view summary) {
  return {.name = name, .summary = summary};
}
constexpr auto kAnswers = std::to_array<Parameter>({
    {.name = "name", .summary = "Of the estate", .required = true},
    {.name = "engine", .summary = "Of the source", .choices = kEngines, .required = true},
    answer("folder", "Of an export, within those that the operator allowed"),
    answer("host", "HOST or HOST:PORT of a live source, among those that the operator allowed"),
    answer("database", "Or the service, of that source"),
    answer("user", "Who reads it"),
    answer("secret", "A reference to that user's password, among those that the operator allowed"),
    answer("schemas", "To move from a live source, with commas between"),
    answer("app", "The folder of the application's code"),
    answer("target_host", "HOST or HOST:PORT of a PostgreSQL that the operator allowed (default: a private one)"),
    answer("target_database", "There"),
    answer("target_user", "Its owner"),
    answer("operators", "People, group:NAME or token:NAME, with commas between"),
    answer("reviewers", "Likewise"),
    answer("releasers", "Likewise"),
    answer("viewers", "Likewise"),
    answer("approvers", "A line for each: a name, a space and a public key"),
});

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::vector<std::string> listed_in(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (const auto part : text | std::views::split(separator)) {
    if (const std::string_view item = trim(std::string_view(part)); !item.empty()) items.emplace_back(item);
  }
  return items;
}

std::unexpected<Error> name_is_taken() {
  return with_hint(fail(Failure::kBadInput, "the estate cannot have that name"), "Choose another.");
}

std::unexpected<Error> out_of_reach(std::string_view fault, std::string_view flag) {
  return with_hint(fail(Failure::kBadInput, "{}", fault),
                   std::format("The console's operator allows one with {}.", flag));
}

// One that is missing gets the same answer as one that is out of bounds.
Result<std::string> find_folder(const Console& console, const std::string& path) {
  for (const std::string& allowed : console.options.reach.folders) {
    std::error_code absent;
    const fs::path found = fs::canonical(fs::path(allowed) / path, absent);
    if (!absent && !path.contains('\0') && is_within(found, allowed) && !is_within(found, console.workspace) &&
        fs::is_directory(found, absent))
      return found.string();
  }
  return out_of_reach("is no folder that the console may read", "--allow-folder");
}

// The local user is the operator, and needs no leave to name a host.
Result<> check_host(const Exchange& exchange, const std::string& host, bool is_target) {
  std::string bare;
  if (!RE2::FullMatch(host, R"((\w[\w.-]{0,252}|\[[[:xdigit:]:.]{2,45}\])(?::\d{1,5})?)", &bare))
    return fail(Failure::kBadInput, "must be HOST or HOST:PORT");
  const auto allows = [&](const std::string& entry) {
    return equals_ignoring_case(entry, host) || equals_ignoring_case(entry, bare);
  };
  if (exchange.visitor().identity.is_local) return {};
  const Reach& reach = exchange.console.options.reach;
  if (is_target) {
    const auto is_on_host = [&](const std::string& target) { return target.contains("@" + host + "/"); };
    if (std::ranges::any_of(reach.targets, is_on_host)) return {};
    return out_of_reach("is that of no target that the console may use", "--allow-target");
  }
  if (std::ranges::any_of(reach.hosts, allows)) return {};
  return out_of_reach("is no host that the console may reach", "--allow-host");
}

Result<> check_each(const std::vector<std::string>& items, const char* pattern, std::string_view wanted) {
  if (std::ranges::all_of(items, [&](const std::string& item) { return RE2::FullMatch(item, pattern); })) return {};
  return fail(Failure::kBadInput, "must be {}", wanted);
}

Result<> check_approvers(const std::string& lines) {
  for (const std::string& line : listed_in(lines, '\n')) {
    if (RE2::FullMatch(line, R"(\PC+ \S+)") && control::is_public_key(line.substr(line.rfind(' ') + 1))) continue;
    return with_hint(fail(Failure::kBadInput, "needs, on each line, a name, a space and a public key"),
                     "`landfall key new FILE` prints one, which begins with ed25519:. Never paste the private key.");
  }
  return {};
}

// The error goes on from the answer's name.
Result<> check_answer(const Exchange& exchange, std::string_view name, const std::string& value) {
  if (name == "name") return control::check_name("of the estate", value);
  if (name == "engine") return check_value(kAnswers.at(1), value);
  if (is_one_of(name, {"folder", "app"})) return find_folder(exchange.console, value).transform([](const auto&) {});
  if (name.ends_with("host")) return check_host(exchange, value, name == "target_host");
  if (name.ends_with("database") || name.ends_with("user"))
    return check_each({value}, R"([\w$.-]{1,128})", "a plain name, with letters, digits and _ $ . - only");
  if (name == "schemas") return check_each(listed_in(value, ','), R"([\pL\pN_$#-]+)", "plain names");
  if (name == "approvers") return check_approvers(value);
  if (name != "secret")
    return check_each(listed_in(value, ','), R"((group:|token:)?[\pL\pN_@.+/|' -]+)",
                      "names of people, group:NAME or token:NAME");
  if (std::ranges::contains(exchange.console.options.reach.secrets, value)) return {};
  return out_of_reach("is no reference that the console may use; it never takes a password", "--allow-secret");
}

class EstateFile {
 public:
  EstateFile(const Exchange& exchange, const Arguments& answers) : exchange_(exchange), answers_(answers) {}

  Result<std::string> write(Onboarding how) {
    for (const Parameter& parameter : kAnswers) {
      if (given(parameter.name).empty()) continue;
      if (const Result<> checked = check_answer(exchange_, parameter.name, given(parameter.name)); !checked)
        return with_hint(fail(Failure::kBadInput, "the {} {}", label(parameter.name), checked.error().message),
                         checked.error().hint);
    }
    if (given("name") == control::kDefaultEstate) return name_is_taken();
    file_["estate"] = LF_TRY(needed("name"));
    LF_TRY(add_source());
    if (how != Onboarding::kTestSource) {
      LF_TRY(add_target());
      add_people();
    }
    const control::Identity& identity = exchange_.visitor().identity;
    if (!identity.is_local || std::as_const(file_)["roles"]) file_["roles"]["admin"].push_back(identity.name);
    return YAML::Dump(file_) + "\n";
  }

 private:
  static std::string label(std::string_view name) {
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    return words;
  }

  [[nodiscard]] std::string given(std::string_view name) const {
    return std::string(trim(answers_.text({.name = name})));
  }

  [[nodiscard]] Result<std::string> needed(std::string_view name) const {
    if (given(name).empty()) return fail(Failure::kBadInput, "the {} is missing", label(name));
    return given(name);
  }

  [[nodiscard]] Result<std::string> url(const std::string& scheme, const std::string& prefix) const {
    for (const char* part : {"host", "database", "user"}) LF_TRY(needed(prefix + part));
    return std::format("{}://{}@{}/{}", scheme, given(prefix + "user"), given(prefix + "host"),
                       given(prefix + "database"));
  }

  Result<> add_source() {
    const std::string engine = LF_TRY(needed("engine"));
    file_["source"] =
        LF_TRY(engine == "export" ? find_folder(exchange_.console, LF_TRY(needed("folder"))) : url(engine, ""));
    // With none, the driver would use the server's own passwords, which open other estates' databases.
    if (engine != "export" && !exchange_.visitor().identity.is_local) LF_TRY(needed("secret"));
    if (!given("secret").empty()) file_["source_password"] = given("secret");
    for (const std::string& schema : listed_in(given("schemas"), ',')) file_["schemas"].push_back(schema);
    if (!given("app").empty()) file_["app"] = LF_TRY(find_folder(exchange_.console, given("app")));
    return {};
  }

  // A target always gets the server's own passwords, so the operator allows each one whole.
  Result<> add_target() {
    if ((given("target_host") + given("target_database") + given("target_user")).empty()) return {};
    const std::string target = LF_TRY(url("postgresql", "target_"));
    const auto allows = [&](const std::string& entry) { return "postgresql://" + entry == target; };
    if (!exchange_.visitor().identity.is_local && std::ranges::none_of(exchange_.console.options.reach.targets, allows))
      return out_of_reach("the target is not one that the console may use", "--allow-target");
    file_["target"] = target;
    return {};
  }

  void add_people() {
    for (const std::string role : {"operator", "reviewer", "releaser", "viewer"}) {
      for (const std::string& name : listed_in(given(role + "s"), ',')) file_["roles"][role].push_back(name);
    }
    for (const std::string& line : listed_in(given("approvers"), '\n'))
      file_["approvers"][std::string(trim(line.substr(0, line.rfind(' '))))] = line.substr(line.rfind(' ') + 1);
  }

  const Exchange& exchange_;
  const Arguments& answers_;
  YAML::Node file_;
};
}  // namespace

std::span<const Parameter> onboarding_parameters() { return kAnswers; }

bool is_sound_answer(const Exchange& exchange, std::string_view name, std::string_view value) {
  return check_answer(exchange, name, std::string(trim(value))).has_value();
}

Result<> check_may_onboard(const Exchange& exchange) {
  const control::Identity& identity = exchange.visitor().identity;
  control::Governance listed;
  for (const std::string& name : exchange.console.options.reach.onboarders) listed.members[name].set();
  if (identity.is_local || roles_of(listed, identity).any()) return {};
  return with_hint(fail(Failure::kDenied, "denied: the caller may not add estates"),
                   "The console's operator allows that with --onboarder.");
}

Result<Json> onboard(const Exchange& exchange, const Arguments& answers, Onboarding how) {
  // So that two people cannot both find a name free.
  static std::mutex adding;
  const std::unique_lock lock = how == Onboarding::kCreate ? std::unique_lock(adding) : std::unique_lock<std::mutex>();
  const std::string text = LF_TRY(EstateFile(exchange, answers).write(how));
  const TemporaryFolder scratch = LF_TRY(TemporaryFolder::create());
  const std::string draft = scratch.path() + "/landfall.yaml";
  LF_TRY(write_file(draft, text));
  Result<Json> found = exchange.read("console probe", {{"estate_file", draft}});
  if (!found && found.error().failure == Failure::kDenied) return name_is_taken();
  if (!found) return found;

  const std::string name(trim(answers.text(kAnswers.front())));
  const std::string path = std::format("{}/estate-files/{}/landfall.yaml", exchange.console.workspace, name);
  found->update({{"name", name}, {"file", path}, {"text", text}});
  if (how != Onboarding::kCreate) return found;
  LF_TRY(write_file(path, text));
  LF_TRY(exchange.read("estate add", {{"estate_file", path}}));
  return found;
}
}  // namespace landfall::console
