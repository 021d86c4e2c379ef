// Building XML and HTML as a tree, so that no text can become markup.
#pragma once

#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "properties/case/case.hpp"

namespace assay::properties {

class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  [[nodiscard]] Element add(const char* name) { return Element(node_.append_child(name)); }
  Element add(const char* name, std::string_view contents) { return add(name).text(contents); }

  Element text(std::string_view contents) {
    node_.append_child(pugi::node_pcdata).set_value(printable(contents).c_str());
    return *this;
  }
  Element line(std::string_view contents) {
    node_.append_child(pugi::node_pcdata).set_value((printable(contents) + "\n").c_str());
    return *this;
  }
  template <class Value>
  Element with(const char* attribute, const Value& value) {
    node_.append_attribute(attribute) = printable(fmt::to_string(value)).c_str();
    return *this;
  }

 private:
  pugi::xml_node node_;
};

inline std::string markup_of(const pugi::xml_document& document, unsigned format) {
  std::ostringstream text;
  document.save(text, "  ", format, pugi::encoding_utf8);
  return text.str();
}

}  // namespace assay::properties
