#include "frontends/http/api/api.h"
#include "frontends/http/core/offers.h"
#include "frontends/http/core/onboarding.h"
#include "operations/json_arguments/json_arguments.h"

namespace landfall::console {
namespace {
// All that does not follow from an operation.
constexpr std::string_view kApiOutline = R"json({
"openapi": "3.1.0",
"info": {"title": "landfall", "description": "Each answer is the document that the command prints with --json."},
"security": [{"token": []}],
"paths": {},
"components": {
  "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "description": "From `landfall token create`"}},
  "parameters": {
    "estate": {"name": "estate", "in": "path", "required": true, "schema": {"type": "string"}},
    "id": {"name": "id", "in": "path", "required": true, "schema": {"type": "string"}},
    "prefer": {"name": "Prefer", "in": "header", "schema": {"type": "string"},
      "description": "wait=N waits up to N seconds for the end (default 20, at most 60); respond-async does not wait"}},
  "schemas": {
    "Error": {"type": "object", "required": ["error"], "properties": {"error": {
      "type": "object", "required": ["message", "hint", "exit_status"],
      "properties": {"message": {"type": "string"}, "hint": {"type": "string"}, "exit_status": {"type": "integer"},
        "question": {"type": "string", "description": "What a person must read before repeating the call"},
        "seen": {"type": "string", "description": "To send with the answer"}}}}},
    "Job": {"type": "object", "required": ["job", "running"], "properties": {
      "job": {"type": "string"}, "operation": {"type": "string"}, "started_by": {"type": "string"},
      "started": {"type": "string", "format": "date-time"}, "running": {"type": "boolean"},
      "stopped": {"type": "boolean"}, "failed": {"type": "boolean"}, "progress": {"type": "object"}}}},
  "responses": {
    "done": {"description": "It ran to its end",
      "headers": {"Landfall-Exit-Status": {"schema": {"type": "integer", "enum": [0, 1, 3]},
        "description": "0 done, 1 found a difference, 3 left something to review"}},
      "content": {"application/json": {"schema": {"type": "object"}}}},
    "running": {"description": "It goes on. Get Location for its end",
      "headers": {"Location": {"schema": {"type": "string"}}},
      "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Job"}}}},
    "refused": {
      "description": "400 bad input, 401 not signed in, 403 denied by policy, 404 no such estate for this caller, 409 stale or missing evidence, 413 too large, 422 it failed, 429 too many requests, 503 try again",
      "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}}}}
})json";

struct Endpoint {
  std::string method;
  std::string path;
  std::string id;
  std::string_view summary;
  std::span<const operations::Parameter> parameters;
  bool is_job = false;
  std::string success = "200";
};

Json component(std::string_view path) { return {{"$ref", std::format("#/components/{}", path)}}; }

Json describe_endpoint(const Endpoint& endpoint) {
  Json described = {{"operationId", endpoint.id}, {"summary", endpoint.summary}, {"parameters", Json::array()}};
  for (const std::string_view name : {"estate", "id"}) {
    if (endpoint.path.contains(std::format("{{{}}}", name)))
      described["parameters"].push_back(component(std::format("parameters/{}", name)));
  }
  const Json schema = operations::json_schema(endpoint.parameters);
  if (endpoint.method == "post") {
    described["requestBody"]["content"]["application/json"]["schema"] = schema;
  } else {
    for (const operations::Parameter& parameter : endpoint.parameters) {
      described["parameters"].push_back({{"name", parameter.name},
                                         {"in", "query"},
                                         {"required", parameter.required},
                                         {"schema", schema.at("properties").at(parameter.name)}});
    }
  }
  described["responses"][endpoint.success] = component("responses/done");
  if (endpoint.is_job) {
    described["parameters"].push_back(component("parameters/prefer"));
    described["responses"]["202"] = component("responses/running");
  }
  described["responses"]["default"] = component("responses/refused");
  return described;
}
}  // namespace

Json describe_api() {
  const std::string estate = "/estates/{estate}/";
  std::vector<Endpoint> endpoints = {
      {"get", "/openapi.json", "describe_api", "This description"},
      {"get", "/estates", "estate_list", "The estates in which the caller has a role"},
      {"post", "/estates", "onboard", "Test both ends of a new estate, and add it", onboarding_parameters(), false,
       "201"},
      {"get", estate + "jobs/{id}", "job", "The end of an operation that the caller began", {}, true},
      {"get", estate + "progress", "progress", "How far the console's latest work on the run has got"},
      {"post", estate + "interrupt", "interrupt", "Stop that work in good order"}};
  for (const Offer& offer : offers()) {
    const bool is_job = offer.kind != Offer::Kind::kRead;
    std::string id = offer.path();
    std::ranges::replace(id, '/', '_');
    endpoints.push_back({is_job ? "post" : "get", estate + offer.path(), std::move(id), offer.operation->summary,
                         offer.parameters, is_job});
  }
  Json description = Json::parse(kApiOutline);
  description["info"]["version"] = LANDFALL_VERSION;
  description["servers"] = Json::array({{{"url", kApiRoot}}});
  for (const Endpoint& endpoint : endpoints)
    description["paths"][endpoint.path][endpoint.method] = describe_endpoint(endpoint);
  return description;
}
}  // namespace landfall::console
