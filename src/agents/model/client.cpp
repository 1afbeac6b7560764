#include "agents/model/client.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <ranges>

#include "base/http/client.h"
#include "base/http/url.h"
#include "base/pause.h"
#include "base/strings.h"

namespace landfall::agents {
namespace {
using namespace std::chrono_literals;

constexpr std::array kProviders = {
    Provider{"anthropic", anthropic_wire, "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"},
    Provider{"openai", openai_wire, "https://api.openai.com/v1", "OPENAI_API_KEY"},
    Provider{"gemini", chat_completions_wire, "https://generativelanguage.googleapis.com/v1beta/openai",
             "GEMINI_API_KEY"},
    Provider{"ollama", chat_completions_wire, "http://localhost:11434/v1", ""},
    Provider{"llamacpp", chat_completions_wire, "http://localhost:8080/v1", ""},
};
constexpr int kAttempts = 4;
constexpr auto kLongestPause = 60s;
constexpr auto kLongestCall = 10min;
constexpr std::size_t kLargestReplyBytes = std::size_t{4} << 20;
constexpr std::uint64_t kImageTokens = 1600;

bool may_pass(int status) { return status == 408 || status == 409 || status == 429 || status >= 500; }

// Gemini puts its error in an array, and Ollama's may be a bare string.
std::string complaint_in(const std::string& body) {
  Json error = parse_reply(body);
  for (const std::string_view name : {"error", "message"}) {
    if (error.is_array() && !error.empty()) error = Json(error.front());
    if (error.is_object() && error.contains(name)) error = Json(error.at(name));
  }
  return error.is_string() ? error.get<std::string>() : "";
}

class HttpModel final : public Model {
 public:
  HttpModel(Endpoint endpoint, const Wire& wire) : endpoint_(std::move(endpoint)), wire_(wire) {}

  [[nodiscard]] std::string name() const override { return endpoint_.model; }

  [[nodiscard]] std::uint64_t estimate(const Prompt& prompt) const override {
    std::size_t bytes = body_of(prompt).size();
    std::uint64_t images = 0;
    for (const Message& message : prompt.messages) {
      for (const Image& image : message.images) bytes -= image.base64.size();
      images += message.images.size();
    }
    return estimate_tokens(bytes) + images * kImageTokens;
  }

  Result<Reply> complete(const Prompt& prompt, const std::stop_token& stop) override {
    const std::string body = body_of(prompt);
    http::Request request{.method = "POST",
                          .url = endpoint_.url + std::string(wire_.path),
                          .headers = wire_.headers(endpoint_.key),
                          .body = body,
                          .time_limit = kLongestCall,
                          .largest_reply = kLargestReplyBytes};
    request.headers.emplace_back("Content-Type", "application/json");
    std::chrono::milliseconds pause = endpoint_.first_pause;
    for (int attempt = 1;; ++attempt, pause *= 2) {
      const Result<http::Reply> answer = client_.send(request, stop);
      Result<Reply> reply = answer.and_then([&](const http::Reply& each) { return read(each); });
      if (reply || !reply.error().passing || attempt == kAttempts) return reply;
      const auto asked = answer ? answer->retry_after() : std::nullopt;
      if (asked && *asked > kLongestPause) return reply;
      LF_TRY(pause_for(asked ? std::chrono::milliseconds(*asked) : with_jitter(pause), stop));
    }
  }

 private:
  static std::chrono::milliseconds with_jitter(std::chrono::milliseconds pause) {
    std::random_device device;
    return pause - pause * std::uniform_int_distribution(0, 25)(device) / 100;
  }

  [[nodiscard]] std::string body_of(const Prompt& prompt) const {
    return to_text(wire_.encode(endpoint_.model.substr(endpoint_.model.find(':') + 1), prompt));
  }

  [[nodiscard]] Result<Reply> read(const http::Reply& answer) const {
    if (!answer.succeeded()) {
      constexpr std::size_t kQuotedBytes = 300;
      const std::string complaint = without_key(complaint_in(answer.body)).substr(0, kQuotedBytes);
      auto failed = fail(Failure::kFailed, "{} answered with status {}{}{}", name(), answer.status,
                         complaint.empty() ? "" : ": ", complaint);
      return may_pass(answer.status) ? passing(std::move(failed)) : failed;
    }
    try {
      return wire_.decode(parse_reply(without_key(answer.body)));
    } catch (const Json::exception&) {
      return fail(Failure::kFailed, "{} sent a reply that is not in its API's form", name());
    }
  }

  // A proxy may echo the request. Local servers take any word for a key, which is no secret and may be in any text.
  [[nodiscard]] std::string without_key(std::string text) const {
    constexpr std::size_t kShortestSecret = 12;
    const std::string& key = endpoint_.key;
    if (key.size() < kShortestSecret) return text;
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1))
      text.replace(at, key.size(), "***");
    return text;
  }

  Endpoint endpoint_;
  const Wire& wire_;
  http::Client client_;
};

Result<std::string> providers_key(const Provider& provider) {
  if (provider.key_variable.empty()) return "";
  const char* value = std::getenv(std::string(provider.key_variable).c_str());
  if (value != nullptr && *value != '\0') return value;
  return with_hint(fail(Failure::kBadInput, "there is no key for {}", provider.name),
                   std::format("Set {}, or say with --model-key where the key is.", provider.key_variable));
}
}  // namespace

Result<const Provider*> find_provider(std::string_view model) {
  const std::size_t colon = model.find(':');
  const auto* const provider = std::ranges::find(kProviders, model.substr(0, colon), &Provider::name);
  if (provider != kProviders.end() && colon < model.size() - 1) return provider;
  return with_hint(
      fail(Failure::kBadInput, "a model must be given as PROVIDER:MODEL"),
      std::format("The providers are {}.", join(kProviders | std::views::transform(&Provider::name), ", ")));
}

Result<std::unique_ptr<Model>> open_model(Endpoint endpoint) {
  const Provider& provider = *LF_TRY(find_provider(endpoint.model));
  while (endpoint.url.ends_with('/')) endpoint.url.pop_back();
  if (endpoint.url.empty()) endpoint.url = provider.url;
  if (endpoint.key.empty() && endpoint.url == provider.url) endpoint.key = LF_TRY(providers_key(provider));
  if (!std::ranges::all_of(endpoint.key, [](char c) { return c > ' ' && c <= '~'; }))
    return fail(Failure::kBadInput, "the key for {} holds a blank or a character that no key has", provider.name);
  const Result<http::Url> url =
      endpoint.key.empty() ? http::parse_url(endpoint.url) : http::parse_url_for_secrets(endpoint.url);
  if (!url) return fail(Failure::kBadInput, "cannot use the model's URL: {}", url.error().message);
  return std::make_unique<HttpModel>(std::move(endpoint), provider.wire());
}
}  // namespace landfall::agents
