#include "reference/signature/formula.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

namespace assay::reference {

std::string_view leading_word(std::string_view text) {
  return text.substr(
      0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

// Python's precedence, from `or` down to a number. Each rule returns the place of its node.
class Formula::Parser {
 public:
  Parser(Formula& formula, std::vector<std::string>& dimensions)
      : formula_(formula), dimensions_(dimensions), rest_(formula.text_) {}

  void parse() {
    constexpr std::size_t longest = 1000;
    if (rest_.size() > longest) fail("it is longer than 1,000 characters");
    const std::size_t whole = alternatives();
    if (!trimmed(rest_).empty()) fail("it cannot go on with '" + std::string(trimmed(rest_)) + "'");
    formula_.nodes_.push_back(Node(formula_.nodes_[whole]));
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument("in '" + formula_.text_ + "', " + cause);
  }

  bool take(std::string_view token) {
    rest_ = trimmed(rest_);
    const bool is_there =
        leading_word(token).empty() ? rest_.starts_with(token) : leading_word(rest_) == token;
    if (is_there) rest_.remove_prefix(token.size());
    return is_there;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail("'" + std::string(token) + "' is missing");
  }

  std::size_t add(const Node& node) {
    formula_.nodes_.push_back(node);
    return formula_.nodes_.size() - 1;
  }
  std::size_t number(std::int64_t value) { return add({'#', value, 0, 0, 0}); }
  std::size_t join(char operation, std::size_t left, std::size_t right) {
    return add(
        {operation, 0, left, right, formula_.nodes_[left].uses | formula_.nodes_[right].uses});
  }

  std::size_t alternatives() {
    std::size_t result = conditions();
    while (take("or") || take("||")) result = join('|', result, conditions());
    return result;
  }

  std::size_t conditions() {
    std::size_t result = comparisons();
    while (take("and") || take("&&")) result = join('&', result, comparisons());
    return result;
  }

  std::size_t membership(std::size_t value) {
    const char* const close = take("{") ? "}" : take("[") ? "]" : (expect("("), ")");
    std::size_t result = join('=', value, sum());
    while (take(",")) result = join('|', result, join('=', value, sum()));
    expect(close);
    return result;
  }

  std::size_t comparisons() {
    constexpr std::pair<std::string_view, char> relations[] = {
        {"==", '='}, {"!=", '!'}, {"<=", '['}, {">=", ']'}, {"<", '<'}, {">", '>'}};
    if (take("not")) {
      const std::size_t denied = comparisons();
      return join('=', denied, number(0));
    }
    std::size_t left = sum();
    if (take("in")) return membership(left);
    std::optional<std::size_t> chain;
    for (;;) {
      const auto* const relation =
          std::ranges::find_if(relations, [&](const auto& each) { return take(each.first); });
      if (relation == std::end(relations)) return chain.value_or(left);
      const std::size_t right = sum();
      const std::size_t link = join(relation->second, left, right);
      chain = chain ? join('&', *chain, link) : link;
      left = right;
    }
  }

  std::size_t sum() {
    std::size_t result = product();
    while (const char sign = take("+") ? '+' : take("-") ? '-' : '\0')
      result = join(sign, result, product());
    return result;
  }

  std::size_t product() {
    std::size_t result = factor();
    while (const char sign = take("*")    ? '*'
                             : take("//") ? '_'
                             : take("/")  ? '/'
                             : take("%")  ? '%'
                                          : '\0')
      result = join(sign, result, factor());
    return result;
  }

  std::size_t call(std::string_view name) {
    std::size_t result = alternatives();
    if (name == "min" || name == "max") {
      expect(",");
      result = join(name == "min" ? 'm' : 'M', result, alternatives());
    } else if (name == "power_of_two") {
      result = join('2', result, result);
    } else if (!name.empty() && name != "ceil") {
      fail("'" + std::string(name) + "' is not min, max, ceil or power_of_two");
    }
    expect(")");
    return result;
  }

  std::size_t factor() {
    if (take("-")) {
      const std::size_t zero = number(0);
      return join('-', zero, factor());
    }
    const std::string_view word = leading_word(rest_);
    rest_.remove_prefix(word.size());
    if (take("(")) return call(word);
    if (word.empty()) fail("a number or a name is missing");
    if (word[0] <= '9') {
      std::int64_t value = 0;
      const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
      if (error != std::errc{} || end != word.end())
        fail("'" + std::string(word) + "' is not a whole number");
      return number(value);
    }
    const auto place = std::ranges::find(dimensions_, word) - dimensions_.begin();
    if (place == most_dimensions) fail("there are more than 16 dimensions");
    if (place == std::ssize(dimensions_)) dimensions_.emplace_back(word);
    return add({'$', place, 0, 0, 1U << place});
  }

  Formula& formula_;
  std::vector<std::string>& dimensions_;
  std::string_view rest_;
};

Formula::Formula(std::string_view text, std::vector<std::string>& dimensions)
    : text_(trimmed(text)) {
  Parser(*this, dimensions).parse();
}

std::optional<std::int64_t> Formula::node_at(std::size_t place, Values values) const {
  const Node& node = nodes_[place];
  if (node.operation == '#') return node.value;
  if (node.operation == '$') return values[node.value];
  const auto left = node_at(node.left, values);
  if (!left) return std::nullopt;
  if (node.operation == (*left != 0 ? '|' : '&')) return *left != 0;
  const auto right = node_at(node.right, values);
  if (!right ||
      (*right == 0 && std::string_view("/_%").find(node.operation) != std::string_view::npos))
    return std::nullopt;
  const __int128_t a = *left;
  const __int128_t b = *right;
  const auto floor_of = [&](__int128_t top) {
    return top / b - (top % b != 0 && (top < 0) != (b < 0) ? 1 : 0);
  };
  const auto result = [&]() -> __int128_t {
    // clang-format off
    switch (node.operation) {
      case '+': return a + b;
      case '-': return a - b;
      case '*': return a * b;
      case '_': return floor_of(a);
      case '/': return -floor_of(-a);
      case '%': return a - b * floor_of(a);
      case 'm': return std::min(a, b);
      case 'M': return std::max(a, b);
      case '2': return a > 0 && std::has_single_bit(static_cast<std::uint64_t>(a));
      case '=': return a == b;
      case '!': return a != b;
      case '<': return a < b;
      case '>': return a > b;
      case '[': return a <= b;
      case ']': return a >= b;
      default: return b != 0;
    }
    // clang-format on
  }();
  if (result < INT64_MIN || result > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(result);
}

std::vector<std::int64_t> Formula::parts_at(Values values, unsigned known) const {
  std::vector<std::int64_t> parts;
  for (std::size_t place = 0; place < nodes_.size(); ++place) {
    if ((nodes_[place].uses & ~known) != 0) continue;
    if (const auto value = node_at(place, values)) parts.push_back(*value);
  }
  return parts;
}

}  // namespace assay::reference
