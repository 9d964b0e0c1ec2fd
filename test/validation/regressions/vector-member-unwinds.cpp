// A constructor throws while it fills a vector of owners, whose destructor releases them.
// RUN: %streamtidy %s -- %{driver} | %{silent}

#include <cuda.h>
#include <memory>
#include <vector>
static void check(CUresult s) { if (s) throw 1; }
struct Destroy { void operator()(CUevent e) const { cuEventDestroy(e); } };
struct Event { Event() { CUevent e; check(cuEventCreate(&e, 0)); h.reset(e); } std::unique_ptr<CUevent_st, Destroy> h; };
struct B { B(int n); std::vector<Event> e; };
B::B(int n) { e.reserve(n); for (int i = 0; i < n; ++i) e.emplace_back(); }
