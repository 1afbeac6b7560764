// registry list, publish, approve and deprecate.
#include "control/registry.h"

#include <filesystem>

#include "base/files.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "control/consent.h"
#include "operations/briefing.h"
#include "operations/door/yaml_file.h"
#include "operations/table.h"

namespace landfall::operations {
namespace {
namespace fs = std::filesystem;
using control::Card;

constexpr Parameter kCardFile{.name = "card_file",
                              .type = ValueType::kPath,
                              .placeholder = "FILE",
                              .summary = "The card, in YAML",
                              .required = true,
                              .positional = true};
constexpr Parameter kCardName{.name = "card",
                              .placeholder = "NAME[@VERSION]",
                              .summary = "The version is needed if there are several",
                              .required = true,
                              .positional = true};

Result<Card> read_card(const fs::path& path) {
  constexpr std::array<std::string_view, 8> kKeys = {"name",    "version", "summary", "capabilities",
                                                     "program", "sha256",  "seconds", "rights"};
  constexpr int kLongestTime = 600;
  const YamlFile file = LF_TRY(YamlFile::read(path));
  const YAML::Node& root = file.root();
  LF_TRY(file.check_mapping(root, "", kKeys));
  Card card;
  card.name = LF_TRY(file.text(root["name"], "name"));
  card.version = LF_TRY(file.text(root["version"], "version"));
  if (root["summary"]) card.summary = LF_TRY(file.text(root["summary"], "summary"));
  card.capabilities = LF_TRY(file.texts(root["capabilities"], "capabilities"));
  if (card.capabilities.empty()) return file.fault(root, "the card offers no capabilities");
  card.program = fs::weakly_canonical(fs::absolute(path).parent_path() / LF_TRY(file.text(root["program"], "program")));
  card.sha256 = to_lower(LF_TRY(file.text(root["sha256"], "sha256")));
  if (root["seconds"]) card.seconds = LF_TRY(file.number(root["seconds"], "seconds", 1, kLongestTime));
  for (const YAML::Node& right : LF_TRY(file.items(root["rights"], "rights")))
    card.rights.emplace_back(control::kRightNames.at(LF_TRY(file.choice(right, "rights", control::kRightNames))));
  return card;
}

Result<> check_pin(const Card& card) {
  if (card.is_built_in() || sha256(LF_TRY(read_file(card.program))) == card.sha256) return {};
  return fail(Failure::kDenied, "the program \"{}\" does not have the hash that its card pins", card.program);
}

// Those that come with landfall are drafts until an admin approves them.
Result<std::vector<Card>> unpublished_cards(const std::vector<Card>& published) {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  std::vector<Card> cards;
  for (const fs::path& folder : {home / "providers", home / "../libexec/landfall"}) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (entry.path().extension() != ".yaml") continue;
      Card card = LF_TRY(read_card(entry.path()));
      card.publisher = "landfall";
      if (!std::ranges::contains(published, card.label(), &Card::label)) cards.push_back(std::move(card));
    }
  }
  return cards;
}

Result<Outcome> list_cards(const Call& call, std::string first_line) {
  std::vector<Card> cards = LF_TRY(all_cards(call.workspace->store()));
  cards.append_range(LF_TRY(unpublished_cards(cards)));
  Outcome outcome{.data = {{"cards", Json::array()}}, .text = std::move(first_line)};
  for (const Card& card : cards) {
    const std::string_view status = Card::kStatusNames.at(std::to_underlying(card.status));
    outcome.data["cards"].push_back({{"name", card.name},
                                     {"version", card.version},
                                     {"status", status},
                                     {"summary", card.summary},
                                     {"capabilities", card.capabilities},
                                     {"built_in", card.is_built_in()},
                                     {"program", card.program},
                                     {"sha256", card.sha256},
                                     {"seconds", card.seconds},
                                     {"rights", card.rights},
                                     {"publisher", card.publisher},
                                     {"approver", card.approver}});
    outcome.text += std::format("  {:<12}{:<24}{}\n", status, card.label(), join(card.capabilities, ", "));
  }
  return outcome;
}

Result<Outcome> handle_registry_list(const Call& call) {
  return list_cards(call, std::format("The agents of estate {}.\n", call.workspace->estate()));
}

Result<Outcome> handle_registry_publish(const Call& call) {
  Card card = LF_TRY(read_card(call.given.text(kCardFile)));
  LF_TRY(check_pin(card));
  card.publisher = call.caller.identity().label();
  card.publisher_names = call.caller.identity().names();
  LF_TRY(publish_card(call.workspace->store(), card));
  return list_cards(call, std::format("{} is a DRAFT, pinned to {}, for an admin other than you to approve.\n",
                                      card.label(), card.sha256));
}

Result<Card> find_card(const Call& call) {
  const std::string wanted = call.given.text(kCardName);
  const auto is_other = [&](const Card& card) { return card.name != wanted && card.label() != wanted; };
  std::vector<Card> cards = LF_TRY(all_cards(call.workspace->store()));
  std::vector<Card> shipped = LF_TRY(unpublished_cards(cards));
  std::erase_if(cards, is_other);
  std::erase_if(shipped, is_other);
  if (cards.size() + shipped.size() != 1) {
    return with_hint(fail(Failure::kBadInput, "\"{}\" names {} card", wanted,
                          cards.empty() && shipped.empty() ? "no" : "more than one"),
                     "`landfall registry list` shows them. Give NAME@VERSION.");
  }
  if (shipped.empty()) return cards.front();
  LF_TRY(publish_card(call.workspace->store(), shipped.front()));
  return shipped.front();
}

Result<Outcome> handle_registry_approve(const Call& call) {
  const Card card = LF_TRY(find_card(call));
  if (share_a_person(*call.governance, call.caller.identity().names(), card.publisher_names))
    return fail(Failure::kDenied, "whoever published {} cannot approve it", card.label());
  LF_TRY(check_pin(card));
  LF_TRY(move_card(call.workspace->store(), card, Card::Status::kApproved, call.caller.identity().label()));
  return list_cards(call, std::format("{} is APPROVED.\n", card.label()));
}

Result<Outcome> handle_registry_deprecate(const Call& call) {
  const Card card = LF_TRY(find_card(call));
  LF_TRY(move_card(call.workspace->store(), card, Card::Status::kDeprecated, call.caller.identity().label()));
  return list_cards(call, std::format("{} is DEPRECATED.\n", card.label()));
}
}  // namespace

std::vector<Operation> registry_operations() {
  using enum control::Action;
  constexpr WorkspaceUse kUse = WorkspaceUse::kCreates;
  return {
      {.name = "registry list",
       .summary = "List the estate's agents and what they offer",
       .handler = handle_registry_list},
      {"registry publish", "Add another team's agent, as a draft", {kCardFile}, kBuild, kUse, handle_registry_publish},
      {"registry approve", "Let runs use an agent", {kCardName}, kGovern, kUse, handle_registry_approve},
      {"registry deprecate", "Keep runs from using an agent", {kCardName}, kGovern, kUse, handle_registry_deprecate}};
}
}  // namespace landfall::operations
