// The operations and parameters that the console lets through. It is a list of what is allowed, so that nothing which
// names a file, a host or a command is offered by oversight. Those come only from the estate's file.
#pragma once
#include "frontends/http/core/exchange.h"

namespace landfall::console {
struct Offer {
  enum class Kind : std::uint8_t {
    kRead,      // GET
    kAction,    // POST; the page waits for it
    kAsks,      // likewise, and it may have the run's id typed back
    kLongWork,  // POST; the page watches it
  };

  const operations::Operation* operation = nullptr;
  std::vector<operations::Parameter> parameters;
  Kind kind = Kind::kRead;
  std::string_view page;  // of the estate, which shows what came of it

  // "wave/hold"
  [[nodiscard]] std::string path() const;
};

std::span<const Offer> offers();

// From a query or a form, whose empty fields are left out. Refuses a field that is no parameter, and does not quote it.
[[nodiscard]] Result<operations::Arguments> arguments_from_fields(const wire::Fields& fields,
                                                                  std::span<const operations::Parameter> parameters);
[[nodiscard]] Result<std::shared_ptr<Job>> start_offer(const Exchange& exchange, const Offer& offer,
                                                       operations::Arguments arguments);

// Asks policy, and then stops the work that the console is doing in the estate.
[[nodiscard]] Result<> stop_work(const Exchange& exchange);
}  // namespace landfall::console
