# Built on request. It compiles the readers again, so that they are instrumented.
set(readers
  driver/Database.cpp driver/Includes.cpp driver/Inputs.cpp driver/Nvcc.cpp ir/Serialization.cpp
  ir/Verifier.cpp report/Baseline.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/checker/)
add_executable(streamtidy-fuzz Readers.cpp ${readers})
target_link_libraries(streamtidy-fuzz PRIVATE streamtidy-driver streamtidy-clang)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(streamtidy-fuzz PRIVATE ${sanitizers})
target_link_options(streamtidy-fuzz PRIVATE ${sanitizers})
