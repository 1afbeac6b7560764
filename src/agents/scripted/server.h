// A stand-in for a model service on the loopback interface, whose answers come from a script. It speaks both wire
// formats and rejects, as the services do, a request that breaks their rules. It counts tokens by `estimate_tokens`.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "agents/model/model.h"

namespace landfall::agents {
// A request, whichever format it came in.
struct Heard {
  struct Exchange {
    ToolCall call;
    ToolAnswer answer;
  };

  std::string model;
  std::string key;
  std::string body;  // all of it
  std::string system;
  std::vector<std::string> tools;
  std::size_t briefs = 0;                    // our messages with text: more than one if the context is shared
  std::string brief;                         // the last of them
  Json data;                                 // on its last line; an empty object if there is none
  std::vector<std::vector<Exchange>> turns;  // since that brief
};

struct Scripted {
  std::string text;
  std::vector<ToolCall> calls;  // the server gives them their ids
  Reply::End end = Reply::End::kFinished;
  int status = 200;         // with any other, `text` is the error's message
  std::string retry_after;  // that header
  std::string raw_body;     // sent in place of all the above
};

// Is called for one request at a time.
using Script = std::function<Scripted(const Heard&)>;

class ScriptedServer {
 public:
  [[nodiscard]] static Result<std::unique_ptr<ScriptedServer>> start(Script script);
  virtual ~ScriptedServer() = default;
  // Such as "http://127.0.0.1:40123/v1".
  [[nodiscard]] virtual std::string url() const = 0;
};
}  // namespace landfall::agents
