#include <fmt/format.h>

#include <map>
#include <set>

#include "fixtures/system/errors.hpp"
#include "properties/case/line.hpp"
#include "properties/case/problem.hpp"
#include "properties/case/words.hpp"

namespace assay::properties {
namespace {

using fixtures::BadInput;
using Text = std::string_view;

constexpr Index most_int = 2147483647;
constexpr Text spaces = " \t\r\n\v\f";

Shape parse_shape(Text text) {
  if (text == "scalar") return {};
  Shape shape = parse_integers(text, 'x', 0, max_elements);
  if (shape.size() > max_rank)
    throw BadInput(fmt::format("rank {} is above the limit of 8", shape.size()));
  return shape;
}

bool parse_either(Text text, Text no, Text yes) {
  return parse_choice(text, std::array{no, yes}) == 1;
}

bool parse_layout_key(TensorSpec& spec, Text key, Text value) {
  if (key == "strides") spec.strides = parse_integers(value, ',', -max_elements, max_elements);
  if (key == "offset") spec.offset = parse_integer(value, 0, max_elements);
  return key == "strides" || key == "offset";
}

bool parse_input_key(TensorSpec& spec, Text key, Text value) {
  if (key == "values") spec.values = parse_recipe(value);
  if (key == "set") spec.set = parse_planted(value);
  return key == "values" || key == "set" || parse_layout_key(spec, key, value);
}

using Setter = void (*)(Case&, Text);

// clang-format off
const std::map<Text, Setter> setters{
    {"dtype", [](Case& c, Text v) { c.dtype = parse_dtype(v); }},
    {"shape", [](Case& c, Text v) { c.shape = parse_shape(v); }},
    {"b.shape", [](Case& c, Text v) { c.inputs[1].shape = parse_shape(v); }},
    {"c.shape", [](Case& c, Text v) { c.inputs[2].shape = parse_shape(v); }},
    {"axes", [](Case& c, Text v) {
       if (v != "all") c.axes = v == "none" ? Shape{} : parse_integers(v, ',', -max_rank, max_rank - 1);
     }},
    {"keepdims", [](Case& c, Text v) { c.keepdims = parse_either(v, "0", "1"); }},
    {"out.dtype", [](Case& c, Text v) { c.out_dtype = parse_dtype(v); }},
    {"out.alias", [](Case& c, Text v) {
       c.out_alias = static_cast<int>(parse_choice(v, std::array<Text, 3>{"a", "b", "c"}));
     }},
    {"correction", [](Case& c, Text v) { c.correction = static_cast<double>(parse_number(v)); }},
    {"combine", [](Case& c, Text v) { c.atomic = parse_either(v, "ordered", "atomic"); }},
    {"seed", [](Case& c, Text v) { c.seed = parse_seed(v); }},
    {"schedule", [](Case& c, Text v) { c.schedule = parse_seed(v); }},
    {"sms", [](Case& c, Text v) { c.limits.sms = parse_integer(v, 1, 65536); }},
    {"grid", [](Case& c, Text v) { c.limits.grid = parse_integer(v, 1, most_int); }},
    {"block", [](Case& c, Text v) {
       c.limits.block = Index{32} << parse_choice(v, std::array<Text, 4>{"32", "64", "128", "256"});
     }},
    {"waves", [](Case& c, Text v) { c.limits.waves = parse_integer(v, 1, 65536); }},
    {"grain", [](Case& c, Text v) { c.limits.grain = parse_integer(v, 1, most_int); }},
    {"shared", [](Case& c, Text v) { c.limits.shared = parse_integer(v, 48 << 10, 1 << 20); }},
    {"fails", [](Case& c, Text v) { c.fails = parse_law(v); }},
    {"replays", [](Case& c, Text v) { c.replays = parse_integer(v, 0, 10000); }},
    {"mode", [](Case& c, Text v) {
       const std::size_t mode = parse_choice(v, std::array<Text, 3>{"run", "plan", "sample"});
       c.plan_only = mode == 1;
       c.is_sampled = mode == 2;
     }},
    {"misuse", [](Case& c, Text v) { c.misuse = static_cast<Misuse>(parse_choice(v, misuse_names)); }},
    {"want", [](Case& c, Text v) { c.want = parse_numbers(v); }},
    {"version", [](Case&, Text v) {
       if (parse_integer(v, 1, most_int) > case_line_version) throw BadInput("it needs a newer assay");
     }},
};
// clang-format on

void apply_word(Case& test, Text key, Text value) {
  if (const auto setter = setters.find(key); setter != setters.end())
    return setter->second(test, value);
  const bool known = key.starts_with("out.") ? parse_layout_key(test.out, key.substr(4), value)
                     : key.starts_with("b.") ? parse_input_key(test.inputs[1], key.substr(2), value)
                     : key.starts_with("c.") ? parse_input_key(test.inputs[2], key.substr(2), value)
                                             : parse_input_key(test.inputs[0], key, value);
  if (!known) throw BadInput("unknown key");
}

// Keys that are accepted only because they agree with the rest of the line.
void check_restatement(const Case& test, const Problem& problem, Text key, Text value) {
  const bool agrees = key == "out.shape" ? parse_shape(value) == problem.output.shape
                                         : parse_dtype(value) == test.dtype;
  if (!agrees) throw BadInput(fmt::format("'{}={}' contradicts the rest of the line", key, value));
}

void parse_dimensions(Case& test, Text text) {
  const std::vector<std::string>& names = test.op->signature->dimensions;
  for (const Text entry : split(text, ',')) {
    const std::vector<Text> parts = split(entry, ':');
    const auto name = std::ranges::find(names, parts[0], lower_case);
    if (parts.size() != 2 || name == names.end())
      throw BadInput(
          fmt::format("'{}' is not NAME:EXTENT, for one of {}", entry, fmt::join(names, ", ")));
    Index& extent = test.shape[name - names.begin()];
    if (extent >= 0) throw BadInput(fmt::format("{} is given twice", *name));
    extent = parse_integer(parts[1], 0, max_elements);
  }
}

void apply_operand_word(Case& test, Text name, Text key, Text value) {
  const std::vector<reference::Operand>& operands = test.op->signature->operands;
  const auto operand =
      std::ranges::find(operands, name, [](const auto& each) { return lower_case(each.name); });
  if (operand == operands.end())
    throw BadInput(fmt::format("{} has no such operand", test.op->name));
  TensorSpec& spec = test.operands[operand - operands.begin()];
  if (operand->is_scalar && key == "value") {
    spec.values = {RecipeKind::constant, {parse_number(value)}};
  } else if (operand->is_scalar  ? key != "values" || !parse_input_key(spec, key, value)
             : operand->is_input ? !parse_input_key(spec, key, value)
                                 : !parse_layout_key(spec, key, value)) {
    throw BadInput(operand->is_scalar  ? "a scalar has a value"
                   : operand->is_input ? "an input has values, set, strides and offset"
                                       : "an output has strides and offset");
  }
}

void apply_signature_word(Case& test, Text key, Text value) {
  constexpr std::array<Text, 14> shared_keys{"dtype", "seed",  "schedule", "sms",    "grid",
                                             "block", "waves", "grain",    "shared", "mode",
                                             "fails", "want",  "version",  "op"};
  if (const std::size_t dot = key.find('.'); dot != Text::npos) {
    apply_operand_word(test, key.substr(0, dot), key.substr(dot + 1), value);
  } else if (key == "dims") {
    parse_dimensions(test, value);
  } else if (key == "batch") {
    std::ranges::copy(parse_shape(value), std::back_inserter(test.shape));
  } else if (std::ranges::count(shared_keys, key) == 0) {
    throw BadInput("unknown key; an operation with a signature has dims, batch and OPERAND.KEY");
  } else if (key != "op") {
    apply_word(test, key, value);
  }
}

template <class Visit>
void for_each_word(Text rest, Visit visit) {
  while (rest.find_first_not_of(spaces) != Text::npos) {
    rest.remove_prefix(rest.find_first_not_of(spaces));
    const Text word = rest.substr(0, rest.find_first_of(spaces));
    rest.remove_prefix(word.size());
    const std::size_t equals = word.find('=');
    try {
      if (equals == Text::npos) throw BadInput("expected key=value, with no spaces");
      visit(word.substr(0, equals), word.substr(equals + 1));
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("'{:.200}': {:.400}", word, error.what()));
    }
  }
}

// The operation decides what the other keys mean.
reference::SharedOperation operation_in(Text line, const Catalogue& catalogue) {
  reference::SharedOperation op;
  std::optional<DType> dtype;
  for_each_word(line, [&](Text key, Text value) {
    if (key == "op") op = parse_operation(value, catalogue);
    if (key == "dtype") dtype = parse_dtype(value);
    // A space in a list would otherwise be blamed on the word after it.
    if (value.ends_with(',')) throw BadInput("what follows its last comma is not a number");
  });
  if (op == nullptr) throw BadInput("the case has no op=");
  if (!dtype) throw BadInput("the case has no dtype=");
  return op->signature ? catalogue.find(op->name, dtype) : op;
}

Case parse_signature_case(Text line, const reference::SharedOperation& op) {
  const std::vector<std::string>& names = op->signature->dimensions;
  Case test{.op = op, .shape = Shape(names.size(), -1)};
  test.operands.resize(op->signature->operands.size());
  std::set<Text> keys;
  for_each_word(line, [&](Text key, Text value) {
    if (!keys.insert(key).second) throw BadInput("the key is given twice");
    apply_signature_word(test, key, value);
  });
  if (const auto missing = std::ranges::find(test.shape, -1); missing != test.shape.end())
    throw BadInput(
        fmt::format("the case has no dims={}:EXTENT", names[missing - test.shape.begin()]));
  return test;
}

std::pair<Case, Problem> parse_call(Text line, const Catalogue& catalogue) {
  Case test{.op = operation_in(line, catalogue)};
  if (test.op->signature) {
    test = parse_signature_case(line, test.op);
    return {test, resolve(test)};
  }
  std::map<Text, Text> words;
  for_each_word(line, [&](Text key, Text value) {
    if (key.starts_with("a.")) key.remove_prefix(2);
    if (!words.emplace(key, value).second) throw BadInput("the key is given twice");
    if (key != "op" && key != "out.shape" && key != "b.dtype" && key != "c.dtype")
      apply_word(test, key, value);
  });
  if (!words.contains("shape")) throw BadInput("the case has no shape=");
  test.op = catalogue.find(test.op->name, test.dtype, test.out_dtype);
  Problem problem = resolve(test);
  for (const auto& [key, value] : words) {
    if ((key.starts_with("b.") && test.op->inputs < 2) ||
        (key.starts_with("c.") && test.op->inputs < 3)) {
      throw BadInput(fmt::format("'{}': {} has no such input", key, test.op->name));
    }
    if (key == "out.shape" || key == "b.dtype" || key == "c.dtype")
      check_restatement(test, problem, key, value);
  }
  return {std::move(test), std::move(problem)};
}

// Terminal colours, which come along with a line from a log.
std::string without_colours(Text line) {
  std::string plain;
  for (std::size_t escape = 0; (escape = line.find("\x1b[")) != Text::npos;) {
    plain += line.substr(0, escape);
    line.remove_prefix(
        std::min(line.find_first_not_of("0123456789;", escape + 2), line.size() - 1) + 1);
  }
  return plain += line;
}

// Drops a comment, and what surrounds a case that was pasted from a log or from a replay command.
Text case_part(Text line) {
  constexpr Text byte_order_mark = "\xEF\xBB\xBF";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line.remove_prefix(std::min(line.find_first_not_of(spaces), line.size()));
  if (line.starts_with('#')) return {};
  if (const std::size_t quote = line.find_first_of("'\""); quote < line.find("op=")) {
    line = line.substr(quote + 1, line.find(line[quote], quote + 1) - quote - 1);
  }
  if (const std::size_t equals = line.find('='); equals != Text::npos && line.find('#') > equals) {
    line.remove_prefix(line.find_last_of(spaces, equals) + 1);
  }
  return line.substr(0, line.find('#'));
}

}  // namespace

