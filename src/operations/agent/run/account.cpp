#include "operations/agent/run/account.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/files.h"
#include "base/quantities.h"
#include "base/rpc/message.h"
#include "base/strings.h"
#include "operations/briefing.h"
#include "report/html.h"
#include "stages/diagnose/diagnose.h"

namespace landfall::operations {
namespace {
using rpc::text_member;

constexpr std::size_t kMostDriftShown = 10;

std::string usage_lines(const Json& work) {
  std::string text;
  for (const Json& role : work.at("roles")) {
    text += labelled("Role", std::format("{} ({}): {}, {} tokens in and {} out{}, {}", text_member(role, "role"),
                                         text_member(role, "model"), counted(role.at("calls"), "call"),
                                         grouped(role.at("input_tokens")), grouped(role.at("output_tokens")),
                                         role.at("estimated") == true ? " by estimate" : "",
                                         (role.at("cost").is_null() ? "" : "cost ") + text_member(role, "cost_text")));
  }
  return text;
}

std::string drift_lines(const Json& drift) {
  std::string text;
  for (std::size_t index = 0; index < std::min(drift.size(), kMostDriftShown); ++index) {
    const Json& finding = drift[index];
    const std::string column = text_member(finding, "column");
    text += labelled("Drift", std::format("{}{}{}: {}, as a model reads {}", text_member(finding, "object"),
                                          column.empty() ? "" : ".", column, text_member(finding, "change"),
                                          text_member(finding, "place")));
  }
  if (drift.size() > kMostDriftShown)
    text += labelled("", std::format("and {} more in the report", drift.size() - kMostDriftShown));
  return text;
}
}  // namespace

Result<> add_to_report(const Migration& migration, const Json& work) {
  LF_TRY(migration.keep(kAgentEvidence, to_text(work)));
  Json stored = Json::parse(LF_TRY(migration.kept(evidence::kReport)));
  stored["agent"] = work;
  LF_TRY(migration.keep(evidence::kReport, to_text(stored)));
  // The files are masked already, and a model has seen no more than the person who started it.
  Json document = Json::parse(LF_TRY(read_file(migration.report_path("json"))));
  document["agent"] = work;
  LF_TRY(write_file(migration.report_path("json"), to_text(document, JsonLayout::kIndented) + "\n"));
  return write_file(migration.report_path("html"), report::render_html(document));
}

std::string account_of_work(const Migration& migration, const Json& work) {
  const Json& tasks = work.at("tasks");
  const auto done = std::ranges::count_if(tasks, [](const Json& task) { return task.at("done") == true; });
  std::string text = work.at("model").is_null()
                         ? std::format("No model is configured, so none was called. One would have had {}.\n",
                                       counted(work.at("tasks_without_model"), "task"))
                         : std::format("Models did {} of {}, with {} of {}.\n", done, counted(tasks.size(), "task"),
                                       grouped(work.at("tokens")), counted(work.at("token_ceiling"), "token"));
  std::string lines = usage_lines(work);
  for (const Json& problem : work.at("problems")) lines += labelled("Problem", problem);
  for (const Json& note : work.at("notes")) lines += labelled("Note", note);
  lines += drift_lines(work.at("drift"));
  if (work.at("validator").is_string())
    lines += labelled("Opinion", "a model's, which decides nothing: " + text_member(work, "validator"));
  if (!lines.empty()) text += "\n" + lines;
  if (!work.at("problems").empty())
    text += std::format("\nThe run went on without the model there. {} tries those tasks again.\n",
                        suggest(migration, "agent --resume"));
  if (work.at("drafts_waiting") != 0)
    text += std::format("\nFor a person to accept or reject: {}. See {}.\n",
                        counted(work.at("drafts_waiting"), "draft"), suggest(migration, "review"));
  return text;
}

Result<std::string> template_explanation(const Migration& migration) {
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  const auto verification = LF_TRY(migration.read<stages::Verification>(evidence::kVerification));
  constexpr std::size_t kMostSymptoms = 10;
  std::vector<std::string> sentences;
  std::set<stages::Symptom::Kind> explained;
  for (const stages::Symptom& symptom : stages::diagnose(plan, verification) | std::views::take(kMostSymptoms)) {
    sentences.push_back(std::format("{}{}{}.", symptom.object, symptom.object.empty() ? "" : ": ", symptom.summary));
    if (explained.insert(symptom.kind).second) sentences.emplace_back(explain(symptom.kind));
  }
  return join(sentences, " ");
}
}  // namespace landfall::operations
