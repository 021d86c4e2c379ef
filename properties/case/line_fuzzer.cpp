// For libFuzzer: any bytes are either refused with a message or give cases that survive a round
// trip.
#include <cstdlib>

#include "fixtures/system/errors.hpp"
#include "properties/case/case_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace assay::properties;
  std::vector<Case> cases;
  try {
    for_each_case_in({bytes, size}, "fuzzed", {}, [&](const Case& test) { cases.push_back(test); });
  } catch (const assay::fixtures::BadInput& refusal) {
    if (!std::string_view(refusal.what()).starts_with("fuzzed:")) std::abort();
  }
  for (const Case& test : cases) {
    const std::string line = to_line(test);
    if (to_line(parse_line(line)) != line) std::abort();
  }
  return 0;
}
