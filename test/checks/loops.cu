// Loops: arrays of streams, chunks, rings, and hazards from one iteration to the next.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"
#include <algorithm>
#include <vector>

void every_stream_writes_the_start(float *buf, cudaStream_t *streams, int count) {
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'buf' is written
    fill<<<1, N, 0, streams[i]>>>(buf);
}
void every_stream_writes_its_chunk(float *buf, cudaStream_t *streams, int count) {
  for (int i = 0; i < count; ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
}

void chunks_overlap(float *buf, cudaStream_t *streams, int count) {
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'buf' is written
    cudaMemsetAsync(buf + i * N, 0, 2 * Bytes, streams[i]);
}
void offset_counts_bytes_not_elements(char *buf, cudaStream_t *streams, int count, size_t n) {
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'buf' is written
    cudaMemsetAsync(buf + i * n, 0, n * sizeof(float), streams[i]);
}
void ragged_chunks(float *buf, cudaStream_t *streams, int total, int chunk) {
  for (int first = 0, i = 0; first < total; first += chunk, ++i)
    fillN<<<chunk, 1, 0, streams[i % 4]>>>(buf + first, std::min(chunk, total - first));
}

void next_upload_overtakes_kernel(float *in, float *out, const float *host, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    // CHECK: :[[@LINE+1]]:5: warning: 'in' is written on stream 's.a'
    cudaMemcpyAsync(in, host + i * N, Bytes, ToDevice, s.a);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(out, in);
  }
}
void next_upload_waits_for_kernel(float *in, float *out, const float *host, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    cudaMemcpyAsync(in, host + i * N, Bytes, ToDevice, s.a);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(out, in);
    s.order(s.b, s.a);
  }
}

void first_iteration_skips_needless_wait(float *in, float *out, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    if (i > 0)
      cudaStreamWaitEvent(s.a, s.done);
    fill<<<1, N, 0, s.a>>>(in);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(out, in);
    cudaEventRecord(s.done, s.b);
  }
}

void double_buffer_lacks_back_edge(float *slots[2], float *out, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    // CHECK: :[[@LINE+1]]:5: warning: 'slots[i & 1]' is written on stream 's.a'
    fill<<<1, N, 0, s.a>>>(slots[i & 1]);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(out, slots[i & 1]);
  }
}
void double_buffer_has_both_edges(float *slots[2], cudaEvent_t freed[2], float *out, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    if (i >= 2)
      cudaStreamWaitEvent(s.a, freed[i & 1]);
    fill<<<1, N, 0, s.a>>>(slots[i & 1]);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(out, slots[i & 1]);
    cudaEventRecord(freed[i & 1], s.b);
  }
}

void fewer_buffers_than_streams(float *slots[2], cudaStream_t streams[3], int steps) {
  for (int i = 0; i < steps; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'slots[i % 2]' is written
    fill<<<1, N, 0, streams[i % 3]>>>(slots[i % 2]);
}
void buffer_stays_with_its_stream(float *slots[3], cudaStream_t streams[3], int steps) {
  for (int i = 0; i < steps; ++i)
    fill<<<1, N, 0, streams[i % 3]>>>(slots[i % 3]);
}
void ring_of_run_time_size(float **slots, cudaStream_t *streams, int size, int steps) {
  for (int i = 0; i < steps; ++i)
    fill<<<1, N, 0, streams[i % size]>>>(slots[i % size]);
}

void ring_of_four_lacks_back_edge(float *slots[4], float *out, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    // CHECK: :[[@LINE+1]]:5: warning: 'slots[i % 4]' is written on stream 's.a'
    fill<<<1, N, 0, s.a>>>(slots[i % 4]);
    s.order(s.a, s.b);
    copy<<<1, N, 0, s.b>>>(out, slots[i % 4]);
  }
}

