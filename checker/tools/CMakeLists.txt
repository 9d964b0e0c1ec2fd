add_executable(streamtidy Command.cpp)
target_link_libraries(streamtidy PRIVATE streamtidy-driver streamtidy-clang)
install(TARGETS streamtidy COMPONENT checker)

# The plugin takes Clang and clang-tidy from the program that loads it.
if(NOT STREAMTIDY_STATIC)
  add_library(streamtidy-plugin MODULE Plugin.cpp)
  set_target_properties(streamtidy-plugin PROPERTIES PREFIX "")
  target_link_libraries(streamtidy-plugin PRIVATE streamtidy-driver)
  target_link_options(streamtidy-plugin PRIVATE LINKER:-Bsymbolic-functions)
  install(TARGETS streamtidy-plugin DESTINATION lib COMPONENT checker)
endif()
