// Findings about an estate that is converted for BigQuery.
#pragma once
#include "base/diagnostic.h"

namespace landfall::googlesql {
inline constexpr DiagnosticSpec kStoredCode{
    "LF8501", Severity::kRefused, "stored code is not converted for BigQuery",
    "BigQuery has no triggers, packages or cursors, and its scripts do not work row by row. Nothing is installed in "
    "its "
    "place.",
    "Move the logic into the pipelines or applications that write to BigQuery."};
inline constexpr DiagnosticSpec kNoSuchObject{"LF8502", Severity::kRefused, "BigQuery has no {}", "",
                                              "Do without it, or make up for it where the data is written."};
inline constexpr DiagnosticSpec kGrantIsIam{"LF8503", Severity::kRefused, "grants are not carried over",
                                            "BigQuery gives access to IAM principals, which the source does not name.",
                                            "Grant a role on the dataset or the table."};
inline constexpr DiagnosticSpec kForeignView{"LF8504", Severity::kRefused, "only Oracle's views are converted", "",
                                             "Write it in GoogleSQL, and create it after cutover."};
inline constexpr DiagnosticSpec kNoColumnType{"LF8505", Severity::kRefused,
                                              "column {} is {}, which BigQuery does not have", "",
                                              "Change the column's type at the source, or leave the table out."};
inline constexpr DiagnosticSpec kColumnCount{"LF8506", Severity::kRefused,
                                             "it has {} stored columns, and BigQuery takes from 1 to 10,000", "", ""};
inline constexpr DiagnosticSpec kComputedColumn{"LF8507", Severity::kReview, "column {} is computed, and is left out",
                                                "The source hands out no values for it.", "Compute it in a view."};
inline constexpr DiagnosticSpec kLostPart{"LF8508", Severity::kReview, "column {} loses its {}",
                                          "The column's values are moved.",
                                          "Have whatever writes to the table supply the value."};
inline constexpr DiagnosticSpec kChecksAreLost{"LF8509", Severity::kReview, "BigQuery has no checks, so it loses {}",
                                               "",
                                               "Check new rows before they are written, or with ASSERT afterwards."};
inline constexpr DiagnosticSpec kKeysNotEnforced{
    "LF8510", Severity::kNote, "its keys are not enforced",
    "Verification checks the migrated rows. BigQuery trusts a declared key when it plans a query, so later rows that "
    "break one can give wrong results.",
    ""};
inline constexpr DiagnosticSpec kKeyNotDeclared{"LF8511", Severity::kNote, "key {} is not declared: {}", "", ""};
inline constexpr DiagnosticSpec kRenamed{"LF8512", Severity::kNote, "{} is named {} on the target",
                                         "Its own name is taken or not allowed there.", ""};
inline constexpr DiagnosticSpec kTemporaryTable{"LF8513", Severity::kReview, "a temporary table is not created",
                                                "In BigQuery each session makes its own.",
                                                "Use CREATE TEMP TABLE in the scripts that need it."};
inline constexpr DiagnosticSpec kOffsetIsLost{"LF8514", Severity::kReview,
                                              "column {} keeps its instants, but not their offsets", "",
                                              "If the offsets matter, add a column for them at the source."};
inline constexpr DiagnosticSpec kTextComparesExactly{
    "LF8515", Severity::kReview,
    "the source compares the text of {} without regard to case, accents or trailing blanks",
    "BigQuery tells such values apart.", "Use LOWER or COLLATE in the queries that rely on it."};
inline constexpr DiagnosticSpec kCommentIsCut{"LF8516", Severity::kNote, "the comment on {} is cut to {} bytes", "",
                                              ""};
inline constexpr DiagnosticSpec kQueryNotRun{"LF8517", Severity::kReview,
                                             "the table is created without its query's rows", "",
                                             "Use `landfall migrate` to move rows."};

inline constexpr DiagnosticSpec kNoGoogleForm{"LF8520", Severity::kRefused, "cannot write {} in GoogleSQL",
                                              "It has no form that is known to mean the same there.",
                                              "Write the view in GoogleSQL, and create it after cutover."};
inline constexpr DiagnosticSpec kReadsRefused{"LF8521", Severity::kRefused, "it reads {}, which is not created", "",
                                              ""};
inline constexpr DiagnosticSpec kNotMaterialized{
    "LF8522", Severity::kReview, "it becomes a plain view", "It is always current, and each query of it is billed.",
    "Make it a materialized view or a scheduled query if it is read often."};
inline constexpr DiagnosticSpec kClockIsUtc{"LF8523", Severity::kReview, "{} becomes the time in UTC",
                                            "BigQuery has no server or session time zone.",
                                            "Give CURRENT_DATETIME the source's zone, if that is another."};
inline constexpr DiagnosticSpec kFixedPlaces{"LF8524", Severity::kNote, "the result is rounded to 38 decimal places",
                                             "Oracle keeps about 38 significant digits, wherever the point is.", ""};
inline constexpr DiagnosticSpec kShownPlaces{
    "LF8525", Severity::kReview, "the text of this number may differ in its last digits",
    "BigQuery keeps 38 decimal places, and Oracle about 38 significant digits.", "Round the number first."};
inline constexpr DiagnosticSpec kFloatsDiffer{
    "LF8526", Severity::kReview, "binary floats do not behave alike",
    "BigQuery computes in 64 bits, fails on a division by zero, and finds NaN equal to nothing and sorts it first.",
    "Check whether the column holds NaN or needs 32-bit results."};
inline constexpr DiagnosticSpec kRecursionIsLimited{"LF8527", Severity::kNote,
                                                    "a hierarchy of more than 500 levels fails the query", "", ""};
inline constexpr DiagnosticSpec kOrderIsLost{"LF8528", Severity::kReview, "readers of the view do not get this order",
                                             "BigQuery keeps only the order of the outermost query.",
                                             "Add ORDER BY to the queries that rely on it."};
}  // namespace landfall::googlesql
