// The files that are compiled into the program, so that it works wherever it is copied.

#include "driver/Embedded.h"

namespace streamtidy::driver {

llvm::ArrayRef<EmbeddedFile> supportHeaders() {
  static const std::vector<EmbeddedFile> files = {
#include "SupportHeaders.inc"
  };
  return files;
}

llvm::Error writeSupportHeaders(llvm::StringRef directory) {
  for (const EmbeddedFile &header : supportHeaders()) {
    std::string file = absolutePath(header.name, directory);
    if (readFile(file) != header.text)
      if (llvm::Error error = writeFile(file, header.text))
        return error;
  }
  return llvm::Error::success();
}

llvm::StringRef checkPage(llvm::StringRef check) {
  static const std::vector<EmbeddedFile> pages = {
#include "CheckPages.inc"
  };
  for (const EmbeddedFile &page : pages)
    if (page.name == check.str() + ".md")
      return page.text;
  return {};
}

} // namespace streamtidy::driver
