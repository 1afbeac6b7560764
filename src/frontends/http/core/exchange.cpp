#include "frontends/http/core/exchange.h"

#include "base/percent.h"
#include "control/store.h"
#include "operations/settings.h"

namespace landfall::console {
namespace {
class PageReader final : public operations::Caller {
 public:
  PageReader(const control::Identity& identity, std::stop_token stop) : identity_(identity), stop_(std::move(stop)) {}

  [[nodiscard]] control::Identity identity() const override { return identity_; }
  std::optional<std::string> ask(std::string_view /*text*/) override { return std::nullopt; }
  std::stop_token stop_token() override { return stop_; }
  Progress& progress() override { return silent_; }

 private:
  const control::Identity& identity_;
  std::stop_token stop_;
  Progress silent_;
};
}  // namespace

std::string Exchange::link(std::string_view page) const {
  return std::format("/estates/{}/{}", percent_encode(estate), page);
}

Result<Step> Exchange::step(std::string_view operation, operations::Arguments arguments) const {
  const operations::Operation* found = operations::find_operation(operation);
  if (found == nullptr) return fail(Failure::kFailed, "there is no operation \"{}\"", operation);
  for (const auto& [name, values] : arguments.values) {
    // A C library would see only what comes before it.
    if (std::ranges::any_of(values, [](const std::string& value) { return value.contains('\0'); }))
      return fail(Failure::kBadInput, "\"{}\" must not hold a NUL character", name);
  }
  arguments.set(operations::kWorkspace, console.workspace);
  if (!console.config.empty() && estate == control::kDefaultEstate) arguments.set(operations::kConfig, console.config);
  if (!estate.empty()) arguments.set(operations::kEstate, estate);
  return Step{found, std::move(arguments)};
}

Result<Step> Exchange::step(std::string_view operation, Given given) const {
  operations::Arguments arguments;
  for (const auto& [name, value] : given) {
    if (!value.empty()) arguments.values[std::string(name)].push_back(value);
  }
  return step(operation, std::move(arguments));
}

Result<operations::Outcome> Exchange::invoke(const Step& step) const {
  PageReader caller(visitor().identity, console.stop);
  return operations::invoke(*step.operation, step.arguments, caller);
}

Result<Json> Exchange::read(std::string_view operation, Given given) const {
  return step(operation, given)
      .and_then([&](const Step& it) { return invoke(it); })
      .transform([](operations::Outcome outcome) { return std::move(outcome.data); });
}

Result<Json> Exchange::estates() const {
  Result<Json> listed = read("estate list");
  if (!listed && listed.error().failure == Failure::kDenied) return Json{{"estates", Json::array()}};
  return listed;
}

Result<const Json*> Exchange::overview() {
  if (!overview_) overview_ = read("console estate");
  return overview_->transform([](const Json& data) { return &data; });
}

wire::Response json_response(const Json& json, int status) {
  return {.status = status, .type = "application/json", .body = to_text(json) + "\n"};
}

wire::Response redirect_to(std::string location) {
  return {.status = 303, .headers = {{"Location", std::move(location)}}};
}
}  // namespace landfall::console
