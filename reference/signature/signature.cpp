#include "reference/signature/signature.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace assay::reference {
namespace {

using Text = std::string_view;

void require(bool holds, const std::string& cause) {
  if (!holds) throw std::invalid_argument(cause);
}

std::string quoted(Text text) { return "'" + std::string(text) + "'"; }

// At the commas that are outside all brackets.
std::vector<Text> items_of(Text text) {
  std::vector<Text> items;
  if (trimmed(text).empty()) return items;
  int depth = 0;
  std::size_t begin = 0;
  for (std::size_t place = 0; place <= text.size(); ++place) {
    const char letter = place < text.size() ? text[place] : ',';
    depth += Text("([{").find(letter) != Text::npos   ? 1
             : Text(")]}").find(letter) != Text::npos ? -1
                                                      : 0;
    if (letter != ',' || depth != 0) continue;
    items.push_back(trimmed(text.substr(begin, place - begin)));
    begin = place + 1;
  }
  require(begin > text.size(), "the brackets of " + quoted(trimmed(text)) + " do not match");
  return items;
}

Text take_word(Text& rest) {
  rest = trimmed(rest);
  const Text word = leading_word(rest);
  rest = trimmed(rest.substr(word.size()));
  return word;
}

std::optional<DType> dtype_named(Text name) {
  if (name == "T") return std::nullopt;
  std::string names;
  for (const DType dtype : all_dtypes) {
    if (name == name_of(dtype) ||
        (!name.empty() && std::ranges::count(format_of(dtype).other_names, name) > 0))
      return dtype;
    names += " " + std::string(name_of(dtype));
  }
  throw std::invalid_argument(quoted(name) + " is not one of the dtypes T" + names);
}

Limit limit_of(Text text, std::vector<std::string>& dimensions) {
  text = trimmed(text);
  Limit limit;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), limit.number);
  if (error != std::errc{} || end != text.end() || std::isnan(limit.number))
    limit.formula.emplace(text, dimensions);
  return limit;
}

constexpr std::array<Text, 7> qualifiers{"distinct", "sorted",  "offsets", "padded",
                                         "strided",  "aligned", "in"};

// The text before the next qualifier.
Text take_argument(Text& rest) {
  std::size_t end = 0;
  while (end < rest.size() && std::ranges::count(qualifiers, leading_word(rest.substr(end))) == 0)
    end += std::max<std::size_t>(leading_word(rest.substr(end)).size(), 1);
  const Text argument = trimmed(rest.substr(0, end));
  rest.remove_prefix(end);
  return argument;
}

void read_range(Text text, Operand& operand, std::vector<std::string>& dimensions) {
  const std::size_t dots = text.find("..");
  require(dots != Text::npos, "a range is written LOW..HIGH");
  const auto& [low, high] = operand.range.emplace(std::array{
      limit_of(text.substr(0, dots), dimensions), limit_of(text.substr(dots + 2), dimensions)});
  require(low.formula || high.formula || low.number <= high.number,
          "its range has the higher end first");
}

void read_alignment(Text text, Operand& operand) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), operand.alignment);
  require(error == std::errc{} && end == text.end() && operand.alignment <= 256 &&
              std::has_single_bit(static_cast<unsigned>(operand.alignment)),
          "'aligned' takes a number of bytes, a power of two up to 256");
}

void read_qualifiers(Text rest, Operand& operand, std::vector<std::string>& dimensions) {
  while (!rest.empty()) {
    const Text before = rest;
    const auto place = std::ranges::find(qualifiers, take_word(rest)) - qualifiers.begin();
    require(place < std::ssize(qualifiers),
            quoted(before) +
                " does not start with in, distinct, sorted, offsets, padded, strided or aligned");
    if (place < 3) {
      operand.order = static_cast<Order>(place + 1);
    } else if (place < 5) {
      operand.spacing = static_cast<Spacing>(place - 2);
    } else if (qualifiers[place] == "aligned") {
      read_alignment(take_argument(rest), operand);
    } else {
      read_range(take_argument(rest), operand, dimensions);
    }
  }
}

void read_extents(Text text, Operand& operand, std::vector<std::string>& dimensions) {
  for (const Text extent : items_of(text)) {
    if (extent != "...") {
      operand.extents.emplace_back(extent, dimensions);
      continue;
    }
    require(operand.extents.empty() && !operand.has_batch, "'...' can only be the first axis");
    operand.has_batch = true;
  }
  require(operand.extents.size() <= most_named_axes + (operand.has_batch ? 0 : most_batch_axes),
          "it has too many axes");
}

