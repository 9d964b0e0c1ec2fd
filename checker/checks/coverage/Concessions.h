// What `--stats` tells of the guesses and limits of a module's runs.

#pragma once

#include "analysis/Program.h"
#include "checks/Analysis.h"

namespace streamtidy {

std::vector<Concession> listConcessions(const engine::Program &program);

/// For each of the callees that has no body: an item of a model file, guessed from its signature.
std::map<std::string, std::string> sketchModels(const engine::Program &program,
                                                const std::map<std::string, uint64_t> &callees);

} // namespace streamtidy