DType parse_dtype(Text text) {
  const std::string lower = lower_case(text);
  std::vector<Text> names;
  for (const DType dtype : reference::all_dtypes) {
    if (!lower.empty() && std::ranges::count(format_of(dtype).other_names, lower) > 0) return dtype;
    names.push_back(name_of(dtype));
  }
  return reference::all_dtypes[parse_choice(lower, names)];
}

reference::SharedOperation parse_operation(Text text, const Catalogue& catalogue) {
  reference::SharedOperation operation = catalogue.find(lower_case(text));
  if (operation == nullptr)
    throw BadInput(fmt::format("'{}' is not an operation; `assay list` shows them", text));
  return operation;
}

Law parse_law(Text text) {
  std::array<Text, laws.size()> names;
  std::transform(laws.begin(), laws.end(), names.begin(),
                 [](const Described& law) { return law.name; });
  return static_cast<Law>(parse_choice(text, names));
}

std::pair<Case, Problem> parse_and_resolve(Text line, const Catalogue& catalogue) {
  if (line.size() > longest_line) throw BadInput("the line is longer than the limit of 1 MiB");
  const std::string lower = lower_case(without_colours(line));
  constexpr Text separator = " then ";
  Text rest = case_part(lower);
  std::vector<Case> earlier;
  for (std::size_t end = 0; (end = rest.find(separator)) != Text::npos;
       rest.remove_prefix(end + separator.size()))
    earlier.push_back(parse_call(rest.substr(0, end), catalogue).first);
  std::pair<Case, Problem> last = parse_call(rest, catalogue);
  last.first.earlier = std::move(earlier);
  return last;
}

bool holds_a_case(Text line) {
  return case_part(without_colours(line)).find_first_not_of(spaces) != Text::npos;
}

}  // namespace assay::properties
