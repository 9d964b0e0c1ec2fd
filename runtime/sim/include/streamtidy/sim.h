// Controls the simulated CUDA driver from a test. Plain C, so that dlsym and ctypes can reach it.
#pragma once

#include <cuda.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Forgets every resource, report, setting and stand-in kernel, as if the process had just started.
void streamtidySimReset(void);

typedef enum {
  StreamtidySimDeviceCount = 0, ///< Default 1.
  StreamtidySimMemoryPools = 1, ///< Whether the devices have pools. Default 1.
  /// Drops the waits that a GPU makes but NVIDIA does not promise: those of cuMemFreeHost, of
  /// asynchronous copies of pageable memory and of small blocking uploads. Default 0.
  StreamtidySimStrict = 2
} StreamtidySimSetting;

void streamtidySimSet(StreamtidySimSetting setting, int value);

/// Makes the n-th fallible call from now return `code` and do nothing; 1 is the next and 0 cancels.
/// Calls that release something are not fallible here, since nobody could recover from that.
void streamtidySimFailCall(size_t n, CUresult code);
/// The name of the call that was made to fail, or null if it has not been reached.
const char *streamtidySimFailedCall(void);
/// All driver calls since the last reset, except the two that name an error.
size_t streamtidySimCallCount(void);

typedef enum {
  StreamtidySimAnyResource = 0,
  StreamtidySimContexts = 1, ///< Created contexts, and references to primary ones.
  StreamtidySimStreams = 2,
  StreamtidySimEvents = 3,
  StreamtidySimDeviceAllocations = 4,
  StreamtidySimPinnedAllocations = 5,
  StreamtidySimPools = 6,
  StreamtidySimGraphs = 7, ///< Graphs and executables.
  StreamtidySimModules = 8,
  StreamtidySimCaptures = 9
} StreamtidySimResource;

/// What was acquired and not released. Destroying a context does not hide what leaked in it.
size_t streamtidySimLiveCount(StreamtidySimResource kind);

typedef enum {
  StreamtidySimRace = 0,         ///< Overlapping accesses, one a write or free, with no order.
  StreamtidySimUseAfterFree = 1, ///< An access that ran after the memory's free.
  StreamtidySimUnimplemented = 2 ///< A call, or a flag of one, that is not simulated.
} StreamtidySimReport;

/// Runs all pending work, without ordering it before anything, and counts the reports.
/// Each report is also printed to standard error, after "streamtidy-sim: ".
size_t streamtidySimReportCount(void);
StreamtidySimReport streamtidySimReportKind(size_t index);
/// Valid until the next reset. Null past the last report.
const char *streamtidySimReportText(size_t index);

/// Declares an access that the driver cannot see. It belongs to the running stand-in kernel or host
/// function if there is one, and else to the host.
void streamtidySimAccess(const void *address, size_t bytes, int isWrite);
/// Enqueues work that only makes this access, as a kernel would.
CUresult streamtidySimEnqueueAccess(CUstream stream, const void *address, size_t bytes,
                                    int isWrite);

typedef void (*StreamtidySimKernel)(void **parameters);

/// Gives every module a kernel called `name`. Device code cannot run, so `body` runs once a launch,
/// on the host, where it may dereference device pointers.
void streamtidySimDefineKernel(const char *name, const size_t *parameterSizes,
                               size_t parameterCount, StreamtidySimKernel body);

#ifdef __cplusplus
}
#endif
