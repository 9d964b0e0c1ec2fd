streamtidy_library(python USES streamtidy-cuda)
