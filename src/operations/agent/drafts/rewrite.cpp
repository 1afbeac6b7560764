#include "operations/agent/drafts/rewrite.h"

#include <filesystem>

#include "base/files.h"
#include "base/strings.h"
#include "compiler/bind/diagnostics.h"
#include "compiler/convert.h"
#include "compiler/embedded/rewrite/differences.h"
#include "operations/agent/drafts/statements.h"
#include "operations/run_settings.h"
#include "operations/settings.h"

namespace landfall::operations {
namespace {
Result<const CodeObject*> find_code_object(const EstateCode& code, const std::string& wanted) {
  std::vector<const CodeObject*> found;
  std::vector<std::string> full_names;
  for (const bool ignores_case : {false, true}) {
    for (const CodeObject& object : code.objects) {
      const catalog::ObjectReport& report = code.report(object);
      const std::string full_name = std::format("{}@{}", report.name, report.source_hash);
      if (wanted != full_name && !(ignores_case ? equals_ignoring_case(wanted, report.name) : wanted == report.name))
        continue;
      found.push_back(&object);
      full_names.push_back(full_name);
    }
    if (!found.empty()) break;
  }
  if (found.size() == 1) return found.front();
  if (found.empty())
    return fail(Failure::kBadInput, "the estate has no Oracle view, routine, trigger or type \"{}\"", wanted);
  return fail(Failure::kBadInput, "\"{}\" names several objects: {}", wanted, join(full_names, ", "));
}

std::string override_heading(const Draft& draft) {
  return std::format("-- overrides {} {} {}", draft.object_kind, draft.object, draft.source_hash);
}

// The file of the override that the draft would replace, or else a new one.
std::string override_file(const std::map<std::string, std::string>& overrides, const Draft& draft) {
  for (const auto& [file, content] : overrides) {
    if (trim(content).starts_with(override_heading(draft))) return file;
  }
  constexpr std::size_t kLongestStem = 100;
  std::string stem = to_lower(draft.object).substr(0, kLongestStem);
  std::ranges::replace_if(stem, [](char c) { return !is_ascii_word(c); }, '_');
  stem += "-" + draft.source_hash;
  while (overrides.contains(stem + ".sql")) stem += '_';
  return stem + ".sql";
}

Result<std::string> overrides_folder(const Migration& migration, const Arguments& settings) {
  namespace fs = std::filesystem;
  if (settings.has(kOverrides)) return settings.text(kOverrides);
  if (settings.has(kConfig)) return fs::path(settings.text(kConfig)).parent_path() / kOverrides.name;
  return fs::path(recall_folder(LF_TRY(migration.kept(evidence::kSettings)))) / kOverrides.name;
}
}  // namespace

std::string_view autonomous_redesigns() { return bind::kAutonomous.remedy; }

Result<SandboxVerdict> install_in_sandbox(const EstateCode& code, const Draft& draft) {
  compiler::Options options = code.options;
  options.staging_prefix = "lf_draft_";
  options.overrides[override_file(options.overrides, draft)] =
      std::format("{}\n{}", override_heading(draft), draft.text);
  const catalog::Conversion conversion = LF_TRY(compiler::convert(*code.estate, options));
  const auto is_drafted = [&](const catalog::ObjectReport& object) {
    return object.overridden && object.name == draft.object && object.source_hash == draft.source_hash;
  };
  if (std::ranges::none_of(conversion.objects, is_drafted))
    return SandboxVerdict{.faults = {"the compiler takes no override for this object"}};
  return try_in_sandbox(conversion, [&](const catalog::Step& step) {
    return step.object && is_drafted(conversion.objects[*step.object]);
  });
}

Result<Draft> check_rewrite(Migration& migration, const std::string& object, const std::string& sql) {
  const EstateCode code = LF_TRY(convert_estate(migration));
  const CodeObject& replaced = *LF_TRY(find_code_object(code, object));
  const catalog::ObjectReport& report = code.report(replaced);
  Draft draft{.object = report.name,
              .object_kind = std::string(to_string(report.kind)),
              .source_hash = report.source_hash,
              .source = replaced.source,
              .text = std::string(trim(sql))};
  if (migration.caller().identity().is_model) {
    if (replaced.is_autonomous()) {
      return with_hint(fail(Failure::kDenied,
                            "{} is an autonomous transaction, which no draft may make an ordinary one", report.name),
                       std::string(autonomous_redesigns()));
    }
    LF_TRY(attempts_left(migration, draft));
  }
  draft.diff =
      embedded::unified_diff(override_file(code.options.overrides, draft), replaced.converted, draft.text + "\n");
  draft.faults = find_misfits(draft.text, replaced.converted, report, code.conversion);
  if (!draft.faults.empty()) return draft;
  SandboxVerdict verdict = LF_TRY(install_in_sandbox(code, draft));
  draft.faults = std::move(verdict.faults);
  if (draft.faults.empty()) {
    draft.checked =
        std::format("It installs in the sandbox{}. It was not run, so whether it keeps the meaning is yours to judge.",
                    verdict.bodies_were_checked ? " and passes plpgsql_check" : ", which has no plpgsql_check");
  }
  return draft;
}

Result<Draft> propose_rewrite(Migration& migration, const std::string& object, const std::string& sql,
                              const std::string& note) {
  Draft draft = LF_TRY(check_rewrite(migration, object, sql));
  draft.note = note;
  return add_draft(migration, std::move(draft));
}

Result<std::string> write_override(const Migration& migration, const Draft& draft) {
  const Arguments settings = LF_TRY(migration.settings());
  std::string path = std::format("{}/{}", LF_TRY(overrides_folder(migration, settings)),
                                 override_file(LF_TRY(compiler_options(settings)).overrides, draft));
  LF_TRY(write_file(path, std::format("{}\n{}\n", override_heading(draft), draft.text)));
  return path;
}
}  // namespace landfall::operations
