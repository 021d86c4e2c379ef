#include "reference/catalogue/expression.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>
#include <vector>

#include "reference/catalogue/functions.hpp"

namespace assay::reference {
namespace {

// Each rises with every one of its terms, so bounds on the terms give bounds on the result.
constexpr std::pair<std::string_view, Fold> folds[] = {{"sum(", Fold::sum},
                                                       {"mean(", Fold::mean},
                                                       {"min(", Fold::min},
                                                       {"max(", Fold::max},
                                                       {"logsumexp(", Fold::logsumexp}};

// Loosest first.
const std::vector<std::string_view> operators[] = {{"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/"}};

constexpr std::size_t longest_text = 1000;

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Expression whole() {
    if (text_.size() > longest_text) refuse("it has more than 1000 characters");
    Expression expression;
    for (const auto& [opening, fold] : folds) {
      if (expression.fold == Fold::none && take(opening)) expression.fold = fold;
    }
    expression.element = binary(0);
    if (expression.fold != Fold::none) expect(")");
    skip_spaces();
    if (!rest_.empty()) refuse("expected its end; a reduction must be the outermost step");
    if (inputs_ == 0) refuse("it reads none of a, b and c");
    expression.inputs = inputs_;
    return expression;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::invalid_argument("expression '" + std::string(text_) + "', at character " +
                                std::to_string(text_.size() - rest_.size() + 1) + ": " + cause);
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
  }

  bool take(std::string_view symbol) {
    skip_spaces();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(const char* symbol) {
    if (!take(symbol)) refuse(std::string("expected '") + symbol + "'");
  }

  [[nodiscard]] const Function& step_named(std::string_view name) const {
    std::string known;
    for (const Function& step : functions()) {
      if (step.spelling == name) return step;
      if (!step.spelling.empty()) known += " " + std::string(step.spelling);
    }
    refuse("'" + std::string(name) + "' is not a, b, c or one of" + known);
  }

  static Element applied(const Function& step, std::vector<Element> arguments) {
    return [&step, arguments = std::move(arguments)](const Arithmetic& arithmetic,
                                                     const Arguments& x) {
      Intervals values;
      for (std::size_t each = 0; each < arguments.size(); ++each)
        values[each] = arguments[each](arithmetic, x);
      return step.over(arithmetic, values);
    };
  }

  Element binary(std::size_t level) {
    if (level == std::size(operators)) return operand();
    Element left = binary(level + 1);
    while (true) {
      const auto symbol = std::find_if(operators[level].begin(), operators[level].end(),
                                       [&](std::string_view each) { return take(each); });
      if (symbol == operators[level].end()) return left;
      left = applied(step_named(*symbol), {left, binary(level + 1)});
    }
  }

  Element number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) refuse("expected a number, a name or '('");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return [value](const Arithmetic& arithmetic, const Arguments&) {
      return Interval::exactly(round_to(arithmetic.dtype(), value));
    };
  }

  Element operand() {
    if (take("-")) return applied(step_named("neg"), {operand()});
    if (take("(")) {
      Element inner = binary(0);
      expect(")");
      return inner;
    }
    const std::string_view name =
        rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
    if (name.empty()) return number();
    if (name.size() == 1 && name[0] >= 'a' && name[0] <= 'c') {
      const int input = name[0] - 'a';
      inputs_ = std::max(inputs_, input + 1);
      rest_.remove_prefix(1);
      return [input](const Arithmetic&, const Arguments& x) { return Interval::exactly(x[input]); };
    }
    const Function& step = step_named(name);
    rest_.remove_prefix(name.size());
    std::vector<Element> arguments;
    for (int each = 0; each < step.inputs; ++each) {
      expect(each == 0 ? "(" : ",");
      arguments.push_back(binary(0));
    }
    expect(")");
    return applied(step, std::move(arguments));
  }

  std::string_view text_;
  std::string_view rest_;
  int inputs_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text) { return Parser(text).whole(); }

}  // namespace assay::reference
