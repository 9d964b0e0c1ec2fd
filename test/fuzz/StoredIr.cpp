// Fuzzes the reader of stored IR. What it accepts must print, and survive being stored again.

#include "ir/Serialization.h"
#include "unit/ir/Example.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/xxhash.h>

using namespace streamtidy::ir;

namespace {

constexpr size_t ChecksumOffset = 8, HeaderSize = 16;

std::string storedExample() {
  Example example;
  example.callG(example.local("x"));
  example.finish();
  return serialize(example.module);
}

/// The input flips bits of a valid module, and the checksum is put right, or no input would get
/// far.
std::string asStoredModule(llvm::StringRef input) {
  static const std::string Valid = storedExample();
  std::string bytes = Valid;
  bytes.resize(std::max(bytes.size(), HeaderSize + input.size()));
  for (size_t index = 0; index < input.size(); ++index)
    bytes[HeaderSize + index] ^= input[index];
  llvm::support::endian::write64le(&bytes[ChecksumOffset],
                                   llvm::xxh3_64bits(llvm::StringRef(bytes).substr(HeaderSize)));
  return bytes;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  auto module = deserialize(asStoredModule({data, size}));
  if (!module) {
    llvm::consumeError(module.takeError());
    return 0;
  }
  print(*module, llvm::nulls());
  const std::string stored = serialize(*module);
  auto again = deserialize(stored);
  if (!again || serialize(*again) != stored)
    llvm::report_fatal_error("the module changed when it was stored and read again");
  return 0;
}
