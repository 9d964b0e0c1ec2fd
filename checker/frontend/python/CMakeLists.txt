streamtidy_library(python-frontend USES streamtidy-ir tree-sitter)
