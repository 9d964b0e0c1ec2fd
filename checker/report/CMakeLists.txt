# Links no Clang library: each executable picks the shared or the static ones.
streamtidy_library(report)
