#pragma once
#include "compiler/lineage/graph.h"

namespace landfall::report {
inline constexpr std::size_t kMostBoxes = 70;

struct Box {
  lineage::NodeId node = 0;
  std::string_view tone;  // "converted", "review", "refused" or empty
  bool is_focus = false;
};

// A self-contained SVG of the boxes and the edges among them, with each object to the right of what it uses. The edges
// of a part that has no box are drawn for its whole. With a `link`, it is for a page that has the styles itself, and
// each box leads to that URL followed by its node's id.
std::string draw_graph(const lineage::Graph& graph, std::span<const Box> boxes, std::string_view link = {});
}  // namespace landfall::report
