// Reports a resource that has no owner when a later step fails and the function is left.
//
// Many steps can lose one resource, so the warning stands on the acquisition. Silent unless another
// path releases the resource or hands it on, since a program may hold one for its whole life.

#include "checks/Checks.h"
#include "checks/Wording.h"

namespace streamtidy {

Finding reportLeak(const engine::Context &context, const engine::Leak &leak) {
  const engine::Resource &resource = leak.resource;
  // A helper that fails while holding the resource has one bug, however many callers drop it.
  const bool failsInside = resource.hasStepFailed && resource.step.isValid();
  FindingBuilder builder(context, AcquireCheck, resource.acquired,
                         failsInside ? std::max(resource.step.frame, leak.frame) : leak.frame);
  const std::string subject =
      resource.noun.str() + (resource.text.empty() ? "" : " " + quoted(resource.text));
  const std::string step = resource.step.isValid() ? describeCall(context, resource.step) : "";

  builder.noteMain("it is acquired here by " + describeCall(context, resource.acquired));
  if (!step.empty() && !llvm::StringRef(step).starts_with("'__"))
    builder.noteOperation(resource.step, resource.hasStepFailed
                                             ? step + " can fail here"
                                             : "the result of " + step + " decides the path here");
  if (leak.exit.isValid())
    builder.noteOperation(leak.exit, leak.isThrown ? "this exception leaves it without an owner"
                                                   : "this return leaves it without an owner");
  builder.note(builder.anchor(), "run the fallible step first, give it an owner at once, or call " +
                                     quoted(resource.releaser) + " on that path");
  return builder.finish(subject + " leaks" +
                        (leak.isLeftCurrent ? ", and stays current on this thread," : "") +
                        (resource.hasStepFailed && !step.empty() ? " when " + step + " fails"
                                                                 : " when a later step fails"));
}

} // namespace streamtidy
