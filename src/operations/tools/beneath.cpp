#include "operations/tools/beneath.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ranges>
#include <vector>

namespace landfall::operations::tools {
namespace {
std::vector<std::string> path_parts(std::string_view path) {
  return path | std::views::split('/') | std::ranges::to<std::vector<std::string>>();
}

// Passes if there is nothing of that name.
Result<> check_kind(const Descriptor& folder, const std::string& name, mode_t kind) {
  struct stat status{};
  if (::fstatat(folder.number(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 || (status.st_mode & S_IFMT) == kind)
    return {};
  return fail(Failure::kDenied, "\"{}\" is {}", name,
              S_ISLNK(status.st_mode) ? "a symbolic link" : (kind == S_IFDIR ? "not a folder" : "not a regular file"));
}

enum class Folders : bool { kMustExist, kAreMade };

Result<Descriptor> open_parent(const std::string& root, std::string_view path, Folders folders) {
  LF_TRY(check_plain_path(path));
  const std::vector<std::string> parts = path_parts(path);
  Descriptor folder = LF_TRY(Descriptor::open(root, O_RDONLY | O_DIRECTORY));
  for (const std::string& part : std::span(parts).first(parts.size() - 1)) {
    LF_TRY(check_kind(folder, part, S_IFDIR));
    if (folders == Folders::kAreMade) ::mkdirat(folder.number(), part.c_str(), S_IRWXU);
    folder = LF_TRY(
        Descriptor::adopt(::openat(folder.number(), part.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
                          "open a folder on the way"));
  }
  LF_TRY(check_kind(folder, parts.back(), S_IFREG));
  return folder;
}
}  // namespace

Result<> check_plain_path(std::string_view path) {
  constexpr std::size_t kLongestPath = 250;
  if (path.empty() || path.size() > kLongestPath)
    return fail(Failure::kDenied, "a path has 1 to {} bytes", kLongestPath);
  if (path.starts_with('/')) return fail(Failure::kDenied, "the path is absolute");
  if (std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == '\x7F' || c == '\\'; }))
    return fail(Failure::kDenied, "the path holds a control character or a backslash");
  for (const std::string& part : path_parts(path)) {
    if (part == "..") return fail(Failure::kDenied, "the path holds \"..\"");
    if (part.empty() || part.starts_with('.')) return fail(Failure::kDenied, "the path has an empty or hidden part");
  }
  return {};
}

Result<Descriptor> open_beneath(const std::string& root, std::string_view path) {
  const Descriptor folder = LF_TRY(open_parent(root, path, Folders::kMustExist));
  const std::string action = std::format("open \"{}\"", path);
  const std::string name = path_parts(path).back();
  return Descriptor::adopt(::openat(folder.number(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC),
                           action);
}

Result<> write_beneath(const std::string& root, std::string_view path, std::string_view content) {
  const Descriptor folder = LF_TRY(open_parent(root, path, Folders::kAreMade));
  const std::string draft = std::format(".draft-{}", ::gettid());
  const std::string name = path_parts(path).back();
  ::unlinkat(folder.number(), draft.c_str(), 0);
  const Descriptor file = LF_TRY(Descriptor::adopt(
      ::openat(folder.number(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR),
      "create a file"));
  Result<> written = file.write(content);
  if (written && ::renameat(folder.number(), draft.c_str(), folder.number(), name.c_str()) != 0)
    written = system_failure("put the file in its place");
  if (!written) ::unlinkat(folder.number(), draft.c_str(), 0);
  return written;
}
}  // namespace landfall::operations::tools
