// stream-zero-as-absent: a device's number or a stream's handle is used only if it is true.

#pragma once

#include "checks/Finding.h"
#include "python/Runtime.h"

namespace streamtidy {

class Ordinals {
public:
  explicit Ordinals(const engine::Program &program) : program(program) {}

  void noteTest(engine::python::Runtime &runtime, engine::Site site,
                const engine::python::Argument &tested);
  void noteUse(engine::python::Runtime &runtime, engine::State &state, engine::Site site,
               engine::Value value, bool isStream);
  void noteZeroHandle(engine::python::Runtime &runtime, engine::Site site);
  void endSession() { testsOfValues.clear(); }
  void report(std::vector<Finding> &findings) const;

private:
  struct Test {
    std::string function;
    std::string text;
    bool getsInteger = false;
    bool isStream = false;
    bool usesZero = false; ///< The false side passes the value on too.
    std::optional<ir::Location> use;
  };

  const engine::Program &program;
  std::map<ir::Location, Test> tests;
  std::multimap<engine::Value, ir::Location> testsOfValues;
  std::vector<Finding> zeroHandles;
};

} // namespace streamtidy
