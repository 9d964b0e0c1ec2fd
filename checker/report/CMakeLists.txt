# Links no Clang library: each executable picks the shared or the static ones.
streamtidy_library(report)

embed_folder(${CMAKE_CURRENT_SOURCE_DIR}/html/assets PageAssets.inc)
target_sources(streamtidy-report PRIVATE PageAssets.inc)
set_source_files_properties(html/Page.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
