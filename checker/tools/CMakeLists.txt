if(NOT STREAMTIDY_STATIC)
  # The plugin takes Clang and clang-tidy from the program that loads it.
  add_library(streamtidy-plugin MODULE Plugin.cpp)
  set_target_properties(streamtidy-plugin PROPERTIES PREFIX "")
  target_link_libraries(streamtidy-plugin PRIVATE streamtidy-driver)
  target_link_options(streamtidy-plugin PRIVATE LINKER:-Bsymbolic-functions)
  install(TARGETS streamtidy-plugin DESTINATION lib COMPONENT checker)
endif()
if(STREAMTIDY_PLUGIN_ONLY)
  return()
endif()

# pip puts a wheel's scripts and data side by side, as in any other prefix.
if(SKBUILD)
  set(bin ${SKBUILD_SCRIPTS_DIR})
  set(share ${SKBUILD_DATA_DIR}/share)
else()
  set(bin bin)
  set(share share)
endif()

add_executable(streamtidy Command.cpp)
target_link_libraries(streamtidy PRIVATE streamtidy-driver streamtidy-clang)

file(GLOB tidy_modules RELATIVE ${LLVM_LIBRARY_DIR} ${LLVM_LIBRARY_DIR}/libclangTidy*Module.a)
list(TRANSFORM tidy_modules REPLACE "^lib(.*)\\.a$" "\\1")
streamtidy_archives(clangd_archives
  clangdMain clangDaemon clangdSupport clangIncludeCleaner clangQuery clangTidyUtils ${tidy_modules})
add_executable(streamtidy-clangd Clangd.cpp
  editor/Diagnostics.cpp editor/Lsp.cpp editor/Proxy.cpp editor/Publisher.cpp)
target_link_libraries(streamtidy-clangd PRIVATE streamtidy-driver
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LLVM_LIBRARY_DIR}/libclangDaemonTweaks.a>"
  ${clangd_archives} streamtidy-clang)

add_custom_target(streamtidy-tools DEPENDS streamtidy streamtidy-clangd)
install(TARGETS streamtidy streamtidy-clangd DESTINATION ${bin} COMPONENT checker)
install(DIRECTORY ${STREAMTIDY_CLANG_RESOURCE_DIR}/include/
  DESTINATION ${share}/streamtidy/clang/include COMPONENT checker)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/StreamtidyCheckConfig.cmake
  DESTINATION ${share}/cmake/StreamtidyCheck COMPONENT checker)

if(STREAMTIDY_STATIC)
  target_sources(streamtidy PRIVATE NoZ3.cpp)
  target_sources(streamtidy-clangd PRIVATE NoZ3.cpp)
else()
  add_dependencies(streamtidy-tools streamtidy-plugin)
endif()
