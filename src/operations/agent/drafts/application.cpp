#include "operations/agent/drafts/application.h"

#include <re2/re2.h>

#include <filesystem>
#include <ranges>

#include "base/files.h"
#include "base/quantities.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "base/temporary_folder.h"
#include "compiler/embedded/find/diagnostics.h"
#include "compiler/embedded/rewrite/differences.h"
#include "compiler/embedded/rewrite/flat_sql.h"
#include "compiler/print/quoting.h"
#include "control/redact.h"
#include "operations/agent/drafts/statements.h"
#include "operations/settings.h"

namespace landfall::operations {
namespace {
bool may_hold_password(const std::string& line) {
  static const RE2 kMayBeSecret(
      R"((?i)(passw|pwd|secret|token|api_?key)\w*["']?\s*[=:(,]\s*["']|jdbc:|(getConnection|connect)\(.*["'])",
      RE2::Latin1);
  return RE2::PartialMatch(line, kMayBeSecret) || control::redact(line) != line;
}

// Of the same length, with NULs for each line that is not shown, so that no search can spell one out.
std::string without_hidden_lines(std::string_view content) {
  std::vector<std::string> lines;
  for (const auto part : content | std::views::split('\n')) {
    std::string& line = lines.emplace_back(std::string_view(part));
    if (may_hold_password(line)) line.assign(line.size(), '\0');
  }
  return join(lines, "\n");
}

bool touches(const embedded::Text& text, Range range) {
  return std::ranges::any_of(text, [&](const embedded::Segment& segment) {
    return segment.piece->range.begin <= range.end && range.begin <= segment.piece->range.end;
  });
}

std::string with_numbered_markers(const embedded::FlatSql& flat) {
  std::string sql;
  std::uint32_t end = 0;
  for (const embedded::SqlToken& token : flat.tokens) {
    if (token.range.begin > std::exchange(end, token.range.end)) sql += ' ';
    sql += token.marker ? std::format("${}", *token.marker + 1) : std::string(flat.spelling(token));
  }
  return sql;
}

// A driver says what type each marker has, and PREPARE cannot know.
bool is_about_a_markers_type(const std::string& fault) {
  return fault.contains("could not determine data type of parameter") || fault.contains("is not unique");
}

Result<std::vector<std::string>> prepare_in_sandbox(const EstateCode& code, const stages::Scanned& scanned,
                                                    const std::vector<std::string>& statements) {
  constexpr std::string_view kMark = "PREPARE landfall_draft_";
  catalog::Conversion conversion = code.conversion;
  conversion.schemas.append_range(scanned.converted.conversion.schemas);
  conversion.steps.append_range(scanned.converted.conversion.steps);
  const auto schema = conversion.layout.schemas.find(scanned.converted.reading.owner);
  if (schema != conversion.layout.schemas.end())
    conversion.steps.push_back({.sql = "SET search_path = " + print::quote_identifier(schema->second)});
  for (const std::string& sql : statements)
    conversion.steps.push_back({.sql = std::format("{}{} AS {}", kMark, conversion.steps.size(), sql)});
  SandboxVerdict verdict =
      LF_TRY(try_in_sandbox(conversion, [&](const catalog::Step& step) { return step.sql.starts_with(kMark); }));
  std::erase_if(verdict.faults, is_about_a_markers_type);
  return std::move(verdict.faults);
}

Result<> check_statements(const EstateCode& code, const stages::Scanned& scanned,
                          const std::vector<std::string>& touched, Draft& draft) {
  std::vector<std::string> statements;
  for (const std::string& sql : touched) {
    const Result<bool> is_preparable = sql.starts_with('{') ? false : can_be_prepared(sql);  // JDBC's own syntax
    if (!is_preparable) draft.faults.push_back(is_preparable.error().message);
    if (is_preparable.value_or(false)) statements.push_back(sql);
  }
  if (draft.faults.empty() && !statements.empty()) draft.faults = LF_TRY(prepare_in_sandbox(code, scanned, statements));
  if (draft.faults.empty()) {
    draft.checked =
        std::format("The file still parses. The edit touches {}, and the sandbox prepared {}. Nothing was run.",
                    counted(touched.size(), "statement"), statements.size());
  }
  return {};
}
}  // namespace

Result<std::string_view> ScannedApplication::file(const std::string& path) const {
  const auto found = files.find(path);
  if (found == files.end()) return fail(Failure::kBadInput, "the application has no source file \"{}\"", path);
  return found->second;
}

Result<ScannedApplication> scan_for_run(const Migration& migration, const EstateCode& code) {
  const Arguments settings = LF_TRY(migration.settings());
  const std::string folder = settings.text(kApp);
  if (folder.empty())
    return with_hint(fail(Failure::kBadInput, "there is no application"),
                     "Give --app DIR, or set \"app\" in landfall.yaml.");
  std::vector<std::string> excluded = settings.list(kOverrides);
  excluded.push_back(migration.workspace().folder());
  if (names_a_path(kSource, migration.run().source)) excluded.push_back(migration.run().source);
  const schema::Reading reading{.estate = *code.estate, .owner = source_settings(settings).owner};
  ScannedApplication application{.scanned = LF_TRY(stages::scan_application(folder, reading, code.options, excluded))};
  for (embedded::AppFile& file : LF_TRY(embedded::read_application(folder, excluded)).files) {
    if (file.kind == embedded::AppFile::Kind::kSettings) continue;
    if (file.kind == embedded::AppFile::Kind::kXml && !file.content.contains("<mapper")) continue;
    const auto patched = application.scanned.patched_files.find(file.path);
    application.files[file.path] = patched == application.scanned.patched_files.end() ? file.content : patched->second;
  }
  return application;
}

std::string numbered_lines(std::string_view content, std::uint64_t first, std::uint64_t last) {
  constexpr std::size_t kLongestLine = 1000;
  std::string text;
  std::uint64_t number = 0;
  for (const auto part : content | std::views::split('\n')) {
    if (++number < first) continue;
    if (number > last) break;
    const std::string line{std::string_view(part)};
    text += std::format("{}|{}\n", number,
                        may_hold_password(line) ? "(not shown: it may hold a password)" : line.substr(0, kLongestLine));
  }
  return text;
}

Result<std::vector<std::string>> statements_of_file(const std::string& path, std::string_view content,
                                                    std::optional<Range> touching) {
  const TemporaryFolder folder = LF_TRY(TemporaryFolder::create());
  const std::string copy = folder.path() + "/" + std::filesystem::path(path).filename().string();
  LF_TRY(write_file(copy, content));
  const embedded::Application application = LF_TRY(embedded::read_application(copy));
  if (!application.passed_over.empty())
    return fail(Failure::kBadInput, "{} is not read: {}", path, application.passed_over[0].reason);
  for (const embedded::HostFinding& finding : application.findings) {
    if (finding.diagnostic.spec == &embedded::kHostSyntax)
      return fail(Failure::kBadInput, "{} does not parse at line {}", path, finding.diagnostic.place.line);
  }
  std::vector<std::string> statements;
  for (const embedded::FoundSql& found : application.statements) {
    for (const embedded::Text& text : found.variants) {
      if (!touching || touches(text, *touching)) statements.push_back(with_numbered_markers(embedded::FlatSql(text)));
    }
  }
  return statements;
}

Result<Draft> check_edit(Migration& migration, const Edit& edit) {
  const EstateCode code = LF_TRY(convert_estate(migration));
  const ScannedApplication application = LF_TRY(scan_for_run(migration, code));
  const std::string_view before = LF_TRY(application.file(edit.file));
  // A model writes line feeds, whatever the file has.
  const auto as_in_file = [&](std::string text) {
    if (before.contains("\r\n")) RE2::GlobalReplace(&text, "\r?\n", "\r\n");
    return text;
  };
  const std::string old_text = as_in_file(edit.old_text);
  const std::string new_text = as_in_file(edit.new_text);
  const std::string shown = without_hidden_lines(before);
  const std::size_t at = shown.find(old_text);
  if (at == std::string_view::npos || shown.find(old_text, at + 1) != std::string_view::npos)
    return fail(Failure::kBadInput, "{} has the old text {}", edit.file,
                at == std::string_view::npos ? "nowhere" : "more than once");
  if (old_text == new_text) return fail(Failure::kBadInput, "the new text is the old text");
  const std::string after = std::string(before).replace(at, old_text.size(), new_text);
  Draft draft{.kind = Draft::Kind::kApplication,
              .object = edit.file,
              .object_kind = "file",
              .source_hash = sha256(before),
              .source = old_text,
              .text = new_text,
              .diff = embedded::unified_diff(edit.file, before, after)};
  if (migration.caller().identity().is_model) LF_TRY(attempts_left(migration, draft));
  const Range edited{static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + new_text.size())};
  const Result<std::vector<std::string>> touched = statements_of_file(edit.file, after, edited);
  if (touched) {
    LF_TRY(check_statements(code, application.scanned, *touched, draft));
  } else {
    draft.faults.push_back(touched.error().message);
  }
  return draft;
}
}  // namespace landfall::operations
