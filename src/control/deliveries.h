// Hands a run's events to those who act on them. An event commits with its transition, so none is lost; a delivery is
// recorded after it, so a crash may repeat one, and a subscriber must take that as it took the first.
#pragma once
#include <functional>
#include <span>

#include "control/store.h"

namespace landfall::control {
inline constexpr int kDeliveryAttempts = 3;

struct Subscriber {
  std::string name;
  std::function<bool(const Event&)> wants;
  // `fresh` are some of `history`, in its order. They succeed or fail together.
  std::function<Result<>(std::span<const Event> fresh, std::span<const Event> history)> take;
};

// Events that a subscriber has failed to take in every attempt. They wait for a person.
struct DeadLetter {
  std::int64_t event = 0;
  std::string subscriber;
  std::string run;
  std::string state;
  int attempts = 0;
  std::string error;
};

enum class Letters : bool { kNew, kDead };

struct Delivery {
  std::size_t events = 0;
  std::optional<std::string> error;  // if they are dead letters now
};

// Fails only if the store does.
[[nodiscard]] Result<Delivery> deliver(Store& store, const Run& run, const Subscriber& subscriber, Letters which);
// Of the estate, the oldest first.
[[nodiscard]] Result<std::vector<DeadLetter>> dead_letters(Store& store);
}  // namespace landfall::control
