#include <ranges>

#include "base/quantities.h"
#include "base/strings.h"
#include "report/assessment/assessment.h"
#include "report/assessment/drawing.h"

namespace landfall::report {
namespace {
constexpr std::size_t kRowsShown = 300;
constexpr std::size_t kNamesShown = 12;

// "0.25", "3.5", "1,200"
std::string shown_amount(double value) {
  constexpr double kLarge = 100;
  return value >= kLarge ? grouped(static_cast<std::uint64_t>(std::round(value)))
                         : std::format("{:g}", std::round(value * 100) / 100);
}

class PageCells final : public Cells {
 public:
  PageCells(std::span<const std::string_view> columns, const lineage::Graph& graph)
      : column_(columns.begin()), graph_(graph) {}

  void text(std::string_view value) override { row[*column_++] = value; }
  void number(std::optional<std::uint64_t> value) override {
    if (*column_ == "line") row["place"] = to_string(Place{row["file"], value.value_or(0)});
    row[*column_++] = value ? Json(*value) : Json("");
  }
  void amount(double value) override { text(shown_amount(value)); }
  void flag(bool value) override { row[*column_++] = value; }
  void texts(std::span<const std::string> values) override { text(join(values, ", ")); }
  void object(lineage::NodeId node) override {
    text(node == lineage::kNoNode ? std::string_view() : graph_.nodes[node].name);
  }
  void objects(std::span<const lineage::NodeId> nodes) override {
    row[std::format("{}_count", *column_)] = nodes.size();
    const auto names = nodes | std::views::take(kNamesShown) |
                       std::views::transform([&](lineage::NodeId node) { return graph_.nodes[node].name; });
    text(join(names, ", ") +
         (nodes.size() > kNamesShown ? std::format(" and {} more", grouped(nodes.size() - kNamesShown)) : ""));
  }

  Json row = Json::object();

