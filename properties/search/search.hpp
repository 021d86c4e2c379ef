// The cases that a run adds to its stream: every scale of size, and those that the subject's own
// code leads to.
//
// It reads outcomes in a fixed order, whatever order they arrive in, and each case of the stream
// earns it a fixed amount of work. So its cases depend only on the seed and the subject.
#pragma once

#include "properties/search/guide.hpp"
#include "properties/search/scales.hpp"

namespace assay::properties {

enum class SearchMode : std::uint8_t { off, sizes, guided };
inline constexpr std::array<std::string_view, 3> search_mode_names{"off", "sizes", "guided"};

enum class Origin : std::uint8_t { corpus, size, aim, variation };
inline constexpr std::array<std::string_view, 4> origin_names{"corpus", "size", "aim", "variation"};

class Search {
 public:
  struct Settings {
    Declaration subject;  // with only the selected claims
    SearchMode mode = SearchMode::guided;
    bool can_sample = false;
    std::uint64_t seed = 0;
    Index shard = 0;
    Index shards = 1;
    Index stream_cases = INT64_MAX;  // of this shard
    std::vector<Case> corpus{};      // this shard's part
  };

  struct Found {
    Case test;
    Origin origin;
    Index number;
    // The cases of the stream and of the search that come before it.
    Index cases_before;
  };

  explicit Search(Settings settings);

  // By their numbers in this shard, from 0.
  void take_from_stream(Index number, const Case& test, Outcome outcome);
  void take_own(Index number, Outcome outcome);

  // Nothing while it waits for an outcome, and once it has ended.
  std::optional<Found> next();
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  // The stream must not run further ahead.
  [[nodiscard]] bool is_behind() const;

  // The cases that did something new, less those of the corpus.
  [[nodiscard]] const std::vector<Guide::Shared>& useful() const { return useful_; }

 private:
  struct OfClaim {
    Ledger ledger;
    Scales scales;
    Guide guide;
    Index spent_on_guidance = 0;
  };
  struct Pending {
    Guide::Shared test;
    Origin origin = Origin::corpus;
    Index* account = nullptr;
    Index charged = 0;
    std::optional<Outcome> outcome{};
  };

  bool read_stream();
  bool read_own();
  void learn(const Guide::Shared& test, const Outcome& outcome, std::optional<Origin> origin);
  void charge(Origin origin, Index* account, Index cost);
  std::optional<Pending> propose();
  Pending propose_size();
  Pending propose_guided();

  Settings settings_;
  Draw draw_;
  std::deque<OfClaim> claims_;
  std::map<Index, Pending> stream_;  // arrived, and not yet read
  Index stream_read_ = 0;
  std::deque<Pending> own_;  // under way, or not yet read
  Index own_read_ = 0;
  std::size_t corpus_started_ = 0;
  Index credit_for_sizes_ = 0;
  Index credit_for_guidance_ = 0;
  bool has_guidance_ = false;
  bool has_ended_ = false;
  std::vector<Guide::Shared> useful_;
};

}  // namespace assay::properties
