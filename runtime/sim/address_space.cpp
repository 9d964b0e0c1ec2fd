// The address space: see its header.
#include "address_space.hpp"

#include <sys/mman.h>

#include <cstdio>
#include <cstring>

namespace streamtidy::sim {
namespace {

constexpr std::size_t capacity = std::size_t{16} << 30;
/// Fresh memory is not zero on a GPU. Only its start is dirtied, to keep large buffers cheap.
constexpr std::size_t dirtiedBytes = std::size_t{1} << 20;

const char *verb(AccessKind kind) { return kind == AccessKind::Write ? "write" : "read"; }

bool conflict(const Access &a, const Access &b) {
  return a.begin < b.end && b.begin < a.end &&
         (a.kind == AccessKind::Write || b.kind == AccessKind::Write);
}

/// Whether whatever conflicts with `earlier` also conflicts with `later`.
bool subsumes(const Access &later, const Access &earlier) {
  return later.begin <= earlier.begin && earlier.end <= later.end &&
         (later.kind == AccessKind::Write || earlier.kind == AccessKind::Read);
}

} // namespace

void Reports::add(StreamtidySimReport kind, const std::string &text) {
  for (const Entry &entry : entries_)
    if (entry.text == text)
      return;
  std::fprintf(stderr, "streamtidy-sim: %s\n", text.c_str());
  entries_.push_back({kind, text});
}

AddressSpace::~AddressSpace() {
  for (const auto &[address, allocation] : allocations_)
    munmap(pointerTo(address), allocation.bytes);
}

Allocation *AddressSpace::allocate(std::size_t bytes, MemoryKind kind, int device) {
  if (bytes > capacity || liveBytes_ + bytes > capacity)
    return nullptr;
  void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    return nullptr;
  std::memset(pages, 0xA5, std::min(bytes, dirtiedBytes));
  liveBytes_ += bytes;

  const auto address = reinterpret_cast<CUdeviceptr>(pages);
  Allocation &allocation = allocations_[address];
  allocation.address = address;
  allocation.bytes = bytes;
  allocation.kind = kind;
  allocation.device = device;
  allocation.name = std::string(kind == MemoryKind::Pinned ? "pinned" : "device") + " allocation " +
                    std::to_string(allocations_.size()) + " (" + std::to_string(bytes) + " bytes)";
  return &allocation;
}

Allocation *AddressSpace::find(CUdeviceptr address) {
  auto next = allocations_.upper_bound(address);
  if (next == allocations_.begin())
    return nullptr;
  Allocation &allocation = (--next)->second;
  return address - allocation.address < allocation.bytes ? &allocation : nullptr;
}

std::size_t AddressSpace::liveCount(bool pinned) const {
  return std::count_if(allocations_.begin(), allocations_.end(), [&](const auto &entry) {
    return !entry.second.isReleased && (entry.second.kind == MemoryKind::Pinned) == pinned;
  });
}

void AddressSpace::access(CUdeviceptr address, std::size_t bytes, AccessKind kind,
                          const char *hostAction) {
  if (bytes == 0)
    return;
  const Actor actor = scheduler_.actor(hostAction);
  const Access access{address, address + bytes, kind, actor.step, actor.name};
  Allocation *allocation = find(address);
  if (allocation == nullptr)
    record(pageableHistory_, "pageable memory", access, actor.clock);
  else if (allocation->freedBy.empty())
    record(allocation->history, allocation->name, access, actor.clock);
  else
    reports_.add(StreamtidySimUseAfterFree, "use after free of " + allocation->name + ": the " +
                                                verb(kind) + " by " + actor.name +
                                                " is not ordered before " + allocation->freedBy);
}

void AddressSpace::runAllocation(Allocation &allocation) {
  if (!allocation.freedBy.empty() && allocation.capture != 0) { // The graph is launched again.
    allocation.freedBy.clear();
    liveBytes_ += allocation.bytes;
  }
  access(allocation.address, allocation.bytes, AccessKind::Write);
}

void AddressSpace::runFree(Allocation &allocation, const char *hostAction) {
  access(allocation.address, allocation.bytes, AccessKind::Write, hostAction);
  if (allocation.freedBy.empty())
    liveBytes_ -= allocation.bytes;
  allocation.freedBy = scheduler_.actor(hostAction).name;
  madvise(pointerTo(allocation.address), allocation.bytes, MADV_DONTNEED);
}

void AddressSpace::record(std::vector<Access> &history, const std::string &memory,
                          const Access &access, const Clock &clock) {
  // Work runs in an order that respects the clocks, so `access` cannot precede an older entry.
  for (const Access &earlier : history)
    if (conflict(earlier, access) && !clock.covers(earlier.step))
      reports_.add(StreamtidySimRace, "race on " + memory + ": nothing orders the " +
                                          verb(earlier.kind) + " by " + earlier.by + " and the " +
                                          verb(access.kind) + " by " + access.by);
  const auto isRedundant = [&](const Access &earlier) {
    return scheduler_.isSettled(earlier.step) ||
           (clock.covers(earlier.step) && subsumes(access, earlier));
  };
  history.erase(std::remove_if(history.begin(), history.end(), isRedundant), history.end());
  history.push_back(access);
}

} // namespace streamtidy::sim
