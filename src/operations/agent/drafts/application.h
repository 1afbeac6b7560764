// An application's files as `landfall scan` leaves them, and a model's edits on top of that.
#pragma once
#include <map>
#include <optional>

#include "operations/agent/drafts/draft.h"
#include "operations/agent/drafts/estate_code.h"
#include "stages/scan/scan.h"

namespace landfall::operations {
struct ScannedApplication {
  stages::Scanned scanned;
  // With the compiler's patch applied, by path. Settings files hold passwords, and are not among them.
  std::map<std::string, std::string> files;

  [[nodiscard]] Result<std::string_view> file(const std::string& path) const;
};
[[nodiscard]] Result<ScannedApplication> scan_for_run(const Migration& migration, const EstateCode& code);

// Lines `first` to `last`, from 1, each after its number, with whatever looks like a password hidden.
std::string numbered_lines(std::string_view content, std::uint64_t first, std::uint64_t last);

// The statements of one file, with $1, $2, ... for their markers. Given `touching`, only those with text in that range.
// Fails if the file does not parse.
[[nodiscard]] Result<std::vector<std::string>> statements_of_file(const std::string& path, std::string_view content,
                                                                  std::optional<Range> touching = {});

struct Edit {
  std::string file;
  std::string old_text;  // which the file has just once
  std::string new_text;
};
// Has the sandbox prepare each statement that the edit touches. Keeps nothing, and changes no file.
[[nodiscard]] Result<Draft> check_edit(Migration& migration, const Edit& edit);
}  // namespace landfall::operations
