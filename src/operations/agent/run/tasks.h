// What the compiler and the stages leave for a model, phase by phase. Each task carries what its role needs to begin.
#pragma once
#include "agents/team/journal.h"
#include "operations/agent/drafts/application.h"
#include "operations/agent/drafts/documents.h"
#include "operations/masking.h"

namespace landfall::operations {
using Tasks = std::vector<agents::Task>;

Tasks document_tasks(const std::vector<Document>& documents);
// For the columns whose type is not certain.
Tasks column_tasks(const stages::Plan& plan);
// For refused indexes and constraints, which can be built only once the rows are there.
Tasks definition_tasks(const stages::Plan& plan);
Tasks load_tasks(const stages::Plan& plan);
// For refused code that a draft may replace, and that has none yet.
Tasks rewrite_tasks(const EstateCode& code, const std::vector<Draft>& drafts);
Tasks application_tasks(const ScannedApplication& application);
// `diagnosis` is code's own account of a failure.
agents::Task verification_task(const stages::Verification& verification, const std::string& diagnosis,
                               const Mask& mask);

// On one line, with no value that the mask hides.
std::string describe_finding(const stages::Finding& finding, const Mask& mask);
}  // namespace landfall::operations
