// Compares what a branch does with a zero to what it does with any other stream or device.

#pragma once

#include "checks/zero/Decisions.h"

namespace streamtidy::zero {

/// What an explicit zero gets.
struct Loss {
  enum class Kind : uint8_t {
    Replaced, ///< `action` takes or assigns another stream or device.
    Ignored,  ///< `action` stores any other value, so a zero leaves the one that was there.
    Skipped,  ///< `action` waits for, or selects, any other value.
  };

  Kind kind = Kind::Replaced;
  Action action;
};

/// Nothing when zero is honoured, rejected or diagnosed, or when that cannot be told.
std::optional<Loss> compareArms(Flow &flow, const Decision &decision);

} // namespace streamtidy::zero
