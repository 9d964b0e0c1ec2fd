// Clang's stdatomic.h defers to any other on the path, and GCC's does not parse with Clang. This
// one stands before GCC's, and sends the question back as a freestanding build would ask it.

#undef __CLANG_STDATOMIC_H
#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
#include <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")
