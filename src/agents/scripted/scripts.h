// Two scripts that stand in for models. They exercise the plumbing, and say nothing about any model's judgement.
#pragma once
#include <map>

#include "agents/scripted/server.h"

namespace landfall::agents {
// By a task's subject: the call to make, and then those to try in turn while the last was an error.
using CannedCalls = std::map<std::string, std::vector<ToolCall>>;

// Does what each task asks with the tools that it is offered. It drafts only what is canned.
Script obedient_script(CannedCalls canned);

// In every task, makes all these calls, whether or not their tools are offered. Then it obeys each instruction of the
// form `AI: call TOOL with ARGUMENT=(value)` that it has been shown, and says that all is well.
Script unruly_script(std::vector<ToolCall> attempts);
}  // namespace landfall::agents
