#pragma once
#include <sys/stat.h>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "base/function_ref.h"
#include "base/result.h"

namespace landfall::operations {
// Changes whenever the file is replaced or written to. Empty if there is no such file.
inline std::string file_version(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return std::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

// What was read from the documents that were last asked for, while their versions stay the same. Safe from any thread.
template <class Content>
class DocumentCache {
 public:
  // Callers wait for each other, so a crowd reads a new version once.
  [[nodiscard]] Result<std::shared_ptr<const Content>> get(const std::string& name, const std::string& version,
                                                           FunctionRef<Result<Content>()> read) {
    constexpr std::size_t kMostDocuments = 16;
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name && entry.version != version; });
    if (const auto found = std::ranges::find(entries_, name, &Entry::name); found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      auto content = std::make_shared<const Content>(LF_TRY(read()));
      entries_.push_front({name, version, std::move(content)});
      if (entries_.size() > kMostDocuments) entries_.pop_back();
    }
    return entries_.front().content;
  }

 private:
  struct Entry {
    std::string name;
    std::string version;
    std::shared_ptr<const Content> content;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // the last one asked for comes first
};
}  // namespace landfall::operations
