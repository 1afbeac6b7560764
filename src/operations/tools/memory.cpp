#include "operations/tools/memory.h"

namespace landfall::operations::tools {
std::shared_ptr<const void> Memory::find(std::string_view slot, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const Kept& kept = slots_[slot];
  return kept.key == key && Clock::now() - kept.since < kLife ? kept.thing : nullptr;
}

void Memory::keep(std::string_view slot, const std::string& key, std::shared_ptr<const void> thing) {
  const std::scoped_lock lock(mutex_);
  slots_[slot] = {key, Clock::now(), std::move(thing)};
}

std::shared_ptr<Memory> memory_of(const Call& call) {
  const auto* caller = dynamic_cast<const ToolCaller*>(&call.caller);
  return caller != nullptr ? caller->memory : std::make_shared<Memory>();
}
}  // namespace landfall::operations::tools
