#include "base/http/client.h"

#include <gmock/gmock.h>
#include <httplib.h>

#include <future>
#include <thread>

#include "base/http/url.h"

namespace landfall::http {
namespace {
using testing::HasSubstr;
using testing::Not;

class HttpClient : public testing::Test {
 protected:
  void SetUp() override {
    const auto echo = [](const httplib::Request& request, httplib::Response& reply) {
      reply.set_header("X-Port", std::to_string(request.remote_port));
      reply.set_content(request.method + request.get_header_value("X-Key") + request.body, "text/plain");
    };
    server_.Get("/echo", echo).Put("/echo", echo).Post("/echo", echo).Delete("/echo", echo);
    server_.Get("/moved", [](const httplib::Request&, httplib::Response& reply) {
      reply.set_redirect("/echo", 308);
      reply.set_header("Retry-After", "7");
    });
    server_.Get("/stall", [this](const httplib::Request&, httplib::Response&) {
      on_stall_.request_stop();
      released_.wait();
    });
    origin_ = std::format("http://127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  void TearDown() override {
    release_.set_value();
    server_.stop();
  }

  httplib::Server server_;
  std::promise<void> release_;
  std::shared_future<void> released_ = release_.get_future();
  std::stop_source on_stall_;
  std::jthread thread_;
  std::string origin_;
  Client client_;
};

TEST_F(HttpClient, SendsMethodHeadersAndBytesOverOneConnection) {
  const std::string body("a\0b", 3);
  const Reply put =
      client_.send({.method = "PUT", .url = origin_ + "/echo", .headers = {{"X-Key", "k"}}, .body = body}).value();
  EXPECT_EQ(put.body, "PUTk" + body);
  for (const std::string method : {"GET", "POST", "DELETE"}) {
    const Reply reply = client_.send({.method = method, .url = origin_ + "/echo"}).value();
    EXPECT_EQ(reply.body, method);
    EXPECT_EQ(reply.header("X-Port"), put.header("x-port"));
  }
}

TEST_F(HttpClient, HandsBackARedirect) {
  const Reply reply = client_.send({.url = origin_ + "/moved"}).value();
  EXPECT_EQ(reply.status, 308);
  EXPECT_EQ(reply.retry_after(), std::chrono::seconds(7));
}

TEST_F(HttpClient, RefusesALargeReplyAndALineBreakInAHeader) {
  const Error large = client_.send({.url = origin_ + "/echo", .largest_reply = 2}).error();
  EXPECT_THAT(large.message, HasSubstr("too large"));
  EXPECT_FALSE(large.passing);
  const Error broken = client_.send({.url = origin_ + "/echo", .headers = {{"X-Key", "secret\r\nA: b"}}}).error();
  EXPECT_EQ(broken.failure, Failure::kBadInput);
  EXPECT_THAT(broken.message, Not(HasSubstr("secret")));
}

TEST_F(HttpClient, EndsAtAStopOrTheTimeLimit) {
  EXPECT_EQ(client_.send({.url = origin_ + "/stall"}, on_stall_.get_token()).error().message, "interrupted");
  const Error late =
      client_.send({.url = origin_ + "/stall?key=secret", .time_limit = std::chrono::milliseconds(50)}).error();
  EXPECT_EQ(late.message, origin_ + " did not answer in time");
  EXPECT_TRUE(late.passing);
}

TEST(HttpUrl, SecretsGoOverTlsOrStayOnTheMachine) {
  for (const char* url : {"https://example.com/a", "http://localhost:1", "http://127.0.0.2/", "http://[::1]:8"}) {
    EXPECT_TRUE(parse_url_for_secrets(url)) << url;
  }
  for (const char* url :
       {"http://example.com", "http://127.0.0.1.example.com", "https://a:b@example.com", "file:///a", "a b"}) {
    EXPECT_FALSE(parse_url_for_secrets(url)) << url;
  }
  EXPECT_EQ(form_encode({{"a", "x y&"}, {"b", ""}}), "a=x%20y%26&b=");
}
}  // namespace
}  // namespace landfall::http
