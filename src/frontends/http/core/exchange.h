#pragma once
#include "frontends/http/core/console.h"

namespace landfall::console {
// Arguments by parameter name. An empty value is one left out.
using Given = std::initializer_list<std::pair<std::string_view, std::string>>;

// One request, and the way to the operation table in its visitor's name.
class Exchange {
 public:
  Exchange(Console& the_console, const wire::Request& the_request) : console(the_console), request(the_request) {}

  [[nodiscard]] bool is_api() const { return request.path.starts_with("/api/"); }
  // "/estates/NAME/page"
  [[nodiscard]] std::string link(std::string_view page) const;

  // With the workspace and the estate added.
  [[nodiscard]] Result<Step> step(std::string_view operation, operations::Arguments arguments) const;
  [[nodiscard]] Result<Step> step(std::string_view operation, Given given = {}) const;
  // Runs a quick operation on this thread.
  [[nodiscard]] Result<operations::Outcome> invoke(const Step& step) const;
  // Its data.
  [[nodiscard]] Result<Json> read(std::string_view operation, Given given = {}) const;
  // That of `estate list`, which is empty for a visitor who has no role at all.
  [[nodiscard]] Result<Json> estates() const;
  // The data of `console estate`, which is asked once. Fails if the visitor has no right to know of the estate.
  [[nodiscard]] Result<const Json*> overview();

  Console& console;
  const wire::Request& request;
  std::optional<Visitor> signed_in;
  wire::Fields form;
  std::string estate;  // from the path, as is the next
  std::string item;

  // For routes that are not public.
  [[nodiscard]] const Visitor& visitor() const {
    return signed_in.value();
  }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  std::optional<Result<Json>> overview_;
};

struct Route {
  std::string_view method;
  std::string pattern;  // "{estate}" and "{id}" each stand for one segment
  std::function<Result<wire::Response>(Exchange&)> handler;
  bool is_public = false;
};

wire::Response json_response(const Json& json, int status = 200);
// 303
wire::Response redirect_to(std::string location);
}  // namespace landfall::console
