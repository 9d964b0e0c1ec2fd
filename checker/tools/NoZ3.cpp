// Keeps libz3 out of a static build. Clang's own analyzer refers to it, and nothing here runs that.
// These are all the symbols of LLVM's Z3Solver.cpp, so the linker leaves that object out.

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/SMTAPI.h>

llvm::SMTSolverRef llvm::CreateZ3Solver() { reportFatalUsageError("this build has no Z3"); }
void llvm::SMTExpr::dump() const { print(errs()); }
void llvm::SMTSolver::dump() const { print(errs()); }
void llvm::SMTSolverStatistics::dump() const { print(errs()); }
void llvm::SMTSort::dump() const { print(errs()); }
