#include "operations/console/source_excerpts.h"

namespace landfall::operations {
namespace {
using catalog::ObjectKind;

bool is_routine_kind(ObjectKind kind) { return kind == ObjectKind::kFunction || kind == ObjectKind::kProcedure; }
bool may_hold_secrets(ObjectKind kind) { return kind == ObjectKind::kStatement || kind == ObjectKind::kOther; }
}  // namespace

SourceExcerpts::SourceExcerpts(const catalog::Estate& estate, const catalog::Conversion& conversion) {
  const auto add_each = [&](const auto& objects) {
    for (const auto& object : objects) add(object.origin);
  };
  add_each(estate.tables);
  for (const catalog::Table& table : estate.tables) {
    add_each(table.constraints);
    add_each(table.indexes);
  }
  add_each(estate.sequences);
  add_each(estate.synonyms);
  add_each(estate.grants);
  for (const catalog::StoredObject& object : estate.stored) {
    if (!may_hold_secrets(object.kind)) add(object.origin, !is_routine_kind(object.kind));
    add_each(object.indexes);
  }
  for (const catalog::ObjectReport& object : conversion.objects) {
    if (is_routine_kind(object.kind)) members_.emplace(object.place.file, object.place.line);
  }
}

void SourceExcerpts::add(const catalog::Origin& origin, bool has_members) {
  const auto& [text, place] = origin.code;
  if (text.empty() || place.file.empty()) return;
  Statement statement{&origin.code, {0}, has_members};
  for (std::size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1))
    statement.line_starts.push_back(end + 1);
  statements_.try_emplace({Line(place.file, place.line), place.column}, std::move(statement));
}

SourceExcerpts::Excerpt SourceExcerpts::of(const catalog::ObjectReport& object) const {
  const Line start(object.place.file, object.place.line);
  const auto after = statements_.upper_bound({start, object.place.column});
  if (may_hold_secrets(object.kind) || after == statements_.begin()) return {};
  const auto& [code, line_starts, has_members] = std::prev(after)->second;
  if (code->place.file != start.first || start.second - code->place.line >= line_starts.size()) return {};
  const std::string_view text = code->text;
  if (!has_members || !is_routine_kind(object.kind)) return {text, code->place.line};

  const auto offset_of = [&](std::uint64_t line) {
    return line - code->place.line < line_starts.size() ? line_starts[line - code->place.line] : text.size();
  };
  const auto next = members_.upper_bound(start);
  const std::size_t end = next != members_.end() && next->first == start.first ? offset_of(next->second) : text.size();
  return {text.substr(0, end).substr(offset_of(start.second)), start.second};
}
}  // namespace landfall::operations
