streamtidy_library(ir SOURCES Builder.cpp Printer.cpp Serialization.cpp Simplify.cpp Verifier.cpp)
