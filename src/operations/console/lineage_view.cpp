// console lineage: the graph around one object, or around the best connected.
#include <ranges>

#include "base/strings.h"
#include "operations/console/assessment_view.h"
#include "operations/console/document_cache.h"
#include "operations/console/operations.h"
#include "operations/outcome.h"
#include "report/assessment/assessment.h"
#include "report/assessment/drawing.h"
#include "stages/drift/snapshot.h"

namespace landfall::operations {
namespace {
using lineage::NodeId;

constexpr std::size_t kLineageRowsShown = 50;
constexpr Parameter kFocusNode{"focus", ValueType::kNumber, "ID", "The object to draw around, by its id"};
constexpr Parameter kFocusDepth{"depth",     ValueType::kText, "N", "Steps to follow each way (default: 1)",
                                Shape::kOne, kFocusDepths};
constexpr std::string_view kFocusLink = "?focus=";

Json node_json(const drift::Snapshot& snapshot, NodeId id) {
  const lineage::Node& node = snapshot.graph.nodes[id];
  return {{"id", std::to_string(id)},
          {"kind", node.kind},
          {"name", node.name},
          {"status", snapshot.objects[id].status},
          {"place", snapshot.graph.place(node.site)}};
}

Json search_nodes(const drift::Snapshot& snapshot, std::string_view search) {
  Json items = Json::array();
  std::size_t total = 0;
  for (NodeId id = 0; id < snapshot.graph.nodes.size(); ++id) {
    if (name_matches(snapshot.graph.nodes[id].name, search) && ++total <= kLineageRowsShown)
      items.push_back(node_json(snapshot, id));
  }
  return {{"total", total}, {"unshown", total - items.size()}, {"items", std::move(items)}};
}

// The object, and the members of a package or a pipeline.
std::vector<bool> with_parts(const lineage::Graph& graph, NodeId focus) {
  std::vector<bool> inside(graph.nodes.size());
  for (NodeId id = 0; id < graph.nodes.size(); ++id) inside[id] = id == focus || graph.nodes[id].whole == focus;
  return inside;
}

struct Direction {
  NodeId lineage::Edge::* near;
  NodeId lineage::Edge::* far;
};
constexpr Direction kToWhatItUses{&lineage::Edge::from, &lineage::Edge::to};
constexpr Direction kToItsUsers{&lineage::Edge::to, &lineage::Edge::from};

Json edges_json(const drift::Snapshot& snapshot, const std::vector<bool>& inside, Direction direction) {
  Json items = Json::array();
  std::size_t total = 0;
  for (const lineage::Edge& edge : snapshot.graph.edges) {
    if (!inside[edge.*direction.near] || inside[edge.*direction.far] || ++total > kLineageRowsShown) continue;
    Json& item = items.emplace_back(node_json(snapshot, edge.*direction.far));
    item.update({{"use", to_string(edge.use)},
                 {"columns", join(edge.columns, ", ")},
                 {"place", snapshot.graph.place(edge.site)}});
  }
  return {{"total", total}, {"unshown", total - items.size()}, {"items", std::move(items)}};
}

// Nearest first. Each way is followed by itself, or one step up and one down would bring in every sibling.
std::vector<NodeId> surroundings(const lineage::Graph& graph, NodeId focus, int depth) {
  std::vector<NodeId> nodes = {focus};
  std::vector<bool> listed = with_parts(graph, focus);
  std::array ways = {std::pair(kToWhatItUses, listed), std::pair(kToItsUsers, listed)};
  for (int step = 0; step < depth; ++step) {
    for (auto& [direction, reached] : ways) {
      const std::vector<bool> before = reached;
      for (const lineage::Edge& edge : graph.edges) {
        if (!before[edge.*direction.near]) continue;
        reached[edge.*direction.far] = true;
        if (!listed[edge.*direction.far]) nodes.push_back(edge.*direction.far);
        listed[edge.*direction.far] = true;
      }
    }
  }
  return nodes;
}

Json drawing_json(const lineage::Graph& graph, std::span<const report::Box> boxes, std::size_t unshown) {
  return {{"svg", report::draw_graph(graph, boxes, kFocusLink)}, {"shown", boxes.size()}, {"unshown", unshown}};
}

Json focused_json(const drift::Snapshot& snapshot, NodeId focus, int depth) {
  const std::vector<NodeId> nodes = surroundings(snapshot.graph, focus, depth);
  std::vector<report::Box> boxes;
  for (const NodeId node : nodes | std::views::take(report::kMostBoxes))
    boxes.push_back({node, snapshot.objects[node].status, node == focus});
  const std::vector<bool> inside = with_parts(snapshot.graph, focus);
  return {{"focus", node_json(snapshot, focus)},
          {"graph", drawing_json(snapshot.graph, boxes, nodes.size() - boxes.size())},
          {"uses", edges_json(snapshot, inside, kToWhatItUses)},
          {"used_by", edges_json(snapshot, inside, kToItsUsers)}};
}

Result<Json> overview_json(const Call& call, const drift::Snapshot& snapshot) {
  const auto page = LF_TRY(stored_json(LF_TRY(assessment_file(call, report::kPageDocument))));
  const Stored overview = page->root()["overview"];
  std::vector<report::Box> boxes;
  // The two files are of different assessments for a moment, while one is written.
  for (const Stored box : overview["boxes"]) {
    if (const std::uint64_t node = box["node"]; node < snapshot.objects.size())
      boxes.push_back({static_cast<NodeId>(node), stored_text(box, "tone")});
  }
  return Json{{"focus", nullptr}, {"graph", drawing_json(snapshot.graph, boxes, std::uint64_t(overview["unshown"]))}};
}

Result<Outcome> handle_lineage_view(const Call& call) {
  static DocumentCache<drift::Snapshot> cache;
  const std::string path = LF_TRY(assessment_file(call, report::kAssessmentJson));
  const auto snapshot = LF_TRY(cache.get(path, file_version(path), [&] { return drift::read_snapshot(path); }));
  const std::optional<std::uint32_t> focus = call.arguments.number(kFocusNode);
  if (focus && *focus >= snapshot->objects.size())
    return fail(Failure::kBadInput, "the latest assessment has no object with the id {}", *focus);
  Outcome outcome{.data = focus ? focused_json(*snapshot, *focus, call.arguments.count(kFocusDepth).value_or(1))
                                : LF_TRY(overview_json(call, *snapshot)),
                  .text = "Showed the lineage.\n"};
  if (call.arguments.has(kViewSearch))
    outcome.data["matches"] = search_nodes(*snapshot, call.arguments.text(kViewSearch));
  return outcome;
}
}  // namespace

Operation lineage_view_operation() {
  return {.name = "console lineage",
          .summary = "Search the lineage graph, or draw it around one object",
          .parameters = {kViewSearch, kFocusNode, kFocusDepth},
          .handler = handle_lineage_view};
}
}  // namespace landfall::operations
