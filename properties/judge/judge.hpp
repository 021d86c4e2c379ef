// Runs one case against a subject, in this process, and applies every law.
#pragma once

#include <csignal>

#include "fixtures/loader/loaded_subject.hpp"
#include "properties/case/problem.hpp"
#include "properties/contract/declaration.hpp"
#include "properties/judge/outcome.hpp"

namespace assay::properties {

// The signals that the process dies of when its time runs out.
inline constexpr int subject_hung = SIGALRM;
inline constexpr int reference_hung = SIGVTALRM;

struct JudgeOptions {
  bool record_outputs = false;
  // For a small case; larger ones get more. 0 for none.
  unsigned timeout_seconds = 0;
  bool traces = false;
};

Outcome judge(const fixtures::LoadedSubject& loaded, const Declaration& declaration,
              const Case& test, const Problem& problem, const JudgeOptions& options = {});

}  // namespace assay::properties