void ring_of_run_time_size_shares_scratch(float *scratch, cudaStream_t *streams, int size,
                                          int steps) {
  for (int i = 0; i < steps; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'scratch' is written
    fill<<<1, N, 0, streams[i % size]>>>(scratch);
}

void join_skips_first_stream(float *buf, float *host, cudaStream_t *streams, int count) {
  Streams s;
  for (int i = 0; i < count; ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  for (int i = 1; i < count; ++i)
    cudaStreamSynchronize(streams[i]);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is read on stream 's.a'
  cudaMemcpyAsync(host, buf, count * Bytes, ToHost, s.a);
}
void join_covers_every_stream(float *buf, float *host, cudaStream_t *streams, int count) {
  Streams s;
  for (int i = 0; i < count; ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  for (int i = 0; i < count; ++i)
    cudaStreamSynchronize(streams[i]);
  cudaMemcpyAsync(host, buf, count * Bytes, ToHost, s.a);
  cudaStreamSynchronize(s.a);
}

void join_skips_last_stream(float *buf, float *host, cudaStream_t *streams, int count) {
  Streams s;
  for (int i = 0; i < count; ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  for (int i = 0; i < count - 1; ++i)
    cudaStreamSynchronize(streams[i]);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is read on stream 's.a'
  cudaMemcpyAsync(host, buf, count * Bytes, ToHost, s.a);
}
void join_runs_backwards(float *buf, float *host, cudaStream_t *streams, int count) {
  Streams s;
  for (int i = 0; i < count; ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  for (int i = count - 1; i >= 0; --i)
    cudaStreamSynchronize(streams[i]);
  cudaMemcpyAsync(host, buf, count * Bytes, ToHost, s.a);
  cudaStreamSynchronize(s.a);
}

void long_join_runs_backwards(float *buf, float *host, cudaStream_t *streams) {
  Streams s;
  for (int i = 0; i < 128; ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  for (int i = 128; i-- > 0;)
    cudaStreamSynchronize(streams[i]);
  cudaMemcpyAsync(host, buf, 128 * Bytes, ToHost, s.a);
  cudaStreamSynchronize(s.a);
}

void one_event_keeps_only_last_record(float *buf, float *host,
                                      const std::vector<cudaStream_t> &streams) {
  Streams s;
  for (size_t i = 0; i < streams.size(); ++i) {
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
    cudaEventRecord(s.done, streams[i]);
  }
  cudaStreamWaitEvent(s.a, s.done);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is read on stream 's.a'
  cudaMemcpyAsync(host, buf, streams.size() * Bytes, ToHost, s.a);
}
void one_event_waited_each_time(float *buf, float *host, const std::vector<cudaStream_t> &streams) {
  Streams s;
  for (size_t i = 0; i < streams.size(); ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  for (cudaStream_t stream : streams)
    s.order(stream, s.a);
  cudaMemcpyAsync(host, buf, streams.size() * Bytes, ToHost, s.a);
  cudaStreamSynchronize(s.a);
}

void join_by_algorithm(float *buf, const std::vector<cudaStream_t> &streams) {
  Streams s;
  for (size_t i = 0; i < streams.size(); ++i)
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  std::for_each(streams.begin(), streams.end(), cudaStreamSynchronize);
  fill<<<1, N, 0, s.a>>>(buf);
}

void round_robin_then_join_of_pool(float *buf, cudaStream_t *streams, int size, int chunks) {
  Streams s;
  for (int i = 0; i < chunks; ++i)
    fill<<<1, N, 0, streams[i % size]>>>(buf + i * N);
  for (int i = 0; i < size; ++i)
    cudaStreamSynchronize(streams[i]);
  cudaMemsetAsync(buf, 0, chunks * Bytes, s.a);
}

void join_of_used_streams_only(float *buf, cudaStream_t *streams, int chunks) {
  Streams s;
  for (int i = 0; i < chunks; ++i)
    fill<<<1, N, 0, streams[i % 4]>>>(buf + i * N);
  for (int i = 0; i < std::min(chunks, 4); ++i)
    cudaStreamSynchronize(streams[i]);
  cudaMemsetAsync(buf, 0, chunks * Bytes, s.a);
}

void same_test_in_both_loops(float *buf, cudaStream_t *streams, const int *sizes, int count) {
  Streams s;
  for (int i = 0; i < count; ++i) {
    if (sizes[i] == 0)
      continue;
    fill<<<1, N, 0, streams[i]>>>(buf + i * N);
  }
  for (int i = 0; i < count; ++i)
    if (sizes[i] != 0)
      cudaStreamSynchronize(streams[i]);
  cudaMemsetAsync(buf, 0, count * Bytes, s.a);
}

void break_skips_wait(float *buf, const bool *stop, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    if (stop[i])
      break;
    cudaStreamSynchronize(s.a);
  }
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void break_after_wait(float *buf, const bool *stop, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    cudaStreamSynchronize(s.a);
    if (stop[i])
      break;
  }
  fill<<<1, N, 0, s.b>>>(buf);
}

void race_after_long_loop(float *buf) {
  Streams s;
  for (int i = 0; i < 100000; ++i)
    fill<<<1, N, 0, s.a>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void wait_in_last_iteration(float *buf, int steps) {
  Streams s;
  for (int i = 0; i < steps; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    if (i == steps - 1)
      cudaStreamSynchronize(s.a);
  }
  fill<<<1, N, 0, s.b>>>(buf);
}

void wait_in_last_iteration_of_long_loop(float *buf) {
  Streams s;
  for (int i = 0; i < 1000; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    if (i == 999)
      cudaStreamSynchronize(s.a);
  }
  fill<<<1, N, 0, s.b>>>(buf);
}

void periodic_wait_ends_long_loop(float *buf) {
  Streams s;
  for (int i = 1; i <= 1000; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    if (i % 100 == 0)
      cudaStreamSynchronize(s.a);
  }
  fill<<<1, N, 0, s.b>>>(buf);
}

void periodic_snapshot_races(float *buf, float *saved, int steps) {
  Streams s;
  for (int i = 1; i <= steps; ++i) {
    fill<<<1, N, 0, s.a>>>(buf);
    if (i % 100 == 0) {
      // CHECK: :[[@LINE+1]]:7: warning: 'buf' is read on stream 's.b'
      cudaMemcpyAsync(saved, buf, Bytes, OnDevice, s.b);
      cudaStreamSynchronize(s.b);
    }
  }
}

void nested_loops_share_rows(float *buf, cudaStream_t *streams, int rows, int columns) {
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      // CHECK: :[[@LINE+1]]:7: warning: 'buf' is written
      fill<<<1, N, 0, streams[row]>>>(buf + column * N);
}
void nested_loops_own_rows(float *buf, cudaStream_t *streams, int rows, int columns) {
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      fill<<<1, N, 0, streams[row]>>>(buf + (row * columns + column) * N);
}

void neighbour_read_without_wait(float **parts, float **halos, cudaStream_t *streams, int count) {
  for (int i = 0; i < count; ++i)
    fill<<<1, N, 0, streams[i]>>>(parts[i]);
  for (int i = 0; i < count; ++i)
    // CHECK: :[[@LINE+1]]:5: warning: 'parts[(i + 1) % count]' is read
    copy<<<1, N, 0, streams[i]>>>(halos[i], parts[(i + 1) % count]);
}
void neighbour_read_after_wait(float **parts, float **halos, cudaStream_t *streams,
                               cudaEvent_t *events, int count) {
  for (int i = 0; i < count; ++i) {
    fill<<<1, N, 0, streams[i]>>>(parts[i]);
    cudaEventRecord(events[i], streams[i]);
  }
  for (int i = 0; i < count; ++i) {
    const int next = (i + 1) % count;
    cudaStreamWaitEvent(streams[i], events[next]);
    copy<<<1, N, 0, streams[i]>>>(halos[i], parts[next]);
  }
}

struct Lane {
  Lane *next;
  cudaStream_t stream;
  float *data;
};
void list_shares_a_buffer(Lane *lanes, float *shared) {
  for (Lane *lane = lanes; lane; lane = lane->next)
    // CHECK: :[[@LINE+1]]:5: warning: 'shared' is written
    fill<<<1, N, 0, lane->stream>>>(shared);
}
void list_is_joined(Lane *lanes, cudaStream_t last) {
  for (Lane *lane = lanes; lane; lane = lane->next)
    fill<<<1, N, 0, lane->stream>>>(lane->data);
  for (Lane *lane = lanes; lane; lane = lane->next)
    cudaStreamSynchronize(lane->stream);
  for (Lane *lane = lanes; lane; lane = lane->next)
    fill<<<1, N, 0, last>>>(lane->data);
}

void fresh_buffer_each_iteration(cudaStream_t *streams, int count) {
  for (int i = 0; i < count; ++i) {
    float *buf = poolFloats(streams[i]);
    fill<<<1, N, 0, streams[i]>>>(buf);
    cudaFreeAsync(buf, streams[i]);
  }
}

constexpr int Slots = 8;
void ring_of_eight_refills_a_slot_in_use(float *device, int steps) {
  Streams s;
  float *host = pinnedFloats(Slots * N);
  for (int step = 0; step < steps; ++step) {
    float *slot = host + step % Slots * N;
    // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [stream-unsynchronized-host-access]
    slot[0] = 1;
    cudaMemcpyAsync(device, slot, Bytes, ToDevice, s.a);
  }
}
void ring_of_eight_waits_for_its_slot(float *device, cudaEvent_t *copied, int steps) {
  Streams s;
  float *host = pinnedFloats(Slots * N);
  for (int step = 0; step < steps; ++step) {
    float *slot = host + step % Slots * N;
    if (step >= Slots)
      cudaEventSynchronize(copied[step % Slots]);
    slot[0] = 1;
    cudaMemcpyAsync(device, slot, Bytes, ToDevice, s.a);
    cudaEventRecord(copied[step % Slots], s.a);
  }
}
static int slotOf(int step, int slots) { return step % slots; }
void ring_index_comes_from_a_helper(float *device, int steps) {
  Streams s;
  float *host = pinnedFloats(6 * N);
  for (int step = 0; step < steps; ++step) {
    float *slot = host + slotOf(step, 6) * N;
    // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [stream-unsynchronized-host-access]
    slot[0] = 1;
    cudaMemcpyAsync(device, slot, Bytes, ToDevice, s.a);
  }
}
