#include "sources/postgres/log/decoder.h"

#include "postgres/copy_format.h"

namespace landfall::postgres_source {
void KeyDecoder::describe(live::WireReader& reader) {
  std::vector<Column>& columns = relations_[reader.big_endian(4)];
  columns.clear();
  reader.word();
  reader.word();
  reader.letter();
  for (std::uint64_t count = reader.big_endian(2); count > 0; --count) {
    const bool is_identity = (reader.letter() & 1) != 0;
    columns.push_back({std::string(reader.word()), is_identity});
    reader.bytes(8);  // its type
  }
}

Result<> KeyDecoder::decode_row(char kind, live::WireReader& reader, const Watches& watches, rows::ChangeSink& sink) {
  const Oid relation = reader.big_endian(4);
  const auto found = watches.find(relation);
  if (found == watches.end()) return {};
  const Watch& watch = found->second;
  if (!first_commit_) first_commit_ = commit_time_;

  const std::vector<Column>& columns = relations_[relation];
  positions_.clear();
  for (const std::string& name : watch.key) {
    const auto column = std::ranges::find(columns, name, &Column::name);
    if (column != columns.end() && (column->is_identity || kind == 'I')) positions_.push_back(column - columns.begin());
  }
  if (watch.key.empty() || positions_.size() != watch.key.size()) {
    sink.add_whole(watch.table, false);
    return {};
  }
  // The old row, if its key has changed or is out of line, and then the new one, in which such a key is left out.
  key_.assign(positions_.size(), {});
  while (!reader.at_end()) {
    reader.letter();
    for (std::uint64_t column = 0, count = reader.big_endian(2); column < count; ++column) {
      if (reader.letter() != 't') continue;
      const std::string_view text = reader.bytes(reader.big_endian(4));
      const auto part = std::ranges::find(positions_, column);
      if (part != positions_.end()) key_[part - positions_.begin()] = rows::Value::text(text);
    }
    if (std::ranges::any_of(key_, &rows::Value::is_null)) {
      sink.add_whole(watch.table, false);
    } else {
      LF_TRY(sink.add(watch.table, key_, false));
    }
  }
  return {};
}

Result<> KeyDecoder::decode(std::string_view message, const Watches& watches, rows::ChangeSink& sink) {
  live::WireReader reader(message);
  const char kind = reader.letter();
  if (kind == 'B') {
    reader.bytes(8);
    commit_time_ =
        static_cast<std::int64_t>(reader.big_endian(8)) / postgres::kMicrosPerSecond + postgres::kEpochSeconds;
  } else if (kind == 'R') {
    describe(reader);
  } else if (kind == 'I' || kind == 'U' || kind == 'D') {
    LF_TRY(decode_row(kind, reader, watches, sink));
  } else if (kind == 'T') {
    reader.bytes(5);  // how many tables, and the statement's options
    while (!reader.at_end()) {
      const auto found = watches.find(reader.big_endian(4));
      if (found != watches.end()) sink.add_whole(found->second.table, false);
    }
  }
  if (!reader.is_overrun()) return {};
  return fail(Failure::kFailed, "the source's log has a message of kind \"{}\" that is cut short", kind);
}
}  // namespace landfall::postgres_source
