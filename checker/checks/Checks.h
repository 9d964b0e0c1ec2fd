// The checks. Those that watch the engine turn one of its hazards into a finding.

#pragma once

#include "checks/Analysis.h"
#include "checks/SourceText.h"
#include "engine/Context.h"

namespace streamtidy {

inline constexpr llvm::StringLiteral BufferUseCheck = "stream-unsynchronized-buffer-use";
inline constexpr llvm::StringLiteral UnorderedFreeCheck = "stream-unordered-free";
inline constexpr llvm::StringLiteral HostAccessCheck = "stream-unsynchronized-host-access";
inline constexpr llvm::StringLiteral CaptureCheck = "stream-capture-violation";
inline constexpr llvm::StringLiteral AcquireCheck = "stream-acquire-before-fallible-query";
inline constexpr llvm::StringLiteral ZeroCheck = "stream-zero-as-absent";
inline constexpr llvm::StringLiteral SelfCopyCheck = "stream-self-copy-abort";
inline constexpr llvm::StringLiteral VersionCapCheck = "stream-version-cap-fallback";

Finding reportBufferUse(const engine::Context &context, const engine::Race &race);
Finding reportUnorderedFree(const engine::Context &context, const engine::Race &race);
Finding reportUseAfterFree(const engine::Context &context, const engine::Use &free,
                           const engine::Use &use);
Finding reportHostAccess(const engine::Context &context, const engine::Race &race);
Finding reportCaptureViolation(const engine::Context &context,
                               const engine::CaptureViolation &violation);
Finding reportLeak(const engine::Context &context, const engine::Leak &leak);

std::vector<Finding> findZeroAsAbsent(const engine::Program &program);
// These run chosen functions themselves, under several scenarios.
void checkSelfCopies(const engine::Program &program, const SourceText &source,
                     AnalysisResult &result);
void checkVersionCaps(const engine::Program &program, const SourceText &source,
                      AnalysisResult &result);

} // namespace streamtidy
