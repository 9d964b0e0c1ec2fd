streamtidy_library(ir SOURCES Builder.cpp Printer.cpp Simplify.cpp)
