// Temper's C++ interface: inline code over <temper/temper.h>. docs/api.md is its manual.
#pragma once

#include <temper/detail/queue.hpp>
#include <temper/detail/routines.hpp>
#include <temper/detail/view.hpp>
