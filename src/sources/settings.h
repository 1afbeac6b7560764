#pragma once
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "catalog/estate.h"

namespace landfall::sources {
// What a user may declare about a source. Messages name each setting as it is named here.
// An empty setting is worked out from the source where that has one answer, and is an error where it has several.
struct SourceSettings {
  std::string encoding;                        // of files with no byte-order mark, as iconv names it; empty: UTF-8
  std::string delimiter;                       // one character, or "tab"
  std::string decimal_mark;                    // "." or ","
  std::string date_format;                     // an Oracle mask, such as "DD-MON-RR"
  std::string timestamp_format;                // empty: `date_format` is tried too
  std::string timestamp_tz_format;             // likewise
  std::string time_zone;                       // of zoned values written with no zone: "+05:30" or "Europe/Paris"
  std::string owner;                           // of objects that name none
  std::map<std::string, std::string> defines;  // SQL*Plus substitution variables
  // "char" takes every text length in characters, as a database with a single-byte character set in effect did.
  // "byte" takes them as declared. Empty: "char" if `encoding` is not a Unicode one.
  std::string length_semantics;
  bool lobs_are_whole = false;  // although the longest in a column has just the 80 characters at which SQL*Plus cuts
  std::vector<std::string> empty_tables;  // "TABLE" or "OWNER.TABLE": may come with no rows; "*" is any table
  std::vector<std::string> excluded;      // folders inside an export whose scripts are not its own, such as overrides

  // For live databases.
  std::string source_password;       // a reference: "env:NAME", "file:PATH" or "command:SHELL COMMAND"
  std::vector<std::string> schemas;  // the owners to move; empty: the adapter's default
  // Whether a table is to be moved; null: all are. One that is not needs no privilege and takes no lock.
  std::function<bool(const catalog::Name&)> takes_table;
  std::string snapshot;  // a `Source::snapshot` to join; if it is gone, a new one is taken
  int connections = 1;   // how many threads will read at once
  // A date that no calendar has, such as 0000-00-00, is handed on as text instead of failing the read.
  bool pass_bad_dates = false;
  // The target is of another engine, so no value is handed on in this one's own binary form.
  bool portable_values = false;
};
}  // namespace landfall::sources
