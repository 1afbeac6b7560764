// A layered drawing. An edge that crosses a column takes a slot there, shared by all edges to the same object, so that
// no line runs behind a box.
#include "report/assessment/drawing.h"

#include <algorithm>
#include <format>
#include <kainjow/mustache.hpp>
#include <map>
#include <utility>

#include "base/strings.h"

namespace landfall::report {
namespace {
constexpr int kBoxWidth = 176;
constexpr int kBoxHeight = 36;
constexpr int kColumnGap = 56;
constexpr int kRowGap = 8;
constexpr int kMargin = 12;
constexpr std::size_t kLabelCharacters = 23;
constexpr int kSweeps = 6;

constexpr std::string_view kDrawingStyle =
    ".lineage{font:12px ui-monospace,Consolas,'DejaVu Sans Mono',monospace}"
    ".lineage path{fill:none;stroke:#8793a5;stroke-width:1.2}"
    ".lineage .writes{stroke:#d2691e;stroke-width:1.8}.lineage .references{stroke-dasharray:5 3}"
    ".lineage rect{fill:#eef1f6;stroke:#8793a5}.lineage text{fill:#18202c}"
    ".lineage .kind{fill:#586374;font:10px system-ui,sans-serif}"
    ".lineage .converted rect{fill:#e4f5eb;stroke:#12693e}.lineage .review rect{fill:#fdf1d7;stroke:#835200}"
    ".lineage .refused rect{fill:#fde8e8;stroke:#b01f28}";

std::string svg_text(std::string text) {
  std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return kainjow::mustache::html_escape(text);
}

// The end of a name tells it from its neighbours best.
std::string box_label(const lineage::Node& node) {
  std::string_view name = node.name;
  const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; };
  const auto is_long = [&] {
    return std::cmp_greater(std::ranges::count_if(name, starts_character), kLabelCharacters);
  };
  const char separator = node.kind == lineage::kApplicationKind ? '/' : '.';
  while (is_long() && name.contains(separator)) name.remove_prefix(name.find(separator) + 1);
  if (!is_long()) return std::string(name);
  std::size_t end = 0;
  for (std::size_t characters = 0; (characters += starts_character(name[end]) ? 1 : 0) < kLabelCharacters;) ++end;
  return std::string(name.substr(0, end)) + "…";
}

class Drawing {
 public:
  Drawing(const lineage::Graph& graph, std::span<const Box> boxes)
      : graph_(graph), boxes_(boxes), slots_(boxes.size()) {
    const Links links = links_among_boxes();
    assign_columns(links);
    for (const auto& [ends, use] : links) route(ends.first, ends.second, use);
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) {
      columns_.resize(std::max(columns_.size(), slots_[slot].column + 1));
      columns_[slots_[slot].column].push_back(slot);
    }
    arrange();
  }

