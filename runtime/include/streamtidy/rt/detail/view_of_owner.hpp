// Makes Clang warn of a view that outlives its owner: `StreamView v = Stream(context);`.
//
// Other compilers cannot tell that from the harmless `f(Stream(context))`, and so stay silent.
#pragma once

#if defined(__clang__) && !defined(__NVCC__)
#define STREAMTIDY_RT_LIFETIME_BOUND [[clang::lifetimebound]]
#else
#define STREAMTIDY_RT_LIFETIME_BOUND
#endif
