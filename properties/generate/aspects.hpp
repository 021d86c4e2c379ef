// The parts of a generated case. Each aims at the edges where kernels go wrong.
#pragma once

#include "properties/generate/draw.hpp"

namespace assay::properties {

// Shapes and axes.
void draw_small_shape(Draw& draw, Case& test);
// Large enough to be split under a real device's limits, or to pass 65,535 on an axis.
void draw_large_shape(Draw& draw, Case& test);
// Far beyond memory.
void draw_planned_shape(Draw& draw, Case& test);
// Real tensors whose count or bytes pass 2^31 or 2^32, or, unless `must_pass`, stop just at one.
void draw_huge_shape(Draw& draw, Case& test, bool must_pass);

// Strides, offsets, broadcasting and in-place outputs.
void draw_layouts(Draw& draw, Case& test);

// One to three of the values, at the places where kernels lose them.
void plant(Draw& draw, const Shape& shape, const std::vector<Real>& values, TensorSpec& spec);
void draw_values(Draw& draw, Case& test);
// A plain background, with the elements that decide the result past the 32-bit boundaries.
void draw_huge_values(Draw& draw, Case& test);

// Limits so small that a few hundred elements span many blocks.
void draw_small_limits(Draw& draw, Case& test);
// Makes the device the least there is with this chance, and otherwise often leaves it as it is.
void draw_smaller_device(Draw& draw, Case& test, int percent_least = 35);
// The output's dtype, keepdims, the correction and the way across blocks.
void draw_options(Draw& draw, Case& test);

}  // namespace assay::properties
