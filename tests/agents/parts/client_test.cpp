// Both model clients, against the strict stand-in and against replies as the providers document them.
#include "agents/model/client.h"

#include <gmock/gmock.h>

#include <random>

#include "agents/stand_in.h"
#include "agents/team/conversation.h"

namespace landfall::test {
namespace {
using agents::Heard;
using agents::Reply;
using agents::Scripted;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kKey = "sk-test-0123456789abcdef";

std::unique_ptr<agents::Model> model_at(const StandIn& service, const std::string& name = "anthropic:m") {
  return must(agents::open_model({name, service.url(), kKey, std::chrono::milliseconds(1)}));
}

Result<Reply> greet(agents::Model& model, const std::stop_token& stop = {}) {
  const std::vector<agents::Message> messages = {{.text = "hello"}};
  return model.complete({"be brief", {}, messages, 100}, stop);
}

class EachProvider : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Clients, EachProvider,
                         testing::Values("anthropic:m", "openai:m", "gemini:m", "ollama:m:7b", "llamacpp:m"));

TEST_P(EachProvider, AnswersEveryCallAndReplaysSignedMessages) {
  const StandIn service([](const Heard& heard) -> Scripted {
    if (heard.turns.empty()) return {.calls = {call_of("echo", {{"text", "é \"1\""}}), call_of("other")}};
    return {.text = std::format("{} {}", heard.turns[0][0].answer.text, heard.turns[0][1].answer.is_error)};
  });
  const auto model = model_at(service, GetParam());
  agents::Ledger ledger(10'000, {});
  const agents::Seat seat{"role",
                          model.get(),
                          "system",
                          {agents::text_tool("echo", "Echo", {{"text", "Any"}}, 1)},
                          [](const agents::ToolCall& call) {
                            return call.name == "echo" ? rpc::ToolResult{.text = call.arguments.at("text")}
                                                       : agents::tool_error("no");
                          }};
  std::vector<agents::Message> context;
  EXPECT_EQ(must(agents::Conversation{ledger}.hold(seat, context, {.text = "go", .images = {{"image/png", "QUJD"}}})),
            "é \"1\" true");
  const Heard first = service.heard().front();
  EXPECT_THAT(first.key, testing::EndsWith(kKey));
  EXPECT_THAT(first.body, HasSubstr("QUJD"));
  EXPECT_EQ(first.model, std::string(GetParam()).substr(std::string_view(GetParam()).find(':') + 1));
  EXPECT_EQ(first.body.contains("max_completion_tokens"), std::string_view(GetParam()).starts_with("openai"));
}

TEST_P(EachProvider, TellsACutOffAndARefusal) {
  for (const Reply::End end : {Reply::End::kCutOff, Reply::End::kRefused}) {
    const StandIn service(always({.text = "so", .end = end}));
    EXPECT_EQ(must(greet(*model_at(service, GetParam()))).end, end);
  }
}

TEST(Clients, AnthropicMarksWhatToCacheAndCountsIt) {
  const StandIn service(
      always({.raw_body = R"({"content":[{"type":"text","text":"hi"}],"stop_reason":"end_turn","usage":
      {"input_tokens":5,"cache_creation_input_tokens":70,"cache_read_input_tokens":900,"output_tokens":2}})"}));
  const agents::Usage usage = must(greet(*model_at(service))).usage;
  EXPECT_EQ(std::tuple(usage.input, usage.cache_written, usage.cache_read, usage.total()), std::tuple(5, 70, 900, 977));
  const Json sent = Json::parse(service.heard()[0].body);
  EXPECT_EQ(sent["system"][0]["cache_control"]["type"], "ephemeral");
  EXPECT_EQ(sent["messages"][0]["content"][0]["cache_control"]["type"], "ephemeral");
}

TEST(Clients, ChatTakesTheLooserFormsOfLocalServers) {
  const StandIn service(
      always({.raw_body = R"({"choices":[{"finish_reason":"tool","message":{"role":"assistant","content":null,
      "refusal":null,"tool_calls":[{"name":"flat","arguments":{"a":1}},{"id":"x","function":{"name":"bad","arguments":"{oops"}},
      {"id":"y","function":{"name":"bare","arguments":""}}]}}],
      "usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":150,"prompt_tokens_details":{"cached_tokens":60}}})"}));
  const Reply reply = must(greet(*model_at(service, "llamacpp:m")));
  ASSERT_EQ(reply.calls.size(), 3);
  EXPECT_EQ(reply.calls[0].arguments.at("a"), 1);
  EXPECT_EQ(reply.as_received["tool_calls"][0]["id"], reply.calls[0].id);
  EXPECT_TRUE(reply.calls[1].arguments.is_null());
  EXPECT_TRUE(reply.calls[2].arguments.is_object());
  EXPECT_EQ(std::tuple(reply.usage.input, reply.usage.cache_read, reply.usage.output), std::tuple(40, 60, 50));
}

