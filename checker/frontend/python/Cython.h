// Reads Cython as the Python that is left without its C declarations.

#pragma once

#include <string>

namespace streamtidy::frontend::python {

/// Blanks types, casts and declarations of C code. Every expression keeps its place.
void eraseCythonSyntax(std::string &source);

} // namespace streamtidy::frontend::python
