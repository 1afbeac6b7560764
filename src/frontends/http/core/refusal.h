#pragma once
#include "frontends/http/core/exchange.h"

namespace landfall::console {
// An error, as HTTP gives it.
struct Refusal {
  int status = 400;
  std::string message;
  std::string hint;
  Failure failure = Failure::kBadInput;
  std::string question;  // for a person to answer before the operation can go on

  [[nodiscard]] Json to_json() const;
};

// Also of an estate in which the visitor has no role, so that neither can be told from the other.
Refusal not_found();
Refusal refusal_for(Exchange& exchange, const Error& error);
// The job has ended with an error.
Refusal refusal_for(Exchange& exchange, const Job& job);
}  // namespace landfall::console
