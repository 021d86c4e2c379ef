#include "properties/judge/guarded_call.hpp"

#include <fmt/core.h>

#include <cstring>

#include "properties/case/line.hpp"
#include "properties/judge/miss.hpp"

namespace assay::properties {
namespace {

bool is_output(const fixtures::BufferPlan& plan) { return plan.is_writable && !plan.is_workspace; }

}  // namespace

fixtures::ElementOrder order_of(DType dtype) {
  return {size_of(dtype), format_of(dtype).is_signed,
          is_float(dtype) ? encode(dtype, reference::infinity) : 0};
}

std::vector<double> shares_at_boundaries(const fixtures::CaseBuffers& buffers) {
  std::vector<double> shares;
  for (std::size_t each = 0; each < buffers.size(); ++each) {
    const fixtures::Layout& layout = buffers.plan(each).layout;
    for (const Index size : {layout.span(), layout.span() * layout.element_size}) {
      for (const double boundary : {0x1p31, 0x1p32}) {
        const double share = boundary / static_cast<double>(size);
        if (share < 1 && std::ranges::count(shares, share) == 0) shares.push_back(share);
      }
    }
  }
  return shares;
}

GuardedCall::GuardedCall(const Case& test, const Problem& problem, const AssayCall& unplaced,
                         const AssayContract& contract)
    : test_(test),
      problem_(problem),
      call_(unplaced),
      keeps_to_stream_((contract.takes & ASSAY_GRAPHS) != 0) {}

void GuardedCall::allocate(const fixtures::LoadedSubject& loaded,
                           std::vector<fixtures::BufferPlan> operands, const AssayPlan& plan) {
  operands.push_back(
      {"the workspace", {{static_cast<Index>(plan.workspace_bytes)}, {1}}, nullptr, true, true});
  buffers_.emplace(loaded, std::move(operands), poisons.size(),
                   test_.is_sampled && loaded.can_sample());
  gpu_ = loaded.gpu;
  call_.workspace_bytes = plan.workspace_bytes;
  call_.stream = loaded.stream();
}

int GuardedCall::prepare(int first) {
  const int end = first + buffers_->copies();
  for (int round = end - 1; round >= first; --round) {
    select(round);
    buffers_->reset(poison_);
  }
  buffers_->hand_over({test_.schedule + static_cast<std::uint64_t>(first),
                       static_cast<int>(call_.limits.multiprocessors), call_.max_shared_bytes,
                       keeps_to_stream_,
                       buffers_->sparse(0) != nullptr
                           ? std::optional(fixtures::SampleRequest{shares_at_boundaries(*buffers_)})
                           : std::nullopt});
  return end;
}

void GuardedCall::select(int round) {
  poison_ = poisons[round];
  buffers_->select(round % buffers_->copies());
  place_operands();
  call_.workspace = buffers_->origin(buffers_->size() - 1);
}

fixtures::Bits GuardedCall::poison_bits(DType dtype) const {
  return poison_ * fixtures::Bits{0x0101010101010101} >> (64 - 8 * size_of(dtype));
}

std::vector<fixtures::Bits> GuardedCall::elements_of(std::size_t buffer) const {
  constexpr Index few = 256;
  const fixtures::BufferPlan& plan = buffers_->plan(buffer);
  const fixtures::Layout& layout = plan.layout;
  std::vector<fixtures::Bits> elements(layout.count());
  if (gpu_ == nullptr || layout.count() <= few || layout.span() > few * layout.count()) {
    for (Index index = 0; index < std::ssize(elements); ++index)
      elements[index] = buffers_->buffer(buffer).element(index);
    return elements;
  }
  std::vector<char> span(plan.span_bytes());
  gpu_->copy(span.data(), buffers_->buffer(buffer).base() + plan.span_byte(), plan.span_bytes());
  const char* const origin = span.data() + (plan.origin_byte() - plan.span_byte());
  layout.walk(0, layout.count(), [&](Index logical, Index offset) {
    std::memcpy(&elements[logical], origin + offset * layout.element_size, layout.element_size);
    return true;
  });
  return elements;
}

Index GuardedCall::pages_supplied() const {
  Index pages = 0;
  for (std::size_t each = 0; each < buffers_->size() && buffers_->sparse(0) != nullptr; ++each)
    pages += buffers_->sparse(each)->pages_supplied();
  return pages;
}

Index GuardedCall::outputs_to_write() const {
  Index count = 0;
  for (std::size_t each = 0; each < buffers_->size(); ++each) {
    const fixtures::BufferPlan& plan = buffers_->plan(each);
    if (is_output(plan) && plan.contents == nullptr) count += plan.layout.count();
  }
  return count;
}

bool GuardedCall::has_written_the_ends() const {
  for (std::size_t each = 0; each < buffers_->size(); ++each) {
    const fixtures::BufferPlan& plan = buffers_->plan(each);
    if (is_output(plan) && plan.layout.count() > 0 &&
        !buffers_->sparse(each)->has_changed(plan.layout.count() - 1))
      return false;
  }
  return true;
}

std::optional<std::string> GuardedCall::loss_in(const fixtures::LostTail& tail) {
  for (std::size_t each = 0; each < buffers_->size(); ++each) {
    const fixtures::BufferPlan& plan = buffers_->plan(each);
    const fixtures::Layout& layout = plan.layout;
    if (buffers_->buffer(each).base() + plan.span_byte() != tail.span || !is_output(plan) ||
        plan.contents != nullptr || plan.origin_byte() != plan.span_byte() ||
        buffers_->sparse(each)->has_changed(layout.count() - 1) || !bounds_the_end_of(each))
      continue;
    return fmt::format(
        "the end of {} is never written: the sampled blocks write it in order, and the "
        "last that writes, block {}, stops at element {} of {}",
        plan.name, tail.last_block, tail.written_bytes / layout.element_size, layout.span());
  }
  return std::nullopt;
}

void GuardedCall::check_want() const {
  const DType dtype = problem_.output_dtype;
  for (Index index = 0; index < static_cast<Index>(test_.want.size()); ++index) {
    const Real got = decode(dtype, first_output().element(index));
    const Real want = is_float(dtype) ? round_to(dtype, test_.want[index]) : test_.want[index] + 0;
    if (!reference::is_same_value(got, want)) {
      throw Violation{Law::want, describe_element("output", problem_.output.shape, index, dtype,
                                                  got, reference::Interval::exactly(want))};
    }
  }
}

void GuardedCall::check_untouched() {
  for (std::size_t buffer = 0; buffer < buffers_->size(); ++buffer) {
    if (const auto damage = buffers_->buffer(buffer).find_damage(poison_)) {
      const fixtures::BufferPlan& plan = buffers_->plan(buffer);
      throw Violation{Law::untouched, fmt::format("byte {} of {} ({} bytes) changed", *damage,
                                                  plan.name, plan.span_bytes())};
    }
  }
}

}  // namespace assay::properties
