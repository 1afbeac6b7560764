// What a column's type is, and how its values are fetched and read.
#pragma once
#include "catalog/estate.h"
#include "rows/batch.h"

namespace landfall::mysql {
// As information_schema.COLUMNS has it.
struct DeclaredType {
  std::string name;      // DATA_TYPE
  std::string spelling;  // COLUMN_TYPE
  std::optional<int> length;
  std::optional<int> precision;
  std::optional<int> scale;  // also of seconds
  std::string character_set;
  std::string collation;
};

// How a value is written in a result.
enum class Wire : std::uint8_t {
  kNumber,
  kFloat32,
  kFloat64,
  kTruth,
  kText,
  kBytes,
  kMoment,
  kInstant,
  kDuration,
  kUuid
};

struct Fetch {
  Wire wire = Wire::kText;
  std::string expression;
  // If not empty, an expression that is 1 unless the server has put a ? for a character that has no Unicode form.
  std::string intact;
  bool can_bound_ranges = false;  // a value, written back as a literal, compares as the index orders it
  std::string character_set;
};

struct ColumnPlan {
  catalog::Type type;
  Fetch fetch;
};
ColumnPlan plan_column(std::string_view name, const DeclaredType& declared);

// Why a value cannot be read; null if it was.
using Complaint = const char*;
inline constexpr Complaint kNoSuchDate = "there is no such date";
// `value` borrows from `batch`.
Complaint read_value(std::string_view text, Wire wire, rows::Batch& batch, rows::Value& value);

// A fetched value of a column that can bound ranges.
std::string as_literal(Wire wire, const std::string& value);
}  // namespace landfall::mysql
