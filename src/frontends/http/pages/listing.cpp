#include "frontends/http/pages/listing.h"

#include <re2/re2.h>

#include <ranges>

#include "base/strings.h"

namespace landfall::console {
namespace {
constexpr std::size_t kMostLinesShown = 3000;

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto part : text | std::views::split('\n')) {
    const std::string_view line(part);
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  while (!lines.empty() && trim(lines.back()).empty()) lines.pop_back();
  return lines;
}

// Inside a hunk, the removed comment "-- x" reads like a file's heading, so the hunk's lengths say where it ends.
class DiffReader {
 public:
  void read(std::string_view line) {
    if (old_left_ > 0 || new_left_ > 0) return read_change(line);
    std::string old_length;
    std::string new_length;
    if (RE2::PartialMatch(std::string(line), R"(^@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@)", &old_length,
                          &new_length)) {
      old_left_ = old_length.empty() ? 1 : std::stoi(old_length);
      new_left_ = new_length.empty() ? 1 : std::stoi(new_length);
      add("place", line);
    } else if (line.starts_with('+') != line.starts_with("+++ ") || line.starts_with('-') != line.starts_with("--- ")) {
      add(line.starts_with('+') ? "added" : "removed", line);  // of a change that is no file's, such as a column's type
    } else if (line.starts_with("+++ ")) {
      line.remove_prefix(line.starts_with("+++ b/") ? 6 : 4);
      files.push_back({{"path", trim(line)}, {"lines", Json::array()}});
    }
  }

  Json files = Json::array();

 private:
  void read_change(std::string_view line) {
    if (line.starts_with('\\')) return;
    if (!line.starts_with('+')) --old_left_;
    if (!line.starts_with('-')) --new_left_;
    const std::string_view unless_added = line.starts_with('-') ? "removed" : "same";
    add(line.starts_with('+') ? "added" : unless_added, line);
  }

  void add(std::string_view change, std::string_view line) {
    if (files.empty()) files.push_back({{"path", ""}, {"lines", Json::array()}});
    files.back().at("lines").push_back({{"change", change}, {"text", line}});
  }

  int old_left_ = 0;
  int new_left_ = 0;
};
}  // namespace

Json numbered_lines(std::string_view text, std::uint64_t first_line, std::string_view file, Json* diagnostics) {
  const std::vector<std::string_view> all = lines_in(text);
  Json lines = Json::array();
  for (const std::string_view line : all | std::views::take(kMostLinesShown))
    lines.push_back(
        {{"number", std::to_string(first_line + lines.size())}, {"text", line}, {"remarks", Json::array()}});
  if (diagnostics != nullptr) {
    for (Json& diagnostic : std::exchange(*diagnostics, Json::array())) {
      const std::uint64_t index = diagnostic.at("line").get<std::uint64_t>() - first_line;
      const bool is_shown = diagnostic.at("file") == file && index < lines.size();
      (is_shown ? lines[index].at("remarks") : *diagnostics).push_back(std::move(diagnostic));
    }
  }
  return {{"unshown", all.size() - lines.size()}, {"lines", std::move(lines)}};
}

Json diff_files(std::string_view diff) {
  const std::vector<std::string_view> lines = lines_in(diff);
  DiffReader reader;
  for (const std::string_view line : lines | std::views::take(kMostLinesShown)) reader.read(line);
  return {{"files", std::move(reader.files)}, {"unshown", lines.size() - std::min(lines.size(), kMostLinesShown)}};
}
}  // namespace landfall::console
