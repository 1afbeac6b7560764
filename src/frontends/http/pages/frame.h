// What every page has around it, and the pages that stand in for another.
#pragma once
#include "frontends/http/core/refusal.h"

namespace landfall::console {
struct Page {
  std::string_view body;  // its template, without "console_"
  std::string title;
  Json data = Json::object();
  std::string_view tab;  // of the estate's pages, the one that is marked as current
  int status = 200;
};

// Templates also see `csrf`, and in an estate `base`, `estate` (from `console estate`), `may` and `standing`. After an
// action, `done` holds its result.
[[nodiscard]] Result<wire::Response> show_page(Exchange& exchange, Page page);
// A template by itself.
std::string render_part(std::string_view name, const Json& data);

// As a page, or for the API as JSON. `more` is for the page's template.
wire::Response refuse(Exchange& exchange, const Refusal& refusal, Json more = Json::object());
wire::Response sign_in_page(Exchange& exchange, int status, std::string_view problem = {});

// Adds the links "previous" and "next" to a page of a list, keeping the rest of the query.
void add_pager(const Exchange& exchange, Json& list, const std::string& parameter = "page");
// What follows the estate in this request's path, with its query.
std::string own_page(const Exchange& exchange);
// For a <select>: each choice with whether it is the chosen one.
Json choices_of(std::span<const std::string_view> choices, std::string_view chosen);
}  // namespace landfall::console