 private:
  std::span<const std::string_view>::iterator column_;
  const lineage::Graph& graph_;
};

Json shown_rows(const Listing& listing, const lineage::Graph& graph, const auto& indexes) {
  Json rows = Json::array();
  for (const std::size_t index : indexes | std::views::take(kRowsShown)) {
    PageCells cells(listing.columns, graph);
    listing.write(index, cells);
    rows.push_back(std::move(cells.row));
  }
  const std::size_t total = std::ranges::size(indexes);
  return {{"total", total},
          {"unshown", total - rows.size()},
          {"csv", std::format("{}.csv", listing.name)},
          {"items", std::move(rows)}};
}

// The nodes whose key is above 0, highest first.
std::vector<std::size_t> nodes_by(const assess::Assessment& assessment,
                                  FunctionRef<std::uint64_t(const assess::ObjectFacts&)> key) {
  std::vector<std::size_t> nodes;
  for (std::size_t node = 0; node < assessment.facts.size(); ++node) {
    if (key(assessment.facts[node]) > 0) nodes.push_back(node);
  }
  std::ranges::stable_sort(nodes, std::greater(), [&](std::size_t node) { return key(assessment.facts[node]); });
  return nodes;
}

Json inventory_by_kind(const assess::Assessment& assessment) {
  std::map<catalog::ObjectKind, std::map<std::string_view, std::size_t>> counts;
  for (const catalog::ObjectReport& object : assessment.traced.conversion.objects)
    ++counts[object.kind][object.status()];
  Json kinds = Json::array();
  for (auto& [kind, statuses] : counts) {
    kinds.push_back({{"kind", to_string(kind)},
                     {"converted", statuses["converted"]},
                     {"review", statuses["review"]},
                     {"refused", statuses["refused"]}});
  }
  return kinds;
}

void add_examples(const assess::Assessment& assessment, Json& causes) {
  for (std::size_t index = 0; index < causes.size(); ++index) {
    const assess::Cause& cause = assessment.causes[index];
    Json& examples = causes[index]["examples"] = Json::array();
    for (const lineage::NodeId node : cause.objects | std::views::take(kNamesShown)) {
      const catalog::ObjectReport& object = *assessment.report(node);
      const Diagnostic& diagnostic = *std::ranges::find(object.diagnostics, cause.spec->code,
                                                        [](const Diagnostic& each) { return each.spec->code; });
      examples.push_back(
          {{"name", object.name}, {"message", diagnostic.message}, {"place", to_string(diagnostic.place)}});
    }
    causes[index]["others"] = cause.objects.size() - examples.size();
  }
}

// The best connected objects, with the members of a package or a pipeline as one.
Json overview_of(const assess::Assessment& assessment) {
  const lineage::Graph& graph = assessment.graph();
  const auto whole_of = [&](lineage::NodeId node) {
    return graph.nodes[node].whole == lineage::kNoNode ? node : graph.nodes[node].whole;
  };
  const auto is_minor = [&](lineage::NodeId node) {
    return is_one_of(graph.nodes[node].kind, {"grant", "synonym", "sequence"});
  };
  std::vector<std::size_t> degrees(graph.nodes.size());
  for (const lineage::Edge& edge : graph.edges) {
    if (whole_of(edge.from) == whole_of(edge.to) || is_minor(edge.from) || is_minor(edge.to)) continue;
    ++degrees[whole_of(edge.from)];
    ++degrees[whole_of(edge.to)];
  }
  std::vector<Severity> worst(graph.nodes.size(), Severity::kNote);
  for (lineage::NodeId node = 0; assessment.report(node) != nullptr; ++node)
    worst[whole_of(node)] = std::max(worst[whole_of(node)], worst_severity(assessment.report(node)->diagnostics));
  std::vector<Box> boxes;
  for (lineage::NodeId node = 0; node < graph.nodes.size(); ++node) {
    if (degrees[node] > 0)
      boxes.push_back({node, worst[node] == Severity::kNote ? assessment.status(node) : to_string(worst[node])});
  }
  const std::size_t connected = boxes.size();
  std::ranges::stable_sort(boxes, std::greater(), [&](const Box& box) { return degrees[box.node]; });
  boxes.resize(std::min(connected, kMostBoxes));
  Json drawn = Json::array();
  for (const Box& box : boxes) drawn.push_back({{"node", box.node}, {"tone", box.tone}});
  return {{"svg", draw_graph(graph, boxes)},
          {"boxes", std::move(drawn)},
          {"shown", boxes.size()},
          {"unshown", connected - boxes.size()}};
}

void add_settings(const Json& values, const std::string& key, Json& rows) {
  const auto is_table = [](const Json& value) { return value.is_object(); };
  if (!values.is_object() || (key.contains('.') && std::ranges::none_of(values, is_table))) {
    rows.push_back({{"key", key}, {"value", values.is_string() ? values.get<std::string>() : values.dump()}});
    return;
  }
  for (const auto& [name, value] : values.items()) add_settings(value, key.empty() ? name : key + "." + name, rows);
}
}  // namespace

Json page_document(const assess::Assessment& assessment, std::span<const Listing> listings) {
  const lineage::Graph& graph = assessment.graph();
  Json document = {{"source", assessment.source},
                   {"time", assessment.time},
                   {"dictionary_path", assessment.dictionary},
                   {"earlier_time", assessment.earlier_time},
                   {"summary", summary_of(assessment)},
                   {"kinds", inventory_by_kind(assessment)},
                   {"overview", overview_of(assessment)},
                   {"settings", Json::array()},
                   {"packs", Json::array()}};
  for (Json& figure : document["summary"]) {
    if (figure.is_number_float()) figure = shown_amount(figure);
  }
  for (const Listing& listing : listings)
    document[std::format("{}_list", listing.name)] =
        shown_rows(listing, graph, std::views::iota(std::size_t{0}, listing.size));
  const Listing& objects = *std::ranges::find(listings, "objects", &Listing::name);
  document["tables_list"] =
      shown_rows(objects, graph, nodes_by(assessment, [](const assess::ObjectFacts& facts) {
                   return facts.table != nullptr ? facts.size.value_or(assess::TableSize()).bytes + 1 : 0;
                 }));
  document["risks_list"] = shown_rows(objects, graph, nodes_by(assessment, [&](const assess::ObjectFacts& facts) {
                                        return facts.risk >= assessment.packs.risk.medium ? facts.risk : 0;
                                      }));
  add_examples(assessment, document["causes_list"]["items"]);
  add_settings(Json::parse(assessment.packs.json), "", document["settings"]);
  for (const auto& [name, version, file] : assessment.packs.applied)
    document["packs"].push_back(std::format("{} {} ({})", name, version, file.empty() ? "built in" : file));
  return document;
}
}  // namespace landfall::report
