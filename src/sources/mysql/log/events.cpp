#include "sources/mysql/log/events.h"

#include <ranges>

#include "base/strings.h"

namespace landfall::mysql {
namespace {
enum EventType : std::uint8_t {
  kQuery = 2,
  kLoadQuery = 18,
  kTableMap = 19,
  kWriteRowsV1 = 23,  // each of these four is followed by the events for updates and for deletions
  kWriteRowsV2 = 30,
  kCompressedWriteRowsV1 = 166,
  kCompressedWriteRowsV2 = 169,
  kIncident = 26,
  kPartialUpdate = 39,
  kCompressedTransaction = 40,
  kCompressedQuery = 165,
};

// In upper case. Empty if a comment that the server runs comes first.
std::string take_word(std::string_view& text) {
  for (text = trim(text); text.starts_with("/*") && !text.starts_with("/*!") && !text.starts_with("/*M!");
       text = trim(text))
    text.remove_prefix(std::min(text.find("*/"), text.size() - 2) + 2);
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_ascii_word));
  text.remove_prefix(word.size());
  return to_upper(word);
}

// A name of other characters may be spelt in more ways than one.
bool mentions(std::string_view lower_text, const std::string& name) {
  if (!std::ranges::all_of(name, is_ascii_word)) return true;
  const std::string word = to_lower(name);
  for (std::size_t at = lower_text.find(word); at != std::string_view::npos; at = lower_text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_ascii_word(lower_text[at - 1])) &&
        (end == lower_text.size() || !is_ascii_word(lower_text[end])))
      return true;
  }
  return false;
}
}  // namespace

EventReader::EventReader(const Dictionary& dictionary, std::span<const rows::WatchedTable> tables,
                         rows::ChangeSink& sink, rows::Stretch& stretch)
    : sink_(sink), stretch_(stretch) {
  using catalog::ReferentialAction;
  for (std::size_t i = 0; i < tables.size(); ++i) watches_[tables[i].name] = {.index = i, .key = tables[i].key};
  for (const auto& [table, facts] : std::views::zip(dictionary.estate.tables, dictionary.tables)) {
    databases_.insert(table.name.owner);
    if (!watches_.contains(table.name)) continue;
    watches_.at(table.name).table = &table;
    watches_.at(table.name).facts = &facts;
  }
  std::erase_if(watches_, [](const auto& entry) { return entry.second.table == nullptr; });
  for (const Watch& child : std::views::values(watches_)) {
    for (const catalog::Constraint& key : child.table->constraints | std::views::filter(rows::cascades)) {
      if (!watches_.contains(key.parent)) {
        exposed_.push_back(child.index);
        continue;
      }
      Watch& parent = watches_.at(key.parent);
      parent.cascades_deletes = parent.cascades_deletes || key.on_delete > ReferentialAction::kRestrict;
      for (std::size_t i = 0; i < parent.table->columns.size() && key.on_update > ReferentialAction::kRestrict; ++i) {
        if (std::ranges::contains(key.parent_columns, parent.table->columns[i].name))
          parent.cascading_columns.push_back(i);
      }
    }
  }
}

Result<> EventReader::read(const Event& event) {
  for (const EventType first : {kWriteRowsV1, kWriteRowsV2, kCompressedWriteRowsV1, kCompressedWriteRowsV2}) {
    if (event.type >= first && event.type < first + 3)
      return read_rows(event, static_cast<Change>(event.type - first), first == kWriteRowsV2, first <= kWriteRowsV2);
  }
  switch (event.type) {
    case kTableMap: map_table(live::WireReader(event.body)); break;
    case kQuery: read_statement(live::WireReader(event.body)); break;
    case kPartialUpdate: return read_rows(event, Change::kUpdate, true, false);
    case kIncident: stretch_.gap = "the binary log says that it has lost events"; break;
    case kLoadQuery:
    case kCompressedQuery:
    case kCompressedTransaction: suspect_everything(); break;
    default: break;
  }
  return {};
}

void EventReader::suspect_everything() {
  stretch_.has_definitions = true;
  for (const Watch& watch : std::views::values(watches_)) sink_.add_whole(watch.index, false);
}

void EventReader::map_table(live::WireReader reader) {
  Mapping& mapping = mappings_[reader.little_endian(6)] = {};
  reader.bytes(3);  // flags, and the length of the first name
  catalog::Name name{std::string(reader.word())};
  reader.bytes(1);
  name.name = reader.word();
  if (!watches_.contains(name)) return;
  mapping = {&watches_.at(name), read_logged_columns(reader)};
  // Columns that the server keeps for itself come last.
  if (mapping.columns && mapping.columns->size() < mapping.watch->table->columns.size()) mapping.columns.reset();
}

