// Rows as the binary log has them. Only keys are decoded; other values are measured, to get past them.
#pragma once
#include <optional>

#include "catalog/estate.h"
#include "rows/batch.h"
#include "sources/live/wire_reader.h"

namespace landfall::mysql {
struct LoggedColumn {
  std::uint8_t type = 0;
  std::uint16_t detail = 0;  // the type's one or two bytes in the table map, the first one low
};

// A number of one to nine bytes.
std::uint64_t read_packed(live::WireReader& reader);
// From the part of a table map that follows the names. Nothing if a type is not known.
std::optional<std::vector<LoggedColumn>> read_logged_columns(live::WireReader& reader);

struct LoggedCell {
  bool is_present = false;  // an image may leave columns out
  bool is_null = false;
  std::string_view bytes;  // with no length before them

  bool operator==(const LoggedCell&) const = default;
};

// `present` has a bit for each column that the image holds.
void read_image(live::WireReader& reader, std::span<const LoggedColumn> columns, std::string_view present,
                std::vector<LoggedCell>& cells);

// As reading the column gives it; it may borrow from the bytes or the batch. Nothing if that cannot be told for sure.
std::optional<rows::Value> decode_key_part(std::string_view bytes, LoggedColumn logged, const catalog::Type& type,
                                           std::string_view character_set, rows::Batch& batch);
}  // namespace landfall::mysql
