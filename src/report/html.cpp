// Templates see the document with three conveniences: numbers are written for people, null is false, and each member
// `x` has a companion `has_x` that is false when `x` is zero or empty.
#include "report/html.h"

#include <algorithm>
#include <cassert>
#include <kainjow/mustache.hpp>
#include <ranges>

#include "base/quantities.h"
#include "base/strings.h"

namespace landfall {
std::span<const EmbeddedFile> report_templates();
}

namespace landfall::report {
namespace {
using kainjow::mustache::data;

using Words = std::unordered_set<std::string_view>;

bool has_content(const Json& value) {
  if (value.is_string()) return !value.get_ref<const std::string&>().empty();
  return value.is_number() ? value != 0 : !value.empty();
}

data to_view(const Json& value, std::string_view name, const Words& used) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) {
    if (name.ends_with("seconds")) return time_span(value.get<double>());
    return name.ends_with("bytes") ? byte_size(value.get<double>()) : grouped(value.get<std::uint64_t>());
  }
  if (!value.is_structured()) return value == true;
  if (value.is_array()) {
    data list(kainjow::mustache::list(value.size(), data(false)));
    // The library's own ways to fill a list copy every item, whole, each time the list grows.
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
    auto& items = const_cast<kainjow::mustache::list&>(list.list_value());
    std::ranges::transform(value, items.begin(), [&](const Json& item) { return to_view(item, name, used); });
    return list;
  }
  data view;
  for (const auto& [key, member] : value.items()) {
    if (used.contains(key)) view[key] = to_view(member, key, used);
    if (const std::string companion = "has_" + key; used.contains(companion))
      view[companion] = data(has_content(member));
  }
  return view;
}
}  // namespace

Templates::Templates(std::span<const EmbeddedFile> others) : files_(std::from_range, report_templates()) {
  files_.append_range(others);
  for (const EmbeddedFile& file : files_) {
    for (const auto word :
         file.content | std::views::chunk_by([](char a, char b) { return is_ascii_word(a) && is_ascii_word(b); }))
      words_.emplace(word);
  }
}

std::string Templates::render(const Json& document, std::string_view name) const {
  data view = to_view(document, "", words_);
  for (const EmbeddedFile& file : files_) {
    view[std::string(file.path.substr(0, file.path.find('.')))] =
        data(kainjow::mustache::partial([&file] { return std::string(file.content); }));
  }
  kainjow::mustache::mustache page("{{> " + std::string(name) + "}}");
  std::string html = page.render(view);
  assert(page.is_valid());
  return html;
}

std::string render_html(const Json& document, std::string_view name) {
  static const Templates kOwn;
  return kOwn.render(document, name);
}
}  // namespace landfall::report
