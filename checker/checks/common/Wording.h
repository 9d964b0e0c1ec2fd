// Helps a check place a finding and put it in the user's own names.

#pragma once

#include "checks/Finding.h"
#include "cuda/order/Order.h"

namespace streamtidy {

SourcePosition positionOf(const ir::Module &module, ir::Location location);
std::string quoted(llvm::StringRef name);

/// The innermost invocation that holds both.
engine::FrameId commonFrame(const engine::Context &context, engine::FrameId a, engine::FrameId b);

/// The site, or the nearest call to it in the user's code.
engine::Site visibleSite(const engine::Context &context, engine::Site site);

/// Builds a finding about two things that happen on one path. The warning stands at the main one,
/// or the call that leads to it, in the innermost invocation that holds both: the fix goes there.
class FindingBuilder {
public:
  FindingBuilder(const engine::Context &context, llvm::StringRef check, engine::Site main,
                 engine::FrameId otherFrame);

  /// The instruction at which the warning stands.
  engine::Site anchor() const { return anchorSite; }
  /// The call in the warning's invocation that leads to the site, or the site itself.
  engine::Site leadingTo(engine::Site site) const;

  /// Adds the note, after one for each call that leads to it from the warning's invocation.
  void noteOperation(engine::Site site, const llvm::Twine &message);
  /// As noteOperation, but only if the warning does not already stand there.
  void noteMain(const llvm::Twine &message);
  Note &note(engine::Site site, const llvm::Twine &message);
  /// A note at the name of the function that the run began with.
  void noteAtEntry(const llvm::Twine &message);
  Finding finish(const llvm::Twine &message);
  /// In place of the usual drawing, which only shows where the operations ran.
  void draw(Diagram diagram) { finding.diagram = std::move(diagram); }

private:
  engine::Site visible(engine::Site site) const { return visibleSite(context, site); }

  const engine::Context &context;
  engine::Site mainSite;
  engine::Site anchorSite;
  llvm::SmallVector<engine::Site, 2> operations;
  Finding finding;
};

/// `'cudaMemcpy'` or `kernel 'scale'`; empty for a load or a store.
std::string describeCall(const engine::Context &context, engine::Site site);
/// `'buf'`, or `a buffer`. Given an invocation that leads to the use, in that one's names.
std::string describeBuffer(const engine::Context &context, const engine::Use &use,
                           engine::FrameId seenFrom = ir::None);
/// `stream 's'`, `the default stream` or `a stream`.
std::string describeStream(const engine::Context &context, const engine::Operation &operation,
                           engine::FrameId seenFrom = ir::None);

} // namespace streamtidy
