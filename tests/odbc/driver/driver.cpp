// An ODBC driver for the stand-in, with the limits of Oracle's and Microsoft's: no 64-bit binds; no LONG in an array;
// SQLGetData only for one row, after the bound columns and in rising order; and narrow text that loses what is not
// ASCII, unless NLS_LANG tells Oracle's to use UTF-8. It refuses to commit, or to work with autocommit on.
#include <sql.h>
#include <sqlext.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "odbc/stand_in/session.h"

namespace {
using stand_in::Fault;

struct Diagnosed {
  std::optional<Fault> fault;
};

struct Link : Diagnosed {
  std::unique_ptr<stand_in::Session> session;
  bool commits_itself = true;
  bool speaks_utf8 = false;
};

struct Buffer {
  SQLSMALLINT type = 0;
  char* data = nullptr;
  SQLLEN size = 0;
  SQLLEN* lengths = nullptr;
};

struct Statement : Diagnosed {
  Link* link = nullptr;
  stand_in::Arguments parameters;
  stand_in::Answer answer;
  std::map<std::size_t, Buffer> bound;
  std::size_t array_size = 1;
  SQLULEN* fetched = nullptr;
  SQLUSMALLINT* statuses = nullptr;
  std::size_t next_row = 0;
  std::size_t streamed_column = 0;
  std::optional<std::string> unsent;  // of that column; nothing once it is all sent
};

template <class Object, class Work>
SQLRETURN on(SQLHANDLE handle, const Work& work) {
  auto& object = *static_cast<Object*>(static_cast<Diagnosed*>(handle));
  object.fault.reset();
  try {
    return work(object);
  } catch (const Fault& fault) {
    object.fault = fault;
    return SQL_ERROR;
  }
}

std::string text_at(const SQLWCHAR* text, SQLINTEGER size) {
  const auto* units = reinterpret_cast<const char16_t*>(text);
  return stand_in::narrowed(size == SQL_NTS ? std::u16string_view(units) : std::u16string_view(units, size));
}

std::map<std::string, std::string> attributes_in(std::string_view text) {
  std::map<std::string, std::string> attributes;
  while (text.contains('=')) {
    std::string& value = attributes[std::string(text.substr(0, text.find('=')))];
    text.remove_prefix(text.find('=') + 1);
    const bool is_braced = text.starts_with('{');
    std::size_t at = is_braced ? 1 : 0;
    for (; at < text.size() && (text[at] != (is_braced ? '}' : ';') || (is_braced && text.substr(at, 2) == "}}"));
         ++at) {
      value += text[at];
      if (is_braced && text[at] == '}') ++at;
    }
    text.remove_prefix(std::min(at + (is_braced ? 2 : 1), text.size()));
  }
  return attributes;
}

void check_type(SQLSMALLINT type) {
  if (!std::ranges::contains(std::array{SQL_C_CHAR, SQL_C_WCHAR, SQL_C_BINARY, SQL_C_FLOAT, SQL_C_DOUBLE}, type))
    throw Fault{"HY004", 0, "invalid SQL data type " + std::to_string(type)};
}

template <class Plain>
std::string bytes_of(const Plain* data, std::size_t count) {
  return {reinterpret_cast<const char*>(data), count * sizeof(Plain)};
}

std::string encoded(const stand_in::Value& value, SQLSMALLINT type, const Link& link) {
  std::string text = text_of(value);
  if (type == SQL_C_WCHAR) {
    const std::u16string units = stand_in::widened(text);
    return bytes_of(units.data(), units.size());
  }
  if (type == SQL_C_CHAR && !link.speaks_utf8)
    std::ranges::replace_if(text, [](char c) { return (c & 0x80) != 0; }, '?');
  if (type != SQL_C_FLOAT && type != SQL_C_DOUBLE) return text;
  const double number = std::strtod(text.c_str(), nullptr);
  const auto single = static_cast<float>(number);
  return type == SQL_C_FLOAT ? bytes_of(&single, 1) : bytes_of(&number, 1);
}

// Returns how many bytes fit. With `keeps_pairs` it stops short sooner than split a surrogate pair.
std::size_t put(std::string_view bytes, const Buffer& buffer, char* into, bool keeps_pairs) {
  const std::size_t unit = buffer.type == SQL_C_WCHAR ? 2 : (buffer.type == SQL_C_CHAR ? 1 : 0);
  std::size_t size = std::min(bytes.size(), buffer.size - unit);
  if (keeps_pairs && unit == 2 && size < bytes.size() && (bytes[size + 1] & 0xFC) == 0xDC) size -= 2;
  bytes.copy(into, size);
  std::memset(into + size, 0, unit);
  return size;
}

void raise_planned_fault(Statement& statement) {
  if (!statement.answer.fault || statement.next_row < statement.answer.rows.size()) return;
  statement.link->session->suffer(*statement.answer.fault);
  throw Fault(*statement.answer.fault);
}

SQLRETURN truncated(Statement& statement) {
  statement.fault = {"01004", 0, "string data, right truncated"};
  return SQL_SUCCESS_WITH_INFO;
}

SQLRETURN fetch(Statement& statement) {
  raise_planned_fault(statement);
  const std::size_t rows = std::min(statement.array_size, statement.answer.rows.size() - statement.next_row);
  SQLRETURN status = rows == 0 ? SQL_NO_DATA : SQL_SUCCESS;
  for (std::size_t row = 0; row < rows; ++row, ++statement.next_row) {
    if (statement.statuses != nullptr) statement.statuses[row] = SQL_ROW_SUCCESS;
    for (const auto& [column, buffer] : statement.bound) {
      if (statement.answer.types[column - 1].starts_with("LONG")) throw Fault{"HY109", 0, "a LONG cannot be bound"};
      const stand_in::Value& value = statement.answer.rows[statement.next_row][column - 1];
      const std::string bytes = encoded(value, buffer.type, *statement.link);
      buffer.lengths[row] = value.index() == 0 ? SQL_NULL_DATA : std::ssize(bytes);
      if (put(bytes, buffer, buffer.data + row * buffer.size, false) < bytes.size()) status = truncated(statement);
    }
  }
  if (statement.fetched != nullptr) *statement.fetched = rows;
  statement.streamed_column = 0;
  return status;
}

SQLRETURN get_data(Statement& statement, std::size_t column, const Buffer& buffer) {
  check_type(buffer.type);
  if (statement.array_size > 1) throw Fault{"HY109", 0, "invalid cursor position"};
  if (column < statement.streamed_column || (!statement.bound.empty() && column <= statement.bound.rbegin()->first))
    throw Fault{"07009", 0, "invalid descriptor index"};
  const stand_in::Value& value = statement.answer.rows[statement.next_row - 1][column - 1];
  if (std::exchange(statement.streamed_column, column) != column)
    statement.unsent = encoded(value, buffer.type, *statement.link);
  if (!statement.unsent) return SQL_NO_DATA;
  *buffer.lengths = value.index() == 0 ? SQL_NULL_DATA : std::ssize(*statement.unsent);
  const std::size_t sent = put(*statement.unsent, buffer, buffer.data, !statement.link->session->is_oracle());
  if (statement.unsent->erase(0, sent).empty()) {
    statement.unsent.reset();
    return SQL_SUCCESS;
  }
  if (statement.answer.types[column - 1].starts_with("LONG")) *buffer.lengths = SQL_NO_TOTAL;
  return truncated(statement);
}
}  // namespace

