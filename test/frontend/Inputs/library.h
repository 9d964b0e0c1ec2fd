#pragma once
namespace library {
void primitive();
inline void wrapper() { primitive(); }
} // namespace library
