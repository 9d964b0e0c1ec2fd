// Fuzzes the reader of model files.

#include "models/ModelFile.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  const std::string text(data, size); // Terminated, as a file that LLVM has read is.
  auto file = streamtidy::models::ModelFile::read({text, "models.yaml"});
  llvm::consumeError(file.takeError());
  return 0;
}
