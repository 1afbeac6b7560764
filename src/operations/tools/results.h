// Answers in pages that fit a model's context.
#pragma once
#include "base/rpc/tools.h"
#include "operations/masking.h"
#include "operations/outcome.h"
#include "rows/inquiry.h"

namespace landfall::operations::tools {
inline constexpr Parameter kOffset{"offset", ValueType::kNumber, "N", "The next_offset of the page before"};
inline constexpr Parameter kLimit{"limit", ValueType::kCount, "N", "Items on a page (default 50)"};

struct Page {
  std::size_t offset = 0;
  std::size_t limit = 0;

  static Page of(const Call& call);
};

// Each adds a page to the outcome's text and, as `member`, to its data; and "next_offset" if there is more.
// `items` are the whole list. In the text an object is its values on a line.
void add_list_page(Outcome& outcome, std::string_view member, const std::vector<Json>& items, Page page);
// The offset is in bytes.
void add_text_page(Outcome& outcome, std::string_view member, std::string_view text, std::size_t offset);

// The same, without what looks like a password. It says so if there was any, since the code is then not as written.
void add_code_page(Outcome& outcome, std::string_view member, std::string_view code, std::size_t offset);

// `answer` starts at the page's offset, and has a row more than its limit if there is another page.
Outcome rows_outcome(const rows::Answer& answer, const Mask& mask, Page page);

// Whatever the operation, its text and its data are cut to a fixed size.
rpc::ToolResult to_tool_result(const Result<Outcome>& outcome);
}  // namespace landfall::operations::tools