Result<> EventReader::read_rows(const Event& event, Change change, bool has_extra_data, bool is_readable) {
  live::WireReader reader(event.body);
  const auto found = mappings_.find(reader.little_endian(6));
  if (found == mappings_.end()) {
    suspect_everything();
    return {};
  }
  const auto& [watch, columns] = found->second;
  if (watch == nullptr) {
    for (const std::size_t table : change == Change::kInsert ? std::span<std::size_t>() : exposed_)
      sink_.add_whole(table, true);
    return {};
  }
  if (!stretch_.first_commit) stretch_.first_commit = event.time;
  reader.bytes(2);
  if (has_extra_data) reader.bytes(reader.little_endian(2) - 2);
  if (!is_readable || !columns || watch->key.empty() || !LF_TRY(add_rows(reader, *watch, *columns, change)))
    sink_.add_whole(watch->index, change != Change::kInsert);
  return {};
}

// These two return whether they could read all.
Result<bool> EventReader::add_rows(live::WireReader& reader, const Watch& watch, std::span<const LoggedColumn> columns,
                                   Change change) {
  if (read_packed(reader) != columns.size()) return false;
  const std::string_view present = reader.bytes((columns.size() + 7) / 8);
  const std::string_view present_after = change == Change::kUpdate ? reader.bytes(present.size()) : "";
  while (!reader.at_end()) {
    read_image(reader, columns, present, before_);
    bool may_cascade = change == Change::kDelete && watch.cascades_deletes;
    bool has_new_key = false;
    if (change == Change::kUpdate) {
      read_image(reader, columns, present_after, after_);
      for (std::size_t i = 0; i < after_.size(); ++i) {
        if (!after_[i].is_present) after_[i] = before_[i];
      }
      const auto is_changed = [&](std::size_t column) { return after_[column] != before_[column]; };
      may_cascade = std::ranges::any_of(watch.cascading_columns, is_changed);
      has_new_key = std::ranges::any_of(watch.key, is_changed);
    }
    if (reader.is_overrun() || !LF_TRY(add_key(watch, columns, before_, may_cascade))) return false;
    if (has_new_key && !LF_TRY(add_key(watch, columns, after_, false))) return false;
  }
  return !reader.is_overrun();
}

Result<bool> EventReader::add_key(const Watch& watch, std::span<const LoggedColumn> columns,
                                  std::span<const LoggedCell> cells, bool may_cascade) {
  key_.clear();
  storage_.clear();
  for (const std::size_t column : watch.key) {
    if (!cells[column].is_present || cells[column].is_null) return false;
    const std::optional<rows::Value> part =
        decode_key_part(cells[column].bytes, columns[column], watch.table->columns[column].type,
                        watch.facts->fetches[column].character_set, storage_);
    if (!part) return false;
    key_.push_back(*part);
  }
  LF_TRY(sink_.add(watch.index, key_, may_cascade));
  return true;
}

void EventReader::read_statement(live::WireReader reader) {
  reader.bytes(8);  // the thread, and the time that it took
  const std::uint64_t database_size = reader.little_endian(1);
  reader.bytes(2);
  reader.bytes(reader.little_endian(2));  // the session's settings
  const std::string database(reader.bytes(database_size));
  reader.bytes(1);
  std::string_view rest = reader.rest();
  const std::string verb = take_word(rest);
  if (is_one_of(verb, {"BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "FLUSH", "ANALYZE", "OPTIMIZE", "GRANT",
                       "REVOKE"}))
    return;
  const std::string object = take_word(rest);
  if ((verb == "XA" && object != "COMMIT") || (verb == "SET" && is_one_of(object, {"PASSWORD", "DEFAULT"}))) return;
  // A statement that is logged as such may write anywhere, through triggers. The rows of a prepared transaction may
  // lie any way back.
  if (!is_one_of(verb, {"CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "REPAIR"})) return suspect_everything();

  const std::string text = to_lower(reader.rest());
  if (!databases_.contains(database) &&
      std::ranges::none_of(databases_, [&](const auto& name) { return mentions(text, name); }))
    return;
  stretch_.has_definitions = true;
  for (const auto& [name, watch] : watches_) {
    if (mentions(text, name.name) || is_one_of(object, {"DATABASE", "SCHEMA"})) sink_.add_whole(watch.index, false);
  }
}
}  // namespace landfall::mysql
