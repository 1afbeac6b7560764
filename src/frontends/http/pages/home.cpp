#include "control/store.h"
#include "frontends/http/core/onboarding.h"
#include "frontends/http/pages/handlers.h"
#include "frontends/http/pages/standing.h"

namespace landfall::console {
namespace {
// Null for the default estate while nothing has been done with it. One whose file has gone bad does not hide the rest.
Json estate_card(const Exchange& home, const std::string& name) {
  Exchange exchange(home.console, home.request);
  exchange.signed_in = home.signed_in;
  exchange.estate = name;
  const Result<const Json*> overview = exchange.overview();
  if (!overview && name == control::kDefaultEstate) return {};  // the settings at hand are another estate's
  if (!overview) return {{"name", name}, {"problem", overview.error().message}};
  Json card = **overview;
  if (card.at("source").is_null() && card.at("assessed") == false) return {};
  card["standing"] = standing_of(card);
  return card;
}
}  // namespace

Result<wire::Response> get_home(Exchange& exchange) {
  Json cards = Json::array();
  const Json listed = LF_TRY(exchange.estates());
  for (const Json& estate : listed.at("estates")) {
    if (Json card = estate_card(exchange, estate.at("estate")); !card.is_null()) cards.push_back(std::move(card));
  }
  return show_page(
      exchange,
      {"home", "Estates", {{"estates", std::move(cards)}, {"may_add", check_may_onboard(exchange).has_value()}}});
}

Result<wire::Response> get_estate(Exchange& exchange) {
  return redirect_to(standing_of(*LF_TRY(exchange.overview())).at("href"));
}
}  // namespace landfall::console