extern "C" {
SQLRETURN SQLAllocHandle(SQLSMALLINT type, SQLHANDLE parent, SQLHANDLE* made) {
  if (type == SQL_HANDLE_STMT) {
    *made = static_cast<Diagnosed*>(new Statement{.link = static_cast<Link*>(static_cast<Diagnosed*>(parent))});
  } else {
    *made = static_cast<Diagnosed*>(new Link);
  }
  return SQL_SUCCESS;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT type, SQLHANDLE handle) {
  if (type == SQL_HANDLE_STMT) {
    delete static_cast<Statement*>(static_cast<Diagnosed*>(handle));
  } else {
    delete static_cast<Link*>(static_cast<Diagnosed*>(handle));
  }
  return SQL_SUCCESS;
}

SQLRETURN SQLSetEnvAttr(SQLHENV /*environment*/, SQLINTEGER /*name*/, SQLPOINTER /*value*/, SQLINTEGER /*size*/) {
  return SQL_SUCCESS;
}

SQLRETURN SQLDriverConnectW(SQLHDBC handle, SQLHWND /*window*/, SQLWCHAR* text, SQLSMALLINT size, SQLWCHAR* /*out*/,
                            SQLSMALLINT /*room*/, SQLSMALLINT* /*written*/, SQLUSMALLINT /*completion*/) {
  return on<Link>(handle, [&](Link& link) {
    std::map<std::string, std::string> given = attributes_in(text_at(text, size));
    link.session = std::make_unique<stand_in::Session>(given["FILE"], given["UID"], given["PWD"]);
    const bool is_oracle = link.session->is_oracle();
    if (is_oracle ? given["DBQ"] != "//stand-in:1521/orcl" || (given["DBA"] != "R" && !link.session->is_test_copy())
                  : given["SERVER"] != "stand-in,1433")
      throw Fault{"08001", is_oracle ? 12541 : 53, "no listener"};
    const char* locale = std::getenv("NLS_LANG");
    link.speaks_utf8 = is_oracle && locale != nullptr && std::string_view(locale).ends_with(".AL32UTF8");
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLDisconnect(SQLHDBC handle) {
  return on<Link>(handle, [](Link& link) {
    link.session.reset();
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLSetConnectAttrW(SQLHDBC handle, SQLINTEGER name, SQLPOINTER value, SQLINTEGER /*size*/) {
  return on<Link>(handle, [&](Link& link) {
    if (name == SQL_ATTR_LOGIN_TIMEOUT) throw Fault{"HYC00", 0, "optional feature not implemented"};
    if (name == SQL_ATTR_AUTOCOMMIT) link.commits_itself = value != nullptr;
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLEndTran(SQLSMALLINT /*type*/, SQLHANDLE handle, SQLSMALLINT completion) {
  return on<Link>(handle, [&](Link& link) {
    if (completion != SQL_ROLLBACK) throw Fault{"25000", 0, "a reader has nothing to commit"};
    link.session->roll_back();
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLSetStmtAttrW(SQLHSTMT handle, SQLINTEGER name, SQLPOINTER value, SQLINTEGER /*size*/) {
  return on<Statement>(handle, [&](Statement& statement) {
    if (name == SQL_ATTR_ROW_ARRAY_SIZE) statement.array_size = reinterpret_cast<std::size_t>(value);
    if (name == SQL_ATTR_ROWS_FETCHED_PTR) statement.fetched = static_cast<SQLULEN*>(value);
    if (name == SQL_ATTR_ROW_STATUS_PTR) statement.statuses = static_cast<SQLUSMALLINT*>(value);
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLBindParameter(SQLHSTMT handle, SQLUSMALLINT /*number*/, SQLSMALLINT /*direction*/, SQLSMALLINT type,
                           SQLSMALLINT /*sql_type*/, SQLULEN /*size*/, SQLSMALLINT /*digits*/, SQLPOINTER value,
                           SQLLEN /*room*/, SQLLEN* /*length*/) {
  return on<Statement>(handle, [&](Statement& statement) {
    if (type != SQL_C_CHAR) throw Fault{"HY004", 0, "invalid SQL data type " + std::to_string(type)};
    statement.parameters.emplace_back(static_cast<const char*>(value));
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLExecDirectW(SQLHSTMT handle, SQLWCHAR* text, SQLINTEGER size) {
  return on<Statement>(handle, [&](Statement& statement) {
    if (statement.link->commits_itself) throw Fault{"25000", 0, "autocommit is on"};
    statement.answer = statement.link->session->execute(text_at(text, size), statement.parameters);
    raise_planned_fault(statement);
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLNumResultCols(SQLHSTMT handle, SQLSMALLINT* count) {
  return on<Statement>(handle, [&](Statement& statement) {
    *count = static_cast<SQLSMALLINT>(statement.answer.names.size());
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLBindCol(SQLHSTMT handle, SQLUSMALLINT column, SQLSMALLINT type, SQLPOINTER data, SQLLEN size,
                     SQLLEN* lengths) {
  return on<Statement>(handle, [&](Statement& statement) {
    check_type(type);
    statement.bound[column] = {type, static_cast<char*>(data), size, lengths};
    return SQL_SUCCESS;
  });
}

SQLRETURN SQLFetchScroll(SQLHSTMT handle, SQLSMALLINT /*orientation*/, SQLLEN /*offset*/) {
  return on<Statement>(handle, fetch);
}

SQLRETURN SQLGetData(SQLHSTMT handle, SQLUSMALLINT column, SQLSMALLINT type, SQLPOINTER data, SQLLEN size,
                     SQLLEN* length) {
  return on<Statement>(handle, [&](Statement& statement) {
    return get_data(statement, column, {type, static_cast<char*>(data), size, length});
  });
}

SQLRETURN SQLGetDiagRecW(SQLSMALLINT /*type*/, SQLHANDLE handle, SQLSMALLINT record, SQLWCHAR* state, SQLINTEGER* code,
                         SQLWCHAR* message, SQLSMALLINT room, SQLSMALLINT* length) {
  const std::optional<Fault>& fault = static_cast<Diagnosed*>(handle)->fault;
  if (!fault || record != 1) return SQL_NO_DATA;
  const auto write = [](const std::string& text, SQLWCHAR* into, std::size_t units) {
    const std::u16string wide = stand_in::widened(text).substr(0, units - 1);
    *std::ranges::copy(wide, into).out = 0;
    return static_cast<SQLSMALLINT>(wide.size());
  };
  write(fault->state, state, SQL_SQLSTATE_SIZE + 1);
  *code = fault->code;
  *length = write("[Stand-in][ODBC]" + fault->message, message, room);
  return SQL_SUCCESS;
}

// The driver manager asks for this before it reads any record.
SQLRETURN SQLGetDiagFieldW(SQLSMALLINT /*type*/, SQLHANDLE /*handle*/, SQLSMALLINT /*record*/, SQLSMALLINT /*field*/,
                           SQLPOINTER /*value*/, SQLSMALLINT /*room*/, SQLSMALLINT* /*length*/) {
  return SQL_NO_DATA;
}
}
