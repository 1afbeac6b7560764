#include "operations/run/outside_agent.h"

#include <csignal>
#include <filesystem>

#include "base/confinement.h"
#include "base/files.h"
#include "base/rpc/mcp_client.h"
#include "base/sha256.h"
#include "base/temporary_folder.h"
#include "operations/settings.h"
#include "stages/packs/packs.h"

namespace landfall::operations {
namespace {
// The chunks' ranges are values from rows, so only their sizes are given.
Result<Json> plan_for_agent(const Migration& migration) {
  const auto plan = LF_TRY(migration.read<stages::Plan>(evidence::kPlan));
  const std::vector<std::uint64_t> bytes = estimate_table_bytes(plan);
  std::vector<std::uint64_t> rows(bytes.size());
  for (const stages::PlannedChunk& chunk : plan.chunks) rows[chunk.table] += chunk.source.estimated_rows;
  const std::string hours = LF_TRY(migration.kept(evidence::kWorkHours));
  Json json = {{"tables", Json::array()},
               {"objects", Json::array()},
               {"work_hours", hours.empty() ? Json() : Json::parse(hours)}};
  for (std::size_t table = 0; table < bytes.size(); ++table) {
    json["tables"].push_back({{"name", to_string(plan.blueprint.tables[table].source_name)},
                              {"estimated_rows", rows[table]},
                              {"estimated_bytes", bytes[table]},
                              {"indexes", plan.blueprint.tables[table].indexes.size()}});
  }
  for (const stages::PlannedObject& object : plan.objects)
    json["objects"].push_back({{"kind", object.kind}, {"name", object.name}, {"status", object.status}});
  return json;
}

Result<Json> prices_for_agent(const Migration& migration) {
  const packs::Packs packs = LF_TRY(packs::load(LF_TRY(migration.settings()).text(kPacks)));
  return Json{{"currency", packs.prices.currency},
              {"person_hour", packs.prices.person_hour},
              {"machine_hour", packs.prices.machine_hour},
              {"transfer_gigabyte", packs.prices.transfer_gigabyte},
              {"storage_gigabyte_month", packs.prices.storage_gigabyte_month},
              {"connections", packs.waves.connections},
              {"load_megabytes_per_second", packs.waves.load_megabytes_per_second},
              {"index_megabytes_per_second", packs.waves.index_megabytes_per_second},
              {"verify_megabytes_per_second", packs.waves.verify_megabytes_per_second}};
}

Result<Json> arguments_for(const Migration& migration, const control::Offer& offer) {
  const auto may_see = [&](std::string_view right) { return std::ranges::contains(offer.card.rights, right); };
  Json arguments = {{"capability", offer.capability}, {"run", migration.run().id}};
  if (may_see("plan")) arguments["plan"] = LF_TRY(plan_for_agent(migration));
  if (may_see("prices")) arguments["prices"] = LF_TRY(prices_for_agent(migration));
  const std::string lineage = may_see("lineage") ? LF_TRY(migration.kept(evidence::kLineage)) : "";
  if (!lineage.empty()) arguments["lineage"] = Json::parse(lineage);
  return arguments;
}

Result<rpc::ToolResult> call_program(const control::Card& card, const Json& arguments) {
  const std::string program = LF_TRY(read_file(card.program));
  if (sha256(program) != card.sha256) return fail(Failure::kDenied, "its program is not the one that the card pins");
  const TemporaryFolder folder = LF_TRY(TemporaryFolder::create());
  const std::string copy = folder.path() + "/agent";
  LF_TRY(write_file(copy, program));
  std::filesystem::permissions(copy, std::filesystem::perms::owner_read | std::filesystem::perms::owner_exec);
  const Descriptor confinement = LF_TRY(make_confinement(std::to_array<std::string>(
      {folder.path(), "/usr", "/lib", "/lib64", "/bin", "/etc/ld.so.cache", "/dev/null", "/dev/urandom"})));
  rpc::McpClient client = LF_TRY(rpc::McpClient::start(
      {.arguments = {copy}, .folder = folder.path(), .confinement = &confinement, .orphan_signal = SIGKILL},
      {.time = std::chrono::seconds(card.seconds)}));
  return client.call_tool("assess_impact", arguments);
}

// Nothing else in the answer is read, and no finding is more than a warning.
Result<std::vector<Advice>> read_answer(const rpc::ToolResult& result) {
  constexpr std::size_t kLongestText = 500;
  if (result.is_error) return fail(Failure::kFailed, "it reports an error: {}", result.text.substr(0, kLongestText));
  try {
    std::vector<Advice> advice;
    for (const Json& finding : result.data.at("findings").get_ref<const Json::array_t&>()) {
      advice.push_back({finding.value("object", "").substr(0, kLongestText),
                        finding.at("message").get<std::string>().substr(0, kLongestText),
                        finding.value("severity", "info") != "info"});
    }
    return advice;
  } catch (const Json::exception&) {
    return fail(Failure::kFailed, R"(its answer is not a list "findings" of objects that have a "message")");
  }
}
}  // namespace

Result<> consult(const Migration& migration, const control::Offer& offer) {
  const Result<std::vector<Advice>> advice =
      call_program(offer.card, LF_TRY(arguments_for(migration, offer))).and_then(read_answer);
  if (!advice) return fail(Failure::kFailed, "agent {} failed: {}", offer.card.label(), advice.error().message);
  return keep_advice(migration, offer, *advice);
}
}  // namespace landfall::operations
