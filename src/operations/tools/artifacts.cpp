// write_artifact
#include <filesystem>
#include <mutex>

#include "base/quantities.h"
#include "operations/outcome.h"
#include "operations/tools/beneath.h"
#include "operations/tools/guards.h"
#include "operations/tools/handlers.h"

namespace landfall::operations::tools {
namespace {
// The disk is the audit log's and the private PostgreSQL's too.
Result<> check_room(const std::filesystem::path& folder, const std::filesystem::path& replaced, std::uintmax_t bytes) {
  constexpr std::size_t kMostEntries = 1000;
  constexpr std::uintmax_t kMostBytes = 100'000'000;
  std::size_t entries = 0;
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, absent)) {
    if (entry.path() == replaced) continue;
    ++entries;
    if (!entry.is_symlink() && entry.is_regular_file()) bytes += entry.file_size(absent);
    if (entries >= kMostEntries || bytes > kMostBytes)
      return fail(Failure::kDenied, "the folder holds at most {} entries and {}", kMostEntries, byte_size(kMostBytes));
  }
  return {};
}
}  // namespace

Result<Outcome> write_artifact(const Call& call) {
  static std::mutex one_writer;
  const std::scoped_lock lock(one_writer);
  const std::string& workspace = call.workspace->folder();
  const std::string path = std::format("{}/{}", kArtifactsFolder, call.given.text(kArtifactPath));
  const std::string file = std::format("{}/{}", workspace, path);
  const std::string content = call.given.text(kContent);
  LF_TRY(check_room(std::format("{}/{}", workspace, kArtifactsFolder), file, content.size())
             .transform_error(kArtifactGuard));
  LF_TRY(write_beneath(workspace, path, content).transform_error(kArtifactGuard));
  return Outcome{.data = {{"path", file}, {"bytes", content.size()}},
                 .text = std::format("Wrote {} to {}.\n", counted(content.size(), "byte"), path)};
}
}  // namespace landfall::operations::tools
