#include "sources/postgres/column_types.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace landfall::postgres_source {
namespace {
using catalog::Storage;
using catalog::TypeKind;

struct DecodedType {
  std::string_view sender;  // which also stands for the types of extensions that are text underneath
  TypeKind kind;
  Storage storage;
};

// An interval is not here: one day and 24 hours would become the same value.
constexpr auto kDecodedTypes = std::to_array<DecodedType>({
    {"int2send", TypeKind::kDecimal, Storage::kInt16},
    {"int4send", TypeKind::kDecimal, Storage::kInt32},
    {"int8send", TypeKind::kDecimal, Storage::kInt64},
    {"numeric_send", TypeKind::kDecimal, Storage::kDecimal},
    {"float4send", TypeKind::kFloat32, Storage::kFloat32},
    {"float8send", TypeKind::kFloat64, Storage::kFloat64},
    {"boolsend", TypeKind::kBoolean, Storage::kBoolean},
    {"textsend", TypeKind::kText, Storage::kText},
    {"varcharsend", TypeKind::kText, Storage::kText},
    {"bpcharsend", TypeKind::kText, Storage::kText},
    {"enum_send", TypeKind::kText, Storage::kText},
    {"byteasend", TypeKind::kLargeBinary, Storage::kBinary},
    {"uuid_send", TypeKind::kUuid, Storage::kUuid},
    {"date_send", TypeKind::kDate, Storage::kDate},
    {"time_send", TypeKind::kTime, Storage::kTime},
    {"timestamp_send", TypeKind::kTimestamp, Storage::kTimestamp},
    {"timestamptz_send", TypeKind::kInstant, Storage::kInstant},
    {"json_send", TypeKind::kJson, Storage::kJson},
    {"xml_send", TypeKind::kXml, Storage::kXml},
});
}  // namespace

Result<ColumnTypes> ColumnTypes::read(postgres::Connection& db) {
  const postgres::Rows rows = LF_TRY(db.query(query_named("types")));
  ColumnTypes types;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    types.entries_[rows.integer(row, 0)] = {rows.text(row, 1).front(), static_cast<int>(rows.integer(row, 2)),
                                            std::string(rows.text(row, 3)), numbers_in(rows.text(row, 4))};
  }
  return types;
}

std::optional<std::string> ColumnTypes::nesting_of(Oid type) const {
  const Entry& entry = entries_.at(type);
  // A regclass and its like are sent as numbers of this database, and the binary form of xml rewrites its declaration.
  if (entry.sender.empty() || entry.sender.starts_with("reg") || entry.sender == "xml_send") return std::nullopt;
  if (entry.kind == 'b' || entry.kind == 'e') return ".";
  std::string inner;
  for (const Oid part : entry.parts) {
    const std::optional<std::string> nesting = nesting_of(part);
    if (!nesting) return std::nullopt;
    inner += *nesting;
  }
  switch (entry.kind) {
    case 'd': return inner;
    case 'a': return "[" + inner;
    case 'c': return "(" + inner + ")";
    default: return inner == "." ? std::optional(inner) : std::nullopt;
  }
}

std::pair<Oid, int> ColumnTypes::base_of(Oid type, int modifier) const {
  for (; entries_.at(type).kind == 'd'; type = entries_.at(type).parts.at(0)) {
    if (modifier < 0) modifier = entries_.at(type).modifier;
  }
  return {type, modifier};
}

ColumnType ColumnTypes::describe(Oid type, int modifier, const std::string& declared) const {
  std::tie(type, modifier) = base_of(type, modifier);
  ColumnType column{.type = {.declared = declared},
                    .choice = {.sql = declared, .storage = Storage::kVerbatim, .reason = "the same type"}};
  const auto* decoded = std::ranges::find(kDecodedTypes, entries_.at(type).sender, &DecodedType::sender);
  // A numeric without a scale remembers how many zeros each value ends in.
  if (decoded != kDecodedTypes.end() && (decoded->storage != Storage::kDecimal || modifier >= 0)) {
    column.type.kind = decoded->kind;
    column.choice.storage = decoded->storage;
    return column;
  }
  const std::optional<std::string> nesting = nesting_of(type);
  column.can_move = nesting.has_value();
  if (nesting && nesting != ".") column.choice.nesting = *nesting;
  return column;
}

ColumnType ColumnTypes::describe_portably(Oid type, int modifier, const std::string& declared) const {
  std::tie(type, modifier) = base_of(type, modifier);
  ColumnType column = describe(type, modifier, declared);
  Storage& storage = column.choice.storage;
  if (entries_.at(type).sender == "numeric_send") {
    column.type.kind = TypeKind::kDecimal;
    storage = Storage::kDecimal;
    if (modifier < 0) return column;
    // After a length word: the precision in the upper half, and the scale in eleven bits with a sign.
    column.type.precision = (modifier - 4) >> 16;
    column.type.scale = (((modifier - 4) & 0x7FF) ^ 0x400) - 0x400;
  } else if (storage <= Storage::kInt64) {
    column.type.integer_bits = 16 << std::to_underlying(storage);
  } else if (storage == Storage::kVerbatim) {
    column.type.kind = TypeKind::kLargeText;
    column.choice = {.sql = declared, .storage = Storage::kOther};
    column.can_move = true;
  }
  return column;
}
}  // namespace landfall::postgres_source
