// Prints a report as one HTML page that needs no other file.

#pragma once

#include "report/Coverage.h"
#include "report/Sarif.h"

namespace streamtidy::report {

struct Overview {
  std::string summary;
  Coverage::Counts coverage;
};

void writeHtml(const Report &report, const Tool &tool, const Overview &overview, Sources &sources,
               llvm::raw_ostream &os);

} // namespace streamtidy::report
