#include "operations/briefing.h"

#include <algorithm>
#include <filesystem>
#include <limits>

#include "base/process.h"
#include "base/quantities.h"
#include "base/strings.h"
#include "operations/masked_evidence.h"
#include "operations/review_items.h"
#include "operations/run/advice.h"
#include "operations/run/incidents.h"
#include "operations/settings.h"
#include "operations/weekend/hooks.h"

namespace landfall::operations {
namespace {
using control::RunState;

constexpr std::size_t kItemsInStatus = 10;

std::string text_of(const Json& object, std::string_view name) { return object.at(name).get<std::string>(); }

std::string finding_line(const Json& finding) {
  std::string where = text_of(finding, "table");
  for (const std::string_view part : {"key", "column"}) {
    if (!text_of(finding, part).empty()) where += std::format(", {} {}", part, text_of(finding, part));
  }
  return labelled(text_of(finding, "severity"), (where.empty() ? "" : where + ": ") + text_of(finding, "message"));
}

std::string object_line(const Json& object) {
  const Json& reasons = object.at("reasons");
  const bool only_waits = object.at("status") == "converted";
  return labelled(only_waits ? "waits" : text_of(object, "status"),
                  std::format("{} {}: {}", text_of(object, "kind"), text_of(object, "name"),
                              only_waits ? "calls the refused " + object.at("waits_for").at(0).get<std::string>()
                                         : reasons.at(0).get<std::string>()));
}

std::string notice_line(const Json& notice) {
  std::string where = text_of(notice, text_of(notice, "table").empty() ? "place" : "table");
  if (!text_of(notice, "column").empty()) where += "." + text_of(notice, "column");
  return labelled("notice", (where.empty() ? "" : where + ": ") + text_of(notice, "message"));
}

std::string item_lines(const Json& items, std::size_t most, std::string (*line)(const Json&)) {
  std::string text;
  for (std::size_t index = 0; index < std::min(most, items.size()); ++index) text += line(items[index]);
  if (items.size() > most) text += labelled("", std::format("and {} more in the report", grouped(items.size() - most)));
  return text;
}

std::string evidence_lines(const Json& brief, std::size_t most_items) {
  const auto count = [&](std::string_view name) { return brief.at("summary").at(name).get<std::uint64_t>(); };
  const bool passed = brief.at("summary").at("passed");
  const std::uint64_t rows = count("source_rows");
  const std::string extent =
      std::format("{} in {}", rows == 0 ? "none read" : counted(rows, "row"), counted(count("tables"), "table"));
  const std::string_view verified = rows == 0 ? ", all of them empty at both ends" : ", every value verified";
  std::string text = labelled("Rows", std::format("{}{}", extent, passed ? verified : ", NOT VERIFIED"));
  if (count("ruled_values") > 0)
    text += labelled("Changed", counted(count("ruled_values"), "value") + ", by the chosen rules");
  if (const Json& downtime = brief.at("downtime"); !downtime.is_null()) {
    text += labelled("Downtime",
                     std::format("about {} for the last repair and the cutover", time_span(downtime.at("seconds"))));
  }
  text += labelled("Findings",
                   std::format("{}, {}", counted(count("blockers"), "blocker"), counted(count("warnings"), "warning")));
  text += labelled("Objects", std::format("{} converted, {} to review, {} refused", grouped(count("converted")),
                                          grouped(count("review")), grouped(count("refused"))));
  // Objects that were not converted have lines of their own.
  Json findings = Json::array();
  for (const Json& finding : brief.at("findings")) {
    if (finding.at("check") != "conversion" || finding.at("severity") == "BLOCKER") findings.push_back(finding);
  }
  const std::string items = item_lines(findings, most_items, finding_line) +
                            item_lines(brief.at("objects"), most_items, object_line) +
                            item_lines(brief.at("notices"), most_items, notice_line);
  return items.empty() ? text : std::format("{}\n{}", text, items);
}

std::string endpoint_lines(const control::Run& run) {
  return labelled("Source", run.source) +
         labelled("Target", run.target.empty() ? "the workspace's private PostgreSQL" : run.target);
}

std::string schema_lines(const Json& brief, RunState state) {
  if (state == RunState::kDiscarded || brief.at("schemas").empty()) return "";
  const bool is_live = !is_before_cutover(state) && state != RunState::kRolledBack;
  std::vector<std::string> names;
  for (const Json& schema : brief.at("schemas")) names.push_back(text_of(schema, "live"));
  if (is_live) return labelled("Schemas", join(names, ", "));
  const std::string staged = text_of(brief.at("schemas").at(0), "staging");
  return labelled("Schemas",
                  std::format("{} (staged as {}{})", join(names, ", "), staged, names.size() > 1 ? ", and so on" : ""));
}

void add_history(std::span<const control::Event> events, Outcome& outcome) {
  outcome.data["history"] = Json::array();
  outcome.data["log"] = Json::array();
  for (const control::Event& event : events) {
    Json entry = {{"state", to_string(event.state)}, {"time", control::to_iso(event.time)}, {"actor", event.actor}};
    if (event.kind == control::Event::kNote) entry["message"] = event.detail;
    if (event.kind != control::Event::kActivity)
      outcome.data[event.kind == control::Event::kNote ? "log" : "history"].push_back(std::move(entry));
  }
}

std::string advice_line(const Json& advice) {
  const std::string object = text_of(advice, "object");
  return labelled("advice", std::format("{}{} ({})", object.empty() ? "" : object + ": ", text_of(advice, "message"),
                                        text_of(advice, "agent")));
}

std::string symptom_lines(const Json& symptom) {
  const std::string object = text_of(symptom, "object");
  std::string text = labelled("Cause", std::format("{}{}: {}", text_of(symptom, "kind"),
                                                   object.empty() ? "" : " in " + object, text_of(symptom, "summary")));
  if (symptom.at("earlier").empty()) return text;
  const Json& earlier = symptom.at("earlier").front();
  return text +
         labelled("", std::format("seen before in {}, run {} of estate {}: {}", text_of(earlier, "object"),
                                  text_of(earlier, "run"), text_of(earlier, "estate"),
                                  earlier.at("cure").is_null() ? "not cured" : "cured by " + text_of(earlier, "cure")));
}

// What the control plane knows besides the report.
Result<> add_findings(const Migration& migration, const Mask& mask, std::span<const control::Event> events,
                      Outcome& outcome) {
  outcome.data["advice"] = LF_TRY(all_advice(migration));
  outcome.data["diagnosis"] = LF_TRY(describe_failure(migration, events));
  outcome.data["unaccepted"] = Json::array();
  for (const ReviewItem& item : LF_TRY(review_items(migration))) {
    if (!item.acceptance) outcome.data["unaccepted"].push_back(item.name);
  }
  std::string text = item_lines(outcome.data["diagnosis"], kItemsInStatus, symptom_lines) +
                     item_lines(outcome.data["advice"], kItemsInStatus, advice_line);
  if (const std::string kept = LF_TRY(migration.kept(evidence::kMonitoring)); !kept.empty()) {
    Json& monitoring = outcome.data["monitoring"] = Json::parse(kept);
    monitoring.erase("flags");
    for (Json& failure : monitoring.at("failures")) {
      // A smoke query's error may quote a value from any table.
      const std::string whole = failure;
      failure = mask.hides_nothing() || !whole.starts_with("smoke query") ? whole : whole.substr(0, whole.find(':'));
      text += labelled("Failed", failure);
    }
    if (migration.state() == RunState::kMonitoring && monitoring.contains("losses"))
      text +=
          labelled("Rollback", monitoring["losses"].empty()
                                   ? "would have lost no write when this was checked"
                                   : "would lose: " + join(monitoring["losses"].get<std::vector<std::string>>(), "; "));
  }
  if (!text.empty()) outcome.text += "\n" + text;
  return {};
}

Result<> add_approval(const Migration& migration, Outcome& outcome) {
  const auto approval = LF_TRY(migration.workspace().store().open_approval(migration.run()));
  if (!approval) return {};
  const std::string expires = control::to_iso(approval->expires);
  const control::Coverage& covers = approval->covers;
  outcome.data["approval"] = {
      {"approver", approval->approver},
      {"granted", control::to_iso(approval->granted)},
      {"expires", expires},
      {"signed", !approval->consent.signature.empty()},
      {"hashes", {{"plan", covers.plan}, {"code", covers.code}, {"verification", covers.verification}}}};
  outcome.text += labelled("Approval", std::format("by {}, until {}", approval->approver, expires));
  return {};
}

Result<> add_evidence(const Migration& migration, const Mask& mask, Outcome& outcome) {
  const std::string stored = LF_TRY(migration.kept(evidence::kBrief));
  if (stored.empty()) return {};
  Json brief = Json::parse(stored);
  mask_document(brief, mask);
  outcome.data.update(brief);
  outcome.data["report"] = {{"html", migration.report_path("html")}, {"json", migration.report_path("json")}};
  outcome.text += evidence_lines(brief, kItemsInStatus) + "\n" + labelled("Report", migration.report_path("html")) +
                  schema_lines(brief, migration.state());
  return {};
}

void add_text(std::string_view name, std::string_view label, const std::string& text, Outcome& outcome) {
  if (text.empty()) return;
  outcome.data[name] = text;
  outcome.text += labelled(label, text);
}
}  // namespace

// A line feed in a name or a value must not be able to pass for a line of ours.
std::string labelled(std::string_view label, std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return std::format("  {:<10}{}\n", label, text);
}

Json abridge(const Json& document) {
  Json brief = {{"objects", Json::array()}};
  for (const std::string_view name : {"summary", "hashes", "schemas", "findings", "notices", "downtime"})
    brief[name] = document.at(name);
  for (Json object : document.at("objects")) {
    object.erase("diagnostics");
    if (object.at("needs_attention") == true) brief["objects"].push_back(std::move(object));
  }
  return brief;
}

Result<Outcome> describe_run(const Migration& migration, const std::optional<Remarks>& remarks) {
  const control::Run& run = migration.run();
  const bool busy = migration.workspace().is_busy();
  Outcome outcome;
  outcome.data = {{"run", run.id},
                  {"state", to_string(run.state)},
                  {"estate", migration.workspace().estate()},
                  {"requester", run.requester},
                  {"fork_of", run.parent.empty() ? Json() : Json(run.parent)},
                  {"busy", busy},
                  {"source", run.source},
                  {"target", run.target.empty() ? Json() : Json(run.target)}};
  outcome.text = std::format("Run {} is {}.\n\n{}", run.id, to_string(run.state), endpoint_lines(run));
  LF_TRY(add_approval(migration, outcome));
  const Mask mask = LF_TRY(Mask::of(migration.call()));
  const std::vector<control::Event> events = LF_TRY(migration.workspace().store().events(run));
  LF_TRY(add_evidence(migration, mask, outcome));
  LF_TRY(describe_weekend(migration, outcome));
  add_text(evidence::kClient, "Open", LF_TRY(migration.kept(evidence::kClient)), outcome);
  add_text(evidence::kProblem, "Problem", mask.show_message(LF_TRY(migration.kept(evidence::kProblem))), outcome);
  LF_TRY(add_findings(migration, mask, events, outcome));
  if (remarks) {
    outcome.data[remarks->member] = remarks->lines;
    for (const std::string& line : remarks->lines) outcome.text += labelled(remarks->label, line);
  }
  const std::string next = busy ? "Another landfall command is at work in this workspace." : next_step(migration);
  outcome.data["next"] = next;
  add_history(events, outcome);
  outcome.text += std::format("\n{}\n", next);
  return outcome;
}

Result<Outcome> describe_verified_run(const Migration& migration, const std::optional<Remarks>& remarks) {
  Outcome outcome = LF_TRY(describe_run(migration, remarks));
  if (migration.state() == RunState::kFailed) outcome.verdict = Verdict::kFoundDifference;
  return outcome;
}

Result<std::string> describe_for_approval(const Migration& migration) {
  Json brief = Json::parse(LF_TRY(migration.kept(evidence::kBrief)));
  mask_document(brief, LF_TRY(Mask::of(migration.call())));
  const Json& hashes = brief.at("hashes");
  return std::format("\nRun {} asks for your approval.\n\n", migration.run().id) + endpoint_lines(migration.run()) +
         evidence_lines(brief, std::numeric_limits<std::size_t>::max()) +
         item_lines(LF_TRY(all_advice(migration)), kItemsInStatus, advice_line) + "\n" +
         labelled("Report", migration.report_path("html")) + schema_lines(brief, migration.state()) +
         labelled("Plan", text_of(hashes, "plan")) + labelled("Code", text_of(hashes, "code")) +
         labelled("Verified", text_of(hashes, "verification")) + LF_TRY(describe_exercise(migration));
}

std::string next_step(const Migration& migration) {
  const auto command = [&](std::string_view name) { return suggest(migration, name); };
  std::string of_weekend = next_weekend_step(migration);
  if (!of_weekend.empty() && migration.state() != RunState::kReadyForApproval) return of_weekend;
  switch (migration.state()) {
    case RunState::kReadyForApproval:
      if (const auto items = review_items(migration);
          items && !std::ranges::all_of(*items, [](const ReviewItem& item) { return item.acceptance.has_value(); })) {
        return std::format(
            "Nothing is live yet. Read the report. Accept each item that is left for review with {}, or override it "
            "and run {}. Then run {} and {}.",
            command("accept NAME"), command("verify"), command("approve"), command("cutover"));
      }
      if (!of_weekend.empty()) return of_weekend;
      if (!names_a_path(kSource, migration.run().source)) {
        return std::format(
            "Nothing is live yet. Read the report. If the source has taken writes since, stop them and run {}. "
            "Then run {} and {}.",
            command("repair"), command("approve"), command("cutover"));
      }
      return std::format("Nothing is live yet. Read the report, then run {} and {}.", command("approve"),
                         command("cutover"));
    case RunState::kApproved: return std::format("Run {} to switch over.", command("cutover"));
    case RunState::kCutover:
    case RunState::kMonitoring:
      return std::format(
          "The estate is live, and has not passed its checks. {} checks again, and {} undoes the cutover.",
          command("cutover"), command("rollback"));
    case RunState::kComplete: return std::format("The estate is live. {} undoes the cutover.", command("rollback"));
    case RunState::kRolledBack: return std::format("Nothing is live. {} drops what is staged.", command("discard"));
    case RunState::kDiscarded: return std::format("Start again with {}.", command("migrate"));
    case RunState::kValidating:
    case RunState::kFailed:
    case RunState::kInvestigating:
    case RunState::kRemediating:
      return std::format("Where rows differ, run {}. Mend any other cause and run {}, or drop the run with {}.",
                         command("repair"), command("verify"), command("discard"));
    default:
      return std::format(
          "The live schemas are untouched. {} goes on with this run. If the export, or how it is read, must change, "
          "run {} and migrate again.",
          command("migrate --resume"), command("discard"));
  }
}

std::string suggest(const Migration& migration, std::string_view command) {
  const std::string& folder = migration.workspace().root();
  std::error_code ignored;
  const bool is_default = std::filesystem::equivalent(folder, kDefaultWorkspace, ignored);
  const std::string workspace = is_default ? "" : " --workspace " + quote_for_shell(folder);
  const std::string& name = migration.workspace().estate();
  const std::string estate = name == control::kDefaultEstate ? "" : " --estate " + name;
  const auto latest = migration.workspace().store().latest_run();
  const bool is_other =
      latest && *latest && (*latest)->id != migration.run().id && command != "migrate" && !command.starts_with("wave");
  return std::format("`landfall {}{}{}{}`", command, is_other ? " --run " + migration.run().id : "", estate, workspace);
}
}  // namespace landfall::operations
