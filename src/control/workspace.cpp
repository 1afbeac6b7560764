#include "control/workspace.h"

#include <filesystem>
#include <fstream>

#include "base/files.h"
#include "base/strings.h"

namespace landfall::control {
namespace fs = std::filesystem;

namespace {
constexpr std::string_view kStoreFile = "state.db";
constexpr std::string_view kTeamFile = "team-store";  // the workspace's id, a space and the URL

void create_private_file(const fs::path& path) {
  std::ofstream(path, std::ios::app).close();
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

// Reports, findings and errors quote rows, so only the owner may read them. The folder itself stays open, because
// under root the private cluster runs as another user.
void create_estate_folder(const fs::path& folder) {
  if (fs::exists(folder / "runs")) return;
  fs::create_directories(folder / "runs");
  fs::permissions(folder / "runs", fs::perms::owner_all);
  create_private_file(folder / "audit.jsonl");
}

Result<> create_root(const fs::path& root, const std::string& team_store) {
  constexpr std::size_t kIdLength = 16;
  if (!team_store.empty()) LF_TRY(Store::open(team_store));
  if (fs::create_directories(root)) std::ofstream(root / ".gitignore") << "*\n";
  if (!team_store.empty()) return write_file(root / kTeamFile, random_word(kIdLength) + " " + team_store);
  create_private_file(root / kStoreFile);
  return {};
}
}  // namespace

Workspace::Workspace(std::string root, std::string folder, std::string id, Store store)
    : root_(std::move(root)), folder_(std::move(folder)), id_(std::move(id)), store_(std::move(store)) {}

bool Workspace::exists(const std::string& root) {
  std::error_code ignored;
  return fs::exists(fs::path(root) / kStoreFile, ignored) || fs::exists(fs::path(root) / kTeamFile, ignored);
}

Result<Workspace> Workspace::open(const std::string& root, std::string_view estate, const std::string& team_store) try {
  LF_TRY(check_name("an estate's name", estate));
  if (!exists(root)) LF_TRY(create_root(root, team_store));
  const fs::path path = fs::canonical(root);
  std::string id;
  std::string location = path / kStoreFile;
  if (fs::exists(path / kTeamFile)) {
    const std::string line = LF_TRY(read_file(path / kTeamFile));
    id = line.substr(0, line.find(' '));
    location = trim(std::string_view(line).substr(id.size()));
  }
  if (!team_store.empty() && team_store != location) {
    return with_hint(
        fail(Failure::kBadInput, "the workspace \"{}\" keeps its runs in another store: {}", root, location),
        "Choose a new workspace for the team's store. This one stays readable without that setting.");
  }
  const fs::path folder = estate == kDefaultEstate ? path : path / "estates" / estate;
  create_estate_folder(folder);
  return Workspace(path, folder, std::move(id), LF_TRY(Store::open(location, estate)));
} catch (const fs::filesystem_error& error) {
  return fail(Failure::kBadInput, "could not use \"{}\" as the workspace: {}", root, error.code().message());
}

Result<> Workspace::lock() {
  if (!lock_) lock_ = LF_TRY(store_.database().try_lock(estate(), folder_ + "/lock"));
  if (lock_) return {};
  return with_hint(fail(Failure::kFailed, "another landfall command is working in \"{}\"", folder_),
                   "Wait for it to end. `landfall status` works meanwhile.");
}

bool Workspace::is_busy() const { return !lock_ && store_.database().is_locked(estate(), folder_ + "/lock"); }

Result<> check_name(std::string_view what, std::string_view name) {
  constexpr std::size_t kLongestName = 40;
  const auto fits = [](char c) { return c == to_lower(c) && (is_ascii_word(c) || c == '-'); };
  if (!name.empty() && name.size() <= kLongestName && name.front() != '-' && std::ranges::all_of(name, fits)) return {};
  return fail(Failure::kBadInput, "{} must have 1 to {} lower-case letters, digits, - or _", what, kLongestName);
}
}  // namespace landfall::control