Operand read_operand(Text item, bool is_output, std::vector<std::string>& dimensions) try {
  Text rest = item;
  Operand operand{
      .name = std::string(take_word(rest)), .is_input = !is_output, .is_output = is_output};
  require(!operand.name.empty() && operand.name[0] > '9' && rest.starts_with(':'),
          "it must start with a name and a colon");
  rest.remove_prefix(1);
  operand.dtype = dtype_named(take_word(rest));
  if (rest.starts_with('[')) {
    const std::size_t close = rest.find(']');
    require(close != Text::npos, "']' is missing");
    read_extents(rest.substr(1, close - 1), operand, dimensions);
    rest = trimmed(rest.substr(close + 1));
  } else {
    operand.is_scalar = !is_output;
  }
  read_qualifiers(rest, operand, dimensions);
  const bool is_ordered = operand.order != Order::any;
  require(!is_output || (!operand.range && !is_ordered), "only an input has a range or an order");
  require(!is_ordered || !operand.extents.empty(), "only a tensor has an order");
  require(!is_ordered || operand.order == Order::sorted ||
              (operand.range && operand.dtype && !is_float(*operand.dtype)),
          "'distinct' and 'offsets' need an integer dtype and a range");
  require(!operand.is_scalar || (operand.spacing == Spacing::dense && operand.alignment == 0),
          "a scalar has no layout");
  return operand;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(quoted(item) + ": " + error.what());
}

// Case lines do not tell upper case from lower.
bool is_same_name(Text a, Text b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::string shape_text(const Operand& operand) {
  std::string text = operand.has_batch ? "...," : "";
  for (const Formula& extent : operand.extents) text += extent.text() + ",";
  std::erase(text, ' ');
  return text;
}

void add_operand(Operand added, Signature& signature) {
  const auto same = std::ranges::find_if(
      signature.operands, [&](const Operand& each) { return is_same_name(each.name, added.name); });
  if (same == signature.operands.end()) return signature.operands.push_back(std::move(added));
  require(same->name == added.name && added.is_output && !same->is_output,
          quoted(added.name) + " is named twice");
  require(!same->is_scalar && same->dtype == added.dtype && shape_text(*same) == shape_text(added),
          quoted(added.name) +
              " is updated in place, so it must be a tensor of one dtype and shape on both sides");
  same->is_output = true;
  same->spacing = std::max(same->spacing, added.spacing);
  same->alignment = std::max(same->alignment, added.alignment);
}

}  // namespace

bool Signature::has_batch() const { return std::ranges::any_of(operands, &Operand::has_batch); }

bool Signature::uses_claimed_dtype() const {
  return std::ranges::any_of(operands, [](const Operand& operand) { return !operand.dtype; });
}

Signature parse_signature(Text text, Text constraints) {
  Signature signature{std::string(trimmed(text))};
  const std::size_t arrow = text.find("->");
  require(arrow != Text::npos, "a signature has '->' between its inputs and its outputs");
  for (const Text item : items_of(text.substr(0, arrow)))
    add_operand(read_operand(item, false, signature.dimensions), signature);
  for (const Text item : items_of(text.substr(arrow + 2))) {
    Operand output = read_operand(item, true, signature.dimensions);
    const std::string name = output.name;
    add_operand(std::move(output), signature);
    signature.outputs.push_back(std::ranges::find(signature.operands, name, &Operand::name) -
                                signature.operands.begin());
  }
  require(!signature.outputs.empty(), "a signature needs an output");
  require(signature.operands.size() <= most_operands, "a signature has at most 32 operands");

  std::vector<std::string> names = signature.dimensions;
  for (const Text item : items_of(constraints)) signature.constraints.emplace_back(item, names);
  if (names.size() > signature.dimensions.size())
    throw std::invalid_argument("'where' names " + quoted(names.back()) +
                                ", which is no dimension of the signature");
  for (std::size_t place = 0; place < names.size(); ++place) {
    require(std::ranges::count_if(names,
                                  [&](Text name) { return is_same_name(name, names[place]); }) == 1,
            "another dimension differs from " + quoted(names[place]) + " only in case");
    require(std::ranges::count(signature.operands, names[place], &Operand::name) == 0,
            quoted(names[place]) + " is both a dimension and an operand");
  }
  return signature;
}

}  // namespace assay::reference
