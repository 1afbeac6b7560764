#include "control/registry.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "control/workspace.h"
#include "stages/packs/version.h"

namespace landfall::control {
namespace {
using Status = Card::Status;

std::vector<Card> built_in_cards() {
  const auto card = [](const char* name, std::string_view offered, const char* summary) {
    return Card{.name = name,
                .version = "1.0.0",
                .summary = summary,
                .capabilities = {std::string(offered)},
                .status = Status::kApproved,
                .publisher = "landfall"};
  };
  return {card("discovery", capability::kDiscovery, "Reads the source's definitions"),
          card("lineage", capability::kLineage, "Traces what uses what, and finds broken references"),
          card("risk", capability::kRisk, "Rates objects, and compares the source with its data dictionary"),
          card("planner", capability::kPlanning, "Converts the estate and splits its tables"),
          card("validation", capability::kValidation, "Compares every value at both ends"),
          card("cutover", capability::kCutover, "Makes the staged estate live")};
}

bool fits_capability(std::string_view wanted, std::string_view offered) {
  if (!wanted.ends_with(".*")) return wanted == offered;
  wanted.remove_suffix(1);
  return offered.starts_with(wanted) && offered.size() > wanted.size();
}

Result<> check_outside_card(const Card& card) {
  LF_TRY(check_name("a card's name", card.name));
  if (!packs::parse_version(card.version)) return fail(Failure::kBadInput, "a card's version must be like 1.2.0");
  if (card.is_built_in() || std::ranges::contains(built_in_cards(), card.name, &Card::name))
    return fail(Failure::kDenied, "cannot publish \"{}\": that is a built-in agent", card.name);
  for (const std::string& offered : card.capabilities) {
    if (!fits_capability(capability::kImpact, offered)) {
      return with_hint(fail(Failure::kDenied, "an outside agent cannot offer \"{}\"", offered),
                       "Outside agents only add findings, under impact.assessment.NAME.");
    }
    LF_TRY(check_name("a capability's last part", offered.substr(capability::kImpact.size() - 1)));
  }
  return {};
}

Result<> put_card(Store& store, const Card& card) {
  const Json body = {{"summary", card.summary},
                     {"capabilities", card.capabilities},
                     {"program", card.program},
                     {"sha256", card.sha256},
                     {"seconds", card.seconds},
                     {"rights", card.rights},
                     {"publisher_names", card.publisher_names}};
  return store.database().execute(
      "INSERT INTO cards VALUES (?,?,?,?,?,?,?) "
      "ON CONFLICT (estate, name, version) DO UPDATE SET status = excluded.status, approver = excluded.approver",
      {store.estate(), card.name, card.version, Card::kStatusNames.at(std::to_underlying(card.status)), card.publisher,
       card.approver, to_text(body)});
}

Card stored_card(const Database::Row& row) {
  const Json body = Json::parse(row[5]);
  return {.name = row[0],
          .version = row[1],
          .summary = body.at("summary"),
          .capabilities = body.at("capabilities"),
          .program = body.at("program"),
          .sha256 = body.at("sha256"),
          .seconds = body.at("seconds"),
          .rights = body.at("rights"),
          .status = static_cast<Status>(std::ranges::find(Card::kStatusNames, row[2]) - Card::kStatusNames.begin()),
          .publisher = row[3],
          .publisher_names = body.at("publisher_names"),
          .approver = row[4]};
}

auto order_of(const Card& card) { return std::pair(card.name, packs::parse_version(card.version)); }
}  // namespace

Result<std::vector<Card>> all_cards(Store& store) {
  std::vector<Card> cards = built_in_cards();
  std::vector<Card> others;
  for (const Database::Row& row : LF_TRY(store.database().query(
           "SELECT name, version, status, publisher, approver, body FROM cards WHERE estate = ?", {store.estate()}))) {
    Card card = stored_card(row);
    if (!card.is_built_in()) {
      others.push_back(std::move(card));
    } else if (const auto same = std::ranges::find(cards, card.label(), &Card::label); same != cards.end()) {
      *same = std::move(card);
    }
  }
  std::ranges::sort(others, {}, order_of);
  cards.append_range(others);
  return cards;
}

Result<std::vector<Offer>> find_providers(Store& store, std::string_view wanted) {
  std::map<std::string, Card> best;
  for (const Card& card : LF_TRY(all_cards(store))) {
    for (const std::string& offered : card.capabilities) {
      if (card.status != Status::kApproved || !fits_capability(wanted, offered)) continue;
      const auto [entry, is_first] = best.try_emplace(offered, card);
      if (packs::parse_version(card.version) > packs::parse_version(entry->second.version)) entry->second = card;
    }
  }
  std::vector<Offer> offers;
  for (auto& [offered, card] : best) offers.push_back({offered, std::move(card)});
  return offers;
}

Result<> publish_card(Store& store, Card card) {
  LF_TRY(check_outside_card(card));
  card.status = Status::kDraft;
  return store.atomically([&]() -> Result<> {
    if (!std::ranges::contains(LF_TRY(all_cards(store)), order_of(card), order_of)) return put_card(store, card);
    return with_hint(fail(Failure::kBadInput, "{} has been published already", card.label()),
                     "A card never changes. Publish a higher version.");
  });
}

Result<> move_card(Store& store, Card card, Status to, const std::string& actor) {
  if (card.status == to) return {};
  if (to == Status::kDraft || (card.status == Status::kDeprecated && !card.is_built_in())) {
    return with_hint(
        fail(Failure::kDenied, "{} cannot go from {} to {}", card.label(),
             Card::kStatusNames.at(std::to_underlying(card.status)), Card::kStatusNames.at(std::to_underlying(to))),
        "Publish a higher version.");
  }
  card.status = to;
  if (to == Status::kApproved) card.approver = actor;
  return store.atomically([&] { return put_card(store, card); });
}
}  // namespace landfall::control