TEST(Clients, RetryOnlyWhatMayPass) {
  for (const auto& [status, requests] :
       {std::pair(408, 4), {409, 4}, {429, 4}, {503, 4}, {529, 4}, {400, 1}, {401, 1}, {302, 1}}) {
    const StandIn service(always({.text = "not now", .status = status}));
    EXPECT_THAT(error_of(greet(*model_at(service))), HasSubstr(std::format("status {}: not now", status)));
    EXPECT_EQ(service.heard().size(), requests) << status;
  }
  int calls = 0;
  const StandIn recovering(
      [&](const Heard&) { return ++calls < 3 ? Scripted{.status = 429, .retry_after = "0"} : Scripted{.text = "ok"}; });
  EXPECT_EQ(must(greet(*model_at(recovering))).text, "ok");
}

TEST(Clients, GiveUpOnALongWaitAndStopDuringAShortOne) {
  const StandIn tomorrow(always({.status = 429, .retry_after = "86400"}));
  EXPECT_THAT(error_of(greet(*model_at(tomorrow))), HasSubstr("429"));
  EXPECT_EQ(tomorrow.heard().size(), 1);
  std::stop_source stop;
  const StandIn busy([&](const Heard&) {
    stop.request_stop();
    return Scripted{.status = 429, .retry_after = "50"};
  });
  EXPECT_THAT(error_of(greet(*model_at(busy), stop.get_token())), HasSubstr("interrupted"));
}

TEST(Clients, KeepTheKeyOutOfErrorsAndOffPlainNetworks) {
  const StandIn echoing(
      always({.status = 401, .raw_body = std::format(R"([{{"error":{{"message":"bad key {}"}}}}])", kKey)}));
  EXPECT_THAT(error_of(greet(*model_at(echoing))), testing::EndsWith("bad key ***"));
  // Opening sends nothing.
  EXPECT_THAT(error_of(agents::open_model({"openai:m", "http://models.invalid/v1", kKey})),
              HasSubstr("cannot use the model's URL"));
  EXPECT_THAT(error_of(agents::open_model({"openai:m", echoing.url(), "a\r\nX-Other: b"})), Not(HasSubstr("no error")));
  for (const char* name : {"m", "nobody:m", "openai:", ""})
    EXPECT_THAT(error_of(agents::open_model({name, echoing.url()})), HasSubstr("PROVIDER:MODEL"));
}

TEST(Clients, SurviveAnyReply) {
  const std::string whole =
      R"({"content":[{"type":"tool_use","id":"a","name":"n","input":{"k":[1]}}],"usage":{"input_tokens":1},)"
      R"("choices":[{"message":{"tool_calls":[{"id":"a","function":{"name":"n","arguments":"{}"}}]}}]})";
  const Json flat = Json::parse(whole).flatten();
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases on every run
  const std::array<Json, 6> odd = {Json(), Json(-1), Json("x"), Json::array(), Json::object(), Json(1e300)};
  std::string body;
  const StandIn service([&](const Heard&) { return Scripted{.raw_body = body}; });
  const std::array models = {model_at(service), model_at(service, "ollama:m")};
  int failures = 0;
  for (int round = 0; round < 60; ++round) {
    Json::json_pointer place(std::next(flat.begin(), static_cast<int>(random() % flat.size())).key());
    for (auto up = random() % 4; up > 0; --up) place = place.parent_pointer();
    Json broken = Json::parse(whole);
    broken[place] = odd.at(random() % odd.size());
    body = round == 0 ? std::string(200'000, '[') : to_text(broken);
    for (const auto& model : models) {
      const Result<Reply> reply = greet(*model);
      failures += reply ? 0 : 1;
      EXPECT_TRUE(reply || reply.error().message.contains("not in its API's form")) << body;
    }
  }
  EXPECT_GT(failures, 10);
}
}  // namespace
}  // namespace landfall::test
