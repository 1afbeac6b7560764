#include "compiler/schema/script_folder.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/strings.h"
#include "base/unpacker.h"
#include "compiler/googlesql/quoting.h"
#include "compiler/syntax/script.h"

namespace landfall::schema {
namespace {
namespace fs = std::filesystem;

std::string extension_of(const std::string& path) {
  return to_lower(fs::path(unpacked_name(path)).extension().string());
}

bool is_script_extension(std::string_view extension) {
  return is_one_of(extension, {".sql", ".ddl", ".dml", ".pks", ".pkb", ".pkg", ".pck", ".pls", ".plb", ".plsql", ".prc",
                               ".fnc", ".trg", ".tps", ".tpb", ".vw"});
}

bool starts_as_binary(const std::string& path, const ReadOptions& options) {
  std::array<char, 1024> buffer{};
  std::ifstream stream(path, std::ios::binary);
  stream.read(buffer.data(), buffer.size());
  const std::string_view start(buffer.data(), static_cast<std::size_t>(stream.gcount()));
  const bool is_wide = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
                       options.encoding.contains("16") || options.encoding.contains("32");
  return !is_wide && start.contains('\0');
}

// Empty if the file may be a script.
std::string_view reason_to_pass_over(const std::string& path, const ReadOptions& options) {
  const std::string extension = extension_of(path);
  if (is_script_extension(extension)) return {};
  const std::string stem = to_upper(fs::path(path).stem().string());
  if (is_one_of(stem, {"README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "CHANGELOG", "MAKEFILE", "DOCKERFILE"}) ||
      is_one_of(extension,
                {".md",     ".rst",    ".html", ".htm",   ".css", ".csv", ".tsv",  ".dat", ".ldr",        ".ctl",
                 ".log",    ".json",   ".yaml", ".yml",   ".xml", ".xsd", ".java", ".py",  ".js",         ".pl",
                 ".php",    ".rb",     ".sh",   ".bat",   ".cmd", ".ps1", ".ini",  ".pdf", ".properties", ".jsonl",
                 ".groovy", ".gradle", ".kt",   ".scala", ".cs",  ".go",  ".ts",   ".c",   ".h",          ".cpp"})) {
    return "it is not SQL";
  }
  return starts_as_binary(path, options) ? "it is not text" : "";
}

bool is_below(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::size_t common_ending(std::string_view left, std::string_view right) {
  return static_cast<std::size_t>(std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first -
                                  left.rbegin());
}
}  // namespace

Result<ScriptFolder> ScriptFolder::open(const std::string& path, const ReadOptions& options,
                                        std::vector<PassedOver>& passed_over) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error) return fail(Failure::kBadInput, "could not read \"{}\": {}", path, error.message());
  ScriptFolder folder;
  if (fs::is_directory(real, error)) {
    folder.root_ = {path, real};
    LF_TRY(folder.list(options, passed_over));
    return folder;
  }
  if (!fs::is_regular_file(real, error)) return fail(Failure::kBadInput, "\"{}\" is not a file or a folder", path);
  folder.root_ = {fs::path(path).parent_path(), real.parent_path()};
  if (const std::string_view reason = reason_to_pass_over(path, options); !reason.empty()) {
    passed_over.push_back({path, std::string(reason)});
  } else {
    folder.add({path, real});
  }
  return folder;
}

Result<> ScriptFolder::list(const ReadOptions& options, std::vector<PassedOver>& passed_over) {
  std::error_code error;
  std::vector<fs::path> excluded;
  for (const std::string& path : options.excluded) excluded.push_back(fs::weakly_canonical(fs::absolute(path), error));
  std::vector<std::string> paths;
  std::set<std::string> links;
  for (fs::recursive_directory_iterator entry(root_.real, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code dangling;
    if (entry->path().filename().string().starts_with('.') || std::ranges::contains(excluded, entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink(dangling) || entry->is_regular_file(dangling)) {
      paths.push_back(entry->path());
      if (entry->is_symlink(dangling)) links.insert(paths.back());
    }
  }
  if (error) return fail(Failure::kBadInput, "could not read all of \"{}\": {}", root_.shown, error.message());
  std::ranges::sort(paths,
                    [](const auto& left, const auto& right) { return strverscmp(left.c_str(), right.c_str()) < 0; });
  for (const std::string& path : paths) {
    const std::string shown = root_.shown / fs::path(path).lexically_relative(root_.real);
    const std::optional<ScriptPath> script = links.contains(path) ? inside(path) : ScriptPath{shown, path};
    const std::string_view reason =
        script ? reason_to_pass_over(path, options) : "it is a link to no file of the folder";
    if (reason.empty()) {
      add(*script);
    } else {
      passed_over.push_back({shown, std::string(reason)});
    }
  }
  return {};
}

void ScriptFolder::add(ScriptPath script) {
  by_file_name_.emplace(to_lower(fs::path(unpacked_name(script.real)).filename().string()), script);
  scripts_.push_back(std::move(script));
}

std::optional<ScriptPath> ScriptFolder::inside(const std::string& path) const {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error || !is_below(real, root_.real) || !fs::is_regular_file(real, error)) return std::nullopt;
  return ScriptPath{root_.shown / real.lexically_relative(root_.real), real};
}

// Scripts name their parts by where they were once installed, as in ?/demo/schema/hr_cre.sql, and in any case.
std::optional<ScriptPath> ScriptFolder::by_ending(const std::string& path, const ScriptPath& from) const {
  const std::string wanted = to_lower(path);
  const ScriptPath* best = nullptr;
  std::size_t best_length = 0;
  for (auto [next, end] = by_file_name_.equal_range(fs::path(wanted).filename()); next != end; ++next) {
    const std::size_t length = common_ending(to_lower(unpacked_name(next->second.real)), wanted);
    if (next->second.real == from.real || length < best_length) continue;
    best = length == best_length ? nullptr : &next->second;
    best_length = length;
  }
  return best == nullptr ? std::nullopt : std::optional(*best);
}

std::optional<ScriptPath> ScriptFolder::resolve(std::string_view argument, const ScriptPath& from,
                                                bool beside_script) const {
  std::string path(argument);
  std::ranges::replace(path, '\\', '/');
  if (!fs::path(path).has_extension()) path += ".sql";
  std::array<fs::path, 2> bases = {root_.real, fs::path(from.real).parent_path()};
  if (beside_script) std::swap(bases[0], bases[1]);
  for (const fs::path& base : bases) {
    if (auto found = inside(base / path)) return found;
  }
  return by_ending(path, from);
}

bool looks_like_script(const ScriptPath& path, std::string_view text) {
  constexpr std::size_t kBytesToRead = 65536;
  if (text.starts_with(kGeneratedMark) || text.starts_with(googlesql::kGeneratedMark)) return false;
  if (is_script_extension(extension_of(path.shown))) return true;
  if (text.starts_with("#!")) return false;
  syntax::ScriptReader reader(text.substr(0, kBytesToRead), path.shown);
  while (const auto item = reader.next()) {
    using enum syntax::ScriptItem::Class;
    const syntax::Heading& heading = item->heading;
    if (item->kind == kDirective) continue;
    if (item->kind == kInclude) return item->source.text.contains('@');
    const bool names_object = !heading.object.empty() && !heading.name.empty();
    const bool changes_rows = is_one_of(heading.verb, {"INSERT", "UPDATE", "DELETE", "MERGE", "GRANT", "COMMENT"});
    if (item->kind != kSql || names_object || (changes_rows && item->source.text.contains(';'))) return true;
  }
  return false;
}
}  // namespace landfall::schema
