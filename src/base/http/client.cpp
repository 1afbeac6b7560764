#include "base/http/client.h"

#include <curl/curl.h>

#include <algorithm>
#include <charconv>
#include <ctime>

#include "base/cancellation.h"
#include "base/http/url.h"
#include "base/quantities.h"
#include "base/strings.h"

namespace landfall::http {
namespace {
constexpr std::size_t kLargestHeaders = std::size_t{256} << 10;
constexpr long kConnectMilliseconds = 30'000;

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

struct Arrival {
  Reply reply;
  std::size_t largest_body = 0;
  std::size_t header_bytes = 0;
};

std::size_t take_body(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  auto& arrival = *static_cast<Arrival*>(context);
  if (size > arrival.largest_body - arrival.reply.body.size()) return 0;
  arrival.reply.body.append(bytes, size);
  return size;
}

std::size_t take_header(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  auto& arrival = *static_cast<Arrival*>(context);
  arrival.header_bytes += size;
  if (arrival.header_bytes > kLargestHeaders) return 0;
  const std::string_view line(bytes, size);
  if (line.starts_with("HTTP/")) {
    arrival.reply.headers.clear();  // those of an interim reply, or of a proxy
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    std::string& value = arrival.reply.headers[to_lower(line.substr(0, colon))];
    value.append(value.empty() ? "" : ", ").append(trim(line.substr(colon + 1)));
  }
  return size;
}

bool is_http_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return is_ascii_word(c) || c == '-' || c == '.'; });
}

Result<HeaderList> header_list(const Request& request) {
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  bool typed = false;
  for (const auto& [name, value] : request.headers) {
    if (!is_http_token(name) || value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      return fail(Failure::kBadInput, "cannot send a header with a line break or a malformed name");
    }
    typed |= equals_ignoring_case(name, "content-type");
    curl_slist_append(list.get(), (value.empty() ? name + ";" : std::format("{}: {}", name, value)).c_str());
  }
  if (!typed) curl_slist_append(list.get(), "Content-Type:");  // else libcurl calls the body a form
  return list;
}

std::unexpected<Error> transfer_failure(CURLcode code, const Request& request, const Url& url) {
  switch (code) {
    case CURLE_WRITE_ERROR:
      return fail(Failure::kFailed, "the reply from {} is too large: the limits are {} of body and {} of headers",
                  url.origin, byte_size(static_cast<double>(request.largest_reply)), byte_size(kLargestHeaders));
    case CURLE_OPERATION_TIMEDOUT: return passing(fail(Failure::kFailed, "{} did not answer in time", url.origin));
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: return fail(Failure::kFailed, "cannot trust the certificate of {}", url.origin);
    default:
      return passing(
          fail(Failure::kFailed, "could not get a reply from {}: {}", url.origin, to_lower(curl_easy_strerror(code))));
  }
}
}  // namespace

std::string Reply::header(std::string_view name) const {
  const auto found = headers.find(to_lower(name));
  return found == headers.end() ? std::string() : found->second;
}

std::optional<std::chrono::seconds> Reply::retry_after() const {
  const std::string text = header("retry-after");
  std::uint32_t seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error == std::errc() && end == text.data() + text.size()) return std::chrono::seconds(seconds);
  const std::time_t date = curl_getdate(text.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return std::chrono::seconds(std::max<std::time_t>(0, date - std::time(nullptr)));
}

// One transfer at a time. The multi handle holds the connections, and can be woken by a stop.
class Client::Channel {
 public:
  Result<Reply> send(const Request& request, const Url& url, const std::stop_token& stop) {
    const HeaderList headers = LF_TRY(header_list(request));
    Arrival arrival{.largest_body = request.largest_reply};
    prepare(request, url, headers, arrival);
    curl_multi_add_handle(multi_.get(), easy_.get());
    const CURLcode code = transfer(stop);
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(multi_.get(), easy_.get());
    curl_easy_reset(easy_.get());
    if (code != CURLE_OK) {
      LF_TRY(check_stop(stop));
      return transfer_failure(code, request, url);
    }
    arrival.reply.status = static_cast<int>(status);
    return std::move(arrival.reply);
  }

 private:
  void prepare(const Request& request, const Url& url, const HeaderList& headers, Arrival& arrival) {
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(easy_.get(), option, value); };
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_USERAGENT, "landfall");
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_TIMEOUT_MS, std::max(1L, static_cast<long>(request.time_limit.count())));
    set(CURLOPT_CONNECTTIMEOUT_MS, kConnectMilliseconds);
    set(CURLOPT_WRITEFUNCTION, take_body);
    set(CURLOPT_WRITEDATA, &arrival);
    set(CURLOPT_HEADERFUNCTION, take_header);
    set(CURLOPT_HEADERDATA, &arrival);
    if (request.direct || url.loopback) set(CURLOPT_PROXY, "");
    if (!request.body.empty() || is_one_of(request.method, {"POST", "PUT", "PATCH"})) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size was set above
      set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    }
    set(CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }

  CURLcode transfer(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi_.get()); });
    int count = 0;
    while (!stop.stop_requested() && curl_multi_perform(multi_.get(), &count) == CURLM_OK) {
      if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) return done->data.result;
      curl_multi_poll(multi_.get(), nullptr, 0, 1000, nullptr);
    }
    return CURLE_ABORTED_BY_CALLBACK;
  }

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

Client::Client() = default;
Client::~Client() = default;

Result<Reply> Client::send(const Request& request, const std::stop_token& stop) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) return fail(Failure::kFailed, "cannot start libcurl: {}", curl_easy_strerror(started));
  if (!is_http_token(request.method)) return fail(Failure::kBadInput, "cannot send a request with a malformed method");
  const Url url = LF_TRY(parse_url(request.url));
  std::unique_ptr<Channel> channel;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    channel = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!channel) channel = std::make_unique<Channel>();
  Result<Reply> reply = channel->send(request, url, stop);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(channel));
  return reply;
}
}  // namespace landfall::http