  [[nodiscard]] std::string svg(std::string_view link) const {
    const int width = (static_cast<int>(columns_.size()) * (kBoxWidth + kColumnGap)) + kMargin;
    std::string text = std::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" class="lineage" role="{3}" aria-label="Lineage" width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2})",
        width, height_ + (2 * kMargin), link.empty() ? std::format("<style>{}</style>", kDrawingStyle) : "",
        link.empty() ? "img" : "group");
    for (const auto& [ends, use] : lines_) text += line(slots_[ends.first], slots_[ends.second], use);
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      const Slot& slot = slots_[index];
      if (index >= boxes_.size()) {
        text += std::format("\n<path d=\"M{} {}h{}\"/>", left_of(slot), slot.middle, kBoxWidth);
        continue;
      }
      const lineage::Node& node = graph_.nodes[boxes_[index].node];
      if (!link.empty()) {
        text += std::format(R"(<a href="{}{}"{}>)", svg_text(std::string(link)), boxes_[index].node,
                            boxes_[index].is_focus ? " aria-current=\"true\"" : "");
      }
      text += std::format(
          "\n<g class=\"{}\" transform=\"translate({} {})\"><title>{}</title><rect width=\"{}\" height=\"{}\" "
          "rx=\"5\"/>"
          "<text class=\"kind\" x=\"6\" y=\"13\">{} {}</text><text x=\"6\" y=\"28\">{}</text></g>",
          boxes_[index].tone, left_of(slot), slot.middle - (kBoxHeight / 2), svg_text(node.name), kBoxWidth, kBoxHeight,
          svg_text(node.kind),
          is_one_of(boxes_[index].tone, {"review", "refused"}) ? std::format("({})", boxes_[index].tone) : "",
          svg_text(box_label(node)));
      if (!link.empty()) text += "</a>";
    }
    return text + "\n</svg>\n";
  }

 private:
  // By user and used.
  using Links = std::map<lineage::Adjacency::Pair, lineage::Use>;
  struct Slot {
    std::size_t column = 0;
    int middle = 0;
    std::vector<std::uint32_t> neighbours;
  };

  [[nodiscard]] Links links_among_boxes() const {
    std::vector<std::uint32_t> box_of(graph_.nodes.size(), lineage::kNoNode);
    for (std::uint32_t box = 0; box < boxes_.size(); ++box) box_of[boxes_[box].node] = box;
    const auto box_for = [&](lineage::NodeId node) {
      const lineage::NodeId whole = graph_.nodes[node].whole;
      return box_of[box_of[node] == lineage::kNoNode && whole != lineage::kNoNode ? whole : node];
    };
    Links links;
    for (const lineage::Edge& edge : graph_.edges) {
      const lineage::Adjacency::Pair ends(box_for(edge.from), box_for(edge.to));
      if (ends.first == ends.second || ends.first == lineage::kNoNode || ends.second == lineage::kNoNode) continue;
      if (links.try_emplace(ends, edge.use).second || edge.use == lineage::Use::kWrites) links[ends] = edge.use;
    }
    return links;
  }

  // Tables share the first column, or chains of foreign keys would stretch the drawing.
  void assign_columns(const Links& links) {
    std::vector<lineage::Adjacency::Pair> pairs;
    for (const auto& [ends, use] : links) {
      if (use != lineage::Use::kReferences) pairs.push_back(ends);
    }
    const lineage::Adjacency needs(boxes_.size(), pairs);
    const lineage::Adjacency components = components_of(needs);
    for (std::size_t i = 0; i < components.size(); ++i) {
      std::size_t column = 0;
      for (const std::uint32_t box : components[i]) {
        for (const std::uint32_t needed : needs[box]) column = std::max(column, slots_[needed].column + 1);
      }
      for (const std::uint32_t box : components[i]) slots_[box].column = column;
    }
  }

  void route(std::uint32_t user, std::uint32_t used, lineage::Use use) {
    if (slots_[user].column < slots_[used].column) std::swap(user, used);
    std::uint32_t last = used;
    for (std::size_t column = slots_[used].column + 1; column < slots_[user].column; ++column) {
      const auto [passage, is_new] = passages_.try_emplace({used, column}, slots_.size());
      if (is_new) {
        slots_.push_back({column});
        connect(passage->second, last, lineage::Use::kUses);
      }
      last = passage->second;
    }
    connect(user, last, use);
  }

  void connect(std::uint32_t right, std::uint32_t left, lineage::Use use) {
    lines_[{right, left}] = use;
    slots_[right].neighbours.push_back(left);
    slots_[left].neighbours.push_back(right);
  }

  [[nodiscard]] int height_of(std::uint32_t slot) const { return kRowGap + (slot < boxes_.size() ? kBoxHeight : 0); }

  // Each sweep sorts a column by where its slots' neighbours are, which undoes most crossings.
  void arrange() {
    const auto total = [&](const std::vector<std::uint32_t>& column) {
      return std::ranges::fold_left(column, 0, [&](int sum, std::uint32_t slot) { return sum + height_of(slot); });
    };
    for (const auto& column : columns_) height_ = std::max(height_, total(column));
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (std::vector<std::uint32_t>& column : columns_) {
        std::ranges::stable_sort(column, {}, [&](std::uint32_t index) {
          const Slot& slot = slots_[index];
          int sum = 0;
          for (const std::uint32_t neighbour : slot.neighbours) sum += slots_[neighbour].middle;
          return slot.neighbours.empty() ? height_ : sum / static_cast<int>(slot.neighbours.size());
        });
        for (int top = kMargin + ((height_ - total(column)) / 2); const std::uint32_t slot : column) {
          slots_[slot].middle = top + (height_of(slot) / 2);
          top += height_of(slot);
        }
      }
    }
  }

  static int left_of(const Slot& slot) {
    return kColumnGap + (static_cast<int>(slot.column) * (kBoxWidth + kColumnGap));
  }

  // Within a column, a line bows out to the left.
  static std::string line(const Slot& right, const Slot& left, lineage::Use use) {
    const int start = left_of(right);
    const bool bows = right.column == left.column;
    const int bend =
        start - (bows ? std::min(kColumnGap, kMargin + (std::abs(right.middle - left.middle) / 4)) : kColumnGap / 2);
    return std::format("\n<path class=\"{}\" d=\"M{} {}C{} {} {} {} {} {}\"/>", to_string(use), start, right.middle,
                       bend, right.middle, bend, left.middle, bows ? start : start - kColumnGap, left.middle);
  }

  const lineage::Graph& graph_;
  std::span<const Box> boxes_;
  std::vector<Slot> slots_;  // the boxes', and then the passages'
  std::map<std::pair<std::uint32_t, std::size_t>, std::uint32_t> passages_;
  Links lines_;
  std::vector<std::vector<std::uint32_t>> columns_;
  int height_ = 0;
};
}  // namespace

std::string draw_graph(const lineage::Graph& graph, std::span<const Box> boxes, std::string_view link) {
  return Drawing(graph, boxes).svg(link);
}
}  // namespace landfall::report
